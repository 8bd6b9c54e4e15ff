//! The link model: one file per impairment, joined by the [`Emulator`].

mod delay;
mod emulator;
mod loss;
mod queue;
mod random;
mod rate;
mod schedule;
mod slot;
mod stats;

pub(crate) use delay::{Delay, Distribution};
pub use emulator::Emulator;
pub(crate) use loss::Loss;
pub(crate) use random::{Chance, derive_seed};
pub(crate) use rate::Rate;
pub(crate) use schedule::{Outage, Stalls};
pub(crate) use slot::Slot;
pub use stats::{Drops, Stats, Summary};
