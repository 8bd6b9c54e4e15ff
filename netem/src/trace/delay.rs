//! Delay traces: measured delays, replayed by the clock or packet by packet.

use std::{path::Path, time::Duration};

use super::{columns, table::TextFile};
use crate::{LinkError, link::units::LONGEST_TIME};

const MILLISECOND: f64 = 1e6;
const SECOND: u64 = 1_000_000_000;
const TOO_WIDE: &str =
    "this row has more columns than the table. Name each column, and write decimals with a point";

/// What a link says about its trace file. Units are in nanoseconds.
#[derive(Default)]
pub(crate) struct TraceOptions {
    pub delay_column: Option<String>,
    pub delay_unit: Option<f64>,
    pub time_column: Option<String>,
    pub time_unit: Option<f64>,
    pub every: Option<Duration>,
    pub halve: bool,
}

pub(crate) struct DelayTrace {
    /// Nanoseconds. Never empty.
    delays: Vec<u64>,
    /// The nanosecond at which each delay ends, in order. Empty where each row is for one packet.
    ends: Vec<u64>,
    mean: Duration,
}

impl DelayTrace {
    pub fn load(path: &Path, options: &TraceOptions) -> Result<DelayTrace, LinkError> {
        let file = TextFile::read(path)?;
        let table = file.table()?;
        let columns = if table.header.is_empty() { table.width } else { table.header.len() };
        if table.width > columns {
            return Err(table.error_at_first_row(TOO_WIDE));
        }
        let (delay_column, time_column) =
            columns::choose(&table, options).map_err(|advice| file.error(advice))?;
        let longest = LONGEST_TIME.as_nanos() as f64;
        let (mut delays, mut starts) = (Vec::new(), Vec::new());
        let mut first_and_previous = None;
        table.for_each_row(|row| {
            let delay = row.number(delay_column.index)?;
            if row.len() > columns {
                return Err(row.error(TOO_WIDE));
            }
            let nanoseconds = delay * delay_column.unit.unwrap_or(MILLISECOND);
            if !(0.0..=longest).contains(&nanoseconds) {
                return Err(
                    row.error(format!("{delay} is not a delay from 0 to 24 hours. Check it and `unit`"))
                );
            }
            delays.push(nanoseconds.round() as u64);
            let Some(column) = time_column else { return Ok(()) };
            let time = row.number(column.index)?;
            let (first, previous) = first_and_previous.unwrap_or((time, time));
            first_and_previous = Some((first, time));
            if time < previous {
                return Err(row.error(format!("{time} comes after {previous}, but times must not decrease")));
            }
            let start = (time - first) * column.unit.unwrap_or(MILLISECOND);
            if start > longest {
                return Err(
                    row.error(format!("{time} is over 24 hours after the first row. Check `time-unit`"))
                );
            }
            starts.push(start.round() as u64);
            Ok(())
        })?;

        let rises_like_times = table.width == 1
            && delays.is_sorted()
            && delays.last() >= Some(&SECOND)
            && delays[0] < delays[delays.len() - 1];
        if rises_like_times && options.delay_column.is_none() {
            let advice = "For a Mahimahi trace use `capacity FILE`; if they are delays, add `column 1`";
            return Err(file.error(format!("the numbers only rise, as times do. {advice}")));
        }
        if delay_column.unit.is_none() && !plausible_as_milliseconds(&delays, 1.0, 5000.0) {
            return Err(
                file.error("the delays may not be milliseconds. Add `unit s`, `unit ms` or `unit us`")
            );
        }
        let ends = match options.every {
            Some(every)
                if every.is_zero() || every.as_nanos() * delays.len() as u128 > LONGEST_TIME.as_nanos() =>
            {
                return Err(file.error("`every` must be above 0, and keep the trace within 24 hours"));
            }
            Some(every) => (1..=delays.len() as u64).map(|row| row * every.as_nanos() as u64).collect(),
            None if starts.len() < 2 => Vec::new(),
            None => ends(&starts, time_column.is_some_and(|column| column.unit.is_some()))
                .map_err(|problem| file.error(problem))?,
        };
        if options.halve {
            delays.iter_mut().for_each(|delay| *delay /= 2);
        }
        Ok(DelayTrace { mean: mean(&delays, &ends), delays, ends })
    }

    /// The mean over time, or over rows where there are no times.
    pub fn mean(&self) -> Duration {
        self.mean
    }

    /// The delay of the `packet`th packet, sent at `time`. The trace loops.
    pub fn delay(&self, time: Duration, packet: u64) -> Duration {
        let row = match self.ends.last() {
            Some(&period) => {
                let within = (time.as_nanos() % u128::from(period)) as u64;
                self.ends.partition_point(|&end| end <= within)
            }
            None => (packet % self.delays.len() as u64) as usize,
        };
        Duration::from_nanos(self.delays[row])
    }
}

/// A row holds until the next begins, and the last for the mean time between rows.
fn ends(starts: &[u64], unit_is_named: bool) -> Result<Vec<u64>, &'static str> {
    let last = starts[starts.len() - 1];
    let step = last / (starts.len() as u64 - 1);
    if step == 0 {
        return Err("the times never advance. Name another column with `time C`, or add `every TIME`");
    }
    if !unit_is_named && !plausible_as_milliseconds(&[step], 1.5, 60_000.0) {
        return Err("the times may not be milliseconds. Add `time-unit s`, `time-unit ms` or `time-unit us`");
    }
    Ok(starts[1..].iter().copied().chain([last + step]).collect())
}

/// Numbers without a unit are milliseconds, unless most are so small or so large that seconds or
/// microseconds are as likely. Zero is the same in any unit.
fn plausible_as_milliseconds(nanoseconds: &[u64], least: f64, most: f64) -> bool {
    let odd = |value: &&u64| **value > 0 && !(least..=most).contains(&(**value as f64 / MILLISECOND));
    2 * nanoseconds.iter().filter(odd).count() <= nanoseconds.len()
}

fn mean(delays: &[u64], ends: &[u64]) -> Duration {
    let weight = |row: usize| match ends.get(row) {
        Some(end) => u128::from(end - row.checked_sub(1).map_or(0, |before| ends[before])),
        None => 1,
    };
    let total: u128 = delays.iter().enumerate().map(|(row, &delay)| u128::from(delay) * weight(row)).sum();
    Duration::from_nanos((total / (0..delays.len()).map(weight).sum::<u128>()) as u64)
}
