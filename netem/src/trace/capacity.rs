//! Mahimahi's capacity traces: each line is a millisecond at which the link may deliver 1,504 bytes.

use std::{path::Path, time::Duration};

use super::table::TextFile;
use crate::{LinkError, link::units::LONGEST_TIME};

const CHANCE_BYTES: usize = 1504;
/// Mahimahi counts what its TUN device reads: a prefix, and the IPv4 and UDP headers.
const HEADER_BYTES: usize = 4 + 20 + 8;

pub(crate) struct CapacityTrace {
    /// Milliseconds, in order. The last is the period, and is above zero.
    chances: Vec<u32>,
}

/// The first chance that may have bytes left, counted across loops, and the bytes taken from it.
#[derive(Default)]
pub(crate) struct CapacityCursor {
    chance: u64,
    used: usize,
}

impl CapacityTrace {
    pub fn load(path: &Path) -> Result<CapacityTrace, LinkError> {
        let file = TextFile::read(path)?;
        let mut chances: Vec<u32> = Vec::new();
        file.table()?.for_each_row(|row| {
            let time = row.number(0)?;
            if row.len() > 1 {
                return Err(row.error("a capacity trace has one number a line. For delays, use `trace FILE`"));
            }
            if time.fract() != 0.0 || !(0.0..=LONGEST_TIME.as_millis() as f64).contains(&time) {
                return Err(
                    row.error(format!("{time} is not a whole millisecond within 24 hours of the start"))
                );
            }
            if let Some(previous) = chances.last().filter(|&&previous| f64::from(previous) > time) {
                return Err(row.error(format!("{time} comes after {previous}, but times must not decrease")));
            }
            chances.push(time as u32);
            Ok(())
        })?;
        if chances.last() == Some(&0) {
            return Err(file.error("the last line is the trace's length, so it must be above 0"));
        }
        Ok(CapacityTrace { chances })
    }

    /// When the last byte of a packet that arrives at `time` is delivered. Packets share and span chances,
    /// and bytes that no packet was waiting for are lost.
    pub fn deliver(&self, cursor: &mut CapacityCursor, time: Duration, payload: usize) -> Duration {
        if self.time_of(cursor.chance) < time {
            *cursor = CapacityCursor { chance: self.first_chance_from(time), used: 0 };
        }
        let bytes = cursor.used + payload + HEADER_BYTES;
        let further_chances = (bytes - 1) / CHANCE_BYTES;
        cursor.chance += further_chances as u64;
        cursor.used = bytes - further_chances * CHANCE_BYTES;
        self.time_of(cursor.chance)
    }

    fn period(&self) -> u64 {
        self.chances[self.chances.len() - 1].into()
    }

    fn time_of(&self, chance: u64) -> Duration {
        let count = self.chances.len() as u64;
        Duration::from_millis(
            chance / count * self.period() + u64::from(self.chances[(chance % count) as usize]),
        )
    }

    fn first_chance_from(&self, time: Duration) -> u64 {
        let millisecond = time.as_nanos().div_ceil(1_000_000) as u64;
        // The instant at which a loop ends belongs to that loop first.
        let loops = millisecond.saturating_sub(1) / self.period();
        let within = millisecond - loops * self.period();
        loops * self.chances.len() as u64
            + self.chances.partition_point(|&chance| u64::from(chance) < within) as u64
    }
}
