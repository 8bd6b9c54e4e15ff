//! The quickest recent transit, from which a policy measures depth and lateness.

use std::time::Duration;

use farshot_protocol::time::Time;

use crate::policy::Arrival;

/// Four seconds in all: long enough to hold a frame that met no queue, and short enough to follow a
/// change of route. Clocks drift by under a millisecond in that time.
const SPANS: usize = 8;
const SPAN: Duration = Duration::from_millis(500);

pub struct Floor {
    period: Duration,
    /// The least transit in each span, newest first.
    minima: [i64; SPANS],
    filled: Duration,
    last_ready: Option<Time>,
    least: i64,
}

impl Floor {
    pub fn new(period: Duration) -> Self {
        Self { period, minima: [i64::MAX; SPANS], filled: Duration::ZERO, last_ready: None, least: i64::MAX }
    }

    pub fn observe(&mut self, frame: Arrival) {
        // Silence does not age the window, or the backlog after an outage would look punctual.
        let previous = self.last_ready.replace(frame.ready).unwrap_or(frame.ready);
        self.filled += frame.ready.since(previous).min(2 * self.period);
        if self.filled >= SPAN {
            self.filled = Duration::ZERO;
            self.minima.rotate_right(1);
            self.minima[0] = i64::MAX;
        }
        self.minima[0] = self.minima[0].min(frame.transit());
        self.least = self.minima.into_iter().fold(i64::MAX, i64::min);
    }

    /// When `frame` would have been ready, had it been as quick as the quickest.
    pub fn earliest(&self, frame: Arrival) -> Time {
        frame.captured.shifted(self.least).min(frame.ready)
    }
}
