//! The client's logic: the session of the moment, the video that comes through it, and outages.

mod assembler;
mod gaps;
mod reporter;
mod round_trip;
pub(super) mod unsealed;
mod video;

use std::collections::VecDeque;
use std::time::Duration;

use bytes::BytesMut;
use farshot_protocol::sound::{SoundPacket, SoundTime};
use farshot_protocol::time::Time;
use rtc::shared::error::Error;

use self::round_trip::RoundTrip;
use self::video::Video;
use super::driver::Logic;
use super::format::{SOUND_SSRC, UDP_IP_HEADERS, VIDEO_SSRC};
use super::session::{Received, Session};
use super::types::{ClientEvent, ClientStats};

/// Ten unanswered round-trip probes.
const OUTAGE: Duration = Duration::from_secs(1);
/// A session outlives an outage, and resuming one is quicker than dialling. But after this long a NAT may
/// have forgotten the client's address, which only a new session mends.
pub(super) const LONG_OUTAGE: Duration = Duration::from_secs(10);

/// SRTP loses count if 32,768 packets in a row go missing, and then rejects all video for good.
const MAX_REJECTED: u32 = 1000;

#[derive(Default)]
pub(super) struct Client {
    link: Option<Link>,
    reconnecting: bool,
    events: VecDeque<ClientEvent>,
    stats: ClientStats,
}

struct Link {
    session: Session,
    video: Video,
    round_trip: RoundTrip,
    /// `None` until the session opens.
    last_heard: Option<Time>,
    /// Malformed datagrams since the last video packet.
    rejected: u32,
}

impl Client {
    /// Takes over the session whose offer the host has answered.
    pub(super) fn start(&mut self, now: Time, mut session: Session, answer: &str) -> Result<(), Error> {
        let video = Video::new(session.accept(now, answer)?);
        self.link =
            Some(Link { session, video, round_trip: RoundTrip::default(), last_heard: None, rejected: 0 });
        Ok(())
    }

    pub(super) fn is_open(&self) -> bool {
        self.last_heard().is_some()
    }

    pub(super) fn needs_new_session(&self, now: Time) -> bool {
        self.last_heard().is_some_and(|heard| now.since(heard) >= LONG_OUTAGE)
            || self.link.as_ref().is_some_and(|link| link.rejected >= MAX_REJECTED)
    }

    pub(super) fn end_session(&mut self) {
        self.link = None;
        self.set_reconnecting(true);
    }

    pub(super) fn close(&mut self, reason: String) {
        self.link = None;
        self.events.push_back(ClientEvent::Closed(reason));
    }

    pub(super) fn send_message(&mut self, now: Time, message: &[u8]) {
        if let Some(link) = &mut self.link {
            link.session.send_message(now, message);
        }
    }

    pub(super) fn request_key_frame(&mut self) {
        if let Some(link) = &mut self.link {
            link.video.request_key_frame();
        }
    }

    pub(super) fn stats(&self) -> ClientStats {
        self.stats
    }

    fn last_heard(&self) -> Option<Time> {
        self.link.as_ref()?.last_heard
    }

    fn set_reconnecting(&mut self, reconnecting: bool) {
        if std::mem::replace(&mut self.reconnecting, reconnecting) != reconnecting {
            self.events.push_back(if reconnecting {
                ClientEvent::Reconnecting
            } else {
                ClientEvent::Reconnected
            });
        }
    }
}

impl Logic for Client {
    type Event = ClientEvent;

    fn handle_datagram(&mut self, now: Time, datagram: &[u8]) {
        let Some(link) = &mut self.link else { return };
        self.stats.total_bytes += (datagram.len() + UDP_IP_HEADERS) as u64;
        let received = link.session.receive(now, datagram);
        let has_just_opened = link.last_heard.is_none() && link.session.is_open();
        if has_just_opened || matches!(received, Received::Rtp(_) | Received::Rtcp(_)) {
            link.last_heard = Some(now);
            self.set_reconnecting(false);
        }
        let Some(link) = &mut self.link else { return };
        match received {
            Received::Rtp(packet) if packet.header.ssrc == SOUND_SSRC => {
                let start = SoundTime(packet.header.timestamp);
                self.events.push_back(ClientEvent::Sound(SoundPacket { start, data: packet.payload.into() }));
                link.video.reporter.record(now, packet.header);
            }
            Received::Rtp(packet) => {
                if packet.header.ssrc == VIDEO_SSRC {
                    link.rejected = 0;
                }
                link.video.on_packet(now, packet, &mut self.events, &mut self.stats);
            }
            Received::Rtcp(packets) => {
                packets.iter().for_each(|packet| link.round_trip.on_reply(now, packet));
                self.stats.round_trip = link.round_trip.smoothed().unwrap_or_default();
            }
            Received::Malformed => {
                link.rejected = link.rejected.saturating_add(1);
                self.stats.malformed += 1;
            }
            Received::Other => {}
        }
        while let Some(message) = link.session.poll_message() {
            self.events.push_back(ClientEvent::Message(now, message));
        }
    }

    fn handle_timeout(&mut self, now: Time) {
        let Some(link) = &mut self.link else { return };
        link.session.handle_timeout(now);
        let Some(last_heard) = link.last_heard else { return };
        let feedback = link.video.feedback(now, link.round_trip.patience(), &mut self.stats);
        for packet in feedback.into_iter().chain(link.round_trip.take_probe(now)) {
            link.session.send_rtcp(now, packet);
        }
        if now.since(last_heard) >= OUTAGE {
            self.set_reconnecting(true);
        }
    }

    fn poll_transmit(&mut self, _now: Time) -> Option<BytesMut> {
        self.link.as_mut()?.session.poll_transmit()
    }

    fn poll_timeout(&mut self) -> Option<Time> {
        let link = self.link.as_mut()?;
        let own = link.last_heard.map(|_| {
            let probe = link.round_trip.next_probe();
            link.video.feedback_due(link.round_trip.patience()).map_or(probe, |due| due.min(probe))
        });
        [link.session.poll_timeout(), own].into_iter().flatten().min()
    }

    fn events(&mut self) -> &mut VecDeque<ClientEvent> {
        &mut self.events
    }
}
