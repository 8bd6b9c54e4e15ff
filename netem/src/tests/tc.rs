//! tc's words give the statistics that they ask for.

use super::*;

const MANY: usize = 200_000;

fn lag_one_correlation(values: &[f64]) -> f64 {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let covariance: f64 = values.windows(2).map(|pair| (pair[0] - mean) * (pair[1] - mean)).sum();
    covariance / values.iter().map(|value| (value - mean).powi(2)).sum::<f64>()
}

fn mean_loss_burst(run: &Run) -> f64 {
    run.stats.drops.loss as f64 / run.numbers.windows(2).filter(|pair| pair[1] > pair[0] + 1).count() as f64
}

#[test]
fn an_unimpaired_link_passes_any_burst_at_once_and_in_order() {
    let mut emulator = Emulator::new(Link::default(), 1);
    (0..5000).for_each(|number| emulator.send(ms(7.0), numbered(number, 8)));
    assert_eq!(emulator.next_due(), Some(ms(7.0)));
    assert!(std::iter::from_fn(|| emulator.poll(ms(7.0))).map(|packet| number_of(&packet)).eq(0..5000));
    assert_eq!(emulator.next_due(), None);
}

#[test]
fn a_packet_is_never_early() {
    let mut emulator = Emulator::new(link("50ms"), 1);
    emulator.send(ms(10.0), vec![1]);
    assert_eq!(emulator.poll(ms(59.999_999)), None);
    assert_eq!(emulator.poll(ms(60.0)), Some(vec![1]));
}

#[test]
fn jitter_has_the_mean_spread_and_range_of_its_distribution() {
    // The last three rows are the moments of iproute2's tables.
    for (distribution, mean, spread, least, most) in [
        ("", 50.0, 10.0 / 3_f64.sqrt(), 40.0, 60.0),
        ("distribution normal", 50.0, 10.0, 10.0, 90.0),
        ("distribution pareto", 49.67, 8.2, 43.33, 90.0),
        ("distribution paretonormal", 49.75, 8.34, 35.0, 90.0),
    ] {
        let stats = run(&format!("delay 50ms 10ms {distribution}"), MANY).stats;
        assert_near(stats.delay.mean_ms(), mean, 0.1);
        assert_near(stats.delay.standard_deviation_ms(), spread, 0.1);
        assert!(stats.delay.min_ms() >= least && stats.delay.max_ms() <= most, "{stats:?}");
    }
}

#[test]
fn correlated_jitter_has_that_correlation_and_its_full_spread() {
    let run = run_at(link("delay 50ms 10ms 75% distribution normal"), 1, 8, &evenly(MANY, 100.0));
    assert_near(lag_one_correlation(&run.delays_ms), 0.75, 0.01);
    assert_near(run.stats.delay.standard_deviation_ms(), 10.0, 0.15);
}

#[test]
fn jitter_reorders_unless_the_link_is_ordered_or_has_a_rate() {
    assert!(run("delay 50ms 10ms", 1000).stats.reordered > 500);
    assert!(run("delay 50ms 10ms ordered", 1000).numbers.is_sorted());
    assert!(run("delay 50ms 10ms rate 1gbit", 1000).numbers.is_sorted());
}

#[test]
fn jitter_beyond_the_delay_stops_at_zero() {
    let delay = run("delay 1ms 10ms", 1000).stats.delay;
    assert!(delay.min_ms() == 0.0 && delay.max_ms() <= 11.0);
}

#[test]
fn each_loss_model_gives_its_rate_and_burst_length() {
    for (text, loss, burst) in [
        ("loss 2%", 0.02, 1.0 / 0.98),
        ("loss 2% 50%", 0.02, 2.0 / 0.98),
        ("loss gemodel 2%", 0.02, 1.0 / 0.98),
        ("loss gemodel 1% 19%", 0.05, 1.0 / 0.19),
        ("loss gemodel 10% 100% 50%", 0.5 / 11.0, 1.0),
        ("loss gemodel 5% 15% 2% 2%", 0.02, 1.0 / 0.98),
        ("loss state 2%", 0.02, 1.0 / 0.98),
        ("loss state 1% 19%", 0.05, 1.0 / 0.19),
        ("loss state 2% 20% 30% 60% 5%", 0.15 / 1.2, 0.15 / 0.1),
    ] {
        let run = run(text, 3 * MANY);
        assert_near(run.stats.asked_loss(), loss, 1e-9);
        assert_near(run.stats.loss(), loss, loss * 0.05);
        assert_near(mean_loss_burst(&run), burst, burst * 0.05);
    }
    assert_eq!(run("loss 100%", 1000).stats.delivered, 0);
    assert_eq!(run("loss 0%", 1000).stats.delivered, 1000);
}

#[test]
fn duplicates_come_as_often_as_asked() {
    let run = run("duplicate 5%", MANY);
    let repeats = run.numbers.windows(2).filter(|pair| pair[0] == pair[1]).count();
    assert_eq!(repeats as u64, run.stats.duplicated);
    assert_near(repeats as f64 / MANY as f64, 0.05, 0.002);
}

#[test]
fn corruption_flips_one_bit_anywhere_in_the_payload() {
    let mut emulator = Emulator::new(link("corrupt 10%"), 1);
    let (mut corrupted, mut bits_hit) = (0, 0);
    for _ in 0..MANY {
        emulator.send(Duration::ZERO, [0; 8]);
        let bits = u64::from_le_bytes(emulator.poll(Duration::ZERO).unwrap());
        assert!(bits.count_ones() <= 1);
        corrupted += u64::from(bits != 0);
        bits_hit |= bits;
    }
    assert_eq!((corrupted, bits_hit), (emulator.stats().corrupted, u64::MAX));
    assert_near(corrupted as f64 / MANY as f64, 0.1, 0.003);
}

