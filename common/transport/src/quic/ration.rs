//! How many messages one peer may send. A packet can hold hundreds, and every peer's go to one callback.

use farshot_protocol::clock::instant;
use farshot_protocol::time::Time;
use rtc::interceptor::Pacer as Bucket;

/// Twice what a game sends at the highest tick rate, when an outage has it repeat all that it can.
pub(super) const PER_SECOND: f64 = 2000.0;
/// The bucket counts bits, and holds no fewer than a packet's.
const COST: f64 = 10_000.0;

/// Up to a second's worth is saved, for what a stall releases at once.
pub(super) struct Ration(Bucket);

impl Ration {
    pub(super) fn new() -> Self {
        Self(Bucket::new(PER_SECOND * COST).with_burst_bits(PER_SECOND * COST))
    }

    pub(super) fn take(&mut self, now: Time) -> bool {
        self.0.refill(instant(now));
        self.0.can_afford(COST).then(|| self.0.consume(COST)).is_some()
    }
}
