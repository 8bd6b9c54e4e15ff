//! The client's end, in plain RTP and RTCP.

use std::collections::VecDeque;

use bytes::Bytes;
use farshot_protocol::time::Time;
use rtc::rtp::Packet;
use rtc::shared::marshal::Unmarshal;

use super::round_trip::RoundTrip;
use super::video::Video;
use crate::stream::format::Format;
use crate::stream::session::Session;
use crate::stream::types::{ClientEvent, ClientStats};

pub fn offer() -> Option<String> {
    Some(Session::offer(Time::ZERO).ok()?.1)
}

/// Whether a client takes this as the answer to its offer.
pub fn accepts(answer: &str) -> bool {
    Session::offer(Time::ZERO).and_then(|(mut session, _)| session.accept(Time::ZERO, answer)).is_ok()
}

pub struct Receiver(Video, RoundTrip, ClientStats);

impl Default for Receiver {
    fn default() -> Self {
        Self(Video::new(Format::OWN), RoundTrip::default(), ClientStats::default())
    }
}

impl Receiver {
    pub fn receive(&mut self, now: Time, mut datagram: &[u8]) -> VecDeque<ClientEvent> {
        let mut events = VecDeque::new();
        // RFC 5761, 4: the second byte tells RTCP from RTP.
        if let Some(192..=223) = datagram.get(1) {
            let packets = rtc::rtcp::packet::unmarshal(&mut datagram).unwrap_or_default();
            packets.iter().for_each(|packet| self.1.on_reply(now, packet));
        } else if let Ok(packet) = Packet::unmarshal(&mut datagram) {
            self.0.on_packet(now, packet, &mut events, &mut self.2);
        }
        events
    }

    pub fn transmit(&mut self, now: Time) -> Vec<Bytes> {
        let feedback = self.0.feedback(now, self.1.patience(), &mut self.2);
        let packets = feedback.into_iter().chain(self.1.take_probe(now));
        packets.flat_map(|packet| packet.marshal()).map(Bytes::from).collect()
    }
}
