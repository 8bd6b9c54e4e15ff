//! Links that are too slow, and links that only look it, in virtual time.

use std::fmt::Write;

use farshot_protocol::time::FrameId;

use super::encoder::Encoder;
use super::pair::Pair;
use crate::stream::StreamSettings;
use crate::stream::driver::Logic;

const QUARTER: &str = "delay 25ms rate 750kbit";

#[test]
fn after_a_drop_to_a_quarter_latency_is_back_in_two_seconds_and_the_rate_recovers() {
    for seed in 1..=5 {
        let mut pair = Pair::with("delay 25ms", StreamSettings::default(), seed);
        pair.set_down(QUARTER);
        assert_eq!(pair.run(1.5).shown("quarter, 0 to 1.5 s").lost, 0);
        let drained = pair.run(1.5).shown("quarter, 1.5 to 3 s");
        assert!(drained.frames.max <= 25.0 + 30.0 && drained.skipped == 0);
        let steady = pair.run(30.0).shown("quarter, next 30 s");
        assert!(
            steady.frames.median <= 25.0 + 20.0
                && steady.wire_kbit > 0.85 * 750.0
                && steady.inputs.max == 25.0
        );
        pair.set_down("delay 25ms");
        pair.run(4.0);
        assert!(pair.run(5.0).shown("4 s after the quarter").wire_kbit > 2900.0);
    }
}

#[test]
fn a_slow_link_that_delivers_in_slots_is_still_used() {
    // One chance every 16 ms is 752 kbit/s, and drifts against the frames.
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "16\n").unwrap();
    let mut pair = Pair::new("delay 25ms");
    pair.set_down(&format!("capacity \"{}\" delay 25ms", file.path().display()));
    pair.run(3.0);
    let run = pair.run(30.0).shown("quarter, in slots");
    assert!(run.frames.per_second > 58.0 && run.frames.median <= 25.0 + 30.0 && run.wire_kbit > 0.65 * 750.0);
}

#[test]
fn a_shallow_buffer_slows_the_stream_through_loss() {
    let mut pair = Pair::new("none");
    pair.set_down("rate 750kbit limit 10");
    pair.run(3.0);
    let run = pair.run(20.0).shown("quarter, 10-packet buffer");
    assert!(run.lost == 0 && run.frames.per_second > 58.0 && run.wire_kbit < 750.0);
}

#[test]
fn heavy_random_loss_is_not_taken_for_congestion() {
    for (seed, loss) in (1..).zip([13, 16, 20, 30]) {
        let link = format!("delay 25ms loss {loss}%");
        let mut pair = Pair::with(&link, StreamSettings::default(), seed);
        pair.run(10.0);
        assert!(pair.run(30.0).shown(&link).wire_kbit > 2400.0);
    }
}

#[test]
fn a_lossy_link_that_then_fills_still_slows_the_stream() {
    for full in ["delay 1ms loss 20% rate 750kbit limit 10", "rate 750kbit limit 10"] {
        let mut pair = Pair::new("loss 20%");
        pair.run(10.0);
        pair.set_down(full);
        pair.run(10.0);
        assert!((300.0..1100.0).contains(&pair.run(30.0).shown(full).wire_kbit));
    }
}

#[test]
fn a_lossy_link_that_frees_up_gets_its_rate_back() {
    for narrow in ["loss 20% rate 750kbit limit 10", "loss 20% rate 250kbit limit 10"] {
        let mut pair = Pair::new(narrow);
        pair.run(30.0);
        pair.set_down("loss 20%");
        pair.run(40.0);
        assert!(pair.run(10.0).shown(narrow).wire_kbit > 2000.0);
    }
}

#[test]
fn random_loss_does_not_hold_a_slow_stream_at_the_floor() {
    let mut pair =
        Pair::with("loss 20%", StreamSettings { bitrate: 350_000, ..StreamSettings::default() }, 1);
    pair.run(40.0);
    assert!(pair.host.stats().target_bitrate > 300_000);
}

