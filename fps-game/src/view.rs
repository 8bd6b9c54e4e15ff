//! The world time at which other players are drawn.

use std::time::Duration;

use farshot_protocol::median::RunningMedian;
use farshot_protocol::time::{Tick, TickRate, Time, WorldTime, micros};

/// Each frame closes one part in this many of the gap to the measured offset, so motion stays even.
const SLEW: i64 = 16;
/// A wider gap is a new link or a server that was stopped, and is closed at once.
const JUMP: Duration = Duration::from_millis(200);

/// Follows the arrival of snapshots, an interpolation delay behind, and never runs backwards.
pub(crate) struct ViewClock {
    rate: TickRate,
    /// World time less local time as snapshots arrive, in microseconds.
    offsets: RunningMedian<i64>,
    offset: Option<i64>,
    time: WorldTime,
}

impl ViewClock {
    pub fn new(rate: TickRate) -> Self {
        Self { rate, offsets: RunningMedian::default(), offset: None, time: WorldTime::default() }
    }

    pub fn heard(&mut self, arrived: Time, tick: Tick) {
        self.offsets.push(
            self.rate.micros_between(WorldTime::default(), tick.into()).saturating_sub(arrived.micros()),
        );
    }

    /// The world time to draw at `now`, no later than the `newest` snapshot.
    pub fn advance(&mut self, now: Time, delay: Duration, newest: Tick) -> WorldTime {
        let wanted = self.offsets.get().unwrap_or(0);
        let near = self.offset.filter(|offset| offset.abs_diff(wanted) < micros(JUMP).unsigned_abs());
        let offset = *self.offset.insert(near.map_or(wanted, |offset| offset + (wanted - offset) / SLEW));
        let time = self.rate.shift(WorldTime::default(), (now - delay).shifted(offset).micros());
        self.time = time.min(newest.into()).max(self.time);
        self.time
    }
}
