//! Game traffic: unreliable QUIC datagrams, after one reliable hello and its welcome.
//!
//! Each handle has one thread, which runs quinn and calls `on_event`.

mod admission;
mod config;
mod connection;
mod listener;
mod ration;
mod redialer;
#[cfg(test)]
mod tests;
mod worker;

pub use admission::{MAX_GREETING, Refusal};
pub use connection::{Connection, ConnectionEvent};
pub(crate) use connection::{Ending, dial, follow};
pub use listener::{Admission, Listener, ListenerEvent, Peer, PeerId};
pub use redialer::Redialer;
pub(crate) use worker::{Carrier, Reactor, Worker};
