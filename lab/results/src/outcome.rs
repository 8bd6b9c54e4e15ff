//! Everything that came of one attempt, gathered in memory so that it is committed whole or not at all.

use std::time::Duration;

use farshot_netem::{DirectionReport, Report};
use rusqlite::types::Value;
use serde::Serialize;
use serde_json::Value as Json;
use strum::IntoStaticStr;

use crate::dictionary;
use crate::error::{Result, refuse};

/// Far more than the longest round makes, and few enough to hold in memory.
const MOST_RECORDS: usize = 5_000_000;
/// Each table starts with `attempt` and `seat`, which no record fills.
pub(crate) const KEYS: usize = 2;
const AXES: [&str; 3] = ["x", "y", "z"];

/// The tables that take a seat's records as the roles make them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Table {
    Shots,
    Frames,
    Inputs,
    Poses,
    /// Lines of the action log, with the action in words.
    Actions,
    /// At most one record for each seat.
    Streams,
}

/// A reason why an attempt is not valid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flag {
    /// A word or two that is the same for every fault of its kind, such as `frame rate`.
    pub kind: String,
    pub detail: String,
}

/// The columns of `seats` that cannot be worked out from the seat's shots and frames.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct SeatFigures {
    pub shots: Option<u32>,
    pub hits: Option<u32>,
    pub hits_received: Option<u32>,
    pub kills: Option<u32>,
    pub deaths: Option<u32>,
    pub score: Option<i64>,
    pub damage_dealt: Option<u32>,
    pub damage_taken: Option<u32>,
    pub tc_cs_rtt_ms: Option<f64>,
    pub cs_gs_rtt_ms: Option<f64>,
    pub tc_gs_rtt_ms: Option<f64>,
    pub lc_gs_rtt_ms: Option<f64>,
    pub fps: Option<f64>,
    pub interrupt_ms_per_s: Option<f64>,
    pub added_delay_ms: Option<f64>,
    pub predicted_qoe: Option<f64>,
}

/// A row of `links`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, serde::Deserialize)]
pub struct LinkFigures {
    pub leg: String,
    pub direction: String,
    pub link: String,
    pub packets: u64,
    pub asked_delay_ms: f64,
    pub model_delay_ms: f64,
    pub delay_ms: f64,
    pub delay_sd_ms: f64,
    pub delay_max_ms: f64,
    pub asked_loss_percent: f64,
    pub loss_percent: f64,
    pub asked_rate_mbit: Option<f64>,
    pub payload_mbit: f64,
    pub own_drops: u64,
    pub late_packets: u64,
    pub kept_up: bool,
}

impl LinkFigures {
    /// Both directions of a leg, from its relay's report.
    pub fn of(leg: &str, report: &Report) -> [Self; 2] {
        let figures = |direction: &str, way: &DirectionReport| Self {
            leg: leg.into(),
            direction: direction.into(),
            link: way.link.clone(),
            packets: way.forwarded,
            asked_delay_ms: way.asked_delay_ms,
            model_delay_ms: way.model.delay.mean_ms(),
            delay_ms: way.delay.mean_ms(),
            delay_sd_ms: way.delay.standard_deviation_ms(),
            delay_max_ms: way.delay.max_ms(),
            asked_loss_percent: way.asked_loss_percent,
            loss_percent: way.loss_percent,
            asked_rate_mbit: way.asked_rate_mbit,
            payload_mbit: way.payload_mbit,
            own_drops: way.own_drops.total(),
            late_packets: way.lateness.late_packets,
            kept_up: way.kept_up,
        };
        [figures("up", &report.up), figures("down", &report.down)]
    }

    /// A leg that no seat uses has nothing to say.
    pub fn was_used(&self) -> bool {
        self.packets + self.own_drops > 0 || self.loss_percent > 0.0
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub table: Table,
    pub seat: usize,
    /// In the order of the table's columns, after the keys.
    pub values: Vec<Value>,
}

/// Seats are indices into the plan's, from 0.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// Whether the round was played to its end. If not, it is flagged and nothing is asked about it.
    pub complete: bool,
    pub length: Duration,
    /// Any flag queues the round again.
    pub flags: Vec<Flag>,
    /// Each variable whose value in force was not the one asked for, such as what `auto` came to.
    pub variables: Vec<(String, String)>,
    pub seats: [SeatFigures; 2],
    pub links: Vec<LinkFigures>,
    pub(crate) records: Vec<Record>,
}

impl Outcome {
    pub fn flag(&mut self, kind: &str, detail: impl Into<String>) {
        self.flags.push(Flag { kind: kind.into(), detail: detail.into() });
    }

    /// Adds a struct or JSON object whose fields are named as `table`'s columns. A column that it lacks
    /// stays empty. The server's own `round` and `seat` go to `server_round` and `server_seat`, and a `name`
    /// to `player`. A struct within it gives its own fields, and a vector gives `x`, `y` and `z`.
    pub fn record(&mut self, table: Table, seat: usize, record: &impl Serialize) -> Result<()> {
        let name: &str = table.into();
        if self.records.len() == MOST_RECORDS {
            refuse!("A round made more than {MOST_RECORDS} records. Use shorter rounds");
        }
        let columns = &dictionary::table(name).columns[KEYS..];
        let mut values = vec![Value::Null; columns.len()];
        for (field, value) in fields(record)? {
            let wanted = match field.as_str() {
                "round" => "server_round",
                "seat" => "server_seat",
                "name" => "player",
                other => other,
            };
            let Some(index) = columns.iter().position(|column| column.name == wanted) else {
                refuse!("The results' table `{name}` has no column for a record's field `{field}`");
            };
            values[index] = value;
        }
        self.records.push(Record { table, seat, values });
        Ok(())
    }
}

pub(crate) fn fields(record: &impl Serialize) -> Result<Vec<(String, Value)>> {
    let Ok(record @ Json::Object(_)) = serde_json::to_value(record) else {
        refuse!("A record for the results must have named fields");
    };
    let mut fields = Vec::new();
    flatten(String::new(), record, &mut fields);
    Ok(fields)
}

fn flatten(name: String, value: Json, fields: &mut Vec<(String, Value)>) {
    let value = match value {
        Json::Null => Value::Null,
        Json::Bool(truth) => truth.into(),
        Json::Number(number) => number.as_i64().map_or(number.as_f64().into(), Value::Integer),
        Json::String(text) => text.into(),
        Json::Object(inner) => {
            return inner.into_iter().for_each(|(name, value)| flatten(name, value, fields));
        }
        Json::Array(items) if items.iter().all(Json::is_string) => {
            let lines: Vec<_> = items.iter().filter_map(Json::as_str).collect();
            (!lines.is_empty()).then(|| lines.join("\n")).into()
        }
        Json::Array(vector) if vector.len() == AXES.len() => {
            return AXES
                .into_iter()
                .zip(vector)
                .for_each(|(axis, value)| flatten(axis.into(), value, fields));
        }
        list @ Json::Array(_) => list.to_string().into(),
    };
    fields.push((name, value));
}
