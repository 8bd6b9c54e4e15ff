//! The host's end, in plain RTP and RTCP.

use bytes::Bytes;
use farshot_protocol::time::Time;
use rtc::shared::marshal::Marshal;

use super::video::Video;
use super::{Host, echo};
use crate::stream::app_packet;
use crate::stream::format::Format;
use crate::stream::negotiation::HOST_NAME;
use crate::stream::types::{HostStats, StreamSettings, VideoFrame};

/// The answer that a guest's offer gets, which names only 127.0.0.1.
pub fn answer(offer: &str) -> Option<String> {
    Host::new(StreamSettings::default()).answer_guest(Time::ZERO, offer, HOST_NAME).ok()
}

pub struct Sender(Video, HostStats);

impl Sender {
    pub fn new(settings: StreamSettings) -> Self {
        Self(Video::new(Format::OWN, settings), HostStats::default())
    }

    /// Returns whether the frame was sent, and not skipped.
    pub fn send_frame(&mut self, now: Time, frame: &VideoFrame) -> bool {
        (!self.0.should_skip(now)).then(|| self.0.send_frame(now, frame, &mut self.1)).is_some()
    }

    /// Returns whether `datagram` was RTCP.
    pub fn receive(&mut self, now: Time, mut datagram: &[u8]) -> bool {
        let Ok(packets) = rtc::rtcp::packet::unmarshal(&mut datagram) else { return false };
        for packet in &packets {
            if app_packet::unwrap(packet).is_none() && echo(packet).is_none() {
                self.0.on_feedback(now, packet, &mut self.1);
            }
        }
        true
    }

    pub fn transmit(&mut self, now: Time) -> Vec<Bytes> {
        std::iter::from_fn(|| self.0.poll_packet(now))
            .flat_map(|packet| packet.marshal())
            .map(Bytes::from)
            .collect()
    }

    pub fn stats(&self) -> HostStats {
        self.0.describe(self.1)
    }
}
