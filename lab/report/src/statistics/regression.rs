//! Least squares on one or two predictors.

use super::average;

/// Past this squared correlation between the predictors, a slope's variance is over twenty times what it
/// would be alone, and their effects cannot be told apart.
const MOST_SHARED_VARIANCE: f64 = 0.95;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    pub intercept: f64,
    pub slopes: [f64; 2],
}

/// Fits y to the predictors that are `used`, and gives the other a slope of zero. `None` if they do not vary,
/// or vary only together.
pub fn fit(points: &[([f64; 2], f64)], used: [bool; 2]) -> Option<Plane> {
    let rows = || points.iter().map(|&([first, second], y)| [first, second, y]);
    let mean = |column: usize| average(rows().map(|row| row[column]));
    let means = [mean(0)?, mean(1)?, mean(2)?];
    let sum = |a: usize, b: usize| rows().map(|row| (row[a] - means[a]) * (row[b] - means[b])).sum::<f64>();
    let slopes = if used == [true, true] {
        let determinant = sum(0, 0) * sum(1, 1) - sum(0, 1).powi(2);
        if determinant <= (1.0 - MOST_SHARED_VARIANCE) * sum(0, 0) * sum(1, 1) {
            return None;
        }
        [(0, 1), (1, 0)]
            .map(|(own, other)| (sum(own, 2) * sum(other, other) - sum(other, 2) * sum(0, 1)) / determinant)
    } else {
        [0, 1].map(|own| if used[own] { sum(own, 2) / sum(own, own) } else { 0.0 })
    };
    let intercept = means[2] - slopes[0] * means[0] - slopes[1] * means[1];
    intercept.is_finite().then_some(Plane { intercept, slopes })
}
