//! Each policy's rule, on arrivals simple enough to work out by hand.

use super::*;

#[test]
fn none_presents_at_once_and_only_the_newest() {
    let mut frames = steady(1);
    frames[10].ready = frames[11].ready;
    let run = play(&settings("none", 500), &frames);
    assert!(run.shown.iter().all(|frame| frame.waited.is_zero() && frame.captured != frames[10].captured));
    assert_eq!(run.dropped, [DropCause::Superseded]);
}

#[test]
fn fill_play_starts_once_the_queue_passes_its_size_and_fills_again_when_it_runs_dry() {
    let mut frames = steady(4);
    frames.drain(60..120);
    let run = play(&settings("fill-play", 100), &frames);
    assert_eq!(run.shown[0].presented, frames[6].ready);
    assert_eq!(run.shown[60].presented, frames[66].ready);
}

#[test]
fn fill_play_follows_a_sender_that_runs_at_half_rate() {
    let frames: Vec<_> = steady(20).into_iter().step_by(2).collect();
    for correction in [false, true] {
        let run = play(&Settings { correction, ..settings("fill-play", 200) }, &frames);
        for pair in run.shown[..500].windows(2) {
            assert_near(millis(pair[1].presented.since(pair[0].presented)), 33.3, 1.0);
        }
    }
}

#[test]
fn fixed_hides_a_stall_within_its_depth() {
    let run = play(&settings("fixed", 60), &stalled(steady(3), 1000, 1055));
    assert_eq!((run.summary.interrupt_magnitude, run.dropped.len()), (0.0, 0));
    assert_near(millis(run.summary.delay), 60.0, 0.01);
}

#[test]
fn fixed_drops_late_frames_and_keeps_its_latency() {
    let run = play(&settings("fixed", 30), &stalled(steady(3), 1000, 1100));
    assert_eq!(run.dropped, [DropCause::Late; 4]);
    assert_eq!(last_wait_ms(&run), 30.0);
}

#[test]
fn fixed_resumes_a_second_after_the_path_becomes_slower() {
    let mut frames = steady(4);
    frames[60..].iter_mut().for_each(|frame| frame.ready += ms(200));
    let run = play(&settings("fixed", 30), &frames);
    assert_eq!(run.dropped, [DropCause::Late; 60]);
    assert_eq!(last_wait_ms(&run), 30.0);
}

#[test]
fn elastic_presents_late_frames_and_keeps_their_latency() {
    let run = play(&settings("elastic", 30), &stalled(steady(30), 1000, 1100));
    assert_eq!(run.shown[0].waited, ms(30));
    assert_eq!((last_wait_ms(&run), run.dropped.len()), (100.0, 0));
}

#[test]
fn elastic_keeps_playing_after_an_outage_longer_than_the_queue() {
    let run = play(&settings("elastic", 0), &stalled(steady(20), 1000, 9000));
    assert_eq!(last_wait_ms(&run), 2000.0);
    assert!(!run.dropped.contains(&DropCause::Overflow));
}

#[test]
fn queue_monitor_trims_a_long_queue_sooner_than_a_short_one() {
    let run = play(&settings("queue-monitor", 0), &stalled(steady(30), 1000, 1075));
    assert_eq!(run.dropped, [DropCause::Trimmed; 3]);
    let spells = run.shown.chunk_by(|one, next| one.depth == next.depth).filter(|spell| spell.len() > 100);
    let spells: Vec<_> = spells.map(|spell| (spell[0].depth + 1, spell.len())).collect();
    assert_eq!(spells[..3], [(5, 151), (4, 301), (3, 601)]);
    assert_eq!(spells[3].0, 2);
}

#[test]
fn adaptive_does_not_buffer_for_one_stall() {
    for length in [20, 40, 100, 300, 2000] {
        let run = play(&settings("adaptive", 50), &stalled(steady(8), 300, 300 + length));
        let mut after = run.shown.iter().filter(|frame| frame.presented > at(600 + length));
        assert!(after.all(|frame| frame.waited.is_zero()), "{length} ms");
    }
}

#[test]
fn adaptive_deepens_under_stalls_and_returns_to_nothing_after_them() {
    let frames = (0..50).fold(steady(25), |frames, stall| stalled(frames, 200 * stall, 200 * stall + 70));
    let run = play(&settings("adaptive", 0), &frames);
    let settled = &run.shown[120..600];
    assert!(settled.windows(2).all(|pair| pair[1].presented.since(pair[0].presented) <= 2 * PERIOD));
    assert!(run.shown[20 * 60..].iter().all(|frame| frame.waited.is_zero()));
    assert_eq!(run.dropped, []);
}

#[test]
fn adaptive_skips_the_backlog_of_an_outage() {
    let run = play(&settings("adaptive", 0), &stalled(steady(20), 5000, 10_000));
    assert!(run.dropped.len() > 280 && run.dropped.iter().all(|cause| *cause == DropCause::Late));
    assert!(run.summary.delay < ms(4), "{:?}", run.summary);
}

#[test]
fn adaptive_keeps_every_frame_when_the_path_becomes_slower() {
    let mut frames = steady(10);
    frames[60..].iter_mut().for_each(|frame| frame.ready += ms(200));
    let run = play(&settings("adaptive", 0), &frames);
    assert_eq!((last_wait_ms(&run), run.dropped.len()), (0.0, 0));
}

#[test]
fn adaptive_catches_up_under_a_driver_that_presents_once_per_refresh() {
    let refresh = |due: Time| Time::from_micros((due.micros() / 16_667 + 1) * 16_667);
    let run = play_with(&settings("adaptive", 0), &stalled(steady(3), 1000, 1100), refresh);
    assert!(run.shown[70..].iter().all(|frame| frame.waited <= PERIOD + ms(1)));
}
