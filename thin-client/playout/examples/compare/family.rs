//! A wide family of seeded networks, so that `adaptive` is not judged on a few chosen ones. The
//! tests use this too.

use std::time::Duration;

use farshot_netem::Link;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::replay::{best_fixed, play, policy};
use super::stream::Stream;

const SECONDS: f64 = 60.0;

/// Each link's words, and the second at which it takes over.
type Schedule = Vec<(f64, String)>;
pub type Kind = fn(&mut Pcg64) -> Schedule;

pub const KINDS: [(&str, Kind); 16] = [
    ("presets", preset),
    ("jitter", jitter),
    ("stalls", stalls),
    ("Poisson stalls", poisson_stalls),
    ("periodic stalls", periodic_stalls),
    ("rare long stalls", long_stalls),
    ("outages", outages),
    ("delay steps", steps),
    ("delay ramps", ramps),
    ("repaired loss", loss),
    ("any two in turn", any_two),
    ("calm and stalls in turn", calm_and_stalls),
    ("slots", slots),
    ("bursts of loss", loss_bursts),
    ("rate steps", rate_steps),
    ("all at once", all_at_once),
];

pub fn member(kind: Kind, seed: u64) -> Stream {
    let schedule = kind(&mut Pcg64::seed_from_u64(!seed));
    let parse =
        |(from, words): (f64, String)| (Duration::from_secs_f64(from), words.parse::<Link>().unwrap());
    Stream {
        links: schedule.into_iter().map(parse).collect(),
        fps: [60, 30, 60, 120][seed as usize % 4],
        kbit: 3000,
        length: Duration::from_secs_f64(SECONDS),
        seed,
    }
}

/// The predicted QoE of `adaptive`, less that of the best fixed depth in hindsight.
pub fn lead(kind: Kind, seed: u64) -> f64 {
    let stream = member(kind, seed);
    let frames = stream.frames();
    play(&policy("adaptive", stream.period()), &frames).qoe() - best_fixed(stream.period(), &frames).1.qoe()
}

/// Every ratio in the range is equally likely.
fn scale(random: &mut Pcg64, least: f64, most: f64) -> f64 {
    least * (most / least).powf(random.random())
}

