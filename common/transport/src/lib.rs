//! How the roles reach each other: join links, QUIC datagrams and the WebRTC video stream.
//!
//! A listening role makes an [`Identity`] and a [`Secret`] and prints a [`JoinLink`]. Whoever dials that
//! link checks the fingerprint, then presents the secret inside TLS. [`quic`] then carries game messages,
//! and [`stream`] carries video and input. Every byte uses the one UDP address that was dialled, so a relay
//! in front of the listener sees all of it.
//!
//! Callers are plain threads. Constructors block, sends do not, and callbacks run on this crate's threads,
//! where they may send. Dropping a handle tells the peer and joins those threads.

mod error;
mod identity;
mod link;
pub mod quic;
mod socket;
pub mod stream;

pub use bytes::Bytes;
pub use error::{BindError, ConnectError};
pub use identity::{Fingerprint, Identity, Secret};
pub use link::{JoinLink, LinkError, Role};

/// Peers whose versions differ are refused. Raise it with any change to what crosses the network.
pub const PROTOCOL_VERSION: u16 = 3;

/// The largest UDP payload sent. It fits IPv6's smallest MTU, with room for a tunnel's headers.
pub const MAX_DATAGRAM: usize = 1200;

/// The largest message that a `send` carries. Longer ones are dropped.
pub const MAX_MESSAGE: usize = 1100;
