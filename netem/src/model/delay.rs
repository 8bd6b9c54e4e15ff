//! Delay with jitter, in the shapes of tc's distribution tables.

use std::{sync::Arc, time::Duration};

use super::random::Draws;

/// tc's tables hold 16-bit values in 8,192ths of the jitter, so they end at four times the jitter.
const TABLE_REACH: f64 = 4.0;

#[derive(Clone, Copy)]
pub(crate) struct Delay {
    pub mean: Duration,
    pub jitter: Duration,
    pub correlation: f64,
}

impl Delay {
    /// A delay that would be negative is zero.
    pub(super) fn draw(&self, distribution: &Distribution, draws: &mut Draws) -> Duration {
        if self.jitter.is_zero() {
            return self.mean;
        }
        let deviation = distribution.quantile(draws.correlated(self.correlation));
        let nanoseconds = self.mean.as_nanos() as f64 + deviation * self.jitter.as_nanos() as f64;
        Duration::from_nanos(nanoseconds as u64)
    }
}

/// Deviations from the mean delay, in units of the jitter.
#[derive(Clone)]
pub(crate) enum Distribution {
    Uniform,
    Normal,
    Pareto,
    ParetoNormal,
    /// Equally likely values. Never empty.
    Table(Arc<[f64]>),
}

impl Distribution {
    fn quantile(&self, share: f64) -> f64 {
        match self {
            Distribution::Uniform => 2.0 * share - 1.0,
            Distribution::Normal => normal_quantile(share),
            Distribution::Pareto => pareto_quantile(share),
            Distribution::ParetoNormal => 0.25 * normal_quantile(share) + 0.75 * pareto_quantile(share),
            Distribution::Table(values) => values[(share * values.len() as f64) as usize],
        }
    }
}

/// Abramowitz and Stegun, *Handbook of Mathematical Functions*, 26.2.23: within 0.00045.
fn normal_quantile(share: f64) -> f64 {
    let tail = share.min(1.0 - share).max(f64::MIN_POSITIVE);
    let t = (-2.0 * tail.ln()).sqrt();
    let correction =
        (2.515517 + t * (0.802853 + t * 0.010328)) / (1.0 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
    (t - correction).min(TABLE_REACH).copysign(share - 0.5)
}

/// Shape 3, less its mean of 1.5, and scaled as tc's table is.
fn pareto_quantile(share: f64) -> f64 {
    (((1.0 - share).cbrt().recip() - 1.5) * 4.0 / 3.0).min(TABLE_REACH)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distributions_match_the_quantiles_of_the_tables_in_iproute2() {
        let shares = [0.1, 0.25, 0.5, 0.75, 0.9, 0.99];
        for (distribution, quantiles) in [
            (Distribution::Normal, [-1.282, -0.675, 0.0, 0.674, 1.280, 2.318]),
            (Distribution::Pareto, [-0.619, -0.533, -0.320, 0.116, 0.869, 4.0]),
            (Distribution::ParetoNormal, [-0.785, -0.568, -0.240, 0.255, 0.972, 3.579]),
        ] {
            for (share, expected) in shares.into_iter().zip(quantiles) {
                assert!((distribution.quantile(share) - expected).abs() < 0.01, "{share}: {expected}");
            }
        }
    }
}
