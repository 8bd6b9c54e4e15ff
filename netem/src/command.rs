//! `farshot netem`: a relay in front of any UDP program.

use std::{
    io::{self, Write},
    net::{Ipv4Addr, SocketAddr, ToSocketAddrs},
    sync::mpsc::{Receiver, RecvTimeoutError},
    time::Duration,
};

use anyhow::{Result, bail};

use crate::{Link, LinkPair, Relay};

/// Soon enough to abandon a spoilt run, without flooding the terminal.
const WARNING_PERIOD: Duration = Duration::from_secs(2);

/// Relay UDP through an emulated link
#[derive(Clone, Debug, clap::Args)]
pub struct Args {
    /// Where clients dial: HOST:PORT, or a bare port on loopback (0 picks a free one)
    #[arg(long, value_name = "ADDR", value_parser = address)]
    pub listen: SocketAddr,
    /// The server: HOST:PORT, or a bare port on loopback
    #[arg(long, value_name = "ADDR", value_parser = address)]
    pub to: SocketAddr,
    /// The link in each direction, in tc-netem's words: "delay 50ms 10ms loss 1% rate 20mbit"
    ///
    /// From tc: delay, distribution, loss, duplicate, corrupt, reorder, gap, rate, slot, limit, seed.
    /// Beyond tc: ordered, stall 30ms 60ms 5/s, outage 2s every 30s, capacity FILE, trace FILE.
    /// Presets: jitter-low, jitter-high, cable, wifi, lte, satellite.
    #[arg(long, value_name = "LINK", default_value = "none")]
    pub link: Link,
    /// The link from the clients to the server, in place of --link
    #[arg(long, value_name = "LINK")]
    pub up: Option<Link>,
    /// The link from the server to the clients, in place of --link
    #[arg(long, value_name = "LINK")]
    pub down: Option<Link>,
    /// Repeat the random choices of an earlier run [default: random]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Print the report as one JSON object, and all else on standard error
    #[arg(long)]
    pub json: bool,
}

/// Relays until `stop` gets a message or loses its sender, then prints the report.
pub fn run(args: Args, stop: &Receiver<()>) -> Result<()> {
    run_to(args, stop, &mut io::stdout(), &mut io::stderr())
}

fn run_to(args: Args, stop: &Receiver<()>, output: &mut dyn Write, errors: &mut dyn Write) -> Result<()> {
    let both = LinkPair::both(&args.link);
    let links = LinkPair { up: args.up.unwrap_or(both.up), down: args.down.unwrap_or(both.down) };
    // A short seed is easy to copy, and survives JSON readers that hold numbers as doubles.
    let seed =
        args.seed.or(links.up.seed).or(links.down.seed).unwrap_or_else(|| rand::random::<u32>().into());
    let relay = Relay::start(args.listen, args.to, links, seed)?;
    let mut earlier = relay.report();
    let banner = format!(
        "Listening on {}, forwarding to {}, seed {seed}\nup: {}\ndown: {}",
        earlier.listen, earlier.to, earlier.up.link, earlier.down.link
    );
    if args.json { writeln!(errors, "{banner}") } else { writeln!(output, "{banner}") }?;

    while earlier.failure.is_none() && stop.recv_timeout(WARNING_PERIOD) == Err(RecvTimeoutError::Timeout) {
        let report = relay.report();
        for warning in report.warnings(Some(&earlier)) {
            // A closed terminal is no reason to cut the link.
            _ = writeln!(errors, "warning: {warning}");
        }
        earlier = report;
    }

    let report = relay.report();
    writeln!(output, "{}", if args.json { serde_json::to_string(&report)? } else { format!("\n{report}") })?;
    if let Some(failure) = report.failure {
        bail!("The relay stopped early: {failure}");
    }
    Ok(())
}

fn address(text: &str) -> Result<SocketAddr, String> {
    if let Ok(port) = text.strip_prefix(':').unwrap_or(text).parse::<u16>() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    let advice = "Write a port up to 65535, or HOST:PORT such as 127.0.0.1:9000";
    let addresses = text.to_socket_addrs().map_err(|error| format!("{error}. {advice}"))?;
    // `localhost` names both families, and programs that listen on only one choose IPv4.
    addresses.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| format!("the name has no address. {advice}"))
}
