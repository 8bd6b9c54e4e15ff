//! tc's three loss models.

use super::random::{Chance, Draws};

#[derive(Clone, Copy)]
pub(crate) enum Loss {
    Random(Chance),
    /// `pXY` is the chance of going from state X to state Y, numbered as in [`LossState`].
    FourState {
        p13: f64,
        p31: f64,
        p32: f64,
        p23: f64,
        p14: f64,
    },
    /// `p` enters the bad state and `r` leaves it. `bad` and `good` are the losses in each (1-h and 1-k).
    GilbertElliott {
        p: f64,
        r: f64,
        bad: f64,
        good: f64,
    },
}

/// Gilbert-Elliott uses only `Good` and `Burst`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LossState {
    Good = 1,
    GoodWithinBurst = 2,
    Burst = 3,
    IsolatedLoss = 4,
}

impl Loss {
    pub(super) fn strikes(&self, state: &mut LossState, draws: &mut Draws) -> bool {
        use LossState::*;
        match *self {
            Loss::Random(chance) => draws.happens(chance),
            Loss::FourState { p13, p31, p32, p23, p14 } => {
                let draw = draws.independent();
                *state = match *state {
                    Good if draw < p14 => IsolatedLoss,
                    Good if draw < p14 + p13 => Burst,
                    GoodWithinBurst if draw < p23 => Burst,
                    Burst if draw < p32 => GoodWithinBurst,
                    Burst if draw < p32 + p31 => Good,
                    IsolatedLoss => Good,
                    unchanged => unchanged,
                };
                matches!(state, Burst | IsolatedLoss)
            }
            Loss::GilbertElliott { p, r, bad, good } => {
                let (leave, other, loss) = if *state == Good { (p, Burst, good) } else { (r, Good, bad) };
                if draws.independent() < leave {
                    *state = other;
                }
                draws.independent() < loss
            }
        }
    }

    /// The share of packets lost in the long run.
    pub(super) fn mean(&self) -> f64 {
        // A state that is never left outweighs the others, without a division by zero.
        let ratio = |enter: f64, leave: f64| enter / leave.max(1e-30);
        match *self {
            Loss::Random(chance) => chance.probability,
            Loss::FourState { p13, p31, p32, p23, p14 } => {
                let burst = ratio(p13, p31);
                (burst + p14) / (1.0 + burst * ratio(p32, p23) + burst + p14)
            }
            Loss::GilbertElliott { p, r, bad, good } => (good + bad * ratio(p, r)) / (1.0 + ratio(p, r)),
        }
    }
}
