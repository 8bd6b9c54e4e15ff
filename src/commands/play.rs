use std::net::SocketAddr;

use anyhow::Result;
use farshot_lab::roles::{CloudHost, start_cloud_host, start_program_host};
use farshot_legs::PRIVATE;
use farshot_protocol::variables::{Assignments, Settings};
use farshot_runner::STREAM_PORT;
use farshot_transport::JoinLink;
use farshot_web::Site;

use super::client::ThinClient;
use super::server::Hosted;
use super::{game, stream};
use crate::flags::{EveryRole, Flags, Takes, ThinClientRole, listen_address};
use crate::logs::{FrameLogFlag, MatchLogFlags};
use crate::{console, interrupt, operator};

/// Play against a bot through the real stream, with every role on this machine
#[derive(clap::Args)]
pub struct Args {
    /// Skip the stream, and play as a local client
    #[arg(long, conflicts_with = "frame_log")]
    local: bool,
    /// Print a link to play by in a browser, in place of opening a window
    #[arg(long, conflicts_with_all = ["local", "frame_log"])]
    browser: bool,
    /// With --browser, the UDP and TCP port for it. Name this machine's address to play from another
    #[arg(long, value_name = "ADDR", requires = "browser", value_parser = |text: &str| listen_address(text, STREAM_PORT))]
    listen: Option<SocketAddr>,
    /// Stream this shell command, run on a display of its own, in place of the game
    #[arg(long, value_name = "COMMAND", conflicts_with_all = ["local", "bots", "name", "shot_log", "action_log"])]
    exec: Option<String>,
    /// Bots to play with [default: one in a deathmatch, none in a rampage]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(..64))]
    bots: Option<u8>,
    /// Your name
    #[arg(long, default_value = "you")]
    name: String,
    #[command(flatten)]
    logs: MatchLogFlags,
    #[command(flatten)]
    frame_log: FrameLogFlag,
    #[command(flatten)]
    variables: Flags<EveryRole>,
}

pub fn run(args: Args) -> Result<()> {
    interrupt::catch()?;
    let assignments = args.variables.assignments.clone();
    if args.local { play_locally(&args, assignments) } else { play_streamed(&args, assignments) }
}

fn play_locally(args: &Args, assignments: Assignments) -> Result<()> {
    let window = console::open_window()?;
    let mut hosted = Hosted::start(PRIVATE, assignments, &args.logs)?;
    let client = game::join(&hosted.links().game, args.name.as_str().into(), Settings::default())?;
    hosted.add_bots(args.bots)?;
    game::show(window, client, Some(hosted.links().operator.clone())).and(hosted.finish())
}

fn play_streamed(args: &Args, assignments: Assignments) -> Result<()> {
    let own = Settings::new(&assignments.clone().take(ThinClientRole::takes));
    let window = (!args.browser).then(|| ThinClient::prepare(own, &args.frame_log)).transpose()?;
    let listen = args.listen.unwrap_or(PRIVATE);
    if let Some(command) = &args.exec {
        let host = start_program_host(command, Settings::new(&assignments), listen)?;
        let operator = host.operator.clone();
        let _registration = operator.as_ref().map(operator::register).transpose()?;
        return play_on(host, window, listen, operator);
    }
    let mut hosted = Hosted::start(PRIVATE, assignments, &args.logs)?;
    let host = start_cloud_host(&hosted.links().stream, args.name.as_str(), Settings::default(), listen)?;
    hosted.add_bots(args.bots)?;
    play_on(host, window, listen, Some(hosted.links().operator.clone())).and(hosted.finish())
}

/// In `window`, or else in a browser.
fn play_on(
    host: CloudHost,
    window: Option<ThinClient>,
    listen: SocketAddr,
    operator: Option<JoinLink>,
) -> Result<()> {
    say!("{}", host.description);
    let played = match window {
        Some(window) => window.run(&host.link, operator, &|| host.running.has_ended()),
        None => Site::serve(host.entrance.clone(), listen).map(|site| stream::await_browsers(&site, &host)),
    };
    stream::finish(host, played)
}
