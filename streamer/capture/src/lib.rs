//! Any X program as a frame source.
//!
//! ```text
//! input ─ injector (XTest) ─▶ ┌──────────────────────────────┐ ─ changes (Damage) ─▶ "a picture is ready"
//!                             │ booth: the program, with its │ ─ camera (ximagesrc) ─▶ pixels
//!                             │ own Xvfb and PulseAudio      │ ─ microphone (pulsesrc) ─▶ samples
//!                             └──────────────────────────────┘
//! ```
//!
//! [`Capture`] joins these behind the trait that the game also has. Its [`Target`] is a command, which gets a
//! `booth`, or the user's own desktop. Every process of a booth is in one `group`, which cannot outlive ours.

#[cfg_attr(not(target_os = "linux"), path = "no_booth.rs")]
mod booth;
mod camera;
mod changes;
mod error;
#[cfg(target_os = "linux")]
mod group;
mod injector;
mod microphone;
mod pipeline;
mod reservoir;
mod source;

pub use booth::Booth;
pub use error::CaptureError;
pub use source::{Capture, Target};
