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
    ///
    /// Beyond tc: ordered, stall 30ms 60ms 5/s, outage 2s every 30s, capacity FILE, trace FILE.
    ///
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

#[cfg(test)]
mod tests {
    use std::{net::UdpSocket, sync::mpsc};

    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Command {
        #[command(flatten)]
        args: Args,
    }

    /// What a run that is stopped at once prints on standard output and standard error.
    fn printed(flags: &[&str]) -> (String, String) {
        let server = UdpSocket::bind("127.0.0.1:0").unwrap();
        let port = server.local_addr().unwrap().port().to_string();
        let command = Command::parse_from(["netem", "--listen", "0", "--to", &port].iter().chain(flags));
        let (mut output, mut errors) = (Vec::new(), Vec::new());
        let (_, stop) = mpsc::channel();
        run_to(command.args, &stop, &mut output, &mut errors).unwrap();
        (String::from_utf8(output).unwrap(), String::from_utf8(errors).unwrap())
    }

    #[test]
    fn it_prints_its_address_and_seed_and_then_a_report() {
        let (output, _) = printed(&["--link", "jitter-low 25ms seed 9"]);
        assert!(output.starts_with("Listening on 127.0.0.1:"), "{output}");
        assert!(output.contains("seed 9\nup: 25ms seed 9\ndown: jitter-low 25ms seed 9\n"), "{output}");
        assert!(output.ends_with("The relay kept up.\n"), "{output}");
    }

    #[test]
    fn json_is_alone_on_standard_output_and_one_direction_can_differ() {
        let (output, errors) = printed(&["--link", "50ms", "--down", "loss 1%", "--seed", "7", "--json"]);
        let report: serde_json::Value = serde_json::from_str(&output).unwrap();
        assert_eq!((&report["seed"], &report["up"]["asked_delay_ms"]), (&7.into(), &50.0.into()));
        assert_eq!(report["down"]["link"], "loss 1%");
        assert!(errors.starts_with("Listening on"));
    }

    #[test]
    fn a_bad_address_says_what_to_write() {
        for text in ["70000", "127.0.0.1", ""] {
            assert!(address(text).unwrap_err().contains("HOST:PORT"), "{text}");
        }
    }
}
