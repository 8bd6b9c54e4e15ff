//! Chunks of sound, read one sample at a time in the host's order. It only moves forward, so no shot is
//! heard twice. Chunks are decoded as late as possible, which gives a reordered one time to arrive.

use std::collections::VecDeque;
use std::time::Duration;

use anyhow::Result;
use farshot_protocol::sound::{CHANNELS, SoundTime, samples};

use crate::opus::SoundDecoder;

/// Over ten seconds of a stream. The oldest go first.
const MOST_CHUNKS: usize = 1024;
/// A chunk that starts this far back is over, and not worth decoding.
const LONGEST_CHUNK: Duration = Duration::from_millis(250);
/// More than one lost packet.
const STALL: Duration = Duration::from_millis(25);
/// After this many guesses of 10 ms, silence is the better one.
const MOST_GUESSES: u32 = 6;
/// A step in the wave would click, so it is spread out: this much of it is left after each sample.
const STEP_LEFT: f32 = 0.96;

pub(super) type Sample = [f32; CHANNELS];

pub(super) enum Chunk {
    Opus(Vec<u8>),
    Samples(Vec<i16>),
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Chunk,
    Guess,
    Silence,
}

#[derive(Default)]
pub(super) struct Reel {
    chunks: VecDeque<(SoundTime, Chunk)>,
    decoder: Option<SoundDecoder>,
    /// When the next sample was due.
    position: SoundTime,
    /// The samples from `position` on, and concealment to use while there are none.
    ready: VecDeque<[i16; CHANNELS]>,
    guess: VecDeque<[i16; CHANNELS]>,
    guesses: u32,
    /// Samples that have been asked for since the last chunk ran out.
    starved: i64,
    /// Where the last sample came from; `None` if the next does not follow it.
    origin: Option<Origin>,
    last: Sample,
    step: Sample,
}

impl Reel {
    pub fn position(&self) -> SoundTime {
        self.position
    }

    /// Whether nothing at all has come for a while, as opposed to a packet being lost.
    pub fn is_stalled(&self) -> bool {
        self.starved > samples(STALL)
    }

    pub fn push(&mut self, start: SoundTime, chunk: Chunk) {
        self.starved = 0;
        if self.chunks.len() == MOST_CHUNKS {
            self.chunks.pop_front();
        }
        let before = self.chunks.iter().rposition(|(other, _)| start.samples_after(*other) >= 0);
        self.chunks.insert(before.map_or(0, |index| index + 1), (start, chunk));
    }

    pub fn skip_to(&mut self, position: SoundTime) {
        let skipped = usize::try_from(position.samples_after(self.position)).unwrap_or(usize::MAX);
        self.ready.drain(..skipped.min(self.ready.len()));
        (self.position, self.origin) = (position, None);
    }

    /// It fails only if there is no Opus decoder.
    pub fn next(&mut self) -> Result<Sample> {
        self.load()?;
        self.position = self.position.shifted(1);
        if let Some(sample) = self.ready.pop_front() {
            return Ok(self.joined(Origin::Chunk, sample));
        }
        self.starved += i64::from(self.chunks.is_empty());
        if let Some(decoder) =
            self.decoder.as_mut().filter(|_| self.guess.is_empty() && self.guesses < MOST_GUESSES)
        {
            self.guesses += 1;
            self.guess.extend(decoder.conceal().unwrap_or_default().as_chunks().0);
        }
        Ok(match self.guess.pop_front() {
            Some(sample) => self.joined(Origin::Guess, sample),
            None => self.silence(),
        })
    }

    /// A sample of a pause, which leaves the position where it is.
    pub fn silence(&mut self) -> Sample {
        self.joined(Origin::Silence, [0; CHANNELS])
    }

    fn load(&mut self) -> Result<()> {
        while self.ready.is_empty()
            && let Some((start, chunk)) =
                self.chunks.pop_front_if(|(start, _)| self.position.samples_after(*start) >= 0)
        {
            let passed = self.position.samples_after(start);
            let decoded = match chunk {
                _ if passed > samples(LONGEST_CHUNK) => continue,
                Chunk::Samples(samples) => samples,
                Chunk::Opus(packet) => {
                    let decoder = self.decoder.take().map_or_else(SoundDecoder::open, Ok)?;
                    self.decoder.insert(decoder).decode(&packet).unwrap_or_default()
                }
            };
            self.ready.extend(decoded.as_chunks().0.iter().skip(passed as usize));
            if !self.ready.is_empty() {
                self.guess.clear();
                self.guesses = 0;
            }
        }
        Ok(())
    }

    fn joined(&mut self, origin: Origin, sample: [i16; CHANNELS]) -> Sample {
        let is_seam = self.origin.replace(origin) != Some(origin);
        for ((last, step), sample) in self.last.iter_mut().zip(&mut self.step).zip(sample.map(f32::from)) {
            *step = if is_seam { *last - sample } else { *step } * STEP_LEFT;
            *step = if step.abs() < 0.5 { 0.0 } else { *step };
            *last = sample + *step;
        }
        self.last
    }
}
