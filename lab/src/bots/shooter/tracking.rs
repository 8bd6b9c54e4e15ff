//! Shooters who keep the shown crosshair on the target.

use std::ops::Range;
use std::time::Duration;

use farshot_protocol::input::Button;
use farshot_protocol::time::Time;
use farshot_world::DUEL_DISTANCE;
use farshot_world::movement::{GROUND_ACCELERATION, RUN_SPEED};

use super::{Behaviour, Feel, Stance, at_target};

/// Metres off the mark within which a tracker clicks.
const STEADY: f32 = 0.08;
/// The wait after a shot, beyond the round trip, for the picture to show the next aim.
const SETTLE: Duration = Duration::from_millis(200);
/// The share of the shown error that each picture adds to the lead. It is stable with 50 pictures in flight.
const LEARNING: f32 = 0.03;
/// Radians turned per picture in search of a target that is out of view: faster than it circles.
const SEARCH: f32 = -0.035;
/// Metres that a strafer runs to each side of the start.
pub(super) const HALF_RUN: f32 = 15.0;
/// From a key to its first picture, beyond the round trip.
const PIPELINE: Duration = Duration::from_millis(20);

/// The picture lags the hand, so the hand must lead the target. It learns how far from the error it sees.
#[derive(Default)]
pub(super) struct Track {
    lead: f32,
    settled: Option<Time>,
}

impl Track {
    fn follow(&mut self, stance: &mut Stance, feel: &Feel, bearing: f32) {
        let error = bearing - stance.wanted;
        let settling = feel.now + feel.round_trip + SETTLE;
        let settled = feel.now >= *self.settled.get_or_insert(settling);
        if settled {
            self.lead += LEARNING * error;
        }
        stance.turn_to(feel, stance.yaw_of(feel, error) + self.lead);
        if settled && error.abs() <= at_target(STEADY) {
            self.settled = Some(settling + stance.technique.reaction);
            stance.shoot(feel.now);
        }
    }
}

impl Behaviour for Track {
    fn act(&mut self, stance: &mut Stance, feel: &Feel, bearing: Option<f32>) {
        match bearing {
            Some(bearing) => self.follow(stance, feel, bearing),
            None => {
                *self = Self::default();
                stance.turn_to(feel, stance.hand.yaw + SEARCH);
            }
        }
    }
}

/// Waits for the target like a relay runner, runs beside it, and stops before it turns.
#[derive(Default)]
pub(super) struct StrafeWith {
    track: Track,
    /// From when the picture shows the shooter at speed, until the key is let go.
    run: Option<Range<Time>>,
    /// Towards the left if positive. The first run goes whichever way the target does, and is half as long.
    last_direction: Option<f32>,
    /// The target's offset in the picture before, in metres to the left.
    last_offset: Option<f32>,
}

impl StrafeWith {
    fn await_target(&mut self, stance: &mut Stance, feel: &Feel, offset: f32) {
        let lag = (feel.round_trip + PIPELINE).as_secs_f32() + RUN_SPEED / GROUND_ACCELERATION / 2.0;
        let (lead, direction) = (RUN_SPEED * lag, -offset.signum());
        let arriving =
            self.last_offset.replace(offset).is_some_and(|last| last.abs() > lead && offset.abs() <= lead);
        if arriving && self.last_direction != Some(direction) {
            let metres =
                if self.last_direction.replace(direction).is_some() { 2.0 * HALF_RUN } else { HALF_RUN };
            self.run = Some(
                feel.now + feel.round_trip + SETTLE..feel.now + Duration::from_secs_f32(metres / RUN_SPEED),
            );
            stance.hand.steer(Button::Left, Button::Right, direction);
        }
    }
}

impl Behaviour for StrafeWith {
    fn act(&mut self, stance: &mut Stance, feel: &Feel, bearing: Option<f32>) {
        match (&self.run, bearing) {
            (Some(run), _) if feel.now >= run.end => {
                *self = Self { last_direction: self.last_direction, ..Self::default() };
                stance.hand.steer(Button::Left, Button::Right, 0.0);
                stance.turn_to(feel, 0.0);
            }
            (Some(run), Some(bearing)) if feel.now >= run.start => self.track.follow(stance, feel, bearing),
            (None, Some(bearing)) => {
                self.await_target(stance, feel, DUEL_DISTANCE * stance.yaw_of(feel, bearing).tan())
            }
            _ => {}
        }
    }
}
