//! The factors and conditions, and what kind of thing each factor varies.

use std::collections::HashMap;

use anyhow::{Context, Result};
use farshot_protocol::variables::{Scope, Variable};
use rusqlite::Connection;

use super::rows;
use crate::study::{Condition, Factor, FactorKind, Study};

const MODE: &str = "cloudRtt";
const COMPENSATION: [&str; 6] =
    [MODE, "lateWarp", "rollbackThreshold", "pastThreshold", "directStamp", "shotAim"];

/// A variable's name and its value in each condition that has been played.
type Setting = (String, Vec<(usize, String)>);

/// Returns each condition's place in `study` by its number in the file.
pub fn load(database: &Connection, study: &mut Study) -> Result<HashMap<i64, usize>> {
    let levels: Vec<(String, String)> =
        rows(database, "SELECT factor, level FROM factors ORDER BY factor_position, level_position", [])?;
    for levels in levels.chunk_by(|a, b| a.0 == b.0).filter(|levels| levels.len() > 1) {
        let names = levels.iter().map(|(_, level)| level.clone()).collect();
        study.factors.push(Factor { name: levels[0].0.clone(), kind: FactorKind::Other, levels: names });
    }
    let mut places = HashMap::new();
    let query = "SELECT condition, label FROM conditions WHERE NOT practice ORDER BY condition";
    for (number, name) in rows::<(i64, String)>(database, query, [])? {
        let own: Vec<(String, String)> =
            rows(database, "SELECT factor, level FROM levels WHERE condition = ?", [number])?;
        let level = |factor: &Factor| {
            let (_, level) = own.iter().find(|(name, _)| *name == factor.name)?;
            factor.levels.iter().position(|known| known == level)
        };
        let levels = study.factors.iter().map(level).collect::<Option<_>>();
        places.insert(number, study.conditions.len());
        study
            .conditions
            .push(Condition { levels: levels.with_context(|| format!("`{name}` lacks a level"))?, name });
    }
    classify(study, &settings(database, &places)?);
    Ok(places)
}

fn settings(database: &Connection, places: &HashMap<i64, usize>) -> Result<Vec<Setting>> {
    let query = "SELECT variable, condition, asked
                 FROM (SELECT condition, min(attempt) AS attempt FROM attempts GROUP BY condition) JOIN variables USING (attempt)
                 WHERE variable != 'seed' ORDER BY variable";
    let values: Vec<(String, i64, String)> = rows(database, query, [])?;
    let setting = |values: &[(String, i64, String)]| {
        let by_condition =
            values.iter().filter_map(|(_, condition, value)| Some((*places.get(condition)?, value.clone())));
        (values[0].0.clone(), by_condition.collect())
    };
    Ok(values.chunk_by(|a, b| a.0 == b.0).map(setting).collect())
}

/// Whether the values differ, but never at one level of the factor.
fn is_set_by(study: &Study, factor: usize, values: &[(usize, String)]) -> bool {
    let mut by_level = HashMap::new();
    values.iter().any(|(_, value)| *value != values[0].1)
        && (values.iter()).all(|(condition, value)| {
            *by_level.entry(study.conditions[*condition].levels[factor]).or_insert(value) == value
        })
}

fn classify(study: &mut Study, settings: &[Setting]) {
    let is_link = |name: &&str| Variable::find(name).is_ok_and(|variable| variable.syntax == "LINK");
    let is_of_stream = |name: &&str| {
        !is_link(name)
            && Variable::find(name)
                .is_ok_and(|variable| matches!(variable.scope, Scope::Streamer | Scope::ThinClient))
    };
    for factor in 0..study.factors.len() {
        let names: Vec<_> = settings
            .iter()
            .filter(|(_, values)| is_set_by(study, factor, values))
            .map(|(name, _)| name.as_str())
            .collect();
        let varies_stream = names.iter().any(is_of_stream);
        if varies_stream || names.iter().any(|name| COMPENSATION.contains(name)) {
            study.factors[factor].kind = FactorKind::Remedy;
        } else if !names.is_empty() && names.iter().all(is_link) {
            study.factors[factor].kind = FactorKind::Network;
        }
        study.varies_stream |= varies_stream;
        study.mode_factor = study.mode_factor.or(names.contains(&MODE).then_some(factor));
    }
}
