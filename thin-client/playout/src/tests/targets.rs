//! What the policies promise on emulated links.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::family::{KINDS, calm_and_stalls, lead, member, outages};
use super::replay::best_fixed;
use super::*;
use crate::NAMES;

fn across(link: &str, seconds: u64, seed: u64) -> Vec<Frame> {
    let links = vec![(Duration::ZERO, link.parse().unwrap())];
    Stream { links, fps: 60, kbit: 3000, length: Duration::from_secs(seconds), seed }.frames()
}

/// A driver that wakes up to a millisecond late, and now and then up to 25.
fn real_driver(seed: u64) -> impl FnMut(Time) -> Time {
    let mut random = Pcg64::seed_from_u64(seed);
    move |due| {
        let most = if random.random_ratio(1, 500) { 25_000 } else { 1000 };
        due.shifted(random.random_range(0..most))
    }
}

#[test]
fn adaptive_adds_nothing_on_a_clean_link() {
    for seed in 0..40 {
        let slow_start =
            (1..6).fold(across("25ms", 30, seed), |frames, frame| stalled(frames, 0, 40 * frame));
        let frames = stalled(slow_start, 250, 300 + 20 * seed);
        let run = play(&settings("adaptive", 50), &frames);
        let held = run.shown.iter().filter(|frame| !frame.waited.is_zero()).count();
        assert!(held * 50 < run.shown.len(), "seed {seed}: {held} frames waited");
        assert!(run.summary.waited < Duration::from_micros(200), "seed {seed}: {:?}", run.summary);
    }
}

#[test]
fn adaptive_removes_most_of_jitter_lows_stutter_for_little_delay_and_no_frames() {
    for (seed, seconds) in (0..40).zip([10, 60].into_iter().cycle()) {
        let frames = across("jitter-low", seconds, seed);
        let none = play(&settings("none", 0), &frames);
        let prompt = play(&settings("adaptive", 0), &frames);
        assert!(prompt.shown.len() >= none.shown.len(), "seed {seed}: {:?}", prompt.dropped);
        for run in [prompt, play_with(&settings("adaptive", 0), &frames, real_driver(seed))] {
            let summary = run.summary;
            assert!(summary.interrupt_magnitude <= 0.2 * none.summary.interrupt_magnitude, "{summary:?}");
            assert!(summary.delay <= ms(45), "seed {seed}: {summary:?}");
        }
    }
}

#[test]
fn adaptive_loses_no_more_frames_than_none_to_a_late_driver() {
    let lost = |name| -> usize {
        let run = |seed| play_with(&settings(name, 0), &across("jitter-low", 30, seed), real_driver(seed));
        (0..10).map(|seed| run(seed).dropped.len()).sum()
    };
    assert!(lost("adaptive") <= lost("none"), "{} against {}", lost("adaptive"), lost("none"));
}

#[test]
fn adaptive_is_near_the_best_fixed_depth_in_hindsight() {
    for (name, kind) in KINDS {
        for seed in 0..8 {
            let lead = lead(kind, seed);
            assert!(lead >= -0.1, "{name}, seed {seed}: {lead}");
        }
    }
}

#[test]
fn adaptive_gives_delay_its_full_weight_when_a_quarter_of_the_frames_are_missing() {
    let lead = lead(outages, 1002);
    assert!(lead >= -0.1, "{lead}");
}

#[test]
fn adaptive_beats_every_other_policy_where_conditions_switch() {
    for seed in (0..32).step_by(2) {
        let frames = member(calm_and_stalls, seed).frames();
        let adaptive = play(&settings("adaptive", 0), &frames).qoe();
        assert!(adaptive > best_fixed(PERIOD, &frames).1.qoe(), "seed {seed}");
        for name in NAMES.iter().filter(|name| **name != "adaptive") {
            for (buffer, correction) in [0, 25, 50, 100].into_iter().flat_map(|ms| [(ms, false), (ms, true)])
            {
                let other = play(&Settings { correction, ..settings(name, buffer) }, &frames).qoe();
                assert!(adaptive > other, "seed {seed}: {name} at {buffer} ms has {other}, not {adaptive}");
            }
        }
    }
}

#[test]
fn fill_play_holds_a_queue_in_proportion_to_its_buffer_time() {
    for (link, correction) in [("none", false), ("none", true), ("jitter-low", true), ("jitter-high", true)] {
        for (buffer, frames) in [(500, 30.0), (800, 48.0)] {
            let run = play(&Settings { correction, ..settings("fill-play", buffer) }, &across(link, 30, 1));
            assert_near(run.mean_depth(), frames, 0.1 * frames);
        }
    }
}

#[test]
fn plain_fill_play_drains_under_stalls() {
    for buffer in [500, 800] {
        let run = play(&settings("fill-play", buffer), &across("jitter-high", 60, 1));
        let refills = run.shown.windows(2).filter(|pair| pair[1].presented > pair[0].presented + ms(400));
        assert!(refills.count() >= 1, "{buffer} ms");
    }
}

#[test]
fn corrected_fill_play_presents_evenly_under_stalls() {
    for (link, buffer) in
        [("jitter-low", 500), ("jitter-low", 800), ("jitter-high", 500), ("jitter-high", 800)]
    {
        let frames = across(link, 60, 1);
        let run = play(&Settings { correction: true, ..settings("fill-play", buffer) }, &frames);
        assert_eq!(run.dropped, []);
        for pair in run.shown.windows(2).take_while(|pair| pair[1].presented < at(60_000)) {
            assert_near(millis(pair[1].presented.since(pair[0].presented)), 16.7, 4.0);
        }
    }
}
