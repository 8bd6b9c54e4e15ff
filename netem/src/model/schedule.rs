//! Impairments that follow the clock and not the packets. Times count from the link's start.

use std::time::Duration;

use super::random::{Draws, derive_seed};

/// A time in which every packet is dropped.
#[derive(Clone, Copy)]
pub(crate) struct Outage {
    pub at: Duration,
    pub length: Duration,
    pub period: Option<Duration>,
}

impl Outage {
    pub(super) fn covers(&self, time: Duration) -> bool {
        time.checked_sub(self.at).is_some_and(|since| match self.period {
            Some(period) => since.as_nanos() % period.as_nanos() < self.length.as_nanos(),
            None => since < self.length,
        })
    }
}

/// Times in which packets are held, to be released together at the end.
///
/// Each period has one stall at a random place, and every run of [`ROUND`] stalls takes one length from
/// each equal part of the range. A short experiment thus gets nearly the dose that was asked for, which
/// independent arrivals and lengths would not give it.
#[derive(Clone, Copy)]
pub(crate) struct Stalls {
    pub shortest: Duration,
    pub longest: Duration,
    /// Longer than `longest`.
    pub period: Duration,
}

/// Long enough that a length says little about the next, and short enough to even out in a few seconds.
const ROUND: usize = 8;

/// The stalls of one seed. They are the same whatever the traffic.
pub(super) struct StallTimes {
    stalls: Stalls,
    seed: u64,
    round: Option<u64>,
    /// The start and end of each stall in the round, from the start of its period.
    spans: [(Duration, Duration); ROUND],
}

impl StallTimes {
    pub fn new(stalls: Stalls, seed: u64) -> StallTimes {
        StallTimes { stalls, seed, round: None, spans: Default::default() }
    }

    /// How long a packet that arrives at `time` is held.
    pub fn hold(&mut self, time: Duration) -> Duration {
        let period = self.stalls.period.as_nanos();
        let (index, within) = ((time.as_nanos() / period) as u64, (time.as_nanos() % period) as u64);
        let round = index / ROUND as u64;
        if self.round.replace(round) != Some(round) {
            self.deal(round);
        }
        let (start, end) = self.spans[(index % ROUND as u64) as usize];
        let within = Duration::from_nanos(within);
        if within >= start { end.saturating_sub(within) } else { Duration::ZERO }
    }

    fn deal(&mut self, round: u64) {
        let Stalls { shortest, longest, period } = self.stalls;
        let mut draws = Draws::new(derive_seed(self.seed, round));
        for part in 0..ROUND {
            let length =
                shortest + (longest - shortest).mul_f64((part as f64 + draws.independent()) / ROUND as f64);
            let start = period.saturating_sub(length).mul_f64(draws.independent());
            self.spans[part] = (start, start + length);
            self.spans.swap(part, (draws.independent() * (part + 1) as f64) as usize);
        }
    }
}
