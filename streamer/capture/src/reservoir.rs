//! Evens out sound that comes in bursts on the sound server's clock, and must leave on the frames'.

use std::collections::VecDeque;
use std::time::Duration;

use farshot_protocol::sound::{CHANNELS, SoundTime};
use farshot_protocol::time::Time;

/// Sound that was never needed for this long is only delay, and is dropped.
const REVIEW: Duration = Duration::from_secs(2);
/// Samples that are left then, against a burst that comes a little later than any so far: 5 ms.
const SPARE: usize = 240 * CHANNELS;
/// Sound that is older than this after a stall is not worth hearing.
const LONGEST_DRAW: Duration = Duration::from_millis(150);

/// It runs dry and is padded with silence until it is as deep as the bursts need.
#[derive(Default)]
pub(crate) struct Reservoir {
    waiting: VecDeque<i16>,
    drawn: Vec<i16>,
    drawn_until: Time,
    /// The fewest samples that a draw has left since the last review.
    low_water: usize,
    reviewed: Time,
}

impl Reservoir {
    pub fn fill(&mut self, samples: impl Iterator<Item = i16>) {
        self.waiting.extend(samples);
    }

    pub fn draw(&mut self, until: Time) -> &[i16] {
        let from = std::mem::replace(&mut self.drawn_until, until).clamp(until - LONGEST_DRAW, until);
        let wanted = SoundTime::from(until).samples_after(from.into()) as usize * CHANNELS;
        self.drawn.clear();
        self.drawn.extend(self.waiting.drain(..wanted.min(self.waiting.len())));
        self.drawn.resize(wanted, 0);

        self.low_water = self.low_water.min(self.waiting.len());
        if until.since(self.reviewed) >= REVIEW {
            if self.low_water > 2 * SPARE {
                self.waiting.drain(..self.low_water - SPARE);
            }
            (self.low_water, self.reviewed) = (self.waiting.len(), until);
        }
        &self.drawn
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Plays 25 ms bursts into 100 frames a second, and returns the frames that had a gap in the last second.
    fn gaps(reservoir: &mut Reservoir, seconds: std::ops::Range<i64>) -> usize {
        let mut gaps = 0;
        for millis in seconds.start * 1000..seconds.end * 1000 {
            if millis % 25 == 0 {
                reservoir.fill(std::iter::repeat_n(1, 25 * 48 * CHANNELS));
            }
            if millis % 10 == 3 {
                let drawn = reservoir.draw(Time::from_micros(millis * 1000));
                gaps += usize::from(
                    millis / 1000 + 1 == seconds.end && (drawn.len() != 960 || drawn.contains(&0)),
                );
            }
        }
        gaps
    }

    #[test]
    fn bursts_come_out_unbroken_and_a_backlog_does_not_last() {
        let mut reservoir = Reservoir::default();
        assert_eq!(gaps(&mut reservoir, 1..3), 0);
        reservoir.fill(std::iter::repeat_n(1, 140 * 48 * CHANNELS));
        assert_eq!(gaps(&mut reservoir, 3..9), 0);
        assert!(reservoir.waiting.len() < 40 * 48 * CHANNELS);
    }
}
