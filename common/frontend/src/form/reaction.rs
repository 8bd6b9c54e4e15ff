//! The reaction test: wait, see the colour change, click.

use std::ops::Range;
use std::time::Duration;

use farshot_protocol::time::Time;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::page::Value;

/// Wide enough that the change cannot be timed by counting.
const WAIT_MILLIS: Range<u64> = 1500..4000;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Instructions,
    Waiting {
        until: Time,
        too_soon: bool,
    },
    /// When the change was presented, once it has been.
    Signalled(Option<Time>),
    Done,
}

pub struct Reaction {
    clicks: usize,
    random: Pcg32,
    phase: Phase,
    times: Vec<Duration>,
    false_starts: u32,
}

impl Reaction {
    pub fn new(clicks: usize, seed: u64) -> Self {
        let random = Pcg32::seed_from_u64(seed);
        Self { clicks, random, phase: Phase::Instructions, times: Vec::new(), false_starts: 0 }
    }

    pub fn is_running(&self) -> bool {
        self.phase != Phase::Instructions
    }

    pub fn is_signalled(&self) -> bool {
        matches!(self.phase, Phase::Signalled(_))
    }

    /// A headline, and a line to go under it.
    pub fn words(&self) -> (&'static str, String) {
        let count = format!("{} of {}", self.times.len() + 1, self.clicks);
        match self.phase {
            Phase::Waiting { too_soon: true, .. } => ("Too soon. Wait for green", count),
            Phase::Instructions | Phase::Waiting { .. } => ("Wait for green", count),
            Phase::Signalled(_) => ("Click!", count),
            Phase::Done => ("Done", String::new()),
        }
    }

    pub fn next_due(&self) -> Option<Time> {
        let Phase::Waiting { until, .. } = self.phase else { return None };
        Some(until)
    }

    pub fn signal(&mut self) {
        self.phase = Phase::Signalled(None);
    }

    pub fn presented(&mut self, at: Time) {
        if let Phase::Signalled(presented) = &mut self.phase {
            presented.get_or_insert(at);
        }
    }

    /// Gives up the trial in hand, and keeps the finished ones.
    pub fn pause(&mut self) {
        if self.phase != Phase::Done {
            self.phase = Phase::Instructions;
        }
    }

    /// Returns the results if that was the last click.
    pub fn click(&mut self, now: Time) -> Option<Value> {
        let too_soon = matches!(self.phase, Phase::Waiting { .. } | Phase::Signalled(None));
        self.false_starts += u32::from(too_soon);
        if let Phase::Signalled(Some(presented)) = self.phase {
            self.times.push(now.since(presented));
        }
        if self.times.len() >= self.clicks {
            self.phase = Phase::Done;
            return Some(Value::Reactions { times: self.times.clone(), false_starts: self.false_starts });
        }
        let until = now + Duration::from_millis(self.random.random_range(WAIT_MILLIS));
        self.phase = Phase::Waiting { until, too_soon };
        None
    }
}
