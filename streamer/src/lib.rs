//! The cloud host's streamer: takes frames from a source, encodes and sends them, and hands input back.
//!
//! [`InputGate`] owns no socket or clock. It turns the thin client's messages into orderly input, and measures
//! the tc-cs round trip for the game and for the latency `feed`. A browser's messages reach it through `page`.
//! [`Streamer`] runs them in real time, and draws, encodes and sends each frame on one thread, with no queue
//! between the three. Watchers get copies from the [`Tap`] afterwards.

mod client;
mod feed;
mod gate;
mod page;
mod sound;
mod streamer;
mod tap;
#[cfg(test)]
mod tests;
mod video;

pub use gate::InputGate;
pub use streamer::{Entrance, StreamMonitor, StreamSummary, Streamer};
pub use tap::{Copied, CopiedPicture, Tap};
pub use video::Video;
