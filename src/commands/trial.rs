use std::path::PathBuf;

use anyhow::Result;
use farshot_plan::Plan;
use farshot_runner::Operator;

use super::run::{RehearsalFlags, SiteFlags};
use crate::interrupt;

/// Show what this machine can do and what it lacks, or try a plan on the machines that will run it
#[derive(clap::Args)]
pub struct Args {
    /// Play this plan's heaviest condition on the real encoder, displays and audio, and pass or fail
    #[arg(long)]
    plan: Option<PathBuf>,
    #[command(flatten)]
    site: SiteFlags,
    #[command(flatten)]
    rehearsal: RehearsalFlags,
}

pub fn run(args: Args) -> Result<()> {
    let Some(plan) = args.plan else { return super::doctor::run() };
    let (plan, site) = (args.rehearsal.apply(Plan::load(&plan)?)?, args.site.load()?);
    interrupt::catch()?;
    farshot_runner::trial(plan, &site, &Operator::new(interrupt::caught))
}
