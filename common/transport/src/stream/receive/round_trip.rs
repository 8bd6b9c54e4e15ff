//! The round trip as a receiver measures it (RFC 3611, 4.4). Its probes double as the heartbeat.

use std::time::Duration;

use farshot_protocol::time::Time;
use rtc::rtcp::extended_report::{DLRRReportBlock, ExtendedReport, ReceiverReferenceTimeReportBlock};

use crate::stream::format::CLIENT_SSRC;
use crate::stream::session::Rtcp;

const PROBE_INTERVAL: Duration = Duration::from_millis(100);
const FIRST_PATIENCE: Duration = Duration::from_millis(200);
/// Time for the host's thread to wake and answer.
const MIN_MARGIN: Duration = Duration::from_millis(5);
/// The unit of the middle 32 bits of an NTP timestamp, which are what a reply echoes.
const TICKS_PER_SECOND: f64 = 65_536.0;

#[derive(Default)]
pub(super) struct RoundTrip {
    smoothed: Option<Duration>,
    deviation: Duration,
    next_probe: Time,
}

fn ticks(time: Time) -> u64 {
    (time.since(Time::ZERO).as_secs_f64() * TICKS_PER_SECOND) as u64
}

impl RoundTrip {
    pub(super) fn next_probe(&self) -> Time {
        self.next_probe
    }

    pub(super) fn take_probe(&mut self, now: Time) -> Option<Rtcp> {
        if now < self.next_probe {
            return None;
        }
        self.next_probe = now + PROBE_INTERVAL;
        let reading = ReceiverReferenceTimeReportBlock { ntp_timestamp: ticks(now) << 16 };
        Some(Box::new(ExtendedReport { sender_ssrc: CLIENT_SSRC, reports: vec![Box::new(reading)] }))
    }

    /// Smooths as TCP does (RFC 6298).
    pub(super) fn on_reply(&mut self, now: Time, packet: &Rtcp) {
        let report = packet.as_any().downcast_ref::<ExtendedReport>();
        let block =
            report.and_then(|report| report.reports.first()?.as_any().downcast_ref::<DLRRReportBlock>());
        let Some(reply) = block.and_then(|block| block.reports.first()) else { return };
        let elapsed = (ticks(now) as u32).wrapping_sub(reply.last_rr).saturating_sub(reply.dlrr);
        let sample = Duration::from_secs_f64(f64::from(elapsed) / TICKS_PER_SECOND);
        let smoothed = self.smoothed.unwrap_or(sample);
        self.deviation = (3 * self.deviation + smoothed.abs_diff(sample)) / 4;
        self.smoothed = Some((7 * smoothed + sample) / 8);
    }

    pub(super) fn smoothed(&self) -> Option<Duration> {
        self.smoothed
    }

    /// How long to wait for the answer to a request before repeating it.
    pub(super) fn patience(&self) -> Duration {
        self.smoothed.map_or(FIRST_PATIENCE, |smoothed| smoothed + MIN_MARGIN.max(2 * self.deviation))
    }
}
