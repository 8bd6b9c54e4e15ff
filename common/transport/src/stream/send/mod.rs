//! The host's logic: one session at a time, and the video that goes out through it.

mod allowance;
mod history;
mod key_frames;
mod ledger;
mod loss_control;
mod pacer;
mod packetiser;
mod parity;
mod queue_watch;
mod rate_control;
pub(super) mod unsealed;
mod video;

use std::collections::VecDeque;
use std::net::SocketAddr;

use bytes::BytesMut;
use farshot_protocol::sound::SoundPacket;
use farshot_protocol::time::Time;
use rtc::rtcp::extended_report::{
    DLRRReport, DLRRReportBlock, ExtendedReport, ReceiverReferenceTimeReportBlock,
};
use rtc::shared::error::Error;

use self::allowance::Allowance;
use self::video::Video;
use super::driver::Logic;
use super::format::{Format, UDP_IP_HEADERS, VIDEO_SSRC};
use super::guest::{self, Guest};
use super::negotiation::CLIENT_NAME;
use super::session::{Lane, Received, Rtcp, Session};
use super::types::{Budget, HostEvent, HostStats, InfoTooLong, MAX_INFO, StreamSettings, VideoFrame};

pub(super) struct Host {
    settings: StreamSettings,
    viewer: Option<Viewer>,
    allowance: Allowance,
    events: VecDeque<HostEvent>,
    stats: HostStats,
}

struct Viewer {
    session: Session,
    video: Video,
    guest: Option<Guest>,
    /// Whether `Connected` has been raised.
    connected: bool,
}

impl Host {
    pub(super) fn new(settings: StreamSettings) -> Self {
        Self {
            settings,
            viewer: None,
            allowance: Allowance::default(),
            events: VecDeque::new(),
            stats: HostStats::default(),
        }
    }

    /// Starts a session in place of any other, and returns the SDP answer.
    pub(super) fn answer(&mut self, now: Time, offer: &str) -> Result<String, Error> {
        let (session, format, answer) = Session::answer(now, offer)?;
        self.seat(session, format, None);
        Ok(answer)
    }

    /// The same for a player that is not ours, which is told to send to `address` and nowhere else.
    pub(super) fn answer_guest(
        &mut self,
        now: Time,
        offer: &str,
        address: SocketAddr,
    ) -> Result<String, Error> {
        let (mut session, format, answer) =
            Session::answer(now, &guest::with_candidate(offer, CLIENT_NAME)?)?;
        let (guest, answer) = (Guest::new(now, &answer)?, guest::with_candidate(&answer, address)?);
        session.lane = Lane::DataChannel;
        self.seat(session, Format { frame_headers: false, ..format }, Some(guest));
        Ok(answer)
    }

    fn seat(&mut self, session: Session, format: Format, guest: Option<Guest>) {
        self.end_session();
        self.allowance = Allowance::default();
        self.viewer =
            Some(Viewer { session, video: Video::new(format, self.settings), guest, connected: false });
    }

    pub(super) fn has_session(&self) -> bool {
        self.viewer.is_some()
    }

    pub(super) fn end_session(&mut self) {
        if self.viewer.take().is_some_and(|viewer| viewer.connected) {
            self.events.push_back(HostEvent::Disconnected);
        }
    }

    pub(super) fn configure(&mut self, settings: StreamSettings) {
        if (settings.bitrate, settings.fps) != (self.settings.bitrate, self.settings.fps) {
            self.allowance = Allowance::default();
        }
        self.settings = settings;
        if let Some(viewer) = &mut self.viewer {
            viewer.video.configure(settings);
        }
    }

    pub(super) fn send_frame(&mut self, now: Time, frame: &VideoFrame) -> Result<(), InfoTooLong> {
        if frame.info.len() > MAX_INFO {
            return Err(InfoTooLong(frame.info.len()));
        }
        if let Some(viewer) = self.viewer.as_mut().filter(|viewer| viewer.connected) {
            self.allowance.on_frame(&self.stats, frame.key);
            viewer.video.send_frame(now, frame, &mut self.stats);
        }
        Ok(())
    }

    pub(super) fn send_sound(&mut self, now: Time, sound: &SoundPacket) {
        if let Some(viewer) = self.viewer.as_mut().filter(|viewer| viewer.connected) {
            viewer.video.send_sound(now, sound);
        }
    }

    pub(super) fn send_message(&mut self, now: Time, message: &[u8]) {
        if let Some(viewer) = &mut self.viewer {
            viewer.session.send_message(now, message);
        }
    }

