//! Keeps the reel where the schedule wants it: by stretching for drift, and by a cut or a pause for more.

use std::time::Duration;

use anyhow::Result;
use farshot_protocol::sound::{CHANNELS, SoundTime, samples};
use farshot_protocol::time::Time;

use super::reel::{Chunk, Reel, Sample};
use super::schedule::{Schedule, Showing};

/// Samples handed to the device at a time: 5 ms.
pub(super) const BLOCK: usize = 240;
/// Samples more or fewer that a block may be made from. Each changes the pitch by 7 cents.
const LARGEST_SLIP: i64 = 3;
/// A device asks for blocks in bursts, so the error is averaged over about this many.
const SMOOTHING_BLOCKS: i64 = 8;
/// A smaller mean error is left alone.
const TOLERANCE: Duration = Duration::from_micros(1500);
/// A larger mean error, or a larger single one, is removed at once. Lag is given less room, since sound may
/// be waiting for its packets already.
const LARGEST_LAG: Duration = Duration::from_millis(6);
const LARGEST_LEAD: Duration = Duration::from_millis(12);
const LARGEST_ERROR: Duration = Duration::from_millis(45);
/// Longer than any playout buffer. A reel further ahead than this is on another clock, and goes back.
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(super) struct Soundtrack {
    schedule: Schedule,
    reel: Reel,
    has_played: bool,
    /// Samples by which the reel is behind, smoothed. `None` during a pause.
    mean_error: Option<i64>,
    gain: f32,
    wanted_gain: f32,
}

impl Soundtrack {
    /// Whether it has had both sound and a picture.
    pub fn has_begun(&self) -> bool {
        self.schedule.has_begun()
    }

    pub fn push(&mut self, arrived: Time, start: SoundTime, chunk: Chunk) {
        self.schedule.arrived(arrived, start);
        self.reel.push(start, chunk);
    }

    pub fn follow(&mut self, showing: Showing, volume: u32) {
        self.schedule.follow(showing);
        // The square is close to how loudness is heard.
        self.wanted_gain = (volume as f32 / 100.0).powi(2);
    }

    /// The samples that will be heard from `latency` after `now`.
    pub fn block(&mut self, now: Time, latency: Duration) -> Result<[[i16; CHANNELS]; BLOCK]> {
        if self.reel.is_stalled() {
            self.schedule.stalled();
        }
        self.mean_error = self.schedule.wanted(now, latency).and_then(|wanted| self.steer(wanted));
        let read: Vec<Sample> = match self.mean_error {
            Some(error) => {
                let slip = (error / samples(TOLERANCE)).clamp(-LARGEST_SLIP, LARGEST_SLIP);
                (0..BLOCK as i64 + slip).map(|_| self.reel.next()).collect::<Result<_>>()?
            }
            None => (0..BLOCK).map(|_| self.reel.silence()).collect(),
        };
        let (from, to) = (std::mem::replace(&mut self.gain, self.wanted_gain), self.wanted_gain);
        Ok(std::array::from_fn(|index| {
            let at = (index * (read.len() - 1)) as f32 / (BLOCK - 1) as f32;
            let (earlier, later) = (read[at as usize], read[at.ceil() as usize]);
            let gain = from + (to - from) * index as f32 / BLOCK as f32;
            std::array::from_fn(|ear| {
                (gain * (earlier[ear] + (later[ear] - earlier[ear]) * at.fract())) as i16
            })
        }))
    }

    /// The mean error that is left, or `None` if the reel must pause.
    fn steer(&mut self, wanted: SoundTime) -> Option<i64> {
        let error = wanted.samples_after(self.reel.position());
        let mean = self.mean_error.map(|mean| mean + (error - mean) / SMOOTHING_BLOCKS);
        if mean.is_some_and(|mean| (-samples(LARGEST_LEAD)..samples(LARGEST_LAG)).contains(&mean))
            && error.abs() < samples(LARGEST_ERROR)
        {
            return mean;
        }
        if std::mem::replace(&mut self.has_played, true) && (-samples(LONGEST_PAUSE)..0).contains(&error) {
            return None;
        }
        self.reel.skip_to(wanted);
        Some(0)
    }
}
