//! The shooter, as it runs on a cloud host or a local client.
//!
//! [`Game`] owns no socket or clock. Input moves its own body at once by `prediction`, and goes to the server
//! as commands and relayed trigger samples. Snapshots come back; `view` picks the world time at which to draw
//! the other players, and what changed becomes `effects` and `markers`. Each `picture` is a `Scene` and a
//! ticket that says what it shows.
//!
//! [`Joined`] connects a game to a server, [`GameSource`] adds the renderer, and [`LocalClient`] plays a
//! source in a window.

mod effects;
mod game;
mod hands;
mod hud;
mod joined;
mod local;
mod markers;
mod picture;
mod prediction;
mod source;
mod view;

pub use game::Game;
pub use joined::{GameError, Joined};
pub use local::LocalClient;
pub use source::GameSource;
