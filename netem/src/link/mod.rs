//! What is asked of a link: the parsed form of the link language.

mod parse;
mod presets;
pub(crate) mod units;
mod words;

use std::{fmt, sync::Arc, time::Duration};

use crate::{
    model::{Chance, Delay, Distribution, Loss, Outage, Rate, Slot, Stalls, derive_seed},
    trace::{CapacityTrace, DelayTrace},
};
pub(crate) use words::nearest;

/// Why a link's text or one of its files was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct LinkError(pub(crate) String);

/// Returns a [`LinkError`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::LinkError(format!($($message)*))) };
}
pub(crate) use refuse;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// From the dialling client to the listening server.
    Up,
    Down,
}

impl Direction {
    /// This direction's seed, given the seed of a pair.
    pub fn seed(self, pair_seed: u64) -> u64 {
        derive_seed(pair_seed, self as u64)
    }
}

/// The impairments of a link. The default is unimpaired. It displays as the words it was parsed from, and
/// two links are equal when their words are.
#[derive(Clone, Default)]
pub struct Link {
    clauses: Vec<String>,
    pub(crate) delay: Option<Delay>,
    pub(crate) distribution: Option<Distribution>,
    pub(crate) ordered: bool,
    pub(crate) loss: Option<Loss>,
    pub(crate) duplicate: Chance,
    pub(crate) corrupt: Chance,
    pub(crate) reorder: Chance,
    pub(crate) gap: u64,
    pub(crate) rate: Option<Rate>,
    pub(crate) slot: Option<Slot>,
    pub(crate) limit: Option<usize>,
    pub(crate) seed: Option<u64>,
    pub(crate) stalls: Option<Stalls>,
    /// What `stalls` would be without the jitter presets.
    upstream_stalls: Option<Stalls>,
    pub(crate) outages: Vec<Outage>,
    pub(crate) capacity: Option<Arc<CapacityTrace>>,
    pub(crate) trace: Option<Arc<DelayTrace>>,
    /// Keeps the two directions' random numbers apart even when the text fixes the seed.
    pub(crate) direction: Option<Direction>,
}

impl Link {
    /// The nominal mean one-way delay: `delay` plus the mean of a delay trace. Time spent behind a rate,
    /// slot, stall or capacity trace depends on the traffic and is left out.
    pub fn base_delay(&self) -> Duration {
        let traced = self.trace.as_ref().map_or(Duration::ZERO, |trace| trace.mean());
        self.delay.map_or(Duration::ZERO, |delay| delay.mean) + traced
    }

    /// What this link means for one direction of a pair: `jitter-low` and `jitter-high` spare the upstream.
    pub fn one_way(&self, direction: Direction) -> Link {
        let mut link = self.clone().facing(direction);
        if direction == Direction::Up {
            link.clauses.retain(|clause| presets::find(clause).is_none_or(|preset| !preset.downstream_only));
            link.stalls = link.upstream_stalls;
        }
        link
    }

    pub(crate) fn facing(self, direction: Direction) -> Link {
        Link { direction: Some(direction), ..self }
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.clauses.is_empty() { f.pad("none") } else { f.pad(&self.clauses.join(" ")) }
    }
}

impl fmt::Debug for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Link({self})")
    }
}

impl PartialEq for Link {
    fn eq(&self, other: &Self) -> bool {
        self.clauses == other.clauses
    }
}

/// A link for each direction, each applied as it stands.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LinkPair {
    pub up: Link,
    pub down: Link,
}

impl LinkPair {
    /// One link for both directions, so `50ms` is a 100 ms round trip.
    pub fn both(link: &Link) -> LinkPair {
        LinkPair { up: link.one_way(Direction::Up), down: link.one_way(Direction::Down) }
    }
}
