use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::*;
use crate::{Smoothness, Summary, predicted_qoe};

fn measure(presented_ms: &[u64], end_ms: u64) -> Summary {
    let mut smoothness = Smoothness::new(Time::ZERO, ms(10));
    for time in presented_ms {
        smoothness.record(at(*time), at(*time), Duration::ZERO);
    }
    smoothness.summary(at(end_ms))
}

/// The delay measured at 10 fps, for a sender whose clock gains `ppm` and a transit in milliseconds.
fn delay_ms(seconds: u64, ppm: i64, mut transit: impl FnMut(u64) -> f64) -> f64 {
    let mut smoothness = Smoothness::new(Time::ZERO, ms(100));
    for time in (0..seconds * 1000).step_by(100) {
        let captured = at(time).shifted(time as i64 * ppm / 1000 - 77_000_000_000);
        smoothness.record(captured, at(time).shifted((transit(time) * 1e3) as i64), Duration::ZERO);
    }
    millis(smoothness.summary(at(seconds * 1000)).delay)
}

#[test]
fn only_the_excess_over_two_periods_is_an_interrupt() {
    let summary = measure(&[0, 10, 30, 65, 100], 100);
    assert_eq!((summary.interrupt_magnitude, summary.fps), (300.0, 50.0));
}

#[test]
fn a_stall_that_is_open_at_either_end_counts() {
    assert_eq!(measure(&[0, 10], 1000).interrupt_magnitude, 970.0);
    assert_eq!(measure(&[990], 1000).interrupt_magnitude, 970.0);
    assert_eq!(measure(&[], 1000), Summary { interrupt_magnitude: 980.0, ..Summary::default() });
    assert_eq!(measure(&[0], 0), Summary::default());
}

#[test]
fn a_constant_wait_in_the_buffer_is_added_delay() {
    let summary = play(&settings("fixed", 200), &steady(5)).summary;
    assert_eq!((summary.delay, summary.waited), (ms(200), ms(200)));
}

#[test]
fn clock_drift_is_not_delay() {
    for (seconds, ppm) in [(60, 200), (60, -200), (7200, 200), (7200, -200), (7200, 0)] {
        let mut random = Pcg64::seed_from_u64(1);
        let jitter: Vec<_> =
            (0..seconds * 10).map(|_| random.random_range(-10.0..10.0_f64).max(0.0)).collect();
        let mean = jitter.iter().sum::<f64>() / jitter.len() as f64;
        assert_near(delay_ms(seconds, ppm, |time| 30.0 + jitter[time as usize / 100]), mean, 0.05);
    }
}

#[test]
fn a_change_of_path_is_not_clock_drift() {
    for ppm in [0, 200] {
        assert_near(delay_ms(100, ppm, |time| if time < 20_000 { 10.0 } else { 60.0 }), 40.0, 0.2);
        assert_near(delay_ms(100, ppm, |time| if time < 20_000 { 60.0 } else { 10.0 }), 10.0, 0.2);
    }
}

#[test]
fn absurd_capture_times_spoil_only_the_delay() {
    let mut smoothness = Smoothness::new(Time::ZERO, ms(1000));
    for (second, captured) in (0..100).zip([i64::MIN, i64::MAX, 0].into_iter().cycle()) {
        smoothness.record(Time::from_micros(captured), at(1000 * second), Duration::ZERO);
    }
    let summary = smoothness.summary(at(100_000));
    assert_eq!((summary.fps, summary.interrupt_magnitude, summary.predicted_qoe(ms(1))), (1.0, 0.0, 1.0));
}

#[test]
fn predicted_qoe_follows_both_trend_lines_down_to_one() {
    assert_eq!(predicted_qoe(Duration::ZERO, 0.0), 4.06);
    assert_near(predicted_qoe(ms(100), 200.0), 4.06 - 0.9495 - 1.0602, 1e-9);
    assert_eq!(predicted_qoe(ms(400), 0.0), 1.0);
}
