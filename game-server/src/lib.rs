//! The authoritative game server.
//!
//! [`Server`] owns no socket or clock. Each tick it runs every player's queued commands, adds a snapshot to
//! its history and sends each game a delta. Trigger samples arrive by two paths, relayed and direct. For
//! each sample the `arbiter` picks one copy, the `checks` vet it, the weapon may make a round of it,
//! `rewind` says what world and ray the `cloudRtt` mode asks for, and `judge` tests that ray against the
//! history, which is never changed. Every round ends as a [`ShotRecord`].
//!
//! In a `rampage` the server also lays out the rooms, runs the robots and keeps the study's action log.
//!
//! [`RunningServer`] drives it in real time, over QUIC and behind emulated links.

mod actions;
mod arbiter;
mod board;
mod checks;
mod commands;
mod driver;
mod judge;
mod operator;
mod player;
mod rampage;
mod record;
mod rewind;
mod round;
mod scenario;
mod serve;
mod server;
mod shots;

pub use actions::{Action, ActionRecord, ActionRow};
pub use checks::Refusal;
pub use operator::Validator;
pub use record::{Event, Path, PlayerPose, PlayerSummary, Poses, RoundSummary, ShotRecord};
pub use scenario::scenario;
pub use serve::{Links, RunningServer, ServerOptions};
pub use server::{JoinError, Leg, Outgoing, Server};