    pub(super) fn budget(&mut self, now: Time) -> Budget {
        let video = self.viewer.as_ref().filter(|viewer| viewer.connected).map(|viewer| &viewer.video);
        let congested = video.is_some_and(|video| video.should_skip(now));
        if congested {
            self.stats.frames_skipped += 1;
            self.allowance.on_skip();
        }
        let target = video.map_or(self.settings.bitrate.into(), Video::target_bitrate);
        Budget {
            encoder_bitrate: self.allowance.encoder_bitrate(target, &self.settings),
            skip_frame: congested || video.is_none(),
        }
    }

    pub(super) fn stats(&self) -> HostStats {
        self.viewer.as_ref().map_or(self.stats, |viewer| viewer.video.describe(self.stats))
    }

    fn raise_events(&mut self, now: Time) {
        let Some(viewer) = self.viewer.as_mut().filter(|viewer| viewer.session.is_open()) else { return };
        if !std::mem::replace(&mut viewer.connected, true) {
            self.events.push_back(if viewer.guest.is_some() {
                HostEvent::GuestConnected
            } else {
                HostEvent::Connected
            });
        }
        while let Some(message) = viewer.session.poll_message() {
            self.events.push_back(HostEvent::Message(now, message));
        }
        if viewer.video.key_frames.take_due(now) {
            self.events.push_back(HostEvent::KeyFrameWanted);
        }
    }
}

impl Logic for Host {
    type Event = HostEvent;

    fn recognises(&self, datagram: &[u8]) -> bool {
        let guest = self.viewer.as_ref().and_then(|viewer| viewer.guest.as_ref());
        guest.is_some_and(|guest| guest.has_sent(datagram))
    }

    fn handle_datagram(&mut self, now: Time, datagram: &[u8]) {
        let Some(viewer) = &mut self.viewer else { return };
        if let Some(guest) = &mut viewer.guest {
            guest.heard = now;
        }
        match viewer.session.receive(now, datagram) {
            Received::Rtcp(packets) => {
                for packet in packets {
                    match echo(&packet) {
                        Some(echo) => viewer.session.send_rtcp(now, echo),
                        None => viewer.video.on_feedback(now, &packet, &mut self.stats),
                    }
                }
            }
            Received::Rtp(_) | Received::Malformed => self.stats.malformed += 1,
            Received::Other => {}
        }
        self.raise_events(now);
    }

    fn handle_timeout(&mut self, now: Time) {
        if let Some(viewer) = &mut self.viewer {
            viewer.session.handle_timeout(now);
            if viewer.guest.as_ref().is_some_and(|guest| now >= guest.expiry()) {
                self.end_session();
            }
        }
        self.raise_events(now);
    }

    fn poll_transmit(&mut self, now: Time) -> Option<BytesMut> {
        let Viewer { session, video, .. } = self.viewer.as_mut()?;
        let other =
            session.poll_transmit().inspect(|datagram| video.note_other(datagram.len() + UDP_IP_HEADERS));
        let datagram = other.or_else(|| {
            session.send_rtp(now, video.poll_packet(now)?);
            session.poll_transmit()
        })?;
        self.stats.total_bytes += (datagram.len() + UDP_IP_HEADERS) as u64;
        Some(datagram)
    }

    fn poll_timeout(&mut self) -> Option<Time> {
        let viewer = self.viewer.as_mut()?;
        let video = viewer.video.poll_timeout().filter(|_| viewer.connected);
        [viewer.session.poll_timeout(), video, viewer.guest.as_ref().map(Guest::expiry)]
            .into_iter()
            .flatten()
            .min()
    }

    fn events(&mut self) -> &mut VecDeque<HostEvent> {
        &mut self.events
    }
}

/// The immediate reply to a client's clock reading, from which it measures the round trip (RFC 3611, 4.5).
fn echo(packet: &Rtcp) -> Option<Rtcp> {
    let report = packet.as_any().downcast_ref::<ExtendedReport>()?;
    let reading = report.reports.first()?.as_any().downcast_ref::<ReceiverReferenceTimeReportBlock>()?;
    let reply =
        DLRRReport { ssrc: report.sender_ssrc, last_rr: (reading.ntp_timestamp >> 16) as u32, dlrr: 0 };
    let block = DLRRReportBlock { reports: vec![reply] };
    Some(Box::new(ExtendedReport { sender_ssrc: VIDEO_SSRC, reports: vec![Box::new(block)] }))
}
