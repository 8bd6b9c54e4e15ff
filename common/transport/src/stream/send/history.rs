//! The packets most recently sent, kept to answer NACKs.

use std::collections::VecDeque;
use std::time::Duration;

use farshot_protocol::clock::instant;
use farshot_protocol::time::Time;
use rtc::interceptor::Pacer as Bucket;
use rtc::rtp::Packet;

use crate::stream::format::{Format, wire_bytes};

/// Over 300 ms at 100 Mbit/s.
const KEPT_PACKETS: usize = 4096;
/// The most that retransmissions may add to the target. On a full link, more would only cause more loss.
const MAX_SHARE: f64 = 0.3;
/// How much of that share is saved up for a burst of losses.
const SAVED: Duration = Duration::from_millis(500);

pub(super) struct History {
    format: Format,
    packets: VecDeque<Packet>,
    allowed: Bucket,
    sequence: u16,
}

impl History {
    pub(super) fn new(format: Format) -> Self {
        Self { format, packets: VecDeque::new(), allowed: Bucket::new(0.0), sequence: 0 }
    }

    pub(super) fn remember(&mut self, now: Time, packets: &[Packet], target: f64) {
        self.allowed.refill(instant(now));
        self.allowed = self.allowed.clone().with_burst_bits(MAX_SHARE * target * SAVED.as_secs_f64());
        self.allowed.set_target_bitrate(MAX_SHARE * target);
        self.packets.extend(packets.iter().cloned());
        self.packets.drain(..self.packets.len().saturating_sub(KEPT_PACKETS));
    }

    pub(super) fn retransmit(&mut self, now: Time, sequence: u16) -> Option<Packet> {
        let index = sequence.wrapping_sub(self.packets.front()?.header.sequence_number);
        let packet = self.packets.get(index.into())?;
        let bits = 8.0 * wire_bytes(packet) as f64;
        self.allowed.refill(instant(now));
        if !self.allowed.can_afford(bits) {
            return None;
        }
        self.allowed.consume(bits);
        self.sequence = self.sequence.wrapping_add(1);
        Some(self.format.retransmission(packet, self.sequence))
    }
}
