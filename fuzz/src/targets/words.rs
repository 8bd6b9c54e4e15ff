//! What people type: variables, join links and links.

use std::time::Duration;

use farshot_netem::{Emulator, Link, LinkPair};
use farshot_protocol::variables::{Assignments, TABLE, Variable};
use farshot_transport::JoinLink;

use super::{confined, texts};

pub fn variable_seeds() -> Vec<Vec<u8>> {
    let defaults = TABLE.iter().map(|variable| format!("{} {}", variable.name, variable.default));
    let others =
        ["bitrate 2.5 Mbit/s", "resolution 960×540", "round_time 2min", "rounds 3", "latency-feed 9000"];
    texts(defaults.chain(others.map(String::from)))
}

/// A value prints as text that reads as the same value.
pub fn variable(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let (name, value) = text.split_once(' ').unwrap_or((&text, ""));
    let Ok(assignments) = Assignments::of([(name, value)]).map_err(|error| error.to_string()) else {
        return false;
    };
    let (variable, variables) = (Variable::find(name).unwrap(), assignments.variables());
    assert_eq!(variable.canonical(value), Ok(variable.get(&variables)));
    assert!(variables.bits_per_second() > 0 && !variables.frame_period().is_zero());
    true
}

pub fn join_link_seeds() -> Vec<Vec<u8>> {
    let (secret, fingerprint) = ("A".repeat(22), "A".repeat(43));
    let places = ["client@127.0.0.1:47810", "Operator@[::1%2]:1"];
    texts(places.map(|place| format!("\"farshot://{place}/{secret}/{fingerprint}\"\n")))
}

pub fn join_link(input: &[u8]) -> bool {
    let Ok(link) = String::from_utf8_lossy(input).parse::<JoinLink>() else { return false };
    assert_eq!(link.to_string().parse(), Ok(link));
    true
}

pub fn link_seeds() -> Vec<Vec<u8>> {
    texts([
        "50ms",
        "delay 50ms 10ms 25% distribution paretonormal loss 1% 25% rate 20mbit -42 48 5 limit 2k",
        "tc qdisc add dev eth0 root netem latency 100 20 reorder 25% 50% gap 5 duplicate 1 corrupt 2% ecn",
        "qdisc netem 8001: root limit 1000 loss state 1% 30% 10% 50% 1% seed 0x10 # shown",
        "loss gemodel 1% 19% 90% 1% ordered slot 1ms 3ms packets 42 bytes 64kb",
        "slot distribution normal 5ms 1ms stall 30ms 60ms 5/s 'outage' 2s at 1s every 30s",
        "jitter-low wifi lte stall 1ms every 2min rate 1kibps",
    ])
}

/// A link prints as words that read as the same link.
pub fn link(input: &[u8]) -> bool {
    let Ok(link) = confined(input).parse::<Link>() else { return false };
    assert_eq!(link.to_string().parse().as_ref(), Ok(&link));
    carry_packets(&link);
    true
}

/// Every packet is dropped or comes out when it is said to be due.
pub fn carry_packets(link: &Link) {
    let LinkPair { up, down } = LinkPair::both(link);
    let mut emulator = Emulator::new(up, 1);
    for step in 0..24 {
        let now = Duration::from_millis(step * step * step);
        if step == 8 {
            emulator.set_link(now, down.clone());
        }
        emulator.send(now, vec![0; step as usize % 3 * 700]);
        while emulator.poll(now).is_some() {}
    }
    while let Some(due) = emulator.next_due() {
        assert!(emulator.poll(due).is_some());
    }
    let stats = emulator.stats();
    assert_eq!(stats.offered + stats.duplicated, stats.delivered + stats.drops.total());
    assert!((0.0..1.000_001).contains(&stats.asked_loss()) && stats.delay.standard_deviation_ms() >= 0.0);
}
