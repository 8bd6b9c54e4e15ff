//! Experiment plans and their schedules.
//!
//! A TOML file, or one of the [`BUILT_IN`] plans, is checked whole and becomes a [`Plan`]. Each participant
//! or pair takes one row of its order, and [`Plan::schedule`] gives that row's [`Step`]s: the [`Question`]s
//! to ask and the [`Round`]s to play, each with the value of every variable. [`Hosts`] says which machine
//! holds each role. A fault in either file is a [`FileError`] that shows its line.

mod document;
mod hosts;
mod order;
mod plan;
mod preview;
mod question;
mod read;
mod schedule;
#[cfg(test)]
mod tests;

pub use document::FileError;
pub use hosts::{Host, Hosts, Role};
pub use order::Order;
pub use plan::{
    BUILT_IN, Client, Condition, Duel, Factor, Plan, Player, Program, Rehearsal, SHOOTERS, Seat, Tolerances,
    built_in,
};
pub use preview::spell_duration;
pub use question::{Answer, Kind, LONGEST_TEXT, Moment, Question, Spelling};
pub use schedule::{Round, Schedule, Step};
