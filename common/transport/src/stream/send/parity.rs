//! FlexFEC for each frame, sized to the measured loss.
//!
//! With `k` parity packets, each covers every `k`-th packet and can restore one loss among those. Parity
//! never spans frames, so a repair waits for nothing that has not been sent.

use rtc::interceptor::FlexFec03Encoder;
use rtc::rtp::Packet;

use crate::stream::format::{FEC_GROUP, FEC_SSRC, Format, wire_bytes};

/// A frame in 300 may be left to NACK. At 60 fps and a 50 ms round trip, that is about 7 ms/s of interrupts.
const TOLERATED_RISK: f64 = 1.0 / 300.0;
/// The share of the bitrate up to which parity is added beyond a frame's first parity packet.
const USUAL_SHARE: f64 = 0.17;
/// The share that parity never exceeds for long, though small frames then go without.
const MAX_SHARE: f64 = 0.25;
/// How many frames' worth of unspent parity is saved up, for a key frame to use.
const SAVED_FRAMES: f64 = 8.0;

pub(super) struct Parity {
    encoder: FlexFec03Encoder,
    /// Bytes left under each of the two shares.
    usual_credit: f64,
    max_credit: f64,
}

impl Parity {
    pub(super) fn new(format: Format) -> Self {
        Self { encoder: FlexFec03Encoder::new(format.fec, FEC_SSRC), usual_credit: 0.0, max_credit: 0.0 }
    }

    /// `frame_bytes` is one frame's share of the bitrate.
    pub(super) fn protect(&mut self, frame: &[Packet], loss: f64, frame_bytes: f64) -> Vec<Packet> {
        for (credit, share) in [(&mut self.usual_credit, USUAL_SHARE), (&mut self.max_credit, MAX_SHARE)] {
            let (earned, limit) = (share * frame_bytes, SAVED_FRAMES * share * frame_bytes);
            *credit = (*credit + earned).clamp(-limit, limit);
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
            parity.extend(self.encoder.encode(group, count as u32));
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
