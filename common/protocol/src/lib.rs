//! What the roles say to each other, and the units they say it in.

pub mod clock;
pub mod input;
pub mod picture;
pub mod time;
