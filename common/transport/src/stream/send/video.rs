//! The video going to one client: frames and feedback in, paced RTP packets out.

use std::time::Duration;

use farshot_protocol::time::Time;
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
use crate::stream::format::{Format, wire_bytes};
use crate::stream::session::Rtcp;
use crate::stream::types::{HostStats, StreamSettings, VideoFrame};

/// While the link is silent, a frame still goes this often, since only its feedback can end the silence.
const PROBE_INTERVAL: Duration = Duration::from_millis(150);

pub(super) struct Video {
    pub(super) key_frames: KeyFrames,
    settings: StreamSettings,
    format: Format,
    packetiser: Packetiser,
    parity: Parity,
    history: History,
    pacer: Pacer,
    ledger: Ledger,
    rate: RateControl,
    last_frame: Time,
}

impl Video {
    pub(super) fn new(format: Format, settings: StreamSettings) -> Self {
        Self {
            key_frames: KeyFrames::new(settings.key_frame_requests),
            settings,
            format,
            packetiser: Packetiser::new(format),
            parity: Parity::new(format),
            history: History::new(format),
            pacer: Pacer::default(),
            ledger: Ledger::default(),
            rate: RateControl::new(settings.bitrate.into()),
            last_frame: Time::ZERO,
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
        let packets = self.packetiser.packetise(frame, self.settings.nack);
        let target = self.target_bitrate();
        let loss = if self.settings.fec { self.ledger.loss() } else { 0.0 };
        let parity = self.parity.protect(&packets, loss, self.settings.frame_bytes(target));
        stats.frames += 1;
        stats.key_frames += u64::from(frame.key);
        stats.video_bytes += frame.data.len() as u64;
        stats.fec_packets += parity.len() as u64;

        self.last_frame = now;
        self.history.remember(&packets);
        self.pacer.tune(&self.settings, target, self.rate.is_limited(now));
        self.pacer.push(packets.into_iter().chain(parity));
    }

    pub(super) fn on_feedback(&mut self, now: Time, packet: &Rtcp, stats: &mut HostStats) {
        let packet = packet.as_any();
        if let Some(report) = packet.downcast_ref::<TransportLayerCc>() {
            let news = self.ledger.on_report(now, report);
            self.rate.on_news(now, &news, self.ledger.feedback_delay(), &self.settings);
        } else if let Some(nack) = packet.downcast_ref::<TransportLayerNack>().filter(|_| self.settings.nack)
        {
            for sequence in nack.nacks.iter().flat_map(|pair| pair.packet_list()) {
                if let Some(repeat) = self.history.retransmit(sequence) {
                    stats.retransmissions += 1;
                    self.pacer.push_urgent(repeat);
                }
            }
        } else if packet.is::<PictureLossIndication>() {
            self.key_frames.request(now, self.ledger.feedback_delay());
        }
    }

    pub(super) fn poll_packet(&mut self, now: Time) -> Option<Packet> {
        let mut packet = self.pacer.pop(now)?;
        let bytes = wire_bytes(&packet);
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
        let unsent = (now, self.pacer.queued_bytes());
        self.rate.queue.forecast(now, self.ledger.in_flight().chain([unsent])) > self.settings.frame_period()
    }

    pub(super) fn describe(&self, counts: HostStats) -> HostStats {
        HostStats {
            target_bitrate: self.target_bitrate() as u32,
            loss: self.ledger.loss(),
            feedback_delay: self.ledger.feedback_delay(),
            queue_delay: self.rate.queue.standing(),
            ..counts
        }
    }
}
