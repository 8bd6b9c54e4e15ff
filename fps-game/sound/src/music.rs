//! Endless quiet music in A minor. Each phrase draws its own chords, tune and instruments, so it never loops.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::voice::{Layer, RATE, Voice, noise, panned, tone};

/// Samples in an eighth note, at 100 beats a minute.
const STEP: usize = 14_400;
const BAR: usize = 8;
/// Four chords of two bars each.
const PHRASE: usize = 8 * BAR;

/// The bass, then a close triad, in semitones from the A at 220 Hz.
type Chord = (i8, [i8; 3]);
const A_MINOR: Chord = (-12, [0, 3, 7]);
const C_MAJOR: Chord = (-21, [-2, 3, 7]);
const D_MINOR: Chord = (-19, [0, 5, 8]);
const E_MINOR: Chord = (-17, [-2, 2, 7]);
const F_MAJOR: Chord = (-16, [0, 3, 8]);
const G_MAJOR: Chord = (-14, [-2, 2, 5]);
const PROGRESSIONS: [[Chord; 4]; 5] = [
    [A_MINOR, F_MAJOR, C_MAJOR, G_MAJOR],
    [A_MINOR, G_MAJOR, F_MAJOR, E_MINOR],
    [A_MINOR, C_MAJOR, D_MINOR, F_MAJOR],
    [F_MAJOR, G_MAJOR, A_MINOR, A_MINOR],
    [D_MINOR, A_MINOR, F_MAJOR, G_MAJOR],
];
/// The steps of a bar on which the bass plays.
const BASS_LINES: [&[usize]; 3] = [&[0, 3, 6], &[0, 3, 4], &[0, 6]];

struct Phrase {
    chords: [Chord; 4],
    bass: &'static [usize],
    drums: bool,
    /// Two bars that repeat over each chord: which of its notes to play, or a rest.
    tune: [Option<usize>; 2 * BAR],
}

impl Phrase {
    fn draw(random: &mut Pcg32) -> Self {
        let busy = [0.0, 0.25, 0.4, 0.55][random.random_range(0..4)];
        Self {
            chords: *PROGRESSIONS.choose(random).expect("there are progressions"),
            bass: BASS_LINES.choose(random).expect("there are bass lines"),
            drums: random.random_bool(0.65),
            tune: std::array::from_fn(|_| random.random_bool(busy).then(|| random.random_range(0..3))),
        }
    }

    /// The layers that start on `step`, each with its side.
    fn notes(&self, step: usize) -> Vec<(Layer, f32)> {
        let hertz = |semitones: i8| 220.0 * (f32::from(semitones) / 12.0).exp2();
        let ((bass, triad), beat) = (self.chords[step / (2 * BAR)], step % BAR);
        let mut notes = Vec::new();
        if beat == 0 {
            let pad = |note| tone(hertz(note), 0.016, 0.7).swelling(0.9);
            notes.extend(triad.map(pad).into_iter().zip([-0.6, 0.0, 0.6]));
        }
        if self.bass.contains(&beat) {
            notes.push((tone(hertz(bass), 0.042, 0.2).swelling(0.008), 0.0));
            notes.push((tone(hertz(bass + 12), 0.016, 0.12).swelling(0.008), 0.0));
        }
        if self.drums && beat % 4 == 0 {
            notes.push((tone(115.0, 0.045, 0.06).gliding(50.0, 0.025).swelling(0.002), 0.0));
        }
        if self.drums && beat % 2 == 1 {
            notes.push((noise(5500.0, 0.005, 0.018), 0.3));
        }
        if let Some(index) = self.tune[step % (2 * BAR)] {
            let pluck = |gain| tone(hertz(triad[index] + 12), gain, 0.2).swelling(0.006);
            let echo = 1.5 * STEP as f32 / RATE;
            notes.extend([(pluck(0.02), -0.3), (pluck(0.007).after(echo), 0.6)]);
        }
        notes
    }
}

pub(crate) struct Music {
    random: Pcg32,
    phrase: Phrase,
    step: usize,
    /// Samples until that step.
    wait: usize,
}

impl Music {
    pub fn new() -> Self {
        let mut random = Pcg32::seed_from_u64(1);
        Self { phrase: Phrase::draw(&mut random), random, step: 0, wait: 0 }
    }

    /// Adds the notes that start within the next `samples`.
    pub fn advance(&mut self, samples: usize, voices: &mut Vec<Voice>) {
        while self.wait < samples {
            for (layer, side) in self.phrase.notes(self.step) {
                let layer = layer.after(self.wait as f32 / RATE);
                voices.push(Voice::new(layer, panned(side, 1.0), self.random.random()));
            }
            self.wait += STEP;
            self.step = (self.step + 1) % PHRASE;
            if self.step == 0 {
                self.phrase = Phrase::draw(&mut self.random);
            }
        }
        self.wait -= samples;
    }
}
