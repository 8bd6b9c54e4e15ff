use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow};
use farshot_plan::{Hosts, Plan, Rehearsal, Role};
use farshot_protocol::variables::{Variable, Variables};
use farshot_runner::{Operator, Run, Site};
use strum::VariantArray;

use crate::interrupt;

/// Run an experiment from its plan, and write its report. Running it again resumes
#[derive(clap::Args)]
pub struct Args {
    /// A plan's file, or thesis, jitter-study, compare or buffers
    plan: PathBuf,
    /// The results folder, which every participant of the plan shares
    #[arg(long, value_name = "DIR", required_unless_present = "dry_run")]
    out: Option<PathBuf>,
    /// Who plays, such as P01. A pair is P01,P02
    #[arg(long, value_name = "ID", value_delimiter = ',', num_args = 1)]
    participant: Vec<String>,
    /// Set this round of theirs aside and play it again, even if it was given up
    #[arg(long, value_name = "ROUND", value_delimiter = ',', requires = "participant")]
    redo: Vec<u32>,
    #[command(flatten)]
    site: SiteFlags,
    /// Play bots' rounds in virtual time, on every core
    #[arg(long)]
    simulate: bool,
    /// Print the schedule, its length and any imbalance, and start nothing
    #[arg(long)]
    dry_run: bool,
    /// How many people the dry run is for [default: the plan's sessions]
    #[arg(long, value_name = "N", requires = "dry_run", value_parser = clap::value_parser!(u16).range(1..))]
    participants: Option<u16>,
    #[command(flatten)]
    rehearsal: RehearsalFlags,
}

#[derive(clap::Args)]
pub struct SiteFlags {
    /// A file that says which machine holds each role. Without it, this one holds them all
    #[arg(long, value_name = "FILE", requires = "plan")]
    hosts: Option<PathBuf>,
    /// Print a command that starts this role, and wait for it: server, cloud_host, thin_client or local_client
    #[arg(long, value_name = "ROLE", value_delimiter = ',', requires = "plan", value_parser = role)]
    by_hand: Vec<Role>,
}

impl SiteFlags {
    pub fn load(mut self) -> Result<Site> {
        self.by_hand.sort();
        self.by_hand.dedup();
        Ok(Site { hosts: self.hosts.as_deref().map(Hosts::load).transpose()?, by_hand: self.by_hand })
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Rehearsal")]
pub struct RehearsalFlags {
    /// Put bots in the people's seats, and ask nothing
    #[arg(long, requires = "plan")]
    bots: bool,
    /// Play only this many rounds after the practice
    #[arg(long, value_name = "N", requires = "plan")]
    rounds: Option<usize>,
    /// Cut every round to at most this long
    #[arg(long, value_name = "TIME", requires = "plan", value_parser = round_time)]
    round_time: Option<Duration>,
    /// Give a variable this value in every round
    #[arg(long, value_name = "NAME=VALUE", requires = "plan", value_parser = setting)]
    set: Vec<(String, String)>,
}

impl RehearsalFlags {
    pub fn apply(self, plan: Plan) -> Result<Plan> {
        let Self { bots, rounds, round_time, set } = self;
        Ok(plan.rehearse(Rehearsal { round_time, rounds, bots, variables: set })?)
    }
}

pub fn role(text: &str) -> Result<Role, String> {
    let name = text.to_lowercase().replace('-', "_");
    let found = Role::VARIANTS.iter().find(|role| role.to_string() == name);
    found.copied().ok_or("use server, cloud_host, thin_client or local_client".into())
}

fn round_time(text: &str) -> Result<Duration> {
    let mut variables = Variables::default();
    Variable::find("roundTime")?.set(&mut variables, text)?;
    Ok(variables.round_time)
}

fn setting(text: &str) -> Result<(String, String)> {
    let (name, value) = text.split_once('=').ok_or(anyhow!("write it like resolution=640x360"))?;
    Ok((name.into(), value.into()))
}

pub fn run(args: Args) -> Result<()> {
    let (plan, site) = (args.rehearsal.apply(Plan::load(&args.plan)?)?, args.site.load()?);
    let Some(folder) = args.out.filter(|_| !args.dry_run) else {
        say!("{}", plan.preview(args.participants.map(usize::from)).trim_end());
        return Ok(());
    };
    interrupt::catch()?;
    let run = Run {
        plan: &plan,
        folder: &folder,
        participants: &args.participant,
        site: &site,
        simulate: args.simulate,
        redo: &args.redo,
    };
    run.start(&Operator::new(interrupt::caught))?;
    say!("\n{}", farshot_results::status(&folder)?.trim_end());
    super::results::write_report(&folder)
}
