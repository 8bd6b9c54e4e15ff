//! FlexFEC for each frame, sized to the measured loss.
//!
//! With `k` parity packets, each covers every `k`-th packet and can restore one loss among those. They
//! follow their frame at once, so a repair waits for nothing. They also cover the second half of the frame
//! before, which costs next to nothing and mends about half of its double losses one period late.

use rtc::interceptor::FlexFec03Encoder;
use rtc::rtp::Packet;

use crate::stream::format::{FEC_GROUP, FEC_SSRC, MAX_PAYLOAD, wire_bytes};

/// A frame in 300 may be left to NACK. At 60 fps and a 50 ms round trip, that is about 7 ms/s of interrupts.
const TOLERATED_RISK: f64 = 1.0 / 300.0;
/// A frame gets more than one parity packet only within a share of the bitrate that grows with the loss.
const BASE_SHARE: f64 = 0.09;
const SHARE_PER_LOSS: f64 = 1.5;
/// The share that parity never exceeds for long, though small frames then go without.
const MAX_SHARE: f64 = 0.25;
/// How many frames' worth of unspent parity is saved up, for a key frame to use.
const SAVED_FRAMES: f64 = 8.0;

pub(super) struct Parity {
    encoder: FlexFec03Encoder,
    /// The second half of the last group.
    previous: Vec<Packet>,
    /// Bytes left under each of the two shares.
    usual_credit: f64,
    max_credit: f64,
}

impl Parity {
    pub(super) fn new(payload_type: u8) -> Self {
        Self {
            encoder: FlexFec03Encoder::new(payload_type, FEC_SSRC),
            previous: Vec::new(),
            usual_credit: 0.0,
            max_credit: 0.0,
        }
    }

    /// Whether a frame of `bytes` is likely to get parity.
    pub(super) fn is_needed(bytes: usize, loss: f64) -> bool {
        risk(2 + bytes / MAX_PAYLOAD, 0, loss) > TOLERATED_RISK
    }

    /// A key frame must not need the one before it, so its parity does not reach back. `frame_bytes` is one
    /// frame's share of the bitrate.
    pub(super) fn protect(
        &mut self,
        frame: &[Packet],
        key: bool,
        loss: f64,
        frame_bytes: f64,
    ) -> Vec<Packet> {
        let usual_share = BASE_SHARE + SHARE_PER_LOSS * loss;
        for (credit, share) in [(&mut self.usual_credit, usual_share), (&mut self.max_credit, MAX_SHARE)] {
            let (earned, limit) = (share * frame_bytes, SAVED_FRAMES * share * frame_bytes);
            *credit = (*credit + earned).clamp(-limit, limit);
        }
        if key {
            self.previous.clear();
        }
        let mut parity = Vec::new();
        let group_size = frame.len().div_ceil(frame.len().div_ceil(FEC_GROUP));
        for group in frame.chunks(group_size) {
            let cost = group.iter().map(wire_bytes).max().unwrap_or_default() as f64;
            let mut count = 0;
            while count < group.len()
                && risk(group.len(), count, loss) > TOLERATED_RISK
                && self.max_credit > 0.0
                && (count == 0 || self.usual_credit >= cost)
            {
                count += 1;
                self.usual_credit -= cost;
                self.max_credit -= cost;
            }
            let mut covered = std::mem::replace(&mut self.previous, group[group.len() / 2..].to_vec());
            covered.extend_from_slice(group);
            let covered = &covered[covered.len().saturating_sub(FEC_GROUP)..];
            parity.extend(self.encoder.encode(covered, count as u32));
        }
        for packet in &mut parity {
            packet.header.timestamp = frame[0].header.timestamp;
        }
        parity
    }
}

/// The chance that `parity` packets fail to make `packets` whole, if losses are independent.
fn risk(packets: usize, parity: usize, loss: f64) -> f64 {
    let kept = 1.0 - loss;
    if parity == 0 {
        return 1.0 - kept.powi(packets as i32);
    }
    let covered = packets as f64 / parity as f64;
    let at_most_one_lost = kept.powf(covered) * (1.0 + covered * loss);
    1.0 - at_most_one_lost.powi(parity as i32)
}
