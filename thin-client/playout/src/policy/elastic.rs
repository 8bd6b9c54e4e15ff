//! `elastic`, the E-policy: a late frame is presented, and every later frame keeps its latency.

use std::time::Duration;

use farshot_protocol::time::{Time, micros};

use super::{Arrival, DropCause, Policy, Queue, Verdict};
use crate::settings::{MAX_BUFFER, Settings};

pub struct Elastic {
    starting_depth: Duration,
    /// Microseconds from capture to presentation, across the two clocks. The first frame sets it.
    latency: Option<i64>,
}

pub fn build(settings: &Settings) -> Elastic {
    Elastic { starting_depth: settings.buffer, latency: None }
}

impl Elastic {
    fn turn(&self, frame: Arrival) -> Time {
        let turn = self.latency.map_or(frame.ready, |latency| frame.captured.shifted(latency));
        turn.min(frame.ready + MAX_BUFFER)
    }

    /// Brings every frame's turn forward.
    pub fn shorten(&mut self, by: Duration) {
        self.latency = self.latency.map(|latency| latency.saturating_sub(micros(by)));
    }
}

impl Policy for Elastic {
    fn arrived(&mut self, frame: Arrival, _: &Queue) {
        let transit = frame.transit();
        let latency = self.latency.unwrap_or(transit.saturating_add(micros(self.starting_depth)));
        self.latency = Some(latency.clamp(transit, transit.saturating_add(micros(MAX_BUFFER))));
    }

    fn due(&self, queue: &Queue) -> Option<Time> {
        Some(self.turn(queue[0]))
    }

    fn take(&mut self, now: Time, queue: &Queue) -> Verdict {
        if queue.get(1).is_some_and(|next| self.turn(*next) <= now) {
            Verdict::Drop(DropCause::Superseded)
        } else {
            Verdict::Present
        }
    }
}
