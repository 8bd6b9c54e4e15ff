//! The duel's five shooters. Which way of compensating wins depends on how the shooter aims.

mod crossing;
mod flick;
mod tracking;

use std::collections::VecDeque;
use std::time::Duration;

use farshot_frontend::Event;
use farshot_protocol::input::{Button, Turn};
use farshot_protocol::messages::Course;
use farshot_protocol::time::Time;
use farshot_world::DUEL_DISTANCE;
use farshot_world::movement::RUN_SPEED;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg32;
use serde::Serialize;

use super::hand::Hand;
use super::{Feel, Sighting};

const TARGET_WIDTH: f32 = 0.7;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum ShooterKind {
    /// Holds still, and clicks as the target crosses.
    Ambush,
    /// Keeps the shown crosshair on a moving target.
    Track,
    /// Strafes, and clicks as the crosshair crosses a still target.
    StrafePast,
    /// Strafes alongside the target.
    StrafeWith,
    /// Snaps to a still target, and clicks before the video catches up.
    Flick,
}

impl ShooterKind {
    /// The target's course. Its turns lie far enough out that a shot judged `latency` late does not meet it
    /// on its way back.
    pub fn course(self, latency: Duration) -> Course {
        let lead = RUN_SPEED * latency.as_secs_f32();
        match self {
            Self::Ambush => Course::Shuttle { reach: (lead / 2.0 + 1.5).clamp(2.4, 9.0) },
            Self::Track => Course::Circle,
            Self::StrafeWith => Course::Shuttle { reach: tracking::HALF_RUN + 3.0 + lead },
            Self::StrafePast | Self::Flick => Course::Still,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Technique {
    /// Spreads the aim evenly over one target width to each side of the centre.
    pub sweep: bool,
    /// From the picture that prompts a click to the click.
    pub reaction: Duration,
    /// The standard deviation of a sideways error in each shot's aim, in radians.
    pub noise: f32,
}

/// What every behaviour works with. Angles are in radians, positive to the left.
struct Stance {
    hand: Hand,
    random: Pcg32,
    technique: Technique,
    /// Where the next shot wants the target's centre, from the crosshair.
    wanted: f32,
    /// When each decided click is to be made.
    clicks: VecDeque<Time>,
}

impl Stance {
    fn turn_to(&mut self, feel: &Feel, yaw: f32) {
        self.hand.turn(feel.look, Turn { yaw: yaw - self.hand.yaw, pitch: 0.0 });
    }

    /// The yaw at which the hand would have the crosshair on something seen at `bearing`.
    fn yaw_of(&self, feel: &Feel, bearing: f32) -> f32 {
        self.hand.yaw - feel.unseen.yaw + bearing
    }

    fn shoot(&mut self, now: Time) {
        self.clicks.push_back(now + self.technique.reaction);
        self.choose_aim();
    }

    fn choose_aim(&mut self) {
        let sweep =
            if self.technique.sweep { self.random.random_range(-TARGET_WIDTH..TARGET_WIDTH) } else { 0.0 };
        self.wanted = (sweep / DUEL_DISTANCE).atan()
            + self.technique.noise * self.random.sample::<f32, _>(StandardNormal);
    }
}

trait Behaviour {
    /// `bearing` is that of the target's centre, if the picture shows it.
    fn act(&mut self, stance: &mut Stance, feel: &Feel, bearing: Option<f32>);
}

pub struct Shooter {
    stance: Stance,
    behaviour: Box<dyn Behaviour>,
}

impl Shooter {
    pub fn new(kind: ShooterKind, technique: Technique, seed: u64) -> Self {
        let random = Pcg32::seed_from_u64(seed);
        let mut stance =
            Stance { hand: Hand::default(), random, technique, wanted: 0.0, clicks: VecDeque::new() };
        stance.choose_aim();
        let behaviour: Box<dyn Behaviour> = match kind {
            ShooterKind::Ambush => Box::<crossing::Ambush>::default(),
            ShooterKind::StrafePast => Box::<crossing::StrafePast>::default(),
            ShooterKind::Track => Box::<tracking::Track>::default(),
            ShooterKind::StrafeWith => Box::<tracking::StrafeWith>::default(),
            ShooterKind::Flick => Box::<flick::Flick>::default(),
        };
        Self { stance, behaviour }
    }

    /// Answers one picture. Unless `armed`, it goes through the motions without clicking. A click is the
    /// last of the events, so that it follows any turn.
    pub fn see(&mut self, feel: &Feel, sighting: Option<Sighting>, armed: bool) -> Vec<Event> {
        self.behaviour.act(&mut self.stance, feel, sighting.map(|sighting| sighting.bearing()));
        if self.stance.clicks.pop_front_if(|due| *due <= feel.now).is_some() && armed {
            self.stance.hand.tap(Button::Fire);
        }
        self.stance.hand.take_events()
    }
}

/// The angle that `metres` make at the target's distance.
fn at_target(metres: f32) -> f32 {
    metres / DUEL_DISTANCE
}
