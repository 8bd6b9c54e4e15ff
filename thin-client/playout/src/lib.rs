//! Playout policies and the measures of smoothness.
//!
//! Decoded frames go into a [`Buffer`]. The policy that its [`Settings`] name decides when each one
//! leaves, and whether it is presented or dropped. The driver feeds the presented frames to a
//! [`Smoothness`], which gives the frame rate, interrupt magnitude and delay for [`predicted_qoe`].
//!
//! Nothing here reads a clock, so the thin client and the simulator run the same code.

mod buffer;
mod drift;
mod floor;
mod policy;
mod settings;
mod smoothness;

pub use buffer::{Buffer, Out};
pub use policy::{DropCause, NAMES};
pub use settings::{MAX_BUFFER, Settings};
pub use smoothness::{Smoothness, Summary, predicted_qoe};

#[cfg(test)]
mod tests;
