//! Compares the playout policies on emulated links, in virtual time.

mod family;
mod replay;
mod stream;

use std::num::NonZeroU16;
use std::time::Duration;

use clap::Parser;
use farshot_netem::{Link, LinkError};
use farshot_playout::{Buffer, DropCause, NAMES, Out, Settings, Smoothness, Summary, predicted_qoe};
use farshot_protocol::time::millis;

use replay::{Run, best_fixed, play, policy};
use stream::Stream;

/// Compares the playout policies on emulated links, in virtual time.
#[derive(Parser)]
struct Arguments {
    /// The downstream link, in netem's words. "A then B" switches between links every 15 s
    #[arg(required_unless_present = "family", value_name = "LINK")]
    links: Vec<String>,
    /// Compare adaptive with the best fixed depth on N random networks of each kind, from --seed on
    #[arg(long, value_name = "N", conflicts_with_all = ["links", "seconds", "fps", "kbit", "buffer"])]
    family: Option<NonZeroU16>,
    #[arg(long, default_value_t = 120, value_parser = clap::value_parser!(u64).range(1..=3600))]
    seconds: u64,
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..=240))]
    fps: u32,
    /// The bitrate in kbit/s
    #[arg(long, default_value_t = 3000, value_parser = clap::value_parser!(u32).range(100..=50_000))]
    kbit: u32,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The buffer setting in milliseconds, for the policies that have one
    #[arg(long, default_value_t = 50)]
    buffer: u64,
}

const SWITCH_EVERY_SECONDS: usize = 15;

fn main() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    if let Some(count) = arguments.family {
        print_family(arguments.seed, count.get());
    }
    for text in &arguments.links {
        let stream = stream(text, &arguments)?;
        println!("\n`{text}`\n");
        compare(&stream, Duration::from_millis(arguments.buffer));
    }
    Ok(())
}

fn stream(text: &str, arguments: &Arguments) -> Result<Stream, LinkError> {
    let turns = text.split(" then ").map(str::parse).collect::<Result<Vec<Link>, _>>()?;
    let starts = (0..arguments.seconds).step_by(SWITCH_EVERY_SECONDS).map(Duration::from_secs);
    // Setting a lone link again would restart its trace.
    let changes = if turns.len() == 1 { 1 } else { usize::MAX };
    let links = starts.zip(turns.into_iter().cycle()).take(changes).collect();
    Ok(Stream {
        links,
        fps: arguments.fps,
        kbit: arguments.kbit,
        length: Duration::from_secs(arguments.seconds),
        seed: arguments.seed,
    })
}

fn compare(stream: &Stream, buffer: Duration) {
    let frames = stream.frames();
    println!("| Policy | fps | Dropped | Interrupts, ms/s | Delay, ms | Wait, ms | Queue | Predicted QoE |");
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    for name in NAMES {
        let settings = Settings { buffer, ..policy(name, stream.period()) };
        print_row(name, &play(&settings, &frames));
        if *name == "fill-play" {
            print_row("fill-play, corrected", &play(&Settings { correction: true, ..settings }, &frames));
        }
    }
    let (depth, run) = best_fixed(stream.period(), &frames);
    print_row(&format!("best fixed: {} ms", millis(depth)), &run);
}

fn print_row(name: &str, run: &Run) {
    if run.summary.frames == 0 {
        return println!("| {name} | presented nothing |");
    }
    let Summary { fps, interrupt_magnitude, delay, waited, .. } = run.summary;
    println!(
        "| {name} | {fps:.1} | {} | {interrupt_magnitude:.1} | {:.1} | {:.1} | {:.1} | {:.2} |",
        run.dropped.len(),
        millis(delay),
        millis(waited),
        run.mean_depth(),
        run.qoe(),
    );
}

fn print_family(first_seed: u64, count: u16) {
    println!("| Networks | Mean lead | Worst | Behind by over 0.1 |\n|---|--:|--:|--:|");
    for (name, kind) in family::KINDS {
        let seeds = (0..count).map(|index| first_seed.wrapping_add(index.into()));
        let leads: Vec<_> = seeds.map(|seed| family::lead(kind, seed)).collect();
        let mean = leads.iter().sum::<f64>() / f64::from(count);
        let worst = leads.iter().copied().fold(f64::INFINITY, f64::min);
        let misses = leads.iter().filter(|lead| **lead < -0.1).count();
        println!("| {name} | {mean:+.2} | {worst:+.2} | {misses} |");
    }
}
