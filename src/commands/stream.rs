use std::net::SocketAddr;

use anyhow::Result;
use farshot_lab::roles::{CloudHost, start_cloud_host};
use farshot_transport::Role;

use crate::flags::{CloudHostRole, Flags, join_link, listen_address};
use crate::interrupt;

const PORT: u16 = 47810;

/// Run a cloud host: the game behind the streamer. It prints the link for its thin client
#[derive(clap::Args)]
pub struct Args {
    /// The cloud host's link that `farshot server` printed
    #[arg(value_name = "JOIN_LINK")]
    link: String,
    /// The UDP port for the thin client. Name this machine's address to let another connect
    #[arg(long, value_name = "ADDR", default_value_t = ([127, 0, 0, 1], PORT).into(), value_parser = |text: &str| listen_address(text, PORT))]
    listen: SocketAddr,
    /// The player's name
    #[arg(long, default_value = "streamed")]
    name: String,
    #[command(flatten)]
    variables: Flags<CloudHostRole>,
}

pub fn run(args: Args) -> Result<()> {
    let link = join_link(&args.link, Role::Stream)?;
    let host = start_cloud_host(&link, &args.name, args.variables.settings(), args.listen)?;
    interrupt::catch()?;
    say!("{}", host.description);
    say!("Thin client:   farshot client {}", host.link);
    interrupt::wait(|| host.running.has_ended());
    finish(host)
}

/// Stops a cloud host, and says where it fell short.
pub fn finish(host: CloudHost) -> Result<()> {
    let summary = host.running.stop()?;
    farshot_legs::warnings(&summary.leg).iter().for_each(|warning| eprintln!("{warning}"));
    if summary.stats.malformed > 0 {
        eprintln!("The cloud host dropped {} malformed packets.", summary.stats.malformed);
    }
    Ok(())
}
