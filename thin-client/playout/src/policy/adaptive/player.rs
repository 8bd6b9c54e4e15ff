//! How `adaptive` plays for one candidate. The real queue and every trial follow this rule.

use std::time::Duration;

use farshot_protocol::time::{Time, micros};

use crate::floor::Floor;
use crate::policy::{Arrival, DropCause, Verdict};

/// A frame is due this long before its gap would become an interrupt, since the driver wakes late.
const MARGIN: Duration = Duration::from_micros(1500);

/// The least time between frames while catching up. Two at one instant would count as two but show as one.
const CATCH_UP: Duration = Duration::from_millis(1);

/// Late frames are all presented while they add no more than this to the mean delay, in microseconds.
/// Predicted QoE ignores dropped frames, so this gives up 0.04 of it to keep the frame rate whole.
const ALLOWANCE_PER_FRAME: i64 = 4000;

/// The allowance grows with the depth, as the stalls do, but never costs 0.1 of predicted QoE.
const MAX_ALLOWANCE_PER_FRAME: i64 = 10_000;

/// The most allowance that can be saved or owed: enough to present the backlog of a 180 ms stall.
const MAX_ALLOWANCE: i64 = 1_000_000;

/// A frame this late adds more to the mean delay than the interrupt that it could prevent would cost.
const WORTHLESS: Duration = Duration::from_millis(1100);

/// One way to play.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub depth: Duration,
    /// Whether the queued frames play at half rate while nothing arrives. That covers a stall of twice
    /// the depth, but adds delay for nothing when the stall is shorter than the depth.
    pub stretches: bool,
}

pub struct Player {
    pub candidate: Candidate,
    period: Duration,
    presented: Option<Time>,
    previous_ready: Time,
    /// Microseconds of lateness that may still be presented.
    allowance: i64,
}

impl Player {
    pub fn new(candidate: Candidate, period: Duration) -> Self {
        Self { candidate, period, presented: None, previous_ready: Time::ZERO, allowance: MAX_ALLOWANCE }
    }

    /// When `frame` is presented if all goes well.
    pub fn turn(&self, frame: Arrival, floor: &Floor) -> Time {
        floor.earliest(frame) + self.candidate.depth
    }

    /// For how long the picture has stood still.
    pub fn gap(&self, now: Time) -> Duration {
        now.since(self.presented.unwrap_or(now))
    }

    /// When and how `frame` leaves, unless another arrives first. `newest` is the last frame behind it.
    pub fn plan(&self, frame: Arrival, newest: Option<Arrival>, floor: &Floor) -> (Time, Verdict) {
        let Some(presented) = self.presented else { return (frame.ready, Verdict::Present) };
        let soonest = frame.ready.max(presented + CATCH_UP);
        let latest = soonest.max(presented + 2 * self.period - MARGIN);
        let turn = self.turn(frame, floor);
        let late = frame.ready.since(turn);

        let due = if late <= self.period || micros(late) <= self.allowance {
            let stalled = turn > newest.unwrap_or(frame).ready + self.period;
            if stalled && self.candidate.stretches { latest } else { turn.clamp(soonest, latest) }
        } else if newest.is_some() {
            return (frame.ready, Verdict::Drop(DropCause::Late));
        } else {
            // Only a frame in a burst is worth holding for a fresher one. On a path that has simply become
            // slower, no fresher one is coming.
            let in_burst = frame.ready.since(self.previous_ready) < self.period / 2;
            let given_up = frame.ready + self.period / 2;
            match (late >= WORTHLESS, in_burst) {
                (true, _) => soonest.max(given_up),
                (false, true) => given_up.clamp(soonest, latest),
                (false, false) => soonest,
            }
        };
        (due, Verdict::Present)
    }

    pub fn left(&mut self, now: Time, frame: Arrival, verdict: Verdict, floor: &Floor) {
        let earned = (ALLOWANCE_PER_FRAME + micros(self.candidate.depth) / 8).min(MAX_ALLOWANCE_PER_FRAME);
        let mut allowance = self.allowance + earned;
        if verdict == Verdict::Present {
            self.presented = Some(now);
            allowance = allowance.saturating_sub(micros(frame.ready.since(self.turn(frame, floor))));
        }
        self.allowance = allowance.clamp(-MAX_ALLOWANCE, MAX_ALLOWANCE);
        self.previous_ready = frame.ready;
    }
}
