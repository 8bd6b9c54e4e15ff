//! Plays the stream to nobody as one candidate would, to learn what it would have cost.

use std::time::Duration;

use farshot_protocol::time::{Time, millis};

use super::player::{Candidate, Player};
use crate::floor::Floor;
use crate::policy::{Arrival, Queue, Verdict};
use crate::smoothness::{interrupt, qoe_lost};

/// More than the deepest trial holds. Only frames that all arrive at one instant could reach it.
const MAX_QUEUE: usize = 512;

pub struct Trial {
    player: Player,
    period: Duration,
    queue: Queue,
    /// The part of the present gap that has been charged as an interrupt.
    charged: Duration,
}

impl Trial {
    pub fn new(candidate: Candidate, period: Duration) -> Self {
        Self { player: Player::new(candidate, period), period, queue: Queue::new(), charged: Duration::ZERO }
    }

    /// Plays from the `previous` arrival until `arrival`. Returns the predicted QoE lost, times seconds.
    /// A frame's delay counts for `spacing` seconds.
    ///
    /// Depth is charged as each frame arrives and an interrupt as it grows, so that every trial pays for
    /// the same event at the same moment.
    pub fn play(&mut self, previous: Time, arrival: Arrival, spacing: f64, floor: &Floor) -> f64 {
        let mut delay_ms = millis(self.player.candidate.depth);
        let mut interrupts = Duration::ZERO;
        while let Some(&frame) = self.queue.front() {
            let newest = self.queue.range(1..).next_back().copied();
            let (due, verdict) = self.player.plan(frame, newest, floor);
            let now = due.max(previous).min(arrival.ready);
            if now == arrival.ready && self.queue.len() < MAX_QUEUE {
                break;
            }
            if verdict == Verdict::Present {
                delay_ms += now.micros_after(self.player.turn(frame, floor)) as f64 / 1e3;
                interrupts += interrupt(self.player.gap(now), self.period);
            }
            self.player.left(now, frame, verdict, floor);
            self.queue.pop_front();
        }
        self.queue.push_back(arrival);

        let open = interrupt(self.player.gap(arrival.ready), self.period);
        let uncharged = (interrupts + open).saturating_sub(std::mem::replace(&mut self.charged, open));
        qoe_lost(delay_ms * spacing, millis(uncharged))
    }
}
