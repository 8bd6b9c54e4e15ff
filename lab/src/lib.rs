//! Bots, duels and the simulator.
//!
//! [`roles`] starts the real roles on threads of this process. [`sim`] runs the same server, game, input
//! gate, thin client and link model in virtual time. [`bots`] play in either, through the input path that a
//! person uses, and a [`duel`] pits one of them against a target and counts what came of it.
//! [`load`] fills a simulated match and times its server.

pub mod bots;
pub mod duel;
pub mod load;
pub mod roles;
pub mod sim;
#[cfg(test)]
mod tests;
