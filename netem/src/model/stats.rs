//! What a link did to its packets.

use std::time::Duration;

use serde::{Serialize, Serializer, ser::SerializeStruct};

/// Counts since the emulator was made or they were reset, across changes of link. At all times,
/// `offered + duplicated == delivered + drops.total() + in_flight`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Stats {
    pub offered: u64,
    pub duplicated: u64,
    pub delivered: u64,
    /// Payload only.
    pub delivered_bytes: u64,
    pub in_flight: u64,
    pub drops: Drops,
    pub corrupted: u64,
    /// Delivered after a packet that was sent later.
    pub reordered: u64,
    /// Held by a stall.
    pub stalled: u64,
    /// From `send` to the time the packet was due.
    pub delay: Summary,
    /// The nominal loss and delay, summed over the packets that each applied to.
    #[serde(skip)]
    pub(super) asked_losses: f64,
    #[serde(skip)]
    pub(super) asked_delay: Duration,
    #[serde(skip)]
    pub(super) loss_trials: u64,
}

impl Stats {
    /// The share that the loss model dropped, of the packets outside outages.
    pub fn loss(&self) -> f64 {
        self.drops.loss as f64 / self.loss_trials.max(1) as f64
    }

    /// The long-run mean of the loss model. Where the link changed, each counts by its packets.
    pub fn asked_loss(&self) -> f64 {
        self.asked_losses / self.loss_trials.max(1) as f64
    }

    /// [`Link::base_delay`](crate::Link::base_delay). Where the link changed, each counts by its packets.
    pub fn asked_delay(&self) -> Duration {
        self.asked_delay.div_f64((self.delivered + self.in_flight).max(1) as f64)
    }
}

/// Packets that the link dropped because it was asked to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Drops {
    pub loss: u64,
    pub outage: u64,
    /// The queue was full.
    pub limit: u64,
}

impl Drops {
    pub fn total(&self) -> u64 {
        self.loss + self.outage + self.limit
    }
}

/// The mean, spread and range of some times. All are zero until there is one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Summary {
    count: u64,
    mean_ms: f64,
    /// Welford's sum of squared deviations, which stays exact where the spread is tiny beside the mean.
    squares: f64,
    min_ms: f64,
    max_ms: f64,
}

impl Summary {
    pub(crate) fn add(&mut self, time: Duration) {
        let ms = time.as_secs_f64() * 1e3;
        self.min_ms = if self.count == 0 { ms } else { self.min_ms.min(ms) };
        self.max_ms = self.max_ms.max(ms);
        self.count += 1;
        let deviation = ms - self.mean_ms;
        self.mean_ms += deviation / self.count as f64;
        self.squares += deviation * (ms - self.mean_ms);
    }

    pub fn mean_ms(&self) -> f64 {
        self.mean_ms
    }

    pub fn standard_deviation_ms(&self) -> f64 {
        (self.squares / self.count.max(1) as f64).sqrt()
    }

    pub fn min_ms(&self) -> f64 {
        self.min_ms
    }

    pub fn max_ms(&self) -> f64 {
        self.max_ms
    }
}

impl Serialize for Summary {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Summary", 4)?;
        fields.serialize_field("mean_ms", &self.mean_ms)?;
        fields.serialize_field("standard_deviation_ms", &self.standard_deviation_ms())?;
        fields.serialize_field("min_ms", &self.min_ms)?;
        fields.serialize_field("max_ms", &self.max_ms)?;
        fields.end()
    }
}
