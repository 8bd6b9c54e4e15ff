//! Measures what one direction of the relay really did, by the clock.

use std::time::Duration;

use super::{DirectionReport, Lateness, OwnDrops};
use crate::{Link, Stats, Summary};

/// A packet is late past this: the step of a Mahimahi trace, and the finest delay that studies set.
pub(super) const LATE: Duration = Duration::from_millis(1);
/// The share of late packets that scheduling noise explains.
const TOLERATED_LATE_SHARE: f64 = 0.01;
/// Gives percentiles within about 2%.
const BUCKETS_PER_DOUBLING: f64 = 32.0;
/// Reaches from a microsecond to over a minute.
const BUCKETS: usize = 26 * BUCKETS_PER_DOUBLING as usize;

pub(super) struct Meter {
    pub own_drops: OwnDrops,
    delay: Summary,
    packets: u64,
    bytes: u64,
    /// From the first packet's arrival to the last one's departure.
    span: Option<(Duration, Duration)>,
    late_packets: u64,
    worst_lateness: Duration,
    lateness_counts: Vec<u64>,
}

impl Meter {
    pub fn new() -> Meter {
        Meter {
            own_drops: OwnDrops::default(),
            delay: Summary::default(),
            packets: 0,
            bytes: 0,
            span: None,
            late_packets: 0,
            worst_lateness: Duration::ZERO,
            lateness_counts: vec![0; BUCKETS],
        }
    }

    /// Notes a packet that the link `meant` to delay by so much.
    pub fn record(&mut self, arrived: Duration, left: Duration, meant: Duration, bytes: usize) {
        let delay = left.saturating_sub(arrived);
        let lateness = delay.saturating_sub(meant);
        self.delay.add(delay);
        self.packets += 1;
        self.bytes += bytes as u64;
        self.span = Some((self.span.map_or(arrived, |(first, _)| first), left));
        self.late_packets += u64::from(lateness > LATE);
        self.worst_lateness = self.worst_lateness.max(lateness);
        let bucket = ((lateness.as_secs_f64() * 1e6).log2() * BUCKETS_PER_DOUBLING).ceil() as usize;
        self.lateness_counts[bucket.min(BUCKETS - 1)] += 1;
    }

    pub fn report(&self, link: &Link, model: Stats) -> DirectionReport {
        let seconds = self.span.map_or(0.0, |(first, last)| last.saturating_sub(first).as_secs_f64());
        let asked_delay = if model.offered == 0 { link.base_delay() } else { model.asked_delay() };
        DirectionReport {
            link: link.to_string(),
            forwarded: self.packets,
            asked_delay_ms: asked_delay.as_secs_f64() * 1e3,
            delay: self.delay,
            asked_loss_percent: model.asked_loss() * 100.0,
            loss_percent: model.loss() * 100.0,
            asked_rate_mbit: link.rate.map(|rate| rate.bits_per_second / 1e6).filter(|&rate| rate > 0.0),
            payload_mbit: if seconds > 0.0 { self.bytes as f64 * 8.0 / 1e6 / seconds } else { 0.0 },
            model,
            own_drops: self.own_drops,
            lateness: Lateness {
                median_ms: self.lateness_ms(0.5),
                p99_ms: self.lateness_ms(0.99),
                max_ms: self.worst_lateness.as_secs_f64() * 1e3,
                late_packets: self.late_packets,
            },
            kept_up: keeps_up(self.packets, self.late_packets, self.own_drops.total()),
        }
    }

    /// The upper edge of the bucket that holds the percentile, so that it never flatters.
    fn lateness_ms(&self, share: f64) -> f64 {
        let mut counted = 0;
        let bucket = self.lateness_counts.iter().position(|count| {
            counted += count;
            counted as f64 >= share * self.packets as f64
        });
        let edge =
            bucket.filter(|&bucket| bucket < BUCKETS - 1).map_or(f64::INFINITY, |bucket| bucket as f64);
        ((edge / BUCKETS_PER_DOUBLING).exp2() / 1e3).min(self.worst_lateness.as_secs_f64() * 1e3)
    }
}

pub(super) fn keeps_up(forwarded: u64, late: u64, own_drops: u64) -> bool {
    own_drops == 0 && late as f64 <= forwarded as f64 * TOLERATED_LATE_SHARE
}

#[cfg(test)]
mod tests {
    use super::*;

    fn report_with_late_packets(late: u64) -> DirectionReport {
        let mut meter = Meter::new();
        let meant = Duration::from_millis(50);
        for packet in 0..1000 {
            let lateness = Duration::from_micros(if packet < late { 3000 } else { 40 });
            meter.record(Duration::ZERO, meant + lateness, meant, 100);
        }
        meter.report(&Link::default(), Stats::default())
    }

    #[test]
    fn lateness_is_never_understated_and_decides_whether_the_relay_kept_up() {
        let (fine, behind) = (report_with_late_packets(10), report_with_late_packets(11));
        assert!(fine.kept_up && (0.040..0.041).contains(&fine.lateness.p99_ms), "{fine}");
        assert!(!behind.kept_up && behind.lateness.p99_ms == 3.0, "{behind}");
        assert!((0.040..0.041).contains(&behind.lateness.median_ms), "{behind}");
    }
}
