//! The video going to one client: frames, their sound and feedback in, paced RTP packets out.

use std::time::Duration;

use farshot_protocol::sound::SoundPacket;
use farshot_protocol::time::Time;
use rtc::rtcp::payload_feedbacks::full_intra_request::FullIntraRequest;
use rtc::rtcp::payload_feedbacks::picture_loss_indication::PictureLossIndication;
use rtc::rtcp::transport_feedbacks::transport_layer_cc::TransportLayerCc;
use rtc::rtcp::transport_feedbacks::transport_layer_nack::TransportLayerNack;
use rtc::rtp::Packet;

use super::history::History;
use super::key_frames::KeyFrames;
use super::ledger::Ledger;
use super::pacer::Pacer;
use super::packetiser::Packetiser;
use super::parity::Parity;
use super::rate_control::RateControl;
use crate::MAX_DATAGRAM;
use crate::stream::format::{Format, SOUND_SSRC, wire_bytes};
use crate::stream::session::Rtcp;
use crate::stream::types::{HostStats, StreamSettings, VideoFrame};

/// While the link is silent, a frame still goes this often, since only its feedback can end the silence.
const PROBE_INTERVAL: Duration = Duration::from_millis(150);

/// On a congested link, frames are skipped when sending runs this far ahead of the target. That happens
/// when the target is too low for the headers of so many frames, or for the encoder.
const MAX_DEBT: Duration = Duration::from_millis(120);

pub(super) struct Video {
    pub(super) key_frames: KeyFrames,
    settings: StreamSettings,
    format: Format,
    packetiser: Packetiser,
    parity: Option<Parity>,
    history: History,
    pacer: Pacer,
    ledger: Ledger,
    rate: RateControl,
    last_frame: Time,
    /// When everything sent so far would have left, had it gone at the target.
    paid_until: Time,
    other_bytes: usize,
    sound_sequence: u16,
}

impl Video {
    pub(super) fn new(format: Format, settings: StreamSettings) -> Self {
        Self {
            key_frames: KeyFrames::new(settings.key_frame_requests),
            settings,
            format,
            packetiser: Packetiser::new(format),
            parity: format.fec.map(Parity::new),
            history: History::new(format),
            pacer: Pacer::default(),
            ledger: Ledger::default(),
            rate: RateControl::new(settings.bitrate.into()),
            last_frame: Time::ZERO,
            paid_until: Time::ZERO,
            other_bytes: 0,
            sound_sequence: 0,
        }
    }

    pub(super) fn configure(&mut self, settings: StreamSettings) {
        if (settings.bitrate, settings.rate_control) != (self.settings.bitrate, self.settings.rate_control) {
            self.rate.restart(settings.bitrate.into());
        }
        self.key_frames.on_request = settings.key_frame_requests;
        self.settings = settings;
    }

    pub(super) fn send_frame(&mut self, now: Time, frame: &VideoFrame, stats: &mut HostStats) {
        if !self.key_frames.admit(now, frame.key) {
            return;
        }

        let target = self.target_bitrate();
        let loss = if self.settings.fec && self.parity.is_some() { self.ledger.loss() } else { 0.0 };
        let protected = Parity::is_needed(frame.data.len(), loss);
        let packets = self.packetiser.packetise(frame, self.settings.nack, protected);
        let parity = self.parity.as_mut().filter(|_| !packets.is_empty()).map_or_else(Vec::new, |parity| {
            parity.protect(&packets, frame.key, loss, self.settings.frame_bytes(target))
        });
        stats.frames += 1;
        stats.key_frames += u64::from(frame.key);
        stats.video_bytes += frame.data.len() as u64;
        stats.fec_packets += parity.len() as u64;

        self.last_frame = now;
        self.history.remember(now, &packets, target);
        self.pacer.tune(&self.settings, target, self.rate.is_limited(now));
        self.pacer.push(packets.into_iter().chain(parity));
    }

    /// Nothing is sent into a silent link, where it could only grow stale in a queue.
    pub(super) fn send_sound(&mut self, now: Time, sound: &SoundPacket) {
        if !self.ledger.is_silent(now) {
            self.pacer.push(self.format.sound_packet(self.sound_sequence, sound).into_iter());
            self.sound_sequence = self.sound_sequence.wrapping_add(1);
        }
    }

    pub(super) fn on_feedback(&mut self, now: Time, packet: &Rtcp, stats: &mut HostStats) {
        let packet = packet.as_any();
        if let Some(report) = packet.downcast_ref::<TransportLayerCc>() {
            let news = self.ledger.on_report(now, report);
            self.rate.on_news(now, &news, self.ledger.feedback_delay(), &self.settings);
        } else if let Some(nack) = packet.downcast_ref::<TransportLayerNack>().filter(|_| self.settings.nack)
        {
            for sequence in nack.nacks.iter().flat_map(|pair| pair.packet_list()) {
                if let Some(repeat) = self.history.retransmit(now, sequence) {
                    stats.retransmissions += 1;
                    self.pacer.push_urgent(repeat);
                }
            }
        } else if packet.is::<PictureLossIndication>() || packet.is::<FullIntraRequest>() {
            self.key_frames.request(now, self.ledger.feedback_delay());
        }
    }

    /// Notes a datagram that is not video. Feedback does not name it, so it is booked with the next packet.
    pub(super) fn note_other(&mut self, bytes: usize) {
        self.other_bytes = (self.other_bytes + bytes).min(MAX_DATAGRAM);
    }

    pub(super) fn poll_packet(&mut self, now: Time) -> Option<Packet> {
        let mut packet = self.pacer.pop(now)?;
        let is_sound = packet.header.ssrc == SOUND_SSRC;
        if self.format.transport_sequence.is_none() || is_sound && !self.format.reports_sound {
            self.note_other(wire_bytes(&packet));
            return Some(packet);
        }
        let bytes = wire_bytes(&packet) + std::mem::take(&mut self.other_bytes);
        let cost = Duration::from_secs_f64(8.0 * bytes as f64 / self.target_bitrate().max(1.0));
        self.paid_until = (self.paid_until.max(now) + cost).min(now + 2 * MAX_DEBT);
        self.format.stamp(&mut packet, self.ledger.record(now, bytes));
        Some(packet)
    }

    pub(super) fn poll_timeout(&self) -> Option<Time> {
        [self.pacer.next_release(), self.key_frames.due()].into_iter().flatten().min()
    }

    pub(super) fn target_bitrate(&self) -> f64 {
        if self.settings.rate_control { self.rate.target() } else { self.settings.bitrate.into() }
    }

    pub(super) fn should_skip(&self, now: Time) -> bool {
        if !self.settings.rate_control {
            return false;
        }
        if self.ledger.is_silent(now) {
            return now.since(self.last_frame) < PROBE_INTERVAL;
        }
        if self.target_bitrate() < self.settings.bitrate.into() && self.paid_until.since(now) > MAX_DEBT {
            return true;
        }
        let unsent = (now, self.pacer.queued_bytes());
        self.rate.queue.forecast(now, self.ledger.in_flight().chain([unsent])) > self.settings.frame_period()
    }

    pub(super) fn describe(&self, counts: HostStats) -> HostStats {
        HostStats { target_bitrate: self.target_bitrate() as u32, loss: self.ledger.loss(), ..counts }
    }
}
