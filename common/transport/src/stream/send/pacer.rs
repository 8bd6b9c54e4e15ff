//! Spreads packets in time, but only where that helps: waiting here is latency.

use std::collections::VecDeque;

use farshot_protocol::clock::instant;
use farshot_protocol::time::Time;
use rtc::interceptor::Pacer as Bucket;
use rtc::rtp::Packet;

use crate::MAX_DATAGRAM;
use crate::stream::format::wire_bytes;
use crate::stream::session::deadline;
use crate::stream::types::StreamSettings;

/// On a link that has shown no limit, whole frames leave at once, up to what a small switch can buffer.
/// The rest of a larger one follows at a little under gigabit Ethernet's rate.
const FREE_BURST_BYTES: f64 = 64_000.0;
const FREE_BURST_FRAMES: f64 = 2.0;
const FREE_BITRATE: f64 = 800e6;
/// On a congested link, a frame is spread over a third of its period. That spares a shallow buffer, and
/// adds no delay while the bottleneck is slower still.
const LIMITED_BURST_BYTES: f64 = 2.0 * MAX_DATAGRAM as f64;
const LIMITED_SPEED_UP: f64 = 3.0;
/// Packets beyond this are dropped, and the client sees them as lost.
const MAX_QUEUED: usize = 4096;

#[derive(Default)]
pub(super) struct Pacer {
    /// `None` while pacing is off.
    bucket: Option<Bucket>,
    urgent: VecDeque<Packet>,
    ordinary: VecDeque<Packet>,
}

impl Pacer {
    pub(super) fn tune(&mut self, settings: &StreamSettings, target: f64, limited: bool) {
        let (bitrate, burst_bytes) = if limited {
            (LIMITED_SPEED_UP * target, LIMITED_BURST_BYTES)
        } else {
            (FREE_BITRATE, FREE_BURST_BYTES.max(FREE_BURST_FRAMES * settings.frame_bytes(target)))
        };
        self.bucket = settings.pacing.then(|| {
            let mut bucket = self.bucket.take().unwrap_or_else(|| Bucket::new(bitrate));
            bucket.set_target_bitrate(bitrate);
            bucket.with_burst_bits(8.0 * burst_bytes)
        });
    }

    pub(super) fn push(&mut self, packets: impl Iterator<Item = Packet>) {
        self.ordinary.extend(packets);
        self.ordinary.truncate(MAX_QUEUED);
    }

    /// For a retransmission, which every later frame is waiting for.
    pub(super) fn push_urgent(&mut self, packet: Packet) {
        self.urgent.push_back(packet);
        self.urgent.truncate(MAX_QUEUED);
    }

    pub(super) fn pop(&mut self, now: Time) -> Option<Packet> {
        let bits = self.next_bits()?;
        if let Some(bucket) = &mut self.bucket {
            bucket.refill(instant(now));
            if !bucket.can_afford(bits) {
                return None;
            }
            bucket.consume(bits);
        }
        self.urgent.pop_front().or_else(|| self.ordinary.pop_front())
    }

    pub(super) fn next_release(&self) -> Option<Time> {
        // One spare bit keeps rounding from naming a time at which the bucket is still short.
        self.bucket.as_ref()?.affordable_at(self.next_bits()? + 1.0).map(deadline)
    }

    pub(super) fn queued_bytes(&self) -> usize {
        self.urgent.iter().chain(&self.ordinary).map(wire_bytes).sum()
    }

    fn next_bits(&self) -> Option<f64> {
        self.urgent.front().or(self.ordinary.front()).map(|packet| 8.0 * wire_bytes(packet) as f64)
    }
}
