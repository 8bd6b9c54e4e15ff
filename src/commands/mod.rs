//! One file for each command's arguments and wiring.

pub mod client;
pub mod demo;
pub mod doctor;
pub mod duel;
pub mod game;
pub mod play;
pub mod server;
pub mod stream;
