//! Handshakes, messages and outages, in virtual time.

use farshot_protocol::time::Metronome;

use super::pair::Pair;
use crate::stream::session::Lane;
use crate::stream::{ClientEvent, StreamSettings};

#[test]
fn the_video_handshake_gets_through_a_long_lossy_link() {
    for seed in 1..=20 {
        let mut pair =
            Pair::joining("delay 250ms 20ms loss 10%", StreamSettings::default(), seed, Lane::Rtcp);
        pair.run(11.0);
        assert!(pair.client.is_open() && pair.client.stats().frames > 0, "seed {seed}");
    }
}

#[test]
fn frames_and_messages_are_back_within_half_a_second_of_an_outage() {
    for (seconds, rate_control) in [(0.2, true), (0.5, true), (5.0, true), (5.0, false), (9.0, true)] {
        let mut pair =
            Pair::with("delay 25ms", StreamSettings { rate_control, ..StreamSettings::default() }, 1);
        pair.set_link("loss 100%");
        pair.run(seconds);
        pair.set_link("delay 25ms");
        let restored = pair.now;
        pair.run(0.5);
        let first = |deliveries: &[super::measures::Delivery]| {
            deliveries.iter().find(|delivery| delivery.sent >= restored).unwrap().arrived.since(restored)
        };
        println!(
            "{seconds} s outage: frame after {:?}, input after {:?}",
            first(&pair.record.frames),
            first(&pair.record.inputs)
        );
        let after = pair.run(5.0);
        assert!(after.is_unharmed() && after.fec_packets == 0, "{seconds} s: {after}");
        assert_eq!((after.inputs.max, after.replies.max), (25.0, 25.0));
        let told = pair.client_events.starts_with(&[ClientEvent::Reconnecting, ClientEvent::Reconnected]);
        assert_eq!(told, seconds > 1.0);
    }
}

#[test]
fn an_outage_that_the_session_cannot_survive_calls_for_a_new_one() {
    let flood = StreamSettings { bitrate: 60_000_000, rate_control: false, ..StreamSettings::default() };
    for (settings, seconds) in [(StreamSettings::default(), 11.0), (flood, 7.0)] {
        let mut pair = Pair::with("delay 25ms", settings, 1);
        pair.set_link("loss 100%");
        pair.run(seconds);
        let gave_up_waiting = pair.client.needs_new_session(pair.now);
        pair.set_link("delay 25ms");
        pair.run(0.5);
        assert!(gave_up_waiting != pair.client.needs_new_session(pair.now));
    }
}

#[test]
fn messages_are_never_held_back_unless_they_use_the_data_channel() {
    let [rtcp, data_channel] = [Lane::Rtcp, Lane::DataChannel].map(|lane| {
        let mut pair = Pair::joining("delay 50ms", StreamSettings::default(), 1, lane);
        pair.run(3.0);
        pair.set_link("delay 50ms loss 2%");
        (pair.input_bytes, pair.inputs) = (300, Metronome::new(pair.now, 250));
        pair.replies = Metronome::new(pair.now, 60);
        pair.run(20.0).shown("300-byte inputs at 250 Hz, RTCP then data channel")
    });
    assert_eq!((rtcp.inputs.max, rtcp.replies.max), (50.0, 50.0));
    assert!(data_channel.inputs.p99 > 60.0 && data_channel.inputs.per_second > 225.0);
    assert!(data_channel.replies.per_second > 55.0);
}
