//! Picks a depth from the trials' losses.
//!
//! A judge follows the depth that has lost least, but limits how far any other can fall behind it. So a
//! steady link is judged on a long record, and yet a change has only that limited lead to overturn.
//!
//! Losses are in predicted QoE times seconds. Leads are measured in seconds of the delay that separates two
//! depths, because a stall moves their totals apart in proportion to that delay.

use std::time::Duration;

use farshot_protocol::time::millis;

use super::player::Candidate;
use crate::smoothness::qoe_lost;

/// The time in which old losses fade to a third.
const MEMORY: Duration = Duration::from_secs(20);

/// The lead that another depth needs. Without it, the depth would rise after each stall and fall just
/// before the next.
const HYSTERESIS_SECONDS: f64 = 0.7;

/// The lead with which a depth of zero begins, so that a stall at start-up does not start buffering.
const HEAD_START_SECONDS: f64 = 0.8;

/// Added to the delay between two depths, so that neighbours are told apart by a long record.
const NEIGHBOUR_MS: f64 = 6.0;

pub struct Judge {
    /// The most seconds by which a depth falls behind.
    patience: f64,
    period: Duration,
    /// Each depth in milliseconds, and how much more it has lost than the chosen one.
    standings: Vec<(f64, f64)>,
    /// The index of the chosen depth.
    pub choice: usize,
    /// What this judge's choices have lost.
    pub record: f64,
}

impl Judge {
    pub fn new(patience: Duration, candidates: &[Candidate], period: Duration) -> Self {
        let head_start = |depth| (depth, HEAD_START_SECONDS * qoe_lost(depth, 0.0));
        let standings = candidates.iter().map(|candidate| millis(candidate.depth)).map(head_start).collect();
        Self { patience: patience.as_secs_f64(), period, standings, choice: 0, record: 0.0 }
    }

    /// Takes what each depth lost over one frame.
    pub fn weigh(&mut self, losses: &[f64]) {
        let kept = 1.0 - self.period.div_duration_f64(MEMORY);
        self.record = self.record * kept + losses[self.choice];

        let (current, _) = self.standings[self.choice];
        let mut best = f64::INFINITY;
        for (index, ((depth, behind), loss)) in self.standings.iter_mut().zip(losses).enumerate() {
            *behind = *behind * kept + loss;
            let handicapped = *behind + HYSTERESIS_SECONDS * qoe_lost((*depth - current).abs(), 0.0);
            if handicapped < best {
                (best, self.choice) = (handicapped, index);
            }
        }

        let (chosen, lost) = self.standings[self.choice];
        for (depth, behind) in &mut self.standings {
            let limit = self.patience * qoe_lost((*depth - chosen).abs() + NEIGHBOUR_MS, 0.0);
            *behind = (*behind - lost).min(limit);
        }
    }
}
