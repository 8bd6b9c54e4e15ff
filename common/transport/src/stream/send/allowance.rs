//! What is left of the bitrate for the encoder, once everything else on the wire is paid for.

use crate::stream::types::{HostStats, StreamSettings};

/// Overhead is averaged over about this many frames.
const SMOOTHING_FRAMES: f64 = 30.0;
/// The overhead assumed before any has been measured.
const FIRST_GUESS: f64 = 0.1;
/// At a very low bitrate the headers alone could leave nothing.
const MIN_VIDEO_SHARE: f64 = 0.3;
/// The encoder is left alone while it is within this fraction of the ideal.
const STEP: f64 = 0.02;

#[derive(Default)]
pub(super) struct Allowance {
    /// Bytes per frame that are not video: headers, info, sound, parity, retransmissions and messages.
    overhead: Option<f64>,
    /// The running total of those at the start of the last frame, unless that was a key frame.
    last_total: Option<f64>,
    granted: f64,
}

impl Allowance {
    /// Takes the host's counts from just before a frame is sent.
    pub(super) fn on_frame(&mut self, stats: &HostStats, key: bool) {
        let total = stats.total_bytes as f64 - stats.video_bytes as f64;
        if let Some(last_total) = self.last_total {
            let sample = total - last_total;
            let mean = self.overhead.unwrap_or(sample);
            self.overhead = Some(mean + (sample - mean) / SMOOTHING_FRAMES);
        }
        self.last_total = (!key).then_some(total);
    }

    /// What is sent across a skipped frame is not one frame's overhead.
    pub(super) fn on_skip(&mut self) {
        self.last_total = None;
    }

    pub(super) fn encoder_bitrate(&mut self, target: f64, settings: &StreamSettings) -> u32 {
        let overhead_share = self.overhead.map_or(FIRST_GUESS, |bytes| bytes / settings.frame_bytes(target));
        let ideal = target * (1.0 - overhead_share).clamp(MIN_VIDEO_SHARE, 1.0);
        if (ideal - self.granted).abs() > STEP * ideal {
            self.granted = ideal;
        }
        self.granted as u32
    }
}
