//! Shooters who hold the mouse still and time their click.

use farshot_protocol::input::Button;
use rand::RngExt;

use super::{Behaviour, Feel, Stance, at_target};

/// A little over half of what the target moves in a frame at 60 fps, so one frame of each pass is this near.
const NEAREST_FRAME: f32 = 0.055;
/// A pass that a stall hid until the target was this far beyond the mark is let go.
const TOO_LATE: f32 = 0.2;
/// How far past the mark the target must be before the next pass counts, and a strafer turns back.
const CLEAR: f32 = 1.5;

/// Clicks once on each pass, on the picture that is nearest the mark.
#[derive(Default)]
struct Timing {
    /// The side on which the target waits or approaches, while a click is owed.
    side: Option<f32>,
}

impl Timing {
    fn watch(&mut self, stance: &mut Stance, feel: &Feel, bearing: f32) {
        let gap = bearing - stance.wanted;
        match self.side {
            Some(side) if gap * side <= at_target(NEAREST_FRAME) => {
                self.side = None;
                if gap.abs() <= at_target(TOO_LATE) {
                    stance.shoot(feel.now);
                }
            }
            None if bearing.abs() > at_target(CLEAR) => {
                self.side = Some(gap.signum());
                // Every pass would otherwise show the target at the same few places, a frame's travel apart.
                if stance.technique.sweep {
                    let yaw = at_target(stance.random.random_range(-NEAREST_FRAME..NEAREST_FRAME));
                    stance.turn_to(feel, yaw);
                }
            }
            _ => {}
        }
    }
}

#[derive(Default)]
pub(super) struct Ambush(Timing);

impl Behaviour for Ambush {
    fn act(&mut self, stance: &mut Stance, feel: &Feel, bearing: Option<f32>) {
        if let Some(bearing) = bearing {
            self.0.watch(stance, feel, bearing);
        }
    }
}

#[derive(Default)]
pub(super) struct StrafePast {
    timing: Timing,
    /// The side on which the target was last clear of the crosshair.
    side: Option<f32>,
}

impl Behaviour for StrafePast {
    fn act(&mut self, stance: &mut Stance, feel: &Feel, bearing: Option<f32>) {
        if let Some(bearing) = bearing {
            self.timing.watch(stance, feel, bearing);
            self.side = Some(bearing).filter(|bearing| bearing.abs() > at_target(CLEAR)).or(self.side);
        }
        stance.hand.steer(Button::Left, Button::Right, self.side.unwrap_or(1.0));
    }
}
