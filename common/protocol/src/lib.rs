//! What the roles say to each other, and the units they say it in.
//!
//! A player's [`controls`] become cumulative [`input`] and numbered [`trigger`] samples, each echoing the
//! [`ticket`] of the [`frame`] on screen. Every leg is a [`channel`] of [`messages`] over unreliable
//! datagrams, and a [`sequence`] repeats what must arrive. The server answers with a [`snapshot`] each tick.
//! Everything that can be tuned is in the table of [`variables`].

pub mod channel;
pub mod clock;
pub mod controls;
mod delta;
pub mod frame;
pub mod input;
pub mod keys;
pub mod level;
pub mod median;
pub mod messages;
pub mod picture;
pub mod resolution;
pub mod sequence;
pub mod snapshot;
pub mod sound;
pub mod ticket;
pub mod time;
pub mod trigger;
pub mod variables;
pub mod wire;
