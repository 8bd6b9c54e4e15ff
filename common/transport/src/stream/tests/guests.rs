//! A player that is not ours, and that offers none of the optional parts.

use std::time::Duration;

use farshot_protocol::time::{FrameId, Time};
use rtc::rtcp::transport_feedbacks::transport_layer_nack::{NackPair, TransportLayerNack};
use rtc::rtp::Packet;

use super::encoder::Encoder;
use crate::stream::driver::Logic;
use crate::stream::negotiation::HOST_NAME;
use crate::stream::send::Host;
use crate::stream::session::{Received, Session};
use crate::stream::{HostEvent, StreamSettings, rtp_timestamp};

/// Without retransmission, parity, header extensions or sound.
fn plain_offer() -> (Session, String) {
    let (session, offer) = Session::offer(Time::ZERO).unwrap();
    let optional = ["a=extmap", ":103 ", ":104 ", "transport-cc"];
    let lines = offer.lines().filter(|line| !optional.iter().any(|word| line.contains(word)));
    (session, lines.map(|line| line.replace(" 103 104", "") + "\r\n").collect())
}

/// Runs both ends for 100 ms, and returns the video that reached the guest.
fn exchange(now: &mut Time, host: &mut Host, guest: &mut Session) -> Vec<Packet> {
    let mut video = Vec::new();
    for _ in 0..100 {
        *now += Duration::from_millis(1);
        host.handle_timeout(*now);
        guest.handle_timeout(*now);
        while let Some(datagram) = guest.poll_transmit() {
            host.handle_datagram(*now, &datagram);
        }
        while let Some(datagram) = host.poll_transmit(*now) {
            if let Received::Rtp(packet) = guest.receive(*now, &datagram) {
                video.push(packet);
            }
        }
    }
    video
}

#[test]
fn a_plain_player_gets_bare_h264_and_repeats_until_it_has_been_silent_for_30_s() {
    let (mut now, mut host) = (Time::ZERO, Host::new(StreamSettings::default()));
    let (mut guest, offer) = plain_offer();
    let format = guest.accept(now, &host.answer_guest(now, &offer, HOST_NAME).unwrap()).unwrap();
    assert_eq!((format.rtx, format.fec, format.transport_sequence), (None, None, None));
    exchange(&mut now, &mut host, &mut guest);
    assert_eq!(host.events().pop_front(), Some(HostEvent::GuestConnected));

    let mut encoder = Encoder::new(1);
    for id in 1..30 {
        assert!(!host.budget(now).skip_frame, "a player that gives no feedback is not a silent link");
        let frame = encoder.encode(FrameId(id), now, id == 1, 3000.0);
        host.send_frame(now, &frame).unwrap();
        let video = exchange(&mut now, &mut host, &mut guest);
        let is_bare = |packet: &Packet| !packet.header.extension && packet.payload[0] & 0x1f != 30;
        assert!(video.iter().all(is_bare) && video[0].header.timestamp == rtp_timestamp(frame.captured));

        let nacks = vec![NackPair::new(video[0].header.sequence_number)];
        guest.send_rtcp(now, Box::new(TransportLayerNack { nacks, ..TransportLayerNack::default() }));
    }
    assert!(host.stats().retransmissions > 20);

    host.handle_timeout(now + Duration::from_secs(29));
    assert!(host.has_session());
    host.handle_timeout(now + Duration::from_secs(30));
    assert_eq!((host.has_session(), host.events().pop_back()), (false, Some(HostEvent::Disconnected)));
}

#[test]
fn only_a_check_made_with_the_answers_password_shows_where_the_player_is() {
    let first_check = |host: &mut Host| {
        let (mut guest, offer) = plain_offer();
        guest.accept(Time::ZERO, &host.answer_guest(Time::ZERO, &offer, HOST_NAME).unwrap()).unwrap();
        guest.handle_timeout(Time::ZERO + Duration::from_secs(1));
        guest.poll_transmit().unwrap()
    };
    let mut host = Host::new(StreamSettings::default());
    let (replaced, current) = (first_check(&mut host), first_check(&mut host));
    assert!(host.recognises(&current) && !host.recognises(&replaced));
    assert!((0..current.len()).all(|length| !host.recognises(&current[..length])));
}
