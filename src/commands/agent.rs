use std::io::IsTerminal;

use anyhow::{Result, ensure};
use farshot_transport::JoinLink;

/// Hold one role of an experiment. `farshot run` starts these itself, or with --by-hand prints the command
#[derive(clap::Args)]
pub struct Args {
    /// The link that `farshot run --by-hand` printed
    #[arg(value_name = "JOIN_LINK")]
    link: Option<String>,
    /// Names the role in a list of processes
    #[arg(long, hide = true, value_parser = super::run::role)]
    role: Option<farshot_plan::Role>,
}

pub fn run(args: Args) -> Result<()> {
    // It is parsed here because clap would echo a bad one, secret and all.
    let link = args.link.map(|link| link.parse::<JoinLink>()).transpose()?;
    ensure!(
        link.is_some() || !std::io::stdin().is_terminal(),
        "Give the link that `farshot run --by-hand ROLE` printed."
    );
    farshot_runner::agent::serve(link.as_ref())
}
