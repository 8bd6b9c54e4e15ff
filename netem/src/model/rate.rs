//! The time a packet takes to pass a link of fixed rate.

use std::time::Duration;

/// tc counts whole frames, and a UDP payload travels with Ethernet, IPv4 and UDP headers.
pub(super) const FRAME_HEADER_BYTES: usize = 14 + 20 + 8;

#[derive(Clone, Copy)]
pub(crate) struct Rate {
    /// Zero is unlimited, as in tc.
    pub bits_per_second: f64,
    pub packet_overhead: i16,
    /// Zero for a link without cells.
    pub cell_size: i16,
    pub cell_overhead: i16,
}

impl Rate {
    pub(super) fn serialisation_time(&self, payload: usize) -> Duration {
        let mut bytes = ((payload + FRAME_HEADER_BYTES) as f64 + f64::from(self.packet_overhead)).max(0.0);
        if self.cell_size > 0 {
            let cell = f64::from(self.cell_size);
            bytes = (bytes / cell).ceil() * (cell + f64::from(self.cell_overhead));
        }
        Duration::from_nanos((bytes * 8e9 / self.bits_per_second).round() as u64)
    }
}
