//! Slopes against measured delay and interrupt magnitude.
//!
//! Each unit gets its own least-squares fit, and the slopes are then treated as any other measure is. Both
//! predictors are fitted at once, since a plan's jitter conditions have little delay and its delay conditions
//! little jitter, and either would otherwise hide the other.

use std::collections::BTreeMap;

use super::cells::unit_means;
use crate::statistics::{self, ALPHA, Estimate, Plane, average};
use crate::study::{FactorKind, Measure, Rounds, Study, Unit};

pub struct Predictor {
    pub name: &'static str,
    pub unit: &'static str,
    /// A smaller range than this is the machine's noise, and no ground for a slope.
    pub least_range: f64,
}

pub const PREDICTORS: [Predictor; 2] = [
    Predictor { name: "added delay", unit: "ms", least_range: 20.0 },
    Predictor { name: "interrupt magnitude", unit: "ms/s", least_range: 50.0 },
];
/// Slopes are given for this many of a predictor's units.
pub const SLOPE_STEP: f64 = 100.0;

/// One measure against one predictor. Its lines are a family for Holm's correction.
pub struct Trend {
    pub predictor: usize,
    /// Whether the other predictor was fitted too, and is held at its mean.
    pub adjusted: bool,
    /// The factor with a line for each level.
    pub split: Option<usize>,
    pub lines: Vec<Line>,
}

pub struct Line {
    pub level: usize,
    /// For each [`SLOPE_STEP`].
    pub slope: Estimate,
    pub intercept: f64,
    pub holm: Option<f64>,
    /// For each condition, the predictor's mean and the measure's.
    pub points: Vec<(f64, Estimate)>,
}

impl Line {
    /// Whether it was found to rise, if a slope was found.
    pub fn finding(&self) -> Option<bool> {
        self.holm.is_some_and(|p| p < ALPHA).then_some(self.slope.value > 0.0)
    }
}

#[derive(Clone, Copy)]
struct Sample {
    unit: Unit,
    /// The levels of the network's factors, as one number.
    network: usize,
    predictors: [f64; 2],
    value: f64,
}

fn range(values: impl Iterator<Item = f64> + Clone) -> f64 {
    values.clone().fold(f64::MIN, f64::max) - values.fold(f64::MAX, f64::min)
}

fn grouped<Key: Ord>(samples: &[Sample], key: fn(&Sample) -> Key) -> impl Iterator<Item = Vec<Sample>> {
    let mut groups = BTreeMap::<Key, Vec<Sample>>::new();
    samples.iter().for_each(|sample| groups.entry(key(sample)).or_default().push(*sample));
    groups.into_values()
}

pub fn trends(study: &Study, measure: &Measure, rounds: Rounds) -> Vec<Trend> {
    let split =
        study.mode_factor.or(study.factor_of(FactorKind::Remedy)).or(study.factor_of(FactorKind::Other));
    let mut by_level = BTreeMap::<usize, Vec<Sample>>::new();
    for (round, observation) in study.observations(measure, rounds) {
        let Some(predictors) = round.predictors else { continue };
        let levels = &study.conditions[round.condition].levels;
        let network = (study.factors.iter().zip(levels))
            .filter(|(factor, _)| factor.kind == FactorKind::Network)
            .fold(0, |number, (factor, level)| number * factor.levels.len() + level);
        let sample = Sample { unit: round.unit, network, predictors, value: observation.value };
        by_level.entry(split.map_or(0, |factor| levels[factor])).or_default().push(sample);
    }
    let all: Vec<_> = by_level.values().flatten().copied().collect();
    let mean_of =
        |samples: &[Sample], index: usize| average(samples.iter().map(|sample| sample.predictors[index]));
    // Judged on the networks' means, so that one bad round does not make a predictor of noise.
    let used = [0, 1].map(|index| {
        let means: Vec<_> =
            grouped(&all, |sample| sample.network).filter_map(|group| mean_of(&group, index)).collect();
        range(means.into_iter()) >= PREDICTORS[index].least_range
    });
    let fits: Vec<_> =
        by_level.iter().map(|(&level, samples)| (level, samples, planes(samples, used))).collect();
    let trend = |predictor: usize| {
        let held = mean_of(&all, 1 - predictor)?;
        let mut lines: Vec<_> = fits
            .iter()
            .filter_map(|(level, samples, planes)| line(*level, samples, planes, predictor, held))
            .collect();
        let raw: Vec<_> = lines.iter().map(|line| Some(line.slope.test?.p)).collect();
        for (line, adjusted) in lines.iter_mut().zip(statistics::holm(&raw)) {
            line.holm = adjusted;
        }
        (!lines.is_empty()).then_some(Trend { predictor, adjusted: used[1 - predictor], split, lines })
    };
    (0..2).filter(|&predictor| used[predictor]).filter_map(trend).collect()
}

/// A fit for each unit whose own rounds span enough of the predictors.
fn planes(samples: &[Sample], used: [bool; 2]) -> Vec<Plane> {
    let spans = |own: &[Sample], index: usize| {
        range(own.iter().map(|sample| sample.predictors[index])) >= PREDICTORS[index].least_range
    };
    grouped(samples, |sample| sample.unit)
        .filter(|own| (0..2).all(|index| !used[index] || spans(own, index)))
        .filter_map(|own| {
            statistics::fit(
                &own.iter().map(|sample| (sample.predictors, sample.value)).collect::<Vec<_>>(),
                used,
            )
        })
        .collect()
}

fn line(level: usize, samples: &[Sample], planes: &[Plane], predictor: usize, held: f64) -> Option<Line> {
    let other = 1 - predictor;
    let slopes: Vec<_> = planes.iter().map(|plane| plane.slopes[predictor] * SLOPE_STEP).collect();
    let other_slope = average(planes.iter().map(|plane| plane.slopes[other]))?;
    let point = |group: Vec<Sample>| {
        let adjusted =
            |sample: &Sample| (sample.unit, sample.value + other_slope * (held - sample.predictors[other]));
        let x = average(group.iter().map(|sample| sample.predictors[predictor]))?;
        Some((x, statistics::mean(&unit_means(group.iter().map(adjusted)))?))
    };
    Some(Line {
        level,
        slope: statistics::mean(&slopes)?,
        intercept: average(planes.iter().map(|plane| plane.intercept))? + other_slope * held,
        holm: None,
        points: grouped(samples, |sample| sample.network).filter_map(point).collect(),
    })
}
