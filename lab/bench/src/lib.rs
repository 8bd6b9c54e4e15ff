//! The benchmarks. `docs/performance.md` defines each figure.
//!
//! A [`Benchmark`] gives [`Figures`]. `stream` runs the real roles in this process, where they share a clock,
//! and `replay` then draws the same scenes again for comparison. `window` runs the binary as a user does, and
//! watches it from outside with a [`Probe`], which works on any other program too.

mod figures;
mod probe;
mod psnr;
mod replay;
mod simulated;
mod stream;
#[cfg(test)]
mod tests;
mod window;

use std::time::Duration;

use anyhow::Result;
use farshot_protocol::picture::Size;
use farshot_protocol::resolution;
use farshot_protocol::variables::{Assignments, Variable};

pub use figures::Figures;
pub use probe::Probe;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Benchmark {
    Stream,
    Warp,
    Clicks,
    Start,
    Memory,
    Server,
    Simulator,
}

pub struct Options {
    /// How long each run of the stream or the server lasts.
    pub length: Duration,
    pub clicks: usize,
    pub assignments: Assignments,
    pub interrupted: fn() -> bool,
}

impl Options {
    fn size(&self) -> Size {
        self.assignments.variables().resolution.unwrap_or(resolution::BASE)
    }

    /// The user's variables at a fixed picture size, with `forced` over them.
    fn with(&self, forced: &[(&str, &str)]) -> Result<Assignments> {
        let (mut assignments, size) = (self.assignments.clone(), self.size().to_string());
        for (name, value) in [("resolution", size.as_str())].iter().chain(forced) {
            assignments.assign(Variable::find(name)?, value)?;
        }
        Ok(assignments)
    }

    fn go_on(&self) -> Result<()> {
        anyhow::ensure!(!(self.interrupted)(), "Interrupted.");
        Ok(())
    }
}

impl Benchmark {
    pub fn run(self, options: &Options) -> Result<Figures> {
        options.go_on()?;
        match self {
            Self::Stream => stream::pipeline(options),
            Self::Warp => stream::warp(options),
            Self::Clicks => window::clicks(options),
            Self::Start => window::start(options),
            Self::Memory => window::memory(options),
            Self::Server => simulated::server(options),
            Self::Simulator => simulated::simulator(options),
        }
    }
}
