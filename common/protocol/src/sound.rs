//! Sound's place in time, which is the host's frame clock counted in samples.

use std::time::Duration;

use crate::frame::SAMPLE_RATE;
use crate::time::{Time, micros};

/// Left and right, interleaved.
pub const CHANNELS: usize = 2;

/// A reading of the host's clock in samples. It wraps once a day, being also the RTP timestamp.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SoundTime(pub u32);

impl From<Time> for SoundTime {
    fn from(time: Time) -> Self {
        Self((i128::from(time.micros()) * i128::from(SAMPLE_RATE) / 1_000_000) as u32)
    }
}

impl SoundTime {
    #[must_use]
    pub fn shifted(self, samples: i64) -> Self {
        Self(self.0.wrapping_add(samples as u32))
    }

    /// Negative if this is before `other`.
    pub fn samples_after(self, other: Self) -> i64 {
        self.0.wrapping_sub(other.0).cast_signed().into()
    }
}

/// Whole samples of one channel in `duration`.
pub fn samples(duration: Duration) -> i64 {
    micros(duration).saturating_mul(SAMPLE_RATE.into()) / 1_000_000
}

/// One packet of Opus (RFC 6716).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SoundPacket {
    /// When the first sample that it decodes to was due.
    pub start: SoundTime,
    pub data: Vec<u8>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn order_and_distance_hold_across_the_wrap() {
        let before = Time::from_micros(89_478_485_000);
        let [early, late] = [before, before + Duration::from_millis(10)].map(SoundTime::from);
        assert!(late.0 < early.0);
        assert_eq!((late.samples_after(early), early.samples_after(late)), (480, -480));
        assert_eq!(late.shifted(-480), early);
    }
}
