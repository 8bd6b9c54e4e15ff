//! The game's sounds and music. Every one is synthesised as it plays, so there is nothing to load.
//!
//! ```text
//! Scene ─ ear ─▶ cues ─ effects ─┐
//!                       music ───┴─▶ layers ─ voice ─▶ sum ─ room ─▶ samples
//! ```
//!
//! [`Mixer`] owns no clock or device. Its `ear` compares each scene with the one before, so whatever a frame
//! is the first to show sounds from that frame's first sample. The same scenes always give the same samples.

mod ear;
mod effects;
mod mixer;
mod music;
mod room;
#[cfg(test)]
mod tests;
mod voice;

pub use mixer::Mixer;
