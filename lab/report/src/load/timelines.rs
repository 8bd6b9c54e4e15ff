//! Picks a few rounds that stand for the rest, and reads their frames.

use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::Connection;

use super::{Complete, rows};
use crate::statistics::average;
use crate::study::{FactorKind, Study, Timeline};

const MOST_TIMELINES: usize = 8;

struct Candidate {
    attempt: i64,
    seat: i64,
    round: usize,
    interrupts: f64,
}

/// The median round of each network or, where the plan varies the stream, of each remedy on the worst network.
pub fn load(database: &Connection, study: &Study, complete: &Complete) -> Result<Vec<Timeline>> {
    let query = "SELECT attempt, seat, ifnull(interrupt_ms_per_s, 0) FROM seats s WHERE client = 'streamed'
                 AND EXISTS (SELECT 1 FROM frames WHERE attempt = s.attempt) ORDER BY 3, 1";
    let candidates = rows(database, query, [])?.into_iter().filter_map(|(attempt, seat, interrupts)| {
        let round = *complete.get(&attempt).filter(|&&round| study.rounds[round].excluded.is_none())?;
        Some(Candidate { attempt, seat, round, interrupts })
    });
    let by_level = |candidates: Vec<Candidate>, kind| {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for candidate in candidates {
            let levels = &study.conditions[study.rounds[candidate.round].condition].levels;
            groups.entry(study.factor_of(kind).map(|factor| levels[factor])).or_default().push(candidate);
        }
        groups.into_values().collect::<Vec<_>>()
    };
    let mut groups = by_level(candidates.collect(), FactorKind::Network);
    let mut choice = "Of the valid rounds on its network, the median by interrupt magnitude.";
    if study.varies_stream {
        let mean =
            |group: &[Candidate]| average(group.iter().map(|candidate| candidate.interrupts)).unwrap_or(0.0);
        let worst = groups.into_iter().max_by(|a, b| mean(a).total_cmp(&mean(b)));
        groups = by_level(worst.unwrap_or_default(), FactorKind::Remedy);
        choice = "The median round of this setting by interrupt magnitude, on the network with the most interrupts.";
    }
    groups
        .iter()
        .take(MOST_TIMELINES)
        .map(|group| timeline(database, &group[group.len() / 2], choice))
        .collect()
}

fn timeline(database: &Connection, candidate: &Candidate, choice: &'static str) -> Result<Timeline> {
    let query = "SELECT (presented_ms - min(presented_ms) OVER ()) / 1000,
                        presented_ms - lag(presented_ms) OVER (ORDER BY presented_ms), queue_depth
                 FROM frames WHERE attempt = ? AND seat = ? AND presented_ms NOTNULL ORDER BY presented_ms";
    let frames: Vec<(f64, Option<f64>, Option<f64>)> =
        rows(database, query, [candidate.attempt, candidate.seat])?;
    Ok(Timeline {
        round: candidate.round,
        choice,
        frame_ms: frames.iter().filter_map(|&(time, gap, _)| Some((time, gap?))).collect(),
        queue: frames.iter().filter_map(|&(time, _, depth)| Some((time, depth?))).collect(),
    })
}
