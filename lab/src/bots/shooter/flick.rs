//! The shooter who aims ahead of the video.

use std::time::Duration;

use farshot_protocol::time::Time;
use rand::RngExt;

use super::{Behaviour, Feel, Stance};

/// Radians that a flick covers: 10° to 20°.
const SWING: std::ops::Range<f32> = 0.175..0.35;
/// The pause at each end, beyond the round trip, by which the picture and the server have both caught up.
const REST: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) enum Flick {
    #[default]
    Start,
    Away {
        until: Time,
    },
    /// The next picture prompts the click, whatever it shows.
    Snapped,
    Holding {
        until: Time,
    },
}

impl Behaviour for Flick {
    fn act(&mut self, stance: &mut Stance, feel: &Feel, bearing: Option<f32>) {
        let rested = feel.now + feel.round_trip + REST;
        match (&*self, bearing) {
            (Self::Snapped, _) => {
                stance.shoot(feel.now);
                *self = Self::Holding { until: feel.now + stance.technique.reaction + REST / 2 };
            }
            (Self::Away { until } | Self::Holding { until }, _) if feel.now < *until => {}
            (Self::Away { .. }, Some(bearing)) => {
                stance.turn_to(feel, stance.yaw_of(feel, bearing - stance.wanted));
                *self = Self::Snapped;
            }
            _ => {
                let swing =
                    stance.random.random_range(SWING) * if stance.random.random() { 1.0 } else { -1.0 };
                stance.turn_to(feel, swing);
                *self = Self::Away { until: rested };
            }
        }
    }
}
