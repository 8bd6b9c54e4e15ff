//! What holds whichever policy runs.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::*;
use crate::{Buffer, NAMES, Out};

fn frame_of<F>(out: Out<F>) -> F {
    let (Out::Present { frame, .. } | Out::Drop { frame, .. }) = out;
    frame
}

#[test]
fn every_name_builds_its_own_policy() {
    for name in NAMES {
        assert_eq!(Buffer::<()>::new(&settings(name, 0)).policy(), *name);
    }
    assert_eq!(Buffer::<()>::new(&Settings::default()).policy(), "adaptive");
    assert_eq!(Buffer::<()>::new(&settings("no-such-policy", 0)).policy(), "none");
}

#[test]
fn a_buffer_that_nobody_polls_keeps_the_last_three_seconds() {
    for name in NAMES {
        let mut buffer = Buffer::new(&settings(name, 50));
        let evicted: Vec<_> = (0..)
            .zip(steady(10))
            .filter_map(|(index, frame)| buffer.push(frame.ready, frame.captured, index))
            .collect();
        assert!((180..=181).contains(&buffer.len()), "{name}");
        assert_eq!(evicted.len() + buffer.len(), 600);
        assert_eq!(evicted[7], Out::Drop { frame: 7, cause: DropCause::Overflow });
    }
}

#[test]
fn a_live_change_keeps_the_queued_frames() {
    let mut buffer = Buffer::new(&settings("fill-play", 500));
    for (index, frame) in steady(1).iter().take(3).enumerate() {
        buffer.push(frame.ready, frame.captured, index);
    }
    assert_eq!(buffer.poll(at(40)), None);
    buffer.configure(at(40), &settings("none", 500));
    let out: Vec<_> = std::iter::from_fn(|| buffer.poll(at(40))).collect();
    assert_eq!(out[1], Out::Drop { frame: 1, cause: DropCause::Superseded });
    assert_eq!(out[2], Out::Present { frame: 2, waited: Duration::from_micros(6667), depth: 0 });
}

#[test]
fn unchanged_settings_leave_the_policy_alone() {
    let settings = Settings { monitor_decay: f64::NAN, ..settings("elastic", 0) };
    let mut buffer = Buffer::new(&settings);
    buffer.push(at(100), at(0), ());
    buffer.poll(at(100)).unwrap();
    buffer.configure(at(100), &settings);
    buffer.push(at(101), at(50), ());
    assert_eq!(buffer.next_due(), Some(at(150)));
}

#[test]
fn a_driver_that_stops_for_a_while_leaves_no_lasting_delay() {
    for name in NAMES {
        let settings = Settings { correction: true, ..settings(name, 50) };
        let prompt = play(&settings, &steady(5));
        let stopped =
            play_with(&settings, &steady(5), |due| if due > at(1000) { due.max(at(1400)) } else { due });
        let extra = millis(stopped.shown[100].waited) - millis(prompt.shown[100].waited);
        assert!(extra < 17.0, "{name} is {extra} ms behind");
        assert!(stopped.dropped.len() > 20, "{name} presented its backlog");
    }
}

#[test]
fn frames_come_out_once_and_in_order_whatever_the_clocks_and_settings_say() {
    let mut random = Pcg64::seed_from_u64(1);
    let durations = [Duration::ZERO, ms(1), PERIOD, ms(300), Duration::MAX];
    for _ in 0..300 {
        let mut buffer = Buffer::new(&Settings::default());
        let (mut now, mut captured, mut out) = (Time::ZERO, Time::ZERO, Vec::new());
        for index in 0..400 {
            if random.random_ratio(1, 80) {
                let settings = Settings {
                    policy: NAMES[random.random_range(0..NAMES.len())].to_owned(),
                    frame_period: durations[random.random_range(0..5)],
                    buffer: durations[random.random_range(0..5)],
                    correction: random.random(),
                    monitor_threshold: [0, 5, u32::MAX][random.random_range(0..3)],
                    monitor_decay: [-1.0, 0.0, 2.0, f64::NAN, f64::INFINITY][random.random_range(0..5)],
                };
                buffer.configure(now, &settings);
            }
            captured = match random.random_range(0..100) {
                0 => Time::from_micros(i64::MIN),
                1 => Time::from_micros(i64::MAX),
                2 => Time::from_micros(random.random()),
                _ => captured + PERIOD,
            };
            now += ms([0, 1, 17, 17, 17, 400][random.random_range(0..6)]);
            out.extend(buffer.push(now, captured, index).map(frame_of));
            out.extend(std::iter::from_fn(|| buffer.poll(now)).map(frame_of));
            assert!(buffer.next_due().is_none_or(|due| due > now));
        }
        assert!(out.into_iter().eq(0..400 - buffer.len()));
    }
}

#[test]
fn the_picture_moves_again_after_the_senders_clock_jumps() {
    for (name, jump) in NAMES.iter().flat_map(|name| [(name, -3_600_000_000), (name, 3_600_000_000)]) {
        let mut frames = steady(10);
        frames[120..].iter_mut().for_each(|frame| frame.captured = frame.captured.shifted(jump));
        let run = play(&Settings { correction: true, ..settings(name, 50) }, &frames);
        let last_second = run.shown.iter().filter(|frame| (at(9000)..at(10_000)).contains(&frame.presented));
        assert!(last_second.count() >= 59, "{name}, {jump}");
    }
}