fn pick(random: &mut Pcg64, words: &[&'static str]) -> &'static str {
    words[random.random_range(0..words.len())]
}

/// Calls `next` for each link's words and how many seconds it lasts, until the run is full.
fn spells(mut next: impl FnMut(usize) -> (String, f64)) -> Schedule {
    let (mut schedule, mut from) = (Schedule::new(), 0.0);
    while from < SECONDS {
        let (words, seconds) = next(schedule.len());
        schedule.push((from, words));
        from += seconds;
    }
    schedule
}

/// Delaying one frame on a link that keeps order stalls those behind it. `next` gives the seconds until
/// each stall and its milliseconds.
fn stalls_at(mut next: impl FnMut() -> (f64, f64)) -> Schedule {
    let mut length = 0.0;
    spells(|index| {
        if index % 2 == 1 {
            return (format!("delay {length:.1}ms ordered"), 1.0 / 60.0);
        }
        let gap;
        (gap, length) = next();
        ("delay 1ms ordered".to_owned(), gap)
    })
}

fn preset(random: &mut Pcg64) -> Schedule {
    vec![(0.0, pick(random, &["jitter-low", "jitter-high", "cable", "wifi", "lte", "satellite"]).to_owned())]
}

fn jitter(random: &mut Pcg64) -> Schedule {
    let size = scale(random, 2.0, 50.0);
    let shape = pick(random, &["uniform", "normal", "pareto", "paretonormal"]);
    let correlation = pick(random, &["0%", "25%", "75%"]);
    vec![(0.0, format!("delay {:.1}ms {size:.1}ms {correlation} distribution {shape}", 3.0 * size))]
}

fn stalls(random: &mut Pcg64) -> Schedule {
    let longest = scale(random, 25.0, 400.0);
    let (shortest, period) = (longest * random.random_range(0.2..1.0), longest * scale(random, 1.3, 30.0));
    vec![(0.0, format!("stall {shortest:.1}ms {longest:.1}ms every {period:.1}ms"))]
}

fn poisson_stalls(random: &mut Pcg64) -> Schedule {
    let size = scale(random, 20.0, 300.0);
    let gap = size / 1e3 * scale(random, 1.5, 30.0);
    stalls_at(|| (-gap * (1.0 - random.random::<f64>()).ln(), size * random.random_range(0.5..1.5)))
}

fn periodic_stalls(random: &mut Pcg64) -> Schedule {
    let size = scale(random, 20.0, 300.0);
    let gap = size / 1e3 * scale(random, 1.2, 30.0);
    stalls_at(|| (gap, size))
}

fn long_stalls(random: &mut Pcg64) -> Schedule {
    stalls_at(|| (random.random_range(8.0..30.0), scale(random, 400.0, 5000.0)))
}

pub fn outages(random: &mut Pcg64) -> Schedule {
    let length = scale(random, 50.0, 3000.0);
    let period = length * scale(random, 4.0, 20.0);
    vec![(0.0, format!("{} outage {length:.0}ms at 3s every {period:.0}ms", jitter(random)[0].1))]
}

fn steps(random: &mut Pcg64) -> Schedule {
    let (height, seconds) = (scale(random, 10.0, 300.0), scale(random, 0.3, 15.0));
    spells(|_| (format!("delay {:.1}ms", height * random.random::<f64>()), seconds))
}

/// A queue that grows, and then either drains as slowly or empties at once.
fn ramps(random: &mut Pcg64) -> Schedule {
    let (height, seconds) = (scale(random, 20.0, 600.0), scale(random, 1.0, 20.0));
    let drains = random.random::<bool>();
    spells(|index| {
        let phase = (index as f64 * 0.05 / seconds).fract();
        let level = if drains { 1.0 - (2.0 * phase - 1.0).abs() } else { phase };
        (format!("delay {:.1}ms", height * level), 0.05)
    })
}

fn loss(random: &mut Pcg64) -> Schedule {
    vec![(0.0, format!("delay {:.1}ms loss {:.2}%", scale(random, 5.0, 80.0), scale(random, 0.1, 6.0)))]
}

fn in_turn(links: [String; 2], seconds: f64) -> Schedule {
    spells(|index| (links[index % 2].clone(), seconds))
}

fn any_two(random: &mut Pcg64) -> Schedule {
    let kinds = [preset, jitter, stalls, loss];
    let links = [(); 2].map(|()| kinds[random.random_range(0..kinds.len())](random).remove(0).1);
    in_turn(links, scale(random, 2.0, 30.0))
}

pub fn calm_and_stalls(random: &mut Pcg64) -> Schedule {
    let rough = pick(random, &["jitter-low", "jitter-high", "stall 40ms 100ms 4/s"]);
    in_turn(["none".to_owned(), rough.to_owned()], scale(random, 5.0, 30.0))
}

fn slots(random: &mut Pcg64) -> Schedule {
    let mean = scale(random, 5.0, 120.0);
    let shape = pick(random, &["uniform", "normal", "pareto", "paretonormal"]);
    vec![(
        0.0,
        format!("slot distribution {shape} {mean:.1}ms {:.1}ms", mean * random.random_range(0.1..1.0)),
    )]
}

fn loss_bursts(random: &mut Pcg64) -> Schedule {
    let (delay, enter, leave) =
        (scale(random, 5.0, 80.0), scale(random, 0.05, 2.0), scale(random, 5.0, 60.0));
    vec![(0.0, format!("delay {delay:.1}ms loss gemodel {enter:.2}% {leave:.1}%"))]
}

/// A bottleneck that now and then falls below the bitrate.
fn rate_steps(random: &mut Pcg64) -> Schedule {
    let seconds = scale(random, 0.1, 3.0);
    spells(|_| (format!("rate {:.0}kbit", scale(random, 1500.0, 20_000.0)), seconds))
}

fn all_at_once(random: &mut Pcg64) -> Schedule {
    let (jitter, stalls) = (jitter(random).remove(0).1, stalls(random).remove(0).1);
    vec![(0.0, format!("{jitter} {stalls} loss {:.2}%", scale(random, 0.05, 2.0)))]
}