#[test]
fn reordered_packets_skip_the_delay() {
    let run_with_gap = run("delay 10ms reorder 100% gap 5", 20);
    let early = run_with_gap.numbers.iter().zip(&run_with_gap.delays_ms).filter(|(_, delay)| **delay == 0.0);
    assert!(early.map(|(number, _)| *number).eq([4, 9, 14, 19]));
    assert_near(run("delay 10ms reorder 25% 50%", MANY).stats.delay.mean_ms(), 7.5, 0.05);
}

#[test]
fn a_rate_spaces_whole_frames_after_the_delay() {
    let arrivals = |text, bytes| run_at(link(text), 1, bytes, &[0.0, 0.0, 50.0].map(ms)).arrivals_ms;
    assert_eq!(arrivals("delay 10ms rate 8mbit", 958), [11.0, 12.0, 61.0]);
    assert_eq!(arrivals("rate 8mbit -42", 1000), [1.0, 2.0, 51.0]);
    // The manual's example: 50 bytes take two ATM cells of 48 and 5 bytes.
    assert_eq!(arrivals("rate 8mbit 0 48 5", 8), [0.106, 0.212, 50.106]);
}

#[test]
fn the_queue_holds_a_thousand_packets_unless_told_otherwise() {
    let dropped = |text| run_at(link(text), 1, 8, &evenly(1500, 0.0)).stats.drops.limit;
    assert_eq!([dropped("50ms"), dropped("rate 1mbit limit 10"), dropped("50ms limit 2000")], [500, 1490, 0]);
}

#[test]
fn memory_is_bounded_whatever_the_limit_and_without_a_poll() {
    let mut emulator = Emulator::new(link("limit 1g"), 1);
    (0..5000).for_each(|_| emulator.send(Duration::ZERO, vec![0; 1 << 16]));
    assert!((4000..=4096).contains(&emulator.stats().in_flight));
}

#[test]
fn slots_deliver_in_bursts_of_limited_size() {
    assert_eq!(run("slot 3ms", 8).arrivals_ms, [3.0, 3.0, 3.0, 3.0, 7.0, 7.0, 7.0, 7.0]);
    let burst = |text| run_at(link(text), 1, 958, &evenly(5, 0.0)).arrivals_ms;
    assert_eq!(burst("slot 3ms packets 2"), [3.0, 3.0, 6.0, 6.0, 9.0]);
    assert_eq!(burst("slot 3ms bytes 2500"), [3.0, 3.0, 3.0, 6.0, 6.0]);
}

#[test]
fn slot_spacing_follows_its_range_or_distribution() {
    for (text, spread) in [("slot 2ms 8ms", 3_f64.sqrt()), ("slot distribution normal 5ms 1ms", 1.0)] {
        let delay = run_at(link(text), 1, 8, &evenly(50_000, 100.0)).stats.delay;
        assert_near(delay.mean_ms(), 5.0, 0.03);
        assert_near(delay.standard_deviation_ms(), spread, 0.03);
    }
}

const EVERYTHING: &str = "delay 20ms 9ms 30% loss gemodel 2% 40% duplicate 3% reorder 5% slot 1ms 4ms packets 3 \
                          stall 10ms 40ms 3/s outage 50ms every 1s limit 40";

#[test]
fn a_seed_repeats_a_run() {
    let with = |text: &str, seed| run_at(link(text), seed, 8, &evenly(5000, 1.0));
    assert!(with(EVERYTHING, 1) == with(EVERYTHING, 1));
    assert!(with(EVERYTHING, 1) != with(EVERYTHING, 2));
    assert!(with(&format!("{EVERYTHING} seed 2"), 1) == with(EVERYTHING, 2));
}

#[test]
fn polling_late_changes_nothing_but_when_packets_are_taken() {
    let mut emulator = Emulator::new(link(EVERYTHING), 1);
    (0..5000).for_each(|number| emulator.send(ms(number as f64), numbered(number, 8)));
    let numbers: Vec<_> =
        std::iter::from_fn(|| emulator.poll(ms(1e6))).map(|packet| number_of(&packet)).collect();
    let prompt = run(EVERYTHING, 5000);
    assert!(numbers == prompt.numbers);
    assert_eq!(emulator.stats(), prompt.stats);
}

#[test]
fn changing_the_link_neither_loses_nor_doubles_a_packet() {
    let links = ["80ms 20ms", "none", "slot 30ms packets 4", "rate 100kbit", "jitter-high", "slot 1ms 9ms"];
    let mut emulator = Emulator::new(Link::default(), 1);
    let mut numbers = Vec::new();
    for number in 0..3000 {
        let now = ms(number as f64 * 2.0);
        if number % 25 == 0 {
            emulator.set_link(now, link(links[number / 25 % links.len()]));
        }
        emulator.send(now, numbered(number, 8));
        numbers.extend(std::iter::from_fn(|| emulator.poll(now)).map(|packet| number_of(&packet)));
    }
    numbers.extend(std::iter::from_fn(|| emulator.poll(ms(1e6))).map(|packet| number_of(&packet)));
    numbers.sort_unstable();
    assert!(numbers.into_iter().eq(0..3000));
}

#[test]
fn what_was_asked_is_weighed_by_packets_when_the_link_changes() {
    let mut emulator = Emulator::new(link("10ms"), 1);
    (0..3).for_each(|_| emulator.send(Duration::ZERO, vec![]));
    emulator.set_link(Duration::ZERO, link("50ms corrupt 100%"));
    emulator.send(Duration::ZERO, vec![]);
    assert_eq!(emulator.stats().asked_delay(), ms(20.0));
}
