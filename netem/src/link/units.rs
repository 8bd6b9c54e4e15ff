//! Quantities in tc's units, as tc(8) lists them under PARAMETERS.

use std::time::Duration;

use super::{LinkError, refuse};

/// Far beyond any experiment, and small enough that sums of times cannot overflow.
pub(crate) const LONGEST_TIME: Duration = Duration::from_secs(24 * 3600);

/// A non-negative number and its unit in lower case.
fn split(word: &str) -> Option<(f64, String)> {
    let number = word.trim_end_matches(|c: char| c.is_alphabetic() || c == '%' || c == '/');
    let value: f64 = number.parse().ok()?;
    (value.is_finite() && value >= 0.0).then(|| (value, word[number.len()..].to_lowercase()))
}

pub(crate) fn nanoseconds_per(unit: &str) -> Option<f64> {
    Some(match unit {
        "min" => 60e9,
        "s" | "sec" | "secs" | "seconds" => 1e9,
        "ms" | "msec" | "msecs" | "millis" | "milliseconds" => 1e6,
        "us" | "usec" | "usecs" | "µs" | "μs" | "micros" | "microseconds" => 1e3,
        "ns" | "nsec" | "nsecs" | "nanos" | "nanoseconds" => 1.0,
        _ => return None,
    })
}

pub(super) fn is_unit(word: &str) -> bool {
    let is_rate_unit = word.starts_with(char::is_alphabetic) && bits_per_second(&format!("0{word}")).is_ok();
    word == "%" || is_rate_unit || nanoseconds_per(word).is_some()
}

/// A time in one of tc's words, where a bare number is microseconds.
pub(super) fn tc_time(word: &str) -> Result<Duration, LinkError> {
    match split(word) {
        Some((value, unit)) if unit.is_empty() => bounded_time(word, value * 1e3),
        _ => time(word),
    }
}

pub(super) fn time(word: &str) -> Result<Duration, LinkError> {
    match split(word).and_then(|(value, unit)| Some(value * nanoseconds_per(&unit)?)) {
        Some(nanoseconds) => bounded_time(word, nanoseconds),
        None => refuse!("`{word}` is not a time. Write a number from 0 up with s, ms or us, such as `50ms`"),
    }
}

fn bounded_time(word: &str, nanoseconds: f64) -> Result<Duration, LinkError> {
    let time = Duration::from_nanos(nanoseconds.round() as u64);
    if time > LONGEST_TIME {
        refuse!("`{word}` is too long. Times go up to 24 hours");
    }
    Ok(time)
}

/// The time between events that happen as often as `word` says.
pub(super) fn period(word: &str) -> Result<Duration, LinkError> {
    let nanoseconds = split(word).and_then(|(count, unit)| {
        let per = if unit == "hz" { "s" } else { unit.strip_prefix('/')? };
        (count > 0.0).then_some(nanoseconds_per(per)? / count)
    });
    match nanoseconds {
        Some(nanoseconds) => bounded_time(word, nanoseconds),
        None => refuse!("`{word}` is not a frequency. Write one such as `5/s` or `2/min`"),
    }
}

/// A fraction from 0 to 1. As in tc, the percent sign is optional.
pub(super) fn percentage(word: &str) -> Result<f64, LinkError> {
    match split(word) {
        Some((value, unit)) if value <= 100.0 && (unit.is_empty() || unit == "%") => Ok(value / 100.0),
        _ => refuse!("`{word}` is not a percentage from 0% to 100%"),
    }
}

pub(super) fn bits_per_second(word: &str) -> Result<f64, LinkError> {
    let rate = split(word).and_then(|(value, unit)| {
        let (prefix, bits) = match unit.strip_suffix("bps") {
            Some(prefix) => (prefix, 8.0),
            None if unit.is_empty() => ("", 1.0),
            None => (unit.strip_suffix("bit").or(unit.strip_suffix("bit/s"))?, 1.0),
        };
        let (prefix, base) = match prefix.strip_suffix('i') {
            Some(prefix) if !prefix.is_empty() => (prefix, 1024_f64),
            _ => (prefix, 1000_f64),
        };
        let power = ["", "k", "m", "g", "t"].iter().position(|known| *known == prefix)?;
        Some(value * bits * base.powi(power as i32))
    });
    match rate {
        Some(rate) if rate == 0.0 || (8.0..=1e15).contains(&rate) => Ok(rate),
        Some(_) => refuse!("`{word}` is out of range. Rates go from 8bit to 1000tbit"),
        None => refuse!("`{word}` is not a rate. Write a number with kbit, mbit or gbit, such as `20mbit`"),
    }
}

/// Bytes. tc also reads a queue limit this way, so `limit 2k` is 2,048 packets.
pub(super) fn size(word: &str) -> Result<u64, LinkError> {
    let size = split(word).and_then(|(value, unit)| {
        let (prefix, bytes) = match unit.strip_suffix("bit") {
            Some(prefix) => (prefix, 0.125),
            None => (unit.strip_suffix('b').unwrap_or(&unit), 1.0),
        };
        let power = ["", "k", "m", "g"].iter().position(|known| *known == prefix)?;
        Some(value * bytes * 1024_f64.powi(power as i32))
    });
    match size {
        Some(size) if size <= f64::from(u32::MAX) => Ok(size as u64),
        _ => refuse!("`{word}` is not a size. Write a number under 4g, such as `1500` or `64k`"),
    }
}

pub(super) fn count(word: &str) -> Result<u64, LinkError> {
    let count = match word.strip_prefix("0x") {
        Some(hexadecimal) => u64::from_str_radix(hexadecimal, 16),
        None => word.parse(),
    };
    count.map_err(|_| LinkError(format!("`{word}` is not a whole number from 0 up")))
}

/// Bytes added to or taken from a packet.
pub(super) fn overhead(word: &str) -> Result<i16, LinkError> {
    word.parse().map_err(|_| LinkError(format!("`{word}` is not a number of bytes from -32768 to 32767")))
}
