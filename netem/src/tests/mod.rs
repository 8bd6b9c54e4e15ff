//! Scenarios through the public interface. All but `relay` run in virtual time.

mod language;
mod presets;
mod relay;
mod schedules;
mod tc;
mod traces;

use std::time::Duration;

use crate::{Emulator, Link, Stats};

fn ms(milliseconds: f64) -> Duration {
    Duration::from_nanos((milliseconds * 1e6).round() as u64)
}

fn link(text: &str) -> Link {
    text.parse().unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn refusal(text: &str) -> String {
    text.parse::<Link>().expect_err(text).to_string()
}

#[track_caller]
fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} is not {expected} within {tolerance}");
}

/// Packets in the order of their delivery.
#[derive(Debug, PartialEq)]
struct Run {
    numbers: Vec<usize>,
    arrivals_ms: Vec<f64>,
    delays_ms: Vec<f64>,
    stats: Stats,
}

/// Sends a numbered packet of `bytes` at each time, and takes each delivery just when it is due.
fn run_at(link: Link, seed: u64, bytes: usize, times: &[Duration]) -> Run {
    let mut emulator = Emulator::<Vec<u8>>::new(link, seed);
    let mut run = Run { numbers: vec![], arrivals_ms: vec![], delays_ms: vec![], stats: Stats::default() };
    for (number, &now) in times.iter().chain([&Duration::MAX]).enumerate() {
        while let Some(due) = emulator.next_due().filter(|&due| due <= now) {
            let number = number_of(&emulator.poll(due).expect("a packet is due at next_due"));
            run.numbers.push(number);
            run.arrivals_ms.push(due.as_nanos() as f64 / 1e6);
            run.delays_ms.push((due - times[number]).as_nanos() as f64 / 1e6);
        }
        if number < times.len() {
            emulator.send(now, numbered(number, bytes));
        }
    }
    run.stats = emulator.stats();
    assert_eq!(run.stats.offered + run.stats.duplicated, run.stats.delivered + run.stats.drops.total());
    run
}

fn evenly(count: usize, spacing_ms: f64) -> Vec<Duration> {
    (0..count).map(|number| ms(number as f64 * spacing_ms)).collect()
}

/// Sends small packets, one each millisecond.
fn run(text: &str, count: usize) -> Run {
    run_at(link(text), 1, 8, &evenly(count, 1.0))
}

fn numbered(number: usize, bytes: usize) -> Vec<u8> {
    let mut packet = (number as u32).to_le_bytes().to_vec();
    packet.resize(bytes, 0);
    packet
}

fn number_of(packet: &[u8]) -> usize {
    u32::from_le_bytes(packet[..4].try_into().unwrap()) as usize
}
