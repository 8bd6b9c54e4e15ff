use std::net::SocketAddr;

use anyhow::Result;
use farshot_capture::Target;
use farshot_lab::roles::{CloudHost, program_exit, start_capture_host, start_cloud_host};
use farshot_protocol::messages::Hello;
use farshot_runner::STREAM_PORT;
use farshot_transport::Role;
use farshot_web::Site;

use crate::flags::{CloudHostRole, Flags, join_link, listen_address};
use crate::{interrupt, operator};

/// Run a cloud host: the game, or another program, behind the streamer. It prints the links for its thin client
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("source").required(true))]
pub struct Args {
    /// The cloud host's link that `farshot server` printed
    #[arg(value_name = "JOIN_LINK", group = "source")]
    link: Option<String>,
    /// Stream this shell command, run on a display of its own, in place of the game
    #[arg(long, value_name = "COMMAND", group = "source")]
    exec: Option<String>,
    /// Stream your own X display. Whoever has the client's or the browser's link controls your keyboard and mouse
    #[arg(long, group = "source")]
    desktop: bool,
    /// The UDP and TCP port for the thin client. Name this machine's address to let another connect
    #[arg(long, value_name = "ADDR", default_value_t = ([127, 0, 0, 1], STREAM_PORT).into(), value_parser = |text: &str| listen_address(text, STREAM_PORT))]
    listen: SocketAddr,
    /// The player's name. A host that is started again with it takes its own place [default: streamed]
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    variables: Flags<CloudHostRole>,
}

pub fn run(args: Args) -> Result<()> {
    let settings = args.variables.settings();
    let host = match args.link {
        Some(link) => start_cloud_host(
            &join_link(&link, Role::Stream)?,
            Hello::named(args.name, "streamed"),
            settings,
            args.listen,
        )?,
        None => {
            start_capture_host(&args.exec.map_or(Target::Desktop, Target::Command), settings, args.listen)?
        }
    };
    let _registration = host.operator.as_ref().map(operator::register).transpose()?;
    let site = Site::serve(host.entrance.clone(), args.listen)?;
    interrupt::catch()?;
    say!("{}", host.description);
    say!("Thin client:   farshot client {}", host.link);
    host.operator.iter().for_each(|link| say!("Operator:      farshot get --operator {link}"));
    await_browsers(&site, &host);
    finish(host, Ok(()))
}

/// Prints the site's links, and returns at Ctrl-C or once the host has ended.
pub fn await_browsers(site: &Site, host: &CloudHost) {
    say!("Browser:       {}", site.play_link);
    say!("Watch only:    {}", site.watch_link);
    if let Some(fingerprint) = &site.fingerprint {
        say!("A browser will warn of the certificate. Go on only if its SHA-256 is {fingerprint}");
    }
    interrupt::wait(|| host.running.has_ended());
}

/// Stops a cloud host, and says where it fell short. If it ended by itself, that is the cause of whatever
/// `played`, the outcome of its client, has to say.
pub fn finish(host: CloudHost, played: Result<()>) -> Result<()> {
    let summary = match host.running.stop() {
        Err(end) if program_exit(&end).is_some_and(|status| status.success()) => {
            say!("{end}");
            return Ok(());
        }
        summary => summary?,
    };
    farshot_legs::warnings(&summary.leg).iter().for_each(|warning| eprintln!("{warning}"));
    if summary.stats.malformed > 0 {
        eprintln!("The cloud host dropped {} malformed packets.", summary.stats.malformed);
    }
    played
}
