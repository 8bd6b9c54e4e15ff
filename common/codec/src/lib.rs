//! H.264 and Opus through GStreamer, one frame at a time on the caller's thread.
//!
//! ```text
//! Pixels ─ colour ─▶ NV12 or I420 ─ Encoder ─▶ access unit ─ Decoder ─▶ NV12 or I420 ─ colour ─▶ Picture
//! ```
//!
//! [`EncoderChoice`] and [`DecoderChoice`] pick an element from the `catalogue` by trying each in turn.
//! [`Encoder`] and [`Decoder`] then run it in a `pipeline` that has no thread or queue of its own, so a
//! call returns the very frame that it was given. [`SoundEncoder`] and [`SoundDecoder`] run Opus in the same way, and a
//! [`Player`] sends sound to the audio device in step with the picture.

mod annex_b;
mod catalogue;
mod choice;
mod colour;
mod decoder;
mod encoder;
pub mod names;
mod opus;
mod picture;
mod pipeline;
mod playback;
#[cfg(test)]
mod tests;
mod trial;

pub use choice::{DecoderChoice, EncoderChoice, Status};
pub use colour::nv12_to_bgrx;
pub use decoder::Decoder;
pub use encoder::{Encoded, Encoder, EncoderSettings};
pub use opus::{SoundDecoder, SoundEncoder};
pub use picture::Picture;
pub use playback::{OpenSink, Player, Showing, Sink, Speaker};
