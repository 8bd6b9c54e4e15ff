//! One value for each unit in each condition: where rounds stop counting as separate evidence.

use std::collections::BTreeMap;

use crate::statistics::{self, Estimate};
use crate::study::{Measure, Rounds, Study, Unit, UnitKind};

#[derive(Clone, Copy, Default)]
struct Cell {
    sum: f64,
    rounds: u32,
    shots: f64,
}

pub struct Cells {
    by_condition: Vec<BTreeMap<Unit, Cell>>,
    of_bots: bool,
}

impl Cells {
    pub fn new(study: &Study, measure: &Measure, rounds: Rounds) -> Self {
        let mut by_condition = vec![BTreeMap::<Unit, Cell>::new(); study.conditions.len()];
        for (round, observation) in study.observations(measure, rounds) {
            let cell = by_condition[round.condition].entry(round.unit).or_default();
            cell.sum += observation.value;
            cell.rounds += 1;
            cell.shots += f64::from(observation.shots);
        }
        Self { by_condition, of_bots: study.unit == UnitKind::Repeat }
    }

    pub fn values(&self, condition: usize) -> impl Iterator<Item = (Unit, f64)> {
        self.by_condition[condition].iter().map(|(&unit, cell)| (unit, cell.sum / f64::from(cell.rounds)))
    }

    pub fn value(&self, condition: usize, unit: Unit) -> Option<f64> {
        self.by_condition[condition].get(&unit).map(|cell| cell.sum / f64::from(cell.rounds))
    }

    /// The mean over units of each one's mean over `conditions`.
    pub fn estimate(&self, conditions: &[usize]) -> Option<Estimate> {
        let mut cells = conditions.iter().flat_map(|&condition| self.by_condition[condition].values());
        // One person's shots say nothing of other people, so only a bot's single run gets this interval.
        if let (Some(run), None) = (cells.next(), cells.next())
            && self.of_bots
            && run.rounds == 1
            && run.shots > 0.0
        {
            return Some(statistics::wilson(run.sum, run.shots));
        }
        statistics::mean(&unit_means(conditions.iter().flat_map(|&condition| self.values(condition))))
    }
}

/// Each unit's mean, in the order of the units.
pub fn unit_means(values: impl IntoIterator<Item = (Unit, f64)>) -> Vec<f64> {
    let mut sums = BTreeMap::<Unit, (f64, f64)>::new();
    for (unit, value) in values {
        let (sum, count) = sums.entry(unit).or_default();
        *sum += value;
        *count += 1.0;
    }
    sums.into_values().map(|(sum, count)| sum / count).collect()
}