#[test]
fn with_rate_control_off_nothing_adapts() {
    let mut pair = Pair::new("delay 25ms");
    pair.host.configure(StreamSettings { rate_control: false, ..StreamSettings::default() });
    pair.set_down(QUARTER);
    let run = pair.run(2.0);
    assert!(run.skipped == 0 && run.wire_kbit > 2900.0 && run.frames.max > 1000.0);
}

#[test]
fn a_new_bitrate_applies_at_once() {
    let mut pair = Pair::new("delay 25ms");
    for bitrate in [8_000_000, 1_000_000] {
        pair.host.configure(StreamSettings { bitrate, ..StreamSettings::default() });
        let share = pair.run(3.0).wire_kbit * 1000.0 / f64::from(bitrate);
        assert!((0.95..1.05).contains(&share), "{share}");
    }
}

#[test]
fn stalls_and_wandering_delay_are_not_taken_for_congestion() {
    for link in [
        "delay 25ms jitter-low",
        "delay 25ms jitter-high",
        "delay 25ms stall 30ms 120ms 8/s",
        "delay 25ms jitter-high rate 10mbit",
        "delay 50ms 30ms rate 100mbit",
        "delay 50ms 15ms distribution normal",
        "delay 25ms reorder 1%",
        // What a busy processor does to the relay's and the client's threads.
        "slot 0ms 20ms stall 1ms 200ms 2/s",
    ] {
        let mut pair = Pair::new(link);
        let run = pair.run(60.0).shown(link);
        assert!(run.is_unharmed() && run.video_kbit > 2500.0 && run.nacks < 20);
    }
}

#[test]
fn a_longer_path_is_not_taken_for_a_queue() {
    for effort in [1.0, 0.1] {
        let mut pair = Pair::new("delay 25ms");
        pair.encoder_effort = effort;
        pair.set_link("delay 125ms");
        assert_eq!(pair.run(3.0).skipped, 0);
        pair.encoder_effort = 1.0;
        let run = pair.run(10.0);
        assert!(run.is_unharmed() && run.frames.max == 125.0, "{run}");
    }
}

#[test]
fn only_the_end_of_a_huge_frame_waits_and_only_with_pacing_on() {
    for pacing in [true, false] {
        let mut pair = Pair::with("none", StreamSettings { pacing, ..StreamSettings::default() }, 1);
        let frame = Encoder::new(1).encode(FrameId(u64::MAX), pair.now, false, 200_000.0);
        pair.host.send_frame(pair.now, &frame).unwrap();
        let at_once: usize =
            std::iter::from_fn(|| pair.host.poll_transmit(pair.now)).map(|datagram| datagram.len()).sum();
        assert!(
            if pacing { (60_000..64_000).contains(&at_once) } else { at_once > frame.data.len() },
            "{at_once}"
        );
    }
}

/// Set `FARSHOT_TEST_DOWN` to measure another downstream link in the same way.
#[test]
fn a_capacity_trace_plays_through() {
    // Seconds, and milliseconds between chances to deliver 1,504 bytes: from 6 Mbit/s down to an outage.
    let (mut trace, mut start) = (String::new(), 0);
    for (seconds, step) in [(8, 2), (5, 8), (6, 3), (1, 1000), (6, 2), (4, 20), (5, 4)] {
        (start..start + seconds * 1000).step_by(step).for_each(|time| writeln!(trace, "{time}").unwrap());
        start += seconds * 1000;
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, trace).unwrap();
    let link = std::env::var("FARSHOT_TEST_DOWN")
        .unwrap_or_else(|_| format!("capacity \"{}\" delay 25ms", file.path().display()));

    let mut pair = Pair::new("delay 25ms");
    pair.set_down(&link);
    let run = pair.run(140.0).shown("trace");
    assert!(run.frames.per_second > 50.0 && run.frames.median < 25.0 + 20.0 && run.video_kbit > 1200.0);
}

#[test]
fn jitter_does_not_keep_the_rate_down_after_congestion() {
    for link in ["delay 25ms 15ms", "delay 50ms 30ms", "delay 25ms jitter-high"] {
        let mut pair = Pair::new("delay 25ms");
        pair.set_down(QUARTER);
        pair.run(4.0);
        pair.set_link(link);
        pair.run(20.0);
        assert!(pair.run(10.0).shown(link).is_unharmed());
    }
}
