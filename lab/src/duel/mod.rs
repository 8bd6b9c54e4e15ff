//! One bot against one target, through the real stream or in virtual time.

mod duelist;
mod real;
mod simulated;
mod summary;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use farshot_game_server::ShotRecord;
use farshot_legs::LegName;
use farshot_netem::Report;
use farshot_protocol::messages::Scenario;
use farshot_protocol::resolution;
use farshot_protocol::variables::{Assignments, Variable};
use farshot_thin_client::FrameRecord;

use crate::bots::{ShooterKind, Technique};
pub use summary::{StreamFigures, Summary};

/// The shooter's name in records.
const NAME: &str = "bot";

#[derive(Clone, Debug)]
pub struct Duel {
    pub shooter: ShooterKind,
    pub technique: Technique,
    pub shots: usize,
    pub assignments: Assignments,
    /// Where to save the thin client's picture of the last shot's rewind view. It needs the real stream.
    pub screenshot: Option<PathBuf>,
}

/// Follows a duel as it runs.
pub trait Observer {
    fn shot(&mut self, _record: &ShotRecord) {}

    fn frame(&mut self, _record: &FrameRecord) {}

    /// What a leg's emulator achieved, once a duel through the real stream is over.
    fn leg(&mut self, _name: LegName, _report: &Report) {}

    /// Whether to end the duel early.
    fn interrupted(&self) -> bool {
        false
    }
}

impl Observer for () {}

impl Duel {
    /// The variables of the match. The picture's size is fixed, so that a result does not depend on the machine's.
    fn assignments(&self) -> Result<Assignments> {
        let mut assignments = self.assignments.clone();
        // Nobody is there to start a round.
        assignments.assign(Variable::find("rounds")?, "auto")?;
        if assignments.variables().resolution.is_none() {
            assignments.assign(Variable::find("resolution")?, &resolution::BASE.to_string())?;
        }
        Ok(assignments)
    }

    /// The nominal round trip of one leg.
    fn round_trip(&self, leg: LegName) -> Result<Duration> {
        let links = farshot_legs::parse(&leg.text(&self.assignments.variables()))?;
        Ok(links.up.base_delay() + links.down.base_delay())
    }

    /// The longest that a shot's verdict can trail the world in its picture, apart from the pipeline.
    fn latency(&self) -> Result<Duration> {
        let variables = self.assignments.variables();
        let buffered = if matches!(variables.playout.as_str(), "none" | "adaptive") {
            Duration::ZERO
        } else {
            variables.playout_buffer
        };
        let links = self.round_trip(LegName::TcCs)?
            + self.round_trip(LegName::CsGs)?.max(self.round_trip(LegName::TcGs)?);
        Ok(links + buffered + self.technique.reaction)
    }

    fn scenario(&self) -> Result<Scenario> {
        Ok(Scenario::Duel(self.shooter.course(self.latency()?)))
    }
}
