//! The cloud host's streamer: takes frames from a source, encodes and sends them, and hands input back.
//!
//! [`InputGate`] owns no socket or clock. It turns the thin client's messages into orderly input, and measures
//! the tc-cs round trip for the game. [`Streamer`] runs it in real time, and draws, encodes and sends each
//! frame on one thread, with no queue between the three.

mod gate;
mod sound;
mod streamer;

pub use gate::InputGate;
pub use streamer::{StreamMonitor, StreamSummary, Streamer};
