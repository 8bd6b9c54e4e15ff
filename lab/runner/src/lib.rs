//! Runs a plan, on one machine or four.
//!
//! ```text
//! plan ─▶ conductor ─▶ rig ─▶ crew ══ pipes, ssh or TLS ══ agent: server, cloud host, thin or local client
//!          │   ▲                                              │
//!     results  └──────── judge ◀─ gathering ◀─ records ───────┘
//! ```
//!
//! Each role is held by an [`agent`], a process that obeys the runner's orders and ends when they stop. The
//! `crew` starts and questions the agents, wherever they are, and the `rig` takes them through one round. The
//! `conductor` walks a session's steps: it shows pages, commits each answer and attempt, and hears the
//! [`Operator`]. Duels and simulated rounds need no agents, and run in this process.

pub mod agent;
mod conductor;
mod control;
mod crew;
mod duel;
mod files;
mod gathering;
mod judge;
mod machine;
mod operator;
mod pages;
mod recorder;
mod rig;
mod run;
mod simulate;
mod site;
#[cfg(test)]
mod tests;
mod trial;
mod variables;

pub use operator::Operator;
pub use run::{Run, run_duels};
pub use site::{SERVER_PORT, STREAM_PORT, Site};
pub use trial::trial;
