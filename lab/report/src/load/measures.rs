//! What is measured, and the query for each.

use anyhow::Result;
use farshot_protocol::variables::CloudRtt;
use rusqlite::{Connection, Params, params};

use super::{Complete, rows};
use crate::study::{Measure, Observation, Topic};

const PERCENT: Option<(f64, f64)> = Some((0.0, 100.0));

const DEALT: &str = "Damage dealt";
/// Name, meaning and column of `seats`.
const PERFORMANCE: [(&str, &str, &str); 3] = [
    ("Score", "Points in a round of rampage, kills in deathmatch.", "score"),
    (DEALT, "Health taken from others in a round.", "damage_dealt"),
    ("Damage taken", "Health lost in a round.", "damage_taken"),
];
/// Name, unit, meaning and column.
const STREAM: [(&str, &str, &str, &str); 4] = [
    (
        "Interrupt magnitude",
        "ms/s",
        "How far the gaps between frames exceed two frame periods.",
        "interrupt_ms_per_s",
    ),
    ("Frame rate", "fps", "New frames presented.", "fps"),
    (
        "Added delay",
        "ms",
        "The tc-cs link's round trip, plus capture-to-present time above its minimum.",
        "added_delay_ms",
    ),
    (
        "Click-to-photon",
        "ms",
        "From a click to the first presented frame that reflects it.",
        "click_to_photon_ms",
    ),
];
const STAGES: [(&str, &str); 7] = [
    ("round trip", "tc_cs_rtt_ms"),
    ("render", "render_ms"),
    ("encode", "encode_ms"),
    ("receive", "receive_ms"),
    ("decode", "decode_ms"),
    ("playout", "playout_ms"),
    ("present", "present_ms"),
];

struct Loader<'a> {
    database: &'a Connection,
    complete: &'a Complete,
    measures: Vec<Measure>,
}

/// Whoever sat at one kind of client.
struct Seat {
    client: String,
    /// Tells its measures from the other seat's.
    suffix: String,
}

fn measure(topic: Topic, name: impl Into<String>, unit: &'static str, meaning: &str) -> Measure {
    let range = PERCENT.filter(|_| unit == "%");
    Measure {
        name: name.into(),
        meaning: meaning.into(),
        topic,
        unit,
        decimals: 1,
        range,
        observations: Vec::new(),
    }
}

pub fn load(database: &Connection, complete: &Complete) -> Result<Vec<Measure>> {
    let clients: Vec<(String, bool)> =
        rows(database, "SELECT client, min(bot) FROM seats GROUP BY client ORDER BY client DESC", [])?;
    let seat = |(client, bot): &(String, bool)| {
        let suffix = format!(", {client} {}", if *bot { "bot" } else { "player" });
        Seat { client: client.clone(), suffix: if clients.len() > 1 { suffix } else { String::new() } }
    };
    let seats: Vec<_> = clients.iter().map(seat).collect();
    let mut loader = Loader { database, complete, measures: Vec::new() };
    loader.ratings(&seats)?;
    loader.performance(&seats)?;
    loader.stream()?;
    loader.would_hit()?;
    Ok(loader.measures)
}

