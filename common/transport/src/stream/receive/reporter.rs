//! Tells the host when each packet arrived, with webrtc-rs's transport-wide feedback (TWCC).

use std::time::Duration;

use farshot_protocol::clock::instant;
use farshot_protocol::time::Time;
use rtc::interceptor::{
    Interceptor, Packet, RTPHeaderExtension, StreamInfo, TaggedPacket, TwccReceiverBuilder,
    TwccReceiverInterceptor,
};
use rtc::rtp;
use rtc::sansio::Protocol;
use rtc::sdp::extmap::TRANSPORT_CC_URI;

use crate::stream::format::{Format, VIDEO_SSRC};
use crate::stream::session::Rtcp;

/// About one report a frame, sent after the decoder has had the processor.
const HOLD: Duration = Duration::from_millis(10);
/// A report of this many packets still fits a datagram, with as many again that were reordered.
const MAX_UNREPORTED: usize = 200;

pub(super) struct Reporter {
    recorder: TwccReceiverInterceptor,
    unreported: usize,
    due: Option<Time>,
}

impl Reporter {
    pub(super) fn new(format: Format) -> Self {
        // With no interval of its own, it reports whenever it is asked to.
        let mut recorder = TwccReceiverBuilder::new().with_interval(Duration::ZERO).build();
        let extension = format
            .transport_sequence
            .map(|id| RTPHeaderExtension { uri: TRANSPORT_CC_URI.to_owned(), id: id.into() });
        let stream = StreamInfo {
            ssrc: VIDEO_SSRC,
            rtp_header_extensions: Vec::from_iter(extension),
            ..StreamInfo::default()
        };
        recorder.bind_remote_stream(&stream);
        Self { recorder, unreported: 0, due: None }
    }

    pub(super) fn record(&mut self, now: Time, header: rtp::Header) {
        let message = Packet::Rtp(rtp::Packet { header, ..rtp::Packet::default() }).into();
        if self
            .recorder
            .handle_read(TaggedPacket { now: instant(now), transport: Default::default(), message })
            .is_ok()
        {
            self.recorder.poll_read();
        }
        self.unreported += 1;
        self.due = if self.unreported >= MAX_UNREPORTED { Some(now) } else { self.due.or(Some(now + HOLD)) };
    }

    pub(super) fn due(&self) -> Option<Time> {
        self.due
    }

    pub(super) fn take_reports(&mut self, now: Time) -> Vec<Rtcp> {
        if self.due.take_if(|due| *due <= now).is_none()
            || self.recorder.handle_timeout(instant(now)).is_err()
        {
            return Vec::new();
        }
        self.unreported = 0;
        let reports = std::iter::from_fn(|| self.recorder.poll_write()).flat_map(|report| {
            match report.message.packet {
                Packet::Rtcp(packets) => packets,
                _ => Vec::new(),
            }
        });
        reports.collect()
    }
}
