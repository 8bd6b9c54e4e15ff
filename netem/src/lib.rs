//! A link model and a UDP relay that need no privileges.
//!
//! Text in `tc-netem`'s words becomes a [`Link`], with any trace files loaded. An [`Emulator`] applies a
//! link to the packets of one direction. It owns no socket or clock, so a simulator can run it in virtual
//! time. A [`Relay`] runs two emulators between real UDP sockets and measures what it achieved, and
//! [`command`] offers that as `farshot netem`.

pub mod command;
mod link;
mod model;
mod relay;
#[cfg(test)]
mod tests;
mod trace;

pub use link::{Direction, Link, LinkError, LinkPair};
pub use model::{Drops, Emulator, Stats, Summary};
pub use relay::{DirectionReport, Lateness, OwnDrops, Relay, Report};
pub use trace::LARGEST_TRACE;
