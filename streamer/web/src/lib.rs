//! The browser's thin client, and the signalling that lets it or any WHEP player into a stream.
//!
//! ```text
//! browser ─ HTTP(S) ─▶ site ─▶ routes ─┬─ the files of `page/`
//!                                      ├─ play secret ──▶ the streamer's door: media and input cross tc-cs
//!                                      └─ watch secret ─▶ gallery: a second encoding, beside tc-cs
//! ```
//!
//! Until a browser comes, a [`Site`] is one thread that waits for a connection.

mod gallery;
mod routes;
mod site;
mod tls;

pub use site::Site;
