//! Loss, reordering and damage, in virtual time.

use super::pair::Pair;
use crate::stream::StreamSettings;
use crate::stream::driver::Logic;

const LOSSY: &str = "delay 25ms loss 2%";

fn settings(change: impl FnOnce(&mut StreamSettings)) -> StreamSettings {
    let mut settings = StreamSettings::default();
    change(&mut settings);
    settings
}

#[test]
fn a_clean_link_gets_no_repair_and_no_wait() {
    let mut pair = Pair::new("delay 25ms");
    pair.client.request_key_frame();
    assert_eq!(pair.run(1.0).key_frames, 1);
    let run = pair.run(60.0).shown("clean");
    assert!(run.is_unharmed() && run.video_kbit > 2500.0);
    assert_eq!((run.frames.max, run.inputs.max, run.nacks, run.fec_packets), (25.0, 25.0, 0, 0));
    assert_eq!((run.sounds.per_second, run.sounds.max), (60.0, 25.0));
}

#[test]
fn at_two_percent_loss_interrupts_stay_low_and_video_keeps_seventy_percent() {
    for seed in 1..=5 {
        let run = Pair::with(LOSSY, StreamSettings::default(), seed).run(60.0).shown("2% loss");
        assert!(run.is_unharmed() && run.interrupt_ms_per_s <= 25.0 && run.video_kbit >= 0.7 * 3000.0);
    }
}

#[test]
fn nack_alone_mends_every_loss_with_one_request_a_round_trip() {
    let mut pair = Pair::with(LOSSY, settings(|settings| settings.fec = false), 1);
    let run = pair.run(60.0).shown("2% loss, NACK only");
    assert!(run.is_unharmed() && run.fec_packets == 0);
    let stats = pair.client.stats();
    assert_eq!((stats.repaired_by_nack, stats.repaired_by_fec), (stats.lost, 0));
    assert!((0.017..0.023).contains(&stats.loss()) && stats.nacks < stats.lost * 11 / 10, "{stats:?}");
}

#[test]
fn without_nack_parity_mends_most_losses_and_key_frames_the_rest() {
    let mut pair = Pair::with(LOSSY, settings(|settings| settings.nack = false), 1);
    let run = pair.run(240.0).shown("2% loss, FEC only");
    let stats = pair.client.stats();
    assert!(run.nacks == 0 && stats.repaired_by_fec > stats.lost * 9 / 10, "{stats:?}");
    assert!(run.key_frames > 0 && run.frames.per_second > 55.0);
}

#[test]
fn with_no_repair_and_no_requests_key_frames_come_every_two_seconds() {
    let bare = settings(|settings| {
        (settings.nack, settings.fec, settings.key_frame_requests) = (false, false, false)
    });
    let run = Pair::with(LOSSY, bare, 1).run(60.0).shown("2% loss, nothing");
    assert!((29..=30).contains(&run.key_frames) && run.lost > 1000 && run.frames.per_second > 1.0);
}

#[test]
fn parity_follows_the_loss_up_and_down() {
    let mut pair = Pair::new("delay 25ms loss 10%");
    let heavy = pair.run(60.0).shown("10% loss");
    assert!(heavy.is_unharmed() && heavy.fec_packets > 2 * 3600);
    pair.set_link("delay 25ms");
    pair.run(20.0);
    assert_eq!(pair.run(5.0).fec_packets, 0);
}

#[test]
fn bursts_of_loss_cost_no_frame() {
    assert!(Pair::new("delay 25ms loss gemodel 1% 30%").run(60.0).shown("bursty loss").is_unharmed());
}

#[test]
fn reordering_is_not_taken_for_loss() {
    let mut pair = Pair::new("delay 25ms 15ms");
    let run = pair.run(60.0).shown("15 ms of jitter");
    assert!(run.is_unharmed() && run.nacks < 10 && run.fec_packets == 0);
    assert_eq!(pair.client.stats().lost, 0);
}

#[test]
fn duplicates_are_ignored_and_damaged_packets_are_counted_and_mended() {
    let mut pair = Pair::new("delay 25ms duplicate 20%");
    assert!(pair.run(10.0).is_unharmed());
    assert_eq!((pair.client.stats().malformed, pair.host.stats().malformed), (0, 0));
    pair.set_link("delay 25ms corrupt 2%");
    assert!(pair.run(20.0).is_unharmed());
    assert!(pair.client.stats().malformed > 100 && pair.host.stats().malformed > 20);
}

#[test]
fn rubbish_of_any_kind_and_length_leaves_the_stream_running() {
    let mut pair = Pair::new("delay 25ms");
    for length in [0, 1, 3, 7, 12, 13, 28, 1200] {
        for (first, rest) in (0..=255).flat_map(|first| [0, 200, 255].map(|rest| (first, rest))) {
            let rubbish: Vec<u8> = [first].into_iter().chain(std::iter::repeat(rest)).take(length).collect();
            pair.host.handle_datagram(pair.now, &rubbish);
            pair.client.handle_datagram(pair.now, &rubbish);
        }
    }
    assert!(pair.run(10.0).is_unharmed() && pair.client.stats().malformed > 4000);
}

#[test]
fn no_mixture_of_faults_delivers_a_wrong_frame_or_stops_the_stream() {
    let links = [
        "delay 40ms 35ms loss 25% duplicate 10% corrupt 5%",
        "delay 5ms loss gemodel 5% 10% rate 2mbit limit 20",
    ];
    for (seed, link) in (0..32).zip(links.iter().cycle()) {
        let [nack, fec, pacing, rate_control] = [2, 4, 8, 16].map(|bit| seed & bit != 0);
        let mut pair = Pair::with(
            link,
            StreamSettings { nack, fec, pacing, rate_control, ..StreamSettings::default() },
            seed,
        );
        pair.run(5.0);
        pair.set_link("delay 25ms");
        pair.run(2.0);
        let after = pair.run(2.0);
        assert!(after.lost == 0 && after.frames.per_second > 15.0, "seed {seed}: {after}");
    }
}

#[test]
fn repair_stays_exact_as_sequence_numbers_wrap() {
    let mut pair = Pair::with("delay 10ms loss 3%", settings(|settings| settings.bitrate = 40_000_000), 1);
    pair.set_link("delay 10ms");
    pair.run(12.0);
    assert_eq!(pair.run(20.0).frames.max, 10.0);
    pair.set_link("delay 10ms loss 1%");
    pair.run(16.0);
    let stats = pair.client.stats();
    assert!(stats.packets > 3 << 16 && stats.frames_lost == 0, "{stats:?}");
}
