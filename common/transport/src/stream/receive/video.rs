//! The video coming from the host: RTP packets in, frames and feedback out.

use std::collections::VecDeque;
use std::time::Duration;

use farshot_protocol::time::Time;
use rtc::interceptor::FlexFec03Decoder;
use rtc::rtcp::payload_feedbacks::picture_loss_indication::PictureLossIndication;
use rtc::rtcp::transport_feedbacks::transport_layer_nack::{
    TransportLayerNack, nack_pairs_from_sequence_numbers,
};
use rtc::rtp::{Header, Packet};

use super::assembler::{Assembled, Assembler, Piece};
use super::gaps::{Gaps, Source};
use super::reporter::Reporter;
use crate::stream::format::{CLIENT_SSRC, FEC_SSRC, Format, VIDEO_SSRC, unwrap_sequence};
use crate::stream::frame_header::FrameHeader;
use crate::stream::session::Rtcp;
use crate::stream::types::{ClientEvent, ClientStats};

/// A gap of this many packets and 250 ms of video is an outage. A key frame then gives a fresh picture
/// sooner than repair would give stale ones.
const OUTAGE_PACKETS: u64 = 16;
const OUTAGE_TICKS: i32 = 90_000 / 4;
/// The host ignores a repeat while its key frame is on the way, so repeats can be frequent.
const KEY_FRAME_RETRY: Duration = Duration::from_millis(50);
/// The FEC decoder is dropped after this many packets without parity. It keeps its last 100 parity packets
/// for ever, and would match them with the wrong video once sequence numbers had wrapped.
const PARITY_LIFETIME: u32 = 512;

pub(super) struct Video {
    format: Format,
    pub(super) reporter: Reporter,
    gaps: Gaps,
    assembler: Assembler,
    /// The FEC decoder, and how many packets have come since the last parity.
    decoder: Option<(FlexFec03Decoder, u32)>,
    /// The timestamp of the highest packet so far, and whether it ended its frame.
    newest: Option<(u32, bool)>,
    decoder_failed: bool,
    next_key_frame_request: Time,
}

impl Video {
    pub(super) fn new(format: Format) -> Self {
        Self {
            format,
            reporter: Reporter::new(format),
            gaps: Gaps::new(),
            assembler: Assembler::new(),
            decoder: None,
            newest: None,
            decoder_failed: false,
            next_key_frame_request: Time::ZERO,
        }
    }

    pub(super) fn request_key_frame(&mut self) {
        self.decoder_failed = true;
    }

    pub(super) fn on_packet(
        &mut self,
        now: Time,
        packet: Packet,
        events: &mut VecDeque<ClientEvent>,
        stats: &mut ClientStats,
    ) {
        let restored = if packet.header.ssrc == FEC_SSRC {
            self.on_parity(now, packet.clone())
        } else if let Some(original) = self.format.original(&packet) {
            let source =
                if packet.header.ssrc == VIDEO_SSRC { Source::Original } else { Source::Retransmission };
            stats.packets += u64::from(source == Source::Original);
            self.accept(now, &original, source, stats);
            self.decoder.take_if(|(_, unprotected)| *unprotected >= PARITY_LIFETIME);
            self.decoder.as_mut().map_or_else(Vec::new, |(decoder, unprotected)| {
                *unprotected += 1;
                decoder.decode(original)
            })
        } else {
            stats.malformed += 1;
            Vec::new()
        };
        for packet in &restored {
            self.accept(now, packet, Source::Parity, stats);
        }
        self.reporter.record(now, packet.header);
        self.deliver(now, events, stats);
    }

    fn on_parity(&mut self, now: Time, packet: Packet) -> Vec<Packet> {
        // Parity follows its frame, so this shows a lost last packet without waiting for the next frame.
        if self.newest.take_if(|newest| *newest == (packet.header.timestamp, false)).is_some() {
            self.gaps.expect(now, self.gaps.highest() + 1);
        }
        let (decoder, unprotected) =
            self.decoder.get_or_insert_with(|| (FlexFec03Decoder::new(FEC_SSRC, VIDEO_SSRC), 0));
        *unprotected = 0;
        decoder.decode(packet)
    }

    fn accept(&mut self, now: Time, packet: &Packet, source: Source, stats: &mut ClientStats) {
        let Header { sequence_number, timestamp, marker, .. } = packet.header;
        let Some(sequence) = unwrap_sequence(sequence_number, self.gaps.highest()) else { return };
        if sequence > self.gaps.highest() {
            let skipped_ticks =
                self.newest.map_or(0, |(newest, _)| timestamp.wrapping_sub(newest).cast_signed());
            let is_outage = sequence - self.gaps.highest() > OUTAGE_PACKETS && skipped_ticks > OUTAGE_TICKS;
            if is_outage || !self.gaps.can_track(sequence) {
                self.gaps.abandon_before(sequence, stats);
                self.assembler.discard_before(sequence);
            }
            self.newest = Some((timestamp, marker));
        }
        self.gaps.fill(now, sequence, source);
        let header = FrameHeader::from_nal(&packet.payload);
        self.gaps.nack = header.as_ref().map_or(self.gaps.nack, |header| header.nack);
        let piece = Piece { payload: packet.payload.clone(), ends_frame: marker, arrived: now };
        self.assembler.insert(sequence, piece, header.is_some_and(|header| header.key));
    }

    fn deliver(&mut self, now: Time, events: &mut VecDeque<ClientEvent>, stats: &mut ClientStats) {
        while let Some(assembled) = self.assembler.pop(now) {
            self.gaps.abandon_before(self.assembler.floor(), stats);
            let Assembled::Frame { frame, skipped } = assembled else {
                stats.malformed += 1;
                continue;
            };
            if skipped > 0 {
                stats.frames_lost += u64::from(skipped);
                events.push_back(ClientEvent::FramesLost(skipped));
            }
            stats.frames += 1;
            stats.video_bytes += frame.data.len() as u64;
            self.decoder_failed &= !frame.key;
            events.push_back(ClientEvent::Frame(frame));
        }
    }

    /// `patience` is how long a request may take to be answered.
    pub(super) fn feedback(&mut self, now: Time, patience: Duration, stats: &mut ClientStats) -> Vec<Rtcp> {
        let mut feedback: Vec<Rtcp> = Vec::new();
        let (sender_ssrc, media_ssrc) = (CLIENT_SSRC, VIDEO_SSRC);
        let review = self.gaps.review(now, patience, stats);
        if !review.requests.is_empty() {
            let nacks = nack_pairs_from_sequence_numbers(&review.requests);
            feedback.push(Box::new(TransportLayerNack { sender_ssrc, media_ssrc, nacks }));
        }
        if let Some(abandoned) = review.abandoned {
            self.assembler.discard_before(abandoned + 1);
        }
        if self.key_frame_request_due().is_some_and(|due| due <= now) {
            self.next_key_frame_request = now + KEY_FRAME_RETRY;
            feedback.push(Box::new(PictureLossIndication { sender_ssrc, media_ssrc }));
        }
        feedback.extend(self.reporter.take_reports(now));
        feedback
    }

    pub(super) fn feedback_due(&self, patience: Duration) -> Option<Time> {
        [self.gaps.due(patience), self.key_frame_request_due(), self.reporter.due()]
            .into_iter()
            .flatten()
            .min()
    }

    fn key_frame_request_due(&self) -> Option<Time> {
        (self.decoder_failed || self.assembler.is_broken()).then_some(self.next_key_frame_request)
    }
}
