//! Successive scenes in, one unbroken run of samples out.

use std::time::Duration;

use farshot_protocol::sound::{SoundTime, samples};
use farshot_protocol::time::Time;
use farshot_world::scene::Scene;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::ear::{self, Cue};
use crate::music::Music;
use crate::room::Room;
use crate::voice::{Stereo, Voice};

/// The sound of missed frames is made up for this long, so that a buffered client hears no gap.
const LONGEST_GAP: Duration = Duration::from_millis(100);
/// Bounds the cost in a crowd. The player's own sounds are cued first.
const MOST_VOICES: usize = 96;
/// An effect's pitch varies by this fraction, so that repeats do not drill.
const PITCH_SPREAD: f32 = 0.06;

pub struct Mixer {
    previous: Option<(Time, Scene)>,
    mixed_until: Option<SoundTime>,
    effects: Vec<Voice>,
    music: Music,
    notes: Vec<Voice>,
    random: Pcg32,
    room: Room,
    sum: Vec<Stereo>,
    output: Vec<i16>,
}

impl Default for Mixer {
    fn default() -> Self {
        Self {
            previous: None,
            mixed_until: None,
            effects: Vec::new(),
            music: Music::new(),
            notes: Vec::new(),
            random: Pcg32::seed_from_u64(0),
            room: Room::new(),
            sum: Vec::new(),
            output: Vec::new(),
        }
    }
}

impl Mixer {
    /// Interleaved stereo samples, from where the last call ended until `period` after `due`. What `scene` is
    /// the first to show starts at `due`.
    pub fn mix(&mut self, scene: Scene, due: Time, period: Duration, music: bool) -> &[i16] {
        let (start, end) = (SoundTime::from(due), SoundTime::from(due + period));
        let gap = self.mixed_until.replace(end).map_or(0, |until| start.samples_after(until));
        self.output.clear();
        self.render(gap.min(samples(LONGEST_GAP)), music);
        if let Some((then, before)) = &self.previous {
            ear::cues(before, &scene, due.since(*then)).iter().for_each(|cue| self.start(cue));
        }
        self.render(end.samples_after(start) + gap.min(0), music);
        self.previous = Some((due, scene));
        &self.output
    }

    fn start(&mut self, cue: &Cue) {
        let pitch = if cue.tuned { 1.0 } else { 1.0 + self.random.random_range(-PITCH_SPREAD..PITCH_SPREAD) };
        for layer in cue.effect.iter().take(MOST_VOICES - self.effects.len()) {
            let layer = layer.pitched(pitch).muffled(cue.cutoff);
            self.effects.push(Voice::new(layer, cue.ears, self.random.random()));
        }
    }

    fn render(&mut self, count: i64, music: bool) {
        self.sum.clear();
        self.sum.resize(count.try_into().unwrap_or(0), [0.0; 2]);
        if music {
            self.music.advance(self.sum.len(), &mut self.notes);
        } else {
            self.notes.iter_mut().for_each(Voice::release);
        }
        for voices in [&mut self.effects, &mut self.notes] {
            voices.retain_mut(|voice| voice.play(&mut self.sum));
        }
        self.output.extend(self.sum.iter().flat_map(|&sum| self.room.finish(sum)));
    }
}
