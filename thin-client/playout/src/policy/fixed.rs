//! `fixed`, the I-policy: every frame has the same latency, and one that misses its turn is dropped.

use std::time::Duration;

use farshot_protocol::time::Time;

use super::{Arrival, DropCause, Policy, Queue, Verdict};
use crate::floor::Floor;
use crate::settings::Settings;

/// When every frame has been late for this long, the path itself has become slower. The latency is then
/// set anew, since the picture would otherwise stay frozen.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct Fixed {
    period: Duration,
    depth: Duration,
    floor: Floor,
    late_since: Option<Time>,
}

pub fn build(settings: &Settings) -> Fixed {
    let period = settings.frame_period;
    Fixed { period, depth: settings.buffer, floor: Floor::new(period), late_since: None }
}

impl Fixed {
    fn turn(&self, frame: Arrival) -> Time {
        self.floor.earliest(frame) + self.depth
    }

    /// A frame's turn lasts one period.
    fn is_late(&self, frame: Arrival) -> bool {
        frame.ready >= self.turn(frame) + self.period
    }
}

impl Policy for Fixed {
    fn arrived(&mut self, frame: Arrival, _: &Queue) {
        if self.late_since.is_some_and(|since| frame.ready >= since + PATIENCE) {
            self.floor = Floor::new(self.period);
        }
        self.floor.observe(frame);
        self.late_since = self.is_late(frame).then(|| self.late_since.unwrap_or(frame.ready));
    }

    fn due(&self, queue: &Queue) -> Option<Time> {
        Some(self.turn(queue[0]))
    }

    fn take(&mut self, now: Time, queue: &Queue) -> Verdict {
        if self.is_late(queue[0]) {
            Verdict::Drop(DropCause::Late)
        } else if queue.get(1).is_some_and(|next| self.turn(*next) <= now) {
            Verdict::Drop(DropCause::Superseded)
        } else {
            Verdict::Present
        }
    }
}
