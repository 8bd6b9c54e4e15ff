//! One file for each command's arguments and wiring.

pub mod agent;
pub mod bench;
pub mod client;
pub mod completions;
pub mod demo;
pub mod doctor;
pub mod duel;
pub mod game;
pub mod plan;
pub mod play;
pub mod results;
pub mod run;
pub mod server;
pub mod stream;