impl Loader<'_> {
    /// `query` gives an attempt, a value and the number of shots that it is a percentage of.
    fn fill(&self, mut measure: Measure, query: &str, parameters: impl Params) -> Result<Measure> {
        let values: Vec<(i64, Option<f64>, Option<u32>)> = rows(self.database, query, parameters)?;
        let observation = |(attempt, value, shots): (i64, Option<f64>, Option<u32>)| {
            let value = value.filter(|value| value.is_finite())?;
            Some(Observation { round: *self.complete.get(&attempt)?, value, shots: shots.unwrap_or(0) })
        };
        measure.observations = values.into_iter().filter_map(observation).collect();
        Ok(measure)
    }

    fn add(&mut self, measure: Measure, query: &str, parameters: impl Params) -> Result<()> {
        self.measures.push(self.fill(measure, query, parameters)?);
        Ok(())
    }

    fn ratings(&mut self, seats: &[Seat]) -> Result<()> {
        let query = "SELECT question, text, kind = 'yes-no', minimum, maximum FROM questions WHERE rating ORDER BY position";
        for (id, text, is_yes_no, low, high) in
            rows::<(String, String, bool, Option<f64>, Option<f64>)>(self.database, query, [])?
        {
            for seat in seats {
                let mut rating = measure(Topic::Rating, format!("Rating “{id}”{}", seat.suffix), "", &text);
                (rating.range, rating.decimals) = (low.zip(high), 2);
                if is_yes_no {
                    rating = measure(Topic::Rating, format!("Yes to “{id}”{}", seat.suffix), "%", &text);
                }
                let query =
                    "SELECT attempt, number * ?, 0 FROM answers JOIN seats USING (attempt, participant)
                             WHERE question = ? AND client = ?";
                self.add(rating, query, params![if is_yes_no { 100 } else { 1 }, id, seat.client])?;
            }
        }
        Ok(())
    }

    fn performance(&mut self, seats: &[Seat]) -> Result<()> {
        for seat in seats {
            let accuracy = measure(
                Topic::Performance,
                format!("Accuracy{}", seat.suffix),
                "%",
                "The share of shots that hit.",
            );
            self.add(
                accuracy,
                "SELECT attempt, accuracy_percent, shots FROM seats WHERE client = ?",
                [&seat.client],
            )?;
        }
        let gap = measure(
            Topic::Performance,
            "Accuracy, streamed less local",
            "points",
            "Below zero, the streamed seat hit less often than its opponent.",
        );
        let query = "SELECT attempt, a.accuracy_percent - b.accuracy_percent, 0 FROM seats a JOIN seats b USING (attempt)
                     WHERE a.client = 'streamed' AND b.client = 'local'";
        self.add(gap, query, [])?;
        // A duel has no score and no cover, and its damage only repeats its accuracy.
        let of_matches = |value: &str, shots: &str| {
            format!(
                "SELECT attempt, {value}, {shots} FROM seats JOIN attempts USING (attempt)
                 WHERE client = ? AND asked_seconds NOTNULL ORDER BY attempt"
            )
        };
        for (name, meaning, column) in PERFORMANCE {
            for seat in seats {
                let total = measure(Topic::Performance, format!("{name}{}", seat.suffix), "", meaning);
                let total = self.fill(total, &of_matches(column, "0"), [&seat.client])?;
                // In a deathmatch, one seat's damage taken is the other's dealt.
                let repeats = |known: &Measure| {
                    known.name.starts_with(DEALT) && known.observations == total.observations
                };
                if name == DEALT || !self.measures.iter().any(repeats) {
                    self.measures.push(total);
                }
            }
        }
        for seat in seats {
            let meaning = "The share of hits on a target that had already reached cover.";
            let corners =
                measure(Topic::Corners, format!("Hits around corners{}", seat.suffix), "% of hits", meaning);
            self.add(corners, &of_matches("100.0 * around_corner / hits", "hits"), [&seat.client])?;
        }
        Ok(())
    }

    fn stream(&mut self) -> Result<()> {
        let query = |column| format!("SELECT attempt, {column}, 0 FROM seats WHERE client = 'streamed'");
        let meaning =
            "A model's prediction from added delay and interrupt magnitude. Nobody gave it as a rating.";
        let predicted = Measure {
            range: Some((1.0, 5.0)),
            decimals: 2,
            ..measure(Topic::Stream, "Predicted QoE", "", meaning)
        };
        self.add(predicted, &query("predicted_qoe"), [])?;
        for (name, unit, meaning, column) in STREAM {
            self.add(measure(Topic::Stream, name, unit, meaning), &query(column), [])?;
        }
        STAGES.into_iter().try_for_each(|(name, column)| {
            self.add(measure(Topic::Stage, name, "ms", ""), &query(column), [])
        })
    }

    /// One pass over the shots serves every mode.
    fn would_hit(&mut self) -> Result<()> {
        let meaning = "The share of the same shots that hit when judged by each mode.";
        let mut modes = CloudRtt::ALL.map(|mode| measure(Topic::WouldHit, mode.to_string(), "%", meaning));
        let columns =
            CloudRtt::ALL.map(|mode| format!("100 * avg(hit_{mode}), count(hit_{mode})")).join(", ");
        let mut query = self
            .database
            .prepare(&format!("SELECT attempt, {columns} FROM shots WHERE streamed GROUP BY attempt"))?;
        let mut attempts = query.query([])?;
        while let Some(row) = attempts.next()? {
            let Some(&round) = self.complete.get(&row.get(0)?) else { continue };
            for (index, mode) in modes.iter_mut().enumerate() {
                if let Some(value) = row.get(1 + 2 * index)? {
                    mode.observations.push(Observation { round, value, shots: row.get(2 + 2 * index)? });
                }
            }
        }
        self.measures.extend(modes);
        Ok(())
    }
}
