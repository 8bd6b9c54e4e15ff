//! Stalls and outages.

use super::*;

#[test]
fn stalls_have_the_size_and_frequency_asked_and_lose_nothing() {
    let run = run_at(link("stall 30ms 60ms 2/s"), 1, 8, &evenly(400_000, 0.25));
    assert!(run.numbers.iter().copied().eq(0..400_000));
    // The first packet that a stall holds waits for nearly all of it.
    let lengths: Vec<_> =
        run.delays_ms.windows(2).filter(|pair| pair[1] > pair[0]).map(|pair| pair[1]).collect();
    assert_eq!(lengths.len(), 200);
    assert!(lengths.iter().all(|length| (29.75..=60.0).contains(length)));
    assert_near(lengths.iter().sum::<f64>() / 200.0, 45.0, 0.5);
    assert_near(run.stats.stalled as f64 / 400_000.0, 0.09, 0.001);
}

#[test]
fn stalls_fall_at_the_same_times_whatever_the_traffic() {
    let dense = run_at(link("jitter-high"), 1, 8, &evenly(20_000, 1.0));
    let sparse = run_at(link("jitter-high"), 1, 8, &evenly(200, 100.0));
    assert!(dense.delays_ms.iter().step_by(100).eq(&sparse.delays_ms));
}

#[test]
fn a_rate_paces_the_burst_after_a_stall() {
    let run = run_at(link("stall 50ms 2/s rate 8mbit"), 1, 958, &evenly(2000, 5.0));
    assert!(run.stats.stalled > 0 && run.arrivals_ms.windows(2).all(|pair| pair[1] - pair[0] > 0.999));
}

#[test]
fn outages_drop_everything_at_their_times() {
    for (text, expected) in [
        ("outage 3ms", vec![0, 1, 2]),
        ("outage 2ms at 5ms", vec![5, 6]),
        ("outage 2ms every 10ms", vec![8, 9, 18, 19]),
        ("outage 1ms at 2ms every 7ms", vec![2, 9, 16]),
        ("outage 1ms at 4ms outage 2ms at 11ms", vec![4, 11, 12]),
    ] {
        let run = run(text, 20);
        assert_eq!(
            (0..20).filter(|number| !run.numbers.contains(number)).collect::<Vec<_>>(),
            expected,
            "{text}"
        );
        assert_eq!(run.stats.drops.outage, expected.len() as u64);
    }
}

#[test]
fn a_schedule_starts_with_the_first_packet_and_afresh_with_a_new_link() {
    let mut emulator = Emulator::new(Link::default(), 1);
    emulator.set_link(ms(1000.0), link("outage 5s"));
    let passes = |emulator: &mut Emulator<Vec<u8>>, seconds: f64| {
        emulator.send(ms(seconds * 1e3), vec![]);
        emulator.poll(ms(seconds * 1e3)).is_some()
    };
    assert_eq!([60.0, 64.9, 65.0].map(|seconds| passes(&mut emulator, seconds)), [false, false, true]);
    emulator.set_link(ms(70_000.0), link("outage 5s"));
    assert_eq!([74.9, 75.0].map(|seconds| passes(&mut emulator, seconds)), [false, true]);
}
