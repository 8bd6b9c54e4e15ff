//! Seeded random numbers with a chosen correlation.

use rand::{Rng, RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// A seed for the `stream`th user of `seed`, unrelated to every other user's.
pub(crate) fn derive_seed(seed: u64, stream: u64) -> u64 {
    let scrambled = Pcg64Mcg::seed_from_u64(seed).next_u64();
    Pcg64Mcg::seed_from_u64(scrambled ^ stream).next_u64()
}

/// How often something happens to a packet, and how much that follows the packet before.
#[derive(Clone, Copy, Default)]
pub(crate) struct Chance {
    pub probability: f64,
    pub correlation: f64,
}

/// Uniform numbers from 0 up to 1.
pub(super) struct Draws {
    generator: Pcg64Mcg,
    last: f64,
}

impl Draws {
    pub fn new(seed: u64) -> Draws {
        let mut generator = Pcg64Mcg::seed_from_u64(seed);
        Draws { last: generator.random(), generator }
    }

    pub fn independent(&mut self) -> f64 {
        self.generator.random()
    }

    /// Repeats the last number with probability `correlation`. Anything computed from the numbers then has
    /// exactly that correlation and keeps its distribution. Linux averages each number with the last
    /// instead, which thins the tails, so that its `loss 1% 25%` loses almost nothing.
    pub fn correlated(&mut self, correlation: f64) -> f64 {
        if correlation == 0.0 || self.independent() >= correlation {
            self.last = self.independent();
        }
        self.last
    }

    pub fn happens(&mut self, chance: Chance) -> bool {
        chance.probability > 0.0 && self.correlated(chance.correlation) < chance.probability
    }
}
