//! Decides which columns of a delay trace hold the delay and the time, and in what units.

use super::{TraceOptions, table::Table};
use crate::link::{nearest, units::nanoseconds_per};

const DELAY_NAMES: [&str; 6] = ["delay", "latency", "rtt", "owd", "ping", "lag"];
const TIME_NAMES: [&str; 6] = ["time", "timestamp", "t", "ts", "elapsed", "epoch"];

#[derive(Clone, Copy)]
pub(super) struct Column {
    pub index: usize,
    /// Nanoseconds per unit, where the link or the header names one.
    pub unit: Option<f64>,
}

/// The delay column and any time column, or what the user must add to the link.
pub(super) fn choose(table: &Table, options: &TraceOptions) -> Result<(Column, Option<Column>), String> {
    let header = &table.header;
    let named_like = |names: &[&str]| -> Vec<usize> {
        let matches =
            |index: &usize| parts(&header[*index]).iter().any(|part| names.contains(&part.as_str()));
        (0..header.len()).filter(matches).collect()
    };
    let named_time = options.time_column.as_deref().map(|name| find(table, name)).transpose()?;
    let delay = match (&options.delay_column, named_like(&DELAY_NAMES).as_slice()) {
        (Some(name), _) => find(table, name)?,
        (None, &[only]) => only,
        (None, []) if table.width == 1 && named_like(&TIME_NAMES).is_empty() => 0,
        (None, []) if table.width == 2 && !named_like(&TIME_NAMES).contains(&1) => {
            usize::from(named_time != Some(1))
        }
        (None, _) => return Err(format!("add `column C` to say which holds the delay. {}", listing(table))),
    };
    // Of several times, such as sent and received, the first is taken as the time of sending.
    let time = named_time.or(named_like(&TIME_NAMES).into_iter().find(|&index| index != delay));
    // Beside a named delay, an unknown name without a unit may be a sequence number.
    let first_may_be_time = delay == 1
        && table.width == 2
        && (named_like(&DELAY_NAMES).is_empty() || header.first().and_then(|name| unit_in(name)).is_some());
    let time = match (options.every, time) {
        (Some(_), _) if named_time.is_some() => return Err("give `time` or `every`, but not both".into()),
        (Some(_), _) => None,
        (None, Some(time)) if time == delay => return Err("the time and the delay need a column each".into()),
        (None, Some(time)) => Some(time),
        (None, None) if table.width == 1 => None,
        (None, None) if first_may_be_time => Some(0),
        (None, None) => {
            let advice =
                "add `time C` to say which column holds the time, or `every TIME` if rows are evenly spaced";
            return Err(format!("{advice}. {}", listing(table)));
        }
    };
    let column = |index: usize, unit: Option<f64>| Column {
        index,
        unit: unit.or_else(|| unit_in(header.get(index)?)),
    };
    Ok((column(delay, options.delay_unit), time.map(|time| column(time, options.time_unit))))
}

/// A column by its number from 1, its name, or its name less the unit.
fn find(table: &Table, wanted: &str) -> Result<usize, String> {
    let bare = |name: &str| {
        parts(name).into_iter().filter(|part| nanoseconds_per(part).is_none()).collect::<Vec<_>>()
    };
    let header = &table.header;
    let by_number = wanted.parse::<usize>().ok().filter(|number| (1..=table.width).contains(number));
    by_number
        .map(|number| number - 1)
        .or_else(|| header.iter().position(|name| name.eq_ignore_ascii_case(wanted)))
        .or_else(|| header.iter().position(|name| bare(name) == parts(wanted)))
        .ok_or_else(|| match nearest(wanted, header.iter().map(String::as_str)) {
            Some(nearest) => format!("there is no column `{wanted}`. Did you mean `{nearest}`?"),
            None => format!("there is no column `{wanted}`. {}", listing(table)),
        })
}

fn listing(table: &Table) -> String {
    /// More than this would bury the advice.
    const MOST_CHARACTERS: usize = 300;
    let names: String =
        table.header.join(", ").chars().filter(|c| !c.is_control()).take(MOST_CHARACTERS).collect();
    let names = if names.is_empty() { names } else { format!(": {names}") };
    format!("The columns are 1 to {}{names}", table.width)
}

fn unit_in(name: &str) -> Option<f64> {
    // In a header, `min` is more often a minimum than minutes.
    let is_minimum = |part: &String| part == "min" && !name.contains("(min)") && !name.contains("[min]");
    parts(name).iter().rev().filter(|part| !is_minimum(part)).find_map(|part| nanoseconds_per(part))
}

/// The words of a name in lower case, whether it is written `rtt_ms`, `RTT (ms)` or `rttMs`.
fn parts(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for character in name.chars() {
        if previous.is_lowercase() && character.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if character.is_alphanumeric() { character } else { ' ' });
        previous = character;
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}
