//! The order in which each row meets the conditions.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;
use strum::{Display, VariantArray};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Order {
    /// A Williams square: each condition takes each place, and follows each other condition, equally often.
    Latin,
    Random,
    Fixed,
}

/// A seed that is unrelated to those of any other `parts`. The steps are SplitMix64's.
pub(crate) fn derive_seed(parts: &[u64]) -> u64 {
    parts.iter().fold(0, |state: u64, part| {
        let mixed = (state ^ part).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    })
}

/// The rows in a Williams square. An odd one needs its mirror image too.
pub(crate) fn square_rows(conditions: usize) -> usize {
    if conditions % 2 == 1 && conditions > 1 { 2 * conditions } else { conditions }
}

fn shuffled(count: usize, seed: &[u64]) -> Vec<usize> {
    let mut indices: Vec<_> = (0..count).collect();
    indices.shuffle(&mut Pcg64::seed_from_u64(derive_seed(seed)));
    indices
}

impl Order {
    /// The indices of `count` conditions for one `pass` through them by `row`.
    pub(crate) fn arrange(self, count: usize, seed: u64, row: usize, pass: usize) -> Vec<usize> {
        match self {
            Self::Fixed => (0..count).collect(),
            Self::Random => shuffled(count, &[seed, row as u64, pass as u64]),
            Self::Latin => {
                // A square's rows step through neighbouring symbols, and neighbours in a plan share levels.
                // Dealing the conditions to the symbols at random keeps a factor from drifting with time.
                let symbols = shuffled(count, &[seed]);
                let row = (row + pass) % square_rows(count);
                let zigzag =
                    |place: usize| if place % 2 == 1 { place.div_ceil(2) } else { count - place / 2 };
                let mut order: Vec<_> =
                    (0..count).map(|place| symbols[(zigzag(place) + row) % count]).collect();
                if row >= count {
                    order.reverse();
                }
                order
            }
        }
    }
}
