//! What a span of a virtual run is judged by.

use std::fmt;
use std::ops::Range;

use farshot_protocol::time::{Time, millis};

use crate::stream::{ClientStats, HostStats};

/// Two frame periods at 60 fps.
const INTERRUPT_MS: f64 = 2000.0 / 60.0;

#[derive(Clone, Copy)]
pub(super) struct Delivery {
    pub(super) sent: Time,
    pub(super) arrived: Time,
}

#[derive(Default)]
pub(super) struct Record {
    pub(super) frames: Vec<Delivery>,
    pub(super) sounds: Vec<Delivery>,
    /// Messages to the host, and from it.
    pub(super) inputs: Vec<Delivery>,
    pub(super) replies: Vec<Delivery>,
}

/// Of what arrived in the span. Delays are in ms, and infinite if nothing did.
#[derive(Clone, Copy, Debug)]
pub(super) struct Delays {
    pub(super) per_second: f64,
    pub(super) median: f64,
    pub(super) p99: f64,
    pub(super) max: f64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Measures {
    pub(super) frames: Delays,
    pub(super) sounds: Delays,
    pub(super) inputs: Delays,
    pub(super) replies: Delays,
    pub(super) interrupt_ms_per_s: f64,
    /// Delivered H.264 and all that the host sent, in kbit/s.
    pub(super) video_kbit: f64,
    pub(super) wire_kbit: f64,
    pub(super) skipped: u64,
    pub(super) lost: u64,
    pub(super) key_frames: u64,
    pub(super) nacks: u64,
    pub(super) fec_packets: u64,
}

impl Record {
    /// `host` and `client` hold the counts from the two ends of `span`.
    pub(super) fn measure(
        &self,
        span: Range<Time>,
        host: [HostStats; 2],
        client: [ClientStats; 2],
    ) -> Measures {
        let seconds = span.end.since(span.start).as_secs_f64();
        let delays = |deliveries: &[Delivery]| {
            let within = deliveries.iter().filter(|delivery| span.contains(&delivery.arrived));
            let mut delays: Vec<f64> =
                within.map(|delivery| millis(delivery.arrived.since(delivery.sent))).collect();
            delays.sort_by(f64::total_cmp);
            let rank = |share: f64| {
                let index = (share * delays.len().saturating_sub(1) as f64).round() as usize;
                delays.get(index).copied().unwrap_or(f64::INFINITY)
            };
            Delays {
                per_second: delays.len() as f64 / seconds,
                median: rank(0.5),
                p99: rank(0.99),
                max: rank(1.0),
            }
        };
        let shown = self.frames.iter().map(|frame| frame.arrived).filter(|arrived| span.contains(arrived));
        let edges: Vec<Time> = [span.start].into_iter().chain(shown).chain([span.end]).collect();
        let excess = edges.windows(2).map(|pair| (millis(pair[1].since(pair[0])) - INTERRUPT_MS).max(0.0));
        Measures {
            frames: delays(&self.frames),
            sounds: delays(&self.sounds),
            inputs: delays(&self.inputs),
            replies: delays(&self.replies),
            interrupt_ms_per_s: excess.sum::<f64>() / seconds,
            video_kbit: (client[1].video_bytes - client[0].video_bytes) as f64 / 125.0 / seconds,
            wire_kbit: (host[1].total_bytes - host[0].total_bytes) as f64 / 125.0 / seconds,
            skipped: host[1].frames_skipped - host[0].frames_skipped,
            lost: client[1].frames_lost - client[0].frames_lost,
            key_frames: host[1].key_frames - host[0].key_frames,
            nacks: client[1].nacks - client[0].nacks,
            fec_packets: host[1].fec_packets - host[0].fec_packets,
        }
    }
}

impl Measures {
    /// Prints the figures that `docs/stream.md` gives.
    pub(super) fn shown(self, scenario: &str) -> Self {
        println!("{scenario}: {self}");
        self
    }

    /// Whether every frame of a 3 Mbit/s stream was sent and delivered at its full size, with no key frame.
    pub(super) fn is_unharmed(&self) -> bool {
        (self.skipped, self.lost, self.key_frames) == (0, 0, 0) && (2900.0..3060.0).contains(&self.wire_kbit)
    }
}

impl fmt::Display for Delays {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1}/s in {:.1}/{:.1}/{:.1} ms", self.per_second, self.median, self.p99, self.max)
    }
}

impl fmt::Display for Measures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { frames, inputs, interrupt_ms_per_s, video_kbit, wire_kbit, .. } = self;
        let Self { skipped, lost, key_frames, nacks, fec_packets, .. } = self;
        write!(
            f,
            "frames {frames}, {interrupt_ms_per_s:.1} ms/s, video {video_kbit:.0} of {wire_kbit:.0} kbit/s, \
             {skipped} skipped, {lost} lost, {key_frames} key, {nacks} NACK, {fec_packets} FEC, \
             inputs {inputs}"
        )
    }
}
