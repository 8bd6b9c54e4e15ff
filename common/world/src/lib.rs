//! The rules that the server and the game share.

pub mod pose;
pub mod scene;
