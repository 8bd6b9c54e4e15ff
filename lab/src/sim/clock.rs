//! The machines' clocks. Each starts from a reading of its own, so logic that compared two would go wrong.

use std::time::Duration;

use farshot_protocol::time::{Time, micros};
use rand::{Rng, RngExt};

const MILLION: i64 = 1_000_000;

/// How much further a player's clocks are from the server's: the game's by this, and the thin client's by
/// as much the other way.
#[derive(Clone, Copy, Debug, Default)]
pub struct Skew {
    pub micros: i64,
    pub parts_per_million: i64,
}

impl Skew {
    pub(super) fn opposite(self) -> Self {
        Self { micros: -self.micros, parts_per_million: -self.parts_per_million }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Clock {
    start: Time,
    /// Microseconds that it counts in a true second.
    rate: i64,
}

impl Clock {
    pub fn random(random: &mut impl Rng, skew: Skew) -> Self {
        let start = Time::from_micros(random.random_range(0..micros(Duration::from_secs(86_400))));
        Self { start: start.shifted(skew.micros), rate: MILLION + skew.parts_per_million }
    }

    pub fn read(self, now: Duration) -> Time {
        self.start.shifted(micros(now) * self.rate / MILLION)
    }

    /// The first true time at which it reads `time` or later.
    pub fn when(self, time: Time) -> Duration {
        let counted = micros(time.since(self.start)).saturating_mul(MILLION).unsigned_abs();
        Duration::from_micros(counted.div_ceil(self.rate.unsigned_abs()))
    }
}
