//! The results file and its CSV export.
//!
//! A folder holds one SQLite file, laid out in `schema.sql`. One runner at a time opens it as [`Results`],
//! gives each participant or pair a [`Session`], and asks what [remains](Results::remaining). It
//! [begins](Results::begin) an attempt, gathers the roles' records in an [`Outcome`], and
//! [commits](Results::commit) them at once. Meanwhile anyone may [`read`] the file, see its [`status`] or
//! [`export`] it.

mod attempts;
mod dictionary;
mod error;
mod export;
mod outcome;
mod progress;
mod sessions;
mod sheets;
mod status;
mod store;
#[cfg(test)]
mod tests;
mod withdrawal;

pub use attempts::AttemptId;
pub use error::Error;
pub use export::{export, export_participant};
pub use outcome::{Flag, LinkFigures, Outcome, SeatFigures, Table};
pub use sessions::{Session, SessionId, drop_out};
pub use status::status;
pub use store::{FILE_NAME, Results, Timing, read};
pub use withdrawal::withdraw;
