//! Reads a results file. Frames are read for a few rounds only; the rest comes from each seat's summary.

mod design;
mod measures;
mod tables;
mod timelines;

use std::collections::HashMap;

use anyhow::{Context, Result};
use rusqlite::{Connection, Params, Row};

use crate::study::{Round, Study, Unit, UnitKind};

/// For each attempt that was played to its end, its place in [`Study::rounds`]. The others' totals are not
/// those of a round.
type Complete = HashMap<i64, usize>;

fn rows<T>(database: &Connection, query: &str, parameters: impl Params) -> Result<Vec<T>>
where
    T: for<'a> TryFrom<&'a Row<'a>, Error = rusqlite::Error>,
{
    Ok(database.prepare(query)?.query_map(parameters, |row| T::try_from(row))?.collect::<Result<_, _>>()?)
}

pub fn study(database: &Connection) -> Result<Study> {
    let query = "SELECT name, plan, simulated, rehearsal,
                        (SELECT ifnull(max(people), 0) FROM (SELECT sum(NOT bot) AS people FROM participants GROUP BY session))
                 FROM experiment";
    let (title, plan, simulated, rehearsal, people): (_, _, _, _, u32) =
        database.query_row(query, [], |row| row.try_into())?;
    let unit = match people {
        0 => UnitKind::Repeat,
        1 => UnitKind::Participant,
        _ => UnitKind::Pair,
    };
    let mut study = Study { title, plan, simulated, rehearsal, unit, ..Study::default() };
    let conditions = design::load(database, &mut study)?;
    let complete = attempts(database, &mut study, &conditions)?;
    study.measures = measures::load(database, &complete)?;
    study.timelines = timelines::load(database, &study, &complete)?;
    tables::load(database, &mut study)?;
    Ok(study)
}

fn attempts(database: &Connection, study: &mut Study, conditions: &HashMap<i64, usize>) -> Result<Complete> {
    let query = "
        SELECT a.attempt, condition, dense_rank() OVER (ORDER BY session, iif(?, repeat, 0)), complete,
               iif(status = 'valid', NULL,
                   ifnull((SELECT group_concat(DISTINCT flag) FROM flags WHERE attempt = a.attempt), status)),
               added_delay_ms, interrupt_ms_per_s
        FROM attempts a LEFT JOIN seats s ON s.attempt = a.attempt AND client = 'streamed'
        WHERE NOT practice AND status != 'playing'";
    type Attempt = (i64, i64, u32, bool, Option<String>, Option<f64>, Option<f64>);
    let mut complete = Complete::new();
    for (attempt, condition, unit, is_complete, flags, delay, interrupts) in
        rows::<Attempt>(database, query, [study.unit == UnitKind::Repeat])?
    {
        if is_complete {
            complete.insert(attempt, study.rounds.len());
        }
        study.rounds.push(Round {
            condition: *conditions
                .get(&condition)
                .with_context(|| format!("Attempt {attempt} has no condition"))?,
            unit: Unit(unit as usize),
            excluded: flags.map(|flags| flags.replace(',', ", ")),
            predictors: delay.zip(interrupts).map(Into::into),
        });
    }
    Ok(complete)
}
