//! The video stream: H.264 and Opus over SRTP from a host to one client, and small messages both ways.
//!
//! ```text
//! host    send_frame → packetiser → FEC → pacer → session ══ SRTP ══╗
//!         budget ← rate control ← queue watch ← ledger ← TWCC ←═════╣ one UDP port, shared with the
//! client  Frame ← assembler ← FEC ← session ←═══════════════════════╝ QUIC that carries the SDP
//!                 gaps → NACK, PLI
//! ```
//!
//! `send`, `receive` and `session` own no socket, thread or clock. `driver` runs them in real time, and
//! the tests run the same code in virtual time. A browser or another player is a `guest`: its SDP comes
//! through the [`Door`], by whatever signalling the caller has.

mod app_packet;
mod client;
mod driver;
mod format;
mod frame_header;
mod frame_info;
mod guest;
mod host;
mod negotiation;
mod quic_lane;
mod receive;
mod seat;
mod send;
mod session;
mod tap;
#[cfg(test)]
mod tests;
mod types;

/// The two ends without the handshake and the encryption, which a fuzzer could not get through.
pub mod unsealed {
    pub use super::receive::unsealed::{Receiver, accepts, offer};
    pub use super::send::unsealed::{Sender, answer};
}

pub use client::StreamClient;
pub use format::rtp_timestamp;
pub use host::{GuestStream, StreamHost, StreamSender};
pub use seat::{Door, DoorError};
pub use types::{
    Budget, ClientEvent, ClientStats, HostEvent, HostStats, InfoTooLong, MAX_INFO, ReceivedFrame,
    StreamSettings, VideoFrame,
};
