//! The emulated link in front of each listening role.
//!
//! A role listens on a private loopback port, and only a [`Relay`] faces the network, so no traffic can go
//! round it. Emulating at the listening end also keeps a link in the hands of the role nearer the operator:
//! even `loss 100%` can be taken back.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::{Context, Result};
use farshot_netem::{Direction, Link, LinkError, LinkPair, Relay, Report};
use farshot_protocol::variables::Variables;

/// Where a role binds the socket that its legs forward to.
pub const PRIVATE: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 0);
/// A role's last words get this long, beyond the link's delay, to pass through its relay.
const FAREWELL: Duration = Duration::from_millis(5);
const LONGEST_FAREWELL: Duration = Duration::from_secs(1);
/// 2,000 packets a second from each client of a leg that players share. A game sends a tenth of that.
const RATION: Duration = Duration::from_micros(500);

/// One leg's variables, unparsed: a trace that they name need only exist where the emulator runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinkText {
    both: String,
    up: Option<String>,
    down: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LegName {
    TcCs,
    CsGs,
    TcGs,
    LcGs,
}

impl LegName {
    pub fn text(self, variables: &Variables) -> LinkText {
        let link = |both: &String, up: &Option<String>, down: &Option<String>| LinkText {
            both: both.clone(),
            up: up.clone(),
            down: down.clone(),
        };
        match self {
            Self::TcCs => link(&variables.tc_cs, &variables.tc_cs_up, &variables.tc_cs_down),
            Self::CsGs => link(&variables.cs_gs, &variables.cs_gs_up, &variables.cs_gs_down),
            Self::TcGs => link(&variables.tc_gs, &variables.tc_gs_up, &variables.tc_gs_down),
            Self::LcGs => link(&variables.lc_gs, &variables.lc_gs_up, &variables.lc_gs_down),
        }
    }

    /// Legs with one seed would lose and delay their packets in step.
    pub fn seed(self, match_seed: u64) -> u64 {
        match_seed.wrapping_mul(4).wrapping_add(self as u64)
    }
}

impl std::fmt::Display for LegName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(["tc-cs", "cs-gs", "tc-gs", "lc-gs"][*self as usize])
    }
}

/// Reads both directions of a leg, and any trace files that they name.
pub fn parse(text: &LinkText) -> Result<LinkPair, LinkError> {
    let both: Link = text.both.parse()?;
    let way =
        |own: &Option<String>, direction| own.as_ref().map_or(Ok(both.one_way(direction)), |own| own.parse());
    Ok(LinkPair { up: way(&text.up, Direction::Up)?, down: way(&text.down, Direction::Down)? })
}

/// The address for a join link: `bound`, or for a wildcard, this machine's first on a network.
pub fn reachable(bound: SocketAddr) -> Result<SocketAddr> {
    if !bound.ip().is_unspecified() {
        return Ok(bound);
    }
    let interfaces = if_addrs::get_if_addrs().context("Cannot list this machine's addresses")?;
    let outward = interfaces.iter().find(|interface| !interface.is_loopback() && interface.ip().is_ipv4());
    let ip = outward.context("This machine has no IPv4 network address. Name one with --listen")?.ip();
    Ok(SocketAddr::new(ip, bound.port()))
}

/// Where a leg's emulator fell short of the link that was asked for.
pub fn warnings((name, report): &(LegName, Report)) -> Vec<String> {
    report.warnings(None).iter().map(|warning| format!("{name}: {warning}")).collect()
}

/// Reads a leg's emulator from any thread.
#[derive(Clone)]
pub struct LegMonitor(LegName, Weak<Relay>);

impl LegMonitor {
    /// What the link has achieved since the last call; `None` once the leg has stopped.
    pub fn take_report(&self) -> Option<(LegName, Report)> {
        Some((self.0, self.1.upgrade()?.take_report()))
    }
}

pub struct EmulatedLeg {
    name: LegName,
    relay: Arc<Relay>,
    text: LinkText,
    delay: Duration,
}

impl EmulatedLeg {
    pub fn start(name: LegName, listen: SocketAddr, to: SocketAddr, variables: &Variables) -> Result<Self> {
        let text = name.text(variables);
        let links = parse(&text).with_context(|| format!("The {name} link cannot be used"))?;
        let delay = links.down.base_delay();
        let relay = Relay::start(listen, to, links, name.seed(variables.seed))?;
        if name != LegName::TcCs {
            relay.ration_clients(RATION);
        }
        Ok(Self { name, relay: relay.into(), text, delay })
    }

    pub fn address(&self) -> Result<SocketAddr> {
        reachable(self.relay.local_addr())
    }

    pub fn monitor(&self) -> LegMonitor {
        LegMonitor(self.name, Arc::downgrade(&self.relay))
    }

    /// The link in force, as values of the leg's variables for both directions, up and down.
    pub fn in_force(&self) -> [String; 3] {
        let way = |own: &Option<String>| own.clone().unwrap_or("same".into());
        [self.text.both.clone(), way(&self.text.up), way(&self.text.down)]
    }

    /// Applies the leg's variables if they have changed. On an error the link stays as it was.
    pub fn follow(&mut self, variables: &Variables) -> Result<()> {
        let text = self.name.text(variables);
        if text != self.text {
            let links = parse(&text).with_context(|| format!("The {} link cannot be used", self.name))?;
            (self.text, self.delay) = (text, links.down.base_delay());
            self.relay.set_links(links);
        }
        Ok(())
    }

    /// Stops once what is in flight has had time to arrive, and tells what the link achieved.
    pub fn finish(self) -> (LegName, Report) {
        std::thread::sleep((self.delay * 3 / 2 + FAREWELL).min(LONGEST_FAREWELL));
        (self.name, self.relay.report())
    }
}
