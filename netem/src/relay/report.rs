//! What a relay achieved, beside what was asked of it.

use std::{fmt, net::SocketAddr};

use serde::Serialize;

use super::{
    clients::MOST_CLIENTS,
    meter::{LATE, keeps_up},
};
use crate::{Stats, Summary};

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub listen: SocketAddr,
    pub to: SocketAddr,
    pub seed: u64,
    pub seconds: f64,
    pub clients: usize,
    /// Times that the server's machine answered that nothing listens on the port.
    pub server_refusals: u64,
    /// Whether both directions kept up. If not, traffic met a worse link than was asked for.
    pub kept_up: bool,
    /// The system error that stopped the relay, if one did.
    pub failure: Option<String>,
    pub up: DirectionReport,
    pub down: DirectionReport,
}

#[derive(Clone, Debug, Serialize)]
pub struct DirectionReport {
    /// The link now in force. The figures cover earlier links too.
    pub link: String,
    pub forwarded: u64,
    pub asked_delay_ms: f64,
    /// By the clock, from the kernel's receipt of a packet to the call that sends it on.
    pub delay: Summary,
    pub asked_loss_percent: f64,
    pub loss_percent: f64,
    pub asked_rate_mbit: Option<f64>,
    /// The mean rate of payload, from the first packet to the last.
    pub payload_mbit: f64,
    /// What the link did on purpose.
    pub model: Stats,
    pub own_drops: OwnDrops,
    pub lateness: Lateness,
    /// The relay dropped nothing of its own, and sent at least 99% of packets within 1 ms of their time.
    pub kept_up: bool,
}

/// Packets that the relay lost without being asked to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct OwnDrops {
    /// The kernel's buffer overflowed before the relay read it. The next packet to arrive reveals this.
    pub receive_buffer: u64,
    pub send_failed: u64,
    /// From a new client, when the relay was full or could open no socket to the server.
    pub no_route: u64,
    /// From a client that sent more than [`Relay::ration_clients`](super::Relay::ration_clients) allows.
    pub over_ration: u64,
}

impl OwnDrops {
    pub fn total(&self) -> u64 {
        self.receive_buffer + self.send_failed + self.no_route + self.over_ration
    }
}

/// How long after their time packets left.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Lateness {
    pub median_ms: f64,
    pub p99_ms: f64,
    pub max_ms: f64,
    /// Packets over 1 ms late.
    pub late_packets: u64,
}

impl Report {
    /// What went wrong since `earlier`, or since the start, and what to do about it.
    pub fn warnings(&self, earlier: Option<&Report>) -> Vec<String> {
        let growth = |count: fn(&DirectionReport) -> u64| {
            let total = |report: &Report| count(&report.up) + count(&report.down);
            total(self).saturating_sub(earlier.map_or(0, total))
        };
        let (forwarded, late) = (growth(|way| way.forwarded), growth(|way| way.lateness.late_packets));
        let overflowed = growth(|way| way.own_drops.receive_buffer);
        let unsent = growth(|way| way.own_drops.send_failed);
        let unrouted = growth(|way| way.own_drops.no_route);
        let flooded = growth(|way| way.own_drops.over_ration);
        let mut warnings = Vec::new();
        if flooded > 0 {
            warnings.push(format!("A client is flooding the link: {flooded} of its packets were dropped."));
        }
        if !keeps_up(forwarded, late, 0) {
            warnings.push(format!(
                "The relay cannot keep up: {late} of {forwarded} packets left over {LATE:?} late. \
                 Free a processor core, or send less."
            ));
        }
        if overflowed > 0 {
            warnings.push(format!(
                "The relay cannot keep up: its receive buffer dropped {overflowed} packets. \
                 Send less, or raise net.core.rmem_max."
            ));
        }
        if unsent > 0 {
            warnings.push(format!(
                "The system refused to send {unsent} packets. Check the route and the firewall."
            ));
        }
        if unrouted > 0 {
            warnings.push(format!(
                "{unrouted} packets from new clients were dropped: \
                 the relay has its {MOST_CLIENTS} clients, or cannot open a socket to {}.",
                self.to
            ));
        }
        if self.server_refusals > 0 && earlier.is_none_or(|earlier| earlier.server_refusals == 0) {
            warnings.push(format!(
                "Packets found nothing listening on {}. Check that the server is up.",
                self.to
            ));
        }
        warnings.extend(self.failure.iter().map(|failure| format!("The relay stopped: {failure}.")));
        warnings
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Relay from {} to {}: {:.1} s, seed {}", self.listen, self.to, self.seconds, self.seed)?;
        write!(f, "up: {}down: {}", self.up, self.down)?;
        for warning in self.warnings(None) {
            writeln!(f, "{warning}")?;
        }
        f.write_str(if self.kept_up {
            "The relay kept up."
        } else {
            "The relay did not keep up, so the link was worse than asked."
        })
    }
}

impl fmt::Display for DirectionReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let DirectionReport { link, forwarded, delay, model, own_drops, lateness, .. } = self;
        let Stats { offered, duplicated, corrupted, reordered, stalled, in_flight, drops, .. } = model;
        writeln!(f, "{link}")?;
        writeln!(f, "  packets    {offered} received, {forwarded} forwarded, {in_flight} in flight")?;
        if *offered == 0 && own_drops.total() == 0 {
            return Ok(());
        }
        writeln!(
            f,
            "  delay      {:.3} ms (asked {:.3}), standard deviation {:.3}, from {:.3} to {:.3}",
            delay.mean_ms(),
            self.asked_delay_ms,
            delay.standard_deviation_ms(),
            delay.min_ms(),
            delay.max_ms()
        )?;
        writeln!(f, "  loss       {:.3}% (asked {:.3}%)", self.loss_percent, self.asked_loss_percent)?;
        let limit = self
            .asked_rate_mbit
            .map_or(String::new(), |rate| format!(" (asked at most {rate} with headers)"));
        writeln!(f, "  rate       {:.3} Mbit/s of payload{limit}", self.payload_mbit)?;
        writeln!(
            f,
            "  changed    {duplicated} duplicated, {corrupted} corrupted, {reordered} reordered, {stalled} stalled"
        )?;
        writeln!(
            f,
            "  dropped    {} by loss, {} by outage, {} by limit",
            drops.loss, drops.outage, drops.limit
        )?;
        writeln!(
            f,
            "  own drops  {} in the receive buffer, {} unsent, {} without a route, {} of a flood",
            own_drops.receive_buffer, own_drops.send_failed, own_drops.no_route, own_drops.over_ration
        )?;
        let Lateness { median_ms, p99_ms, max_ms, .. } = lateness;
        writeln!(f, "  lateness   median {median_ms:.3} ms, p99 {p99_ms:.3}, worst {max_ms:.3}")
    }
}
