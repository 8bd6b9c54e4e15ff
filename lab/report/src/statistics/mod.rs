//! Intervals, tests and slopes. Every value passed in belongs to a different, independent unit.

mod regression;

use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

pub use regression::{Plane, fit};

pub const ALPHA: f64 = 0.05;
/// The standard normal distribution's 97.5th percentile.
const Z: f64 = 1.959_963_984_540_054;
/// A deviation this small beside the values is rounding, and would give a t statistic of 10^15.
const ROUNDING: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interval {
    T(f64, f64),
    /// Over the shots of a single run.
    Wilson(f64, f64),
    OneUnit,
    NoSpread,
}

impl Interval {
    pub fn bounds(self) -> Option<(f64, f64)> {
        match self {
            Self::T(low, high) | Self::Wilson(low, high) => Some((low, high)),
            Self::OneUnit | Self::NoSpread => None,
        }
    }
}

/// A mean or a difference of means, with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub value: f64,
    pub interval: Interval,
    pub units: usize,
    /// Against zero. There is none without spread to measure the value by.
    pub test: Option<Test>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Test {
    pub t: f64,
    pub freedom: f64,
    /// Two-sided.
    pub p: f64,
    /// Cohen's d_z from [`mean`], Hedges' g from [`welch`].
    pub effect: f64,
}

impl Estimate {
    fn untested(value: f64, interval: Interval, units: usize) -> Self {
        Self { value, interval, units, test: None }
    }

    fn tested(value: f64, error: f64, freedom: f64, effect: f64, units: usize) -> Option<Self> {
        let distribution = StudentsT::new(0.0, 1.0, freedom).ok()?;
        let reach = error * distribution.inverse_cdf(1.0 - ALPHA / 2.0);
        let t = value / error;
        let test = Test { t, freedom, p: (2.0 * distribution.sf(t.abs())).min(1.0), effect };
        Some(Self { value, interval: Interval::T(value - reach, value + reach), units, test: Some(test) })
    }
}

pub fn average(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    Some(values.into_iter().mean()).filter(|mean| mean.is_finite())
}

fn has_spread(values: &[f64]) -> bool {
    values.std_dev() > ROUNDING * values.abs_max().max(1.0)
}

/// The mean and its one-sample t test. Given each unit's difference, this is the paired test.
pub fn mean(values: &[f64]) -> Option<Estimate> {
    let (value, units) = (average(values.iter().copied())?, values.len());
    if units == 1 {
        return Some(Estimate::untested(value, Interval::OneUnit, units));
    }
    if !has_spread(values) {
        return Some(Estimate::untested(value, Interval::NoSpread, units));
    }
    let (deviation, count) = (values.std_dev(), units as f64);
    Estimate::tested(value, deviation / count.sqrt(), count - 1.0, value / deviation, units)
}

/// `second` less `first`, for separate groups whose variances may differ.
pub fn welch(first: &[f64], second: &[f64]) -> Option<Estimate> {
    let value = average(second.iter().copied())? - average(first.iter().copied())?;
    let units = first.len() + second.len();
    if first.len() == 1 || second.len() == 1 {
        return Some(Estimate::untested(value, Interval::OneUnit, units));
    }
    if !has_spread(first) && !has_spread(second) {
        return Some(Estimate::untested(value, Interval::NoSpread, units));
    }
    let over_both = |term: fn(f64, f64) -> f64| -> f64 {
        [first, second].iter().map(|group| term(group.variance(), group.len() as f64)).sum()
    };
    let squared_error = over_both(|variance, count| variance / count);
    let freedom =
        squared_error.powi(2) / over_both(|variance, count| (variance / count).powi(2) / (count - 1.0));
    let pooled = (over_both(|variance, count| variance * (count - 1.0)) / (units as f64 - 2.0)).sqrt();
    let small_sample_correction = 1.0 - 3.0 / (4.0 * units as f64 - 9.0);
    Estimate::tested(value, squared_error.sqrt(), freedom, small_sample_correction * value / pooled, units)
}

/// The percentage of one run's shots that count, with Wilson's score interval.
pub fn wilson(percent: f64, shots: f64) -> Estimate {
    let (share, weight) = (percent / 100.0, Z * Z / shots);
    let centre = (share + weight / 2.0) / (1.0 + weight);
    let reach = Z * ((share * (1.0 - share) + weight / 4.0) / shots).sqrt() / (1.0 + weight);
    let bound = |share: f64| 100.0 * share.clamp(0.0, 1.0);
    Estimate::untested(percent, Interval::Wilson(bound(centre - reach), bound(centre + reach)), 1)
}

/// Holm's adjusted p values, in the order given. What could not be tested still counts towards the family's
/// size, so that a lack of spread in one comparison never makes another easier to pass.
pub fn holm(family: &[Option<f64>]) -> Vec<Option<f64>> {
    let mut ranked: Vec<_> =
        family.iter().enumerate().filter_map(|(index, p)| Some((index, (*p)?))).collect();
    ranked.sort_by(|a, b| a.1.total_cmp(&b.1));
    let mut adjusted = vec![None; family.len()];
    let mut highest = 0.0_f64;
    for (rank, (index, p)) in ranked.into_iter().enumerate() {
        highest = highest.max(p * (family.len() - rank) as f64).min(1.0);
        adjusted[index] = Some(highest);
    }
    adjusted
}
