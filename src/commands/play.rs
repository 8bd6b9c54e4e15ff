use anyhow::Result;
use farshot_lab::roles::start_cloud_host;
use farshot_legs::PRIVATE;
use farshot_protocol::variables::{Assignments, Settings};

use super::client::ThinClient;
use super::server::Hosted;
use super::{game, stream};
use crate::flags::{EveryRole, Flags, Takes, ThinClientRole};
use crate::logs::{FrameLogFlag, MatchLogFlags};
use crate::{console, interrupt};

/// Play against a bot through the real stream, with every role on this machine
#[derive(clap::Args)]
pub struct Args {
    /// Skip the stream, and play as a local client
    #[arg(long, conflicts_with = "frame_log")]
    local: bool,
    /// Bots to play with [default: one in a deathmatch, none in a rampage]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(..64))]
    bots: Option<u8>,
    /// Your name
    #[arg(long, default_value = "you")]
    name: String,
    #[command(flatten)]
    shot_log: MatchLogFlags,
    #[command(flatten)]
    frame_log: FrameLogFlag,
    #[command(flatten)]
    variables: Flags<EveryRole>,
}

pub fn run(args: Args) -> Result<()> {
    let assignments = args.variables.assignments.clone();
    if args.local { play_locally(&args, assignments) } else { play_streamed(&args, assignments) }
}

fn play_locally(args: &Args, assignments: Assignments) -> Result<()> {
    let window = console::open_window()?;
    let mut hosted = Hosted::start(PRIVATE, assignments, &args.shot_log)?;
    let client = game::join(&hosted.links().game, &args.name, Settings::default())?;
    hosted.add_bots(args.bots)?;
    interrupt::catch()?;
    game::show(window, client, Some(hosted.links().operator.clone())).and(hosted.finish())
}

fn play_streamed(args: &Args, assignments: Assignments) -> Result<()> {
    let client = ThinClient::prepare(
        Settings::new(&assignments.clone().take(ThinClientRole::takes)),
        &args.frame_log,
    )?;
    let mut hosted = Hosted::start(PRIVATE, assignments, &args.shot_log)?;
    let host = start_cloud_host(&hosted.links().stream, &args.name, Settings::default(), PRIVATE)?;
    say!("{}", host.description);
    hosted.add_bots(args.bots)?;
    interrupt::catch()?;
    let played = client.run(&host.link, Some(hosted.links().operator.clone()), &|| host.running.has_ended());
    // If the cloud host failed, its reason is the cause of the thin client's.
    stream::finish(host).and(played).and(hosted.finish())
}
