//! The thin client: receives, buffers, decodes and presents the stream, and sends input and direct shots.
//! It knows none of the game's rules.
//!
//! [`ThinClient`] owns no socket or clock. Its `uplink` sends input to the cloud host and every trigger sample
//! down both paths. Its `projector` takes decoded frames through the playout buffer and the late warp, and
//! leaves a [`FrameRecord`] of each. [`Viewer`] runs it in real time, in a window or for a bot, and plays the
//! stream's sound in step with what it presents.

mod client;
mod decode;
mod projector;
mod readout;
mod record;
mod uplink;
mod viewer;

pub use client::{Shown, ThinClient};
pub use projector::{Decoded, Display};
pub use record::FrameRecord;
pub use uplink::Peer;
pub use viewer::Viewer;
