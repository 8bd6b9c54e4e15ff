//! Which levels are compared, and how.

use std::collections::{BTreeSet, HashMap};

use super::cells::{Cells, unit_means};
use crate::statistics::{self, ALPHA, Estimate, average};
use crate::study::{FactorKind, Study};

/// Eight levels make 28 pairs. A factor with more has each level compared with its first only.
pub const MOST_LEVELS_IN_PAIRS: usize = 8;

/// The comparisons of one measure that Holm's correction covers together.
pub struct Family {
    pub factor: usize,
    /// The factor at each of whose levels the comparisons are made apart.
    pub within: Option<usize>,
    pub comparisons: Vec<Comparison>,
}

pub struct Comparison {
    pub levels: [usize; 2],
    /// The level of the family's `within`.
    pub at: Option<usize>,
    /// Over just the data that were compared.
    pub means: [f64; 2],
    /// The second level less the first.
    pub difference: Estimate,
    pub paired: bool,
    pub holm: Option<f64>,
}

impl Comparison {
    /// Whether the second level was found to be higher, if a difference was found.
    pub fn finding(&self) -> Option<bool> {
        self.holm.is_some_and(|p| p < ALPHA).then_some(self.difference.value > 0.0)
    }
}

pub fn families(study: &Study, cells: &Cells) -> Vec<Family> {
    let factors = 0..study.factors.len();
    let questions = factors.clone().flat_map(|factor| {
        let is_remedy = study.factors[factor].kind == FactorKind::Remedy;
        let others = factors.clone().filter(move |&other| is_remedy && other != factor);
        [None].into_iter().chain(others.map(Some)).map(move |within| (factor, within))
    });
    (questions.map(|(factor, within)| family(study, cells, factor, within)))
        .filter(|family| !family.comparisons.is_empty())
        .collect()
}

fn family(study: &Study, cells: &Cells, factor: usize, within: Option<usize>) -> Family {
    let by_levels: HashMap<&[usize], usize> = study
        .conditions
        .iter()
        .enumerate()
        .map(|(index, condition)| (&condition.levels[..], index))
        .collect();
    let count = study.factors[factor].levels.len();
    let firsts = if count <= MOST_LEVELS_IN_PAIRS { count } else { 1 };
    let places: Vec<_> = match within {
        Some(other) => (0..study.factors[other].levels.len()).map(Some).collect(),
        None => vec![None],
    };
    let mut comparisons = Vec::new();
    for at in places {
        for levels in (0..firsts).flat_map(|first| (first + 1..count).map(move |second| [first, second])) {
            let twins: Vec<_> = (study.conditions.iter().enumerate())
                .filter(|(_, first)| {
                    first.levels[factor] == levels[0] && within.map(|other| first.levels[other]) == at
                })
                .filter_map(|(index, first)| {
                    let mut second = first.levels.clone();
                    second[factor] = levels[1];
                    Some([index, *by_levels.get(&second[..])?])
                })
                .collect();
            let paired = paired(cells, &twins);
            if let Some((means, difference)) = paired.or_else(|| between_groups(cells, &twins)) {
                comparisons.push(Comparison {
                    levels,
                    at,
                    means,
                    difference,
                    paired: paired.is_some(),
                    holm: None,
                });
            }
        }
    }
    let raw: Vec<_> = comparisons.iter().map(|comparison| Some(comparison.difference.test?.p)).collect();
    for (comparison, adjusted) in comparisons.iter_mut().zip(statistics::holm(&raw)) {
        comparison.holm = adjusted;
    }
    Family { factor, within, comparisons }
}

/// `twins` are conditions that differ only in the factor. A unit's value counts only where it has the twin's
/// too, so a missing round cannot pass another factor's effect off as this one's.
fn paired(cells: &Cells, twins: &[[usize; 2]]) -> Option<([f64; 2], Estimate)> {
    let matched: Vec<_> = (twins.iter())
        .flat_map(|&[first, second]| {
            cells
                .values(first)
                .filter_map(move |(unit, value)| Some((unit, [value, cells.value(second, unit)?])))
        })
        .collect();
    let [first, second] =
        [0, 1].map(|side| unit_means(matched.iter().map(|(unit, values)| (*unit, values[side]))));
    let differences: Vec<_> = first.iter().zip(&second).map(|(first, second)| second - first).collect();
    Some(([average(first)?, average(second)?], statistics::mean(&differences)?))
}

/// Each value is taken relative to the middle of its twins, which changes nothing when every unit has every
/// condition, and keeps a missing round from moving its unit's mean when not.
fn between_groups(cells: &Cells, twins: &[[usize; 2]]) -> Option<([f64; 2], Estimate)> {
    let mean = |condition| average(cells.values(condition).map(|(_, value)| value));
    let middles: Vec<_> =
        twins.iter().filter_map(|&twin| Some((twin, (mean(twin[0])? + mean(twin[1])?) / 2.0))).collect();
    let overall = average(middles.iter().map(|(_, middle)| *middle))?;
    let group = |side: usize| {
        middles.iter().flat_map(move |&(twin, middle)| {
            cells.values(twin[side]).map(move |(unit, value)| (unit, value - middle + overall))
        })
    };
    let in_first: BTreeSet<_> = group(0).map(|(unit, _)| unit).collect();
    if group(1).any(|(unit, _)| in_first.contains(&unit)) {
        return None;
    }
    let [first, second] = [0, 1].map(|side| unit_means(group(side)));
    let difference = statistics::welch(&first, &second)?;
    Some(([average(first)?, average(second)?], difference))
}
