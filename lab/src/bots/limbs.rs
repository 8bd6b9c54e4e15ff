//! How a bot walks a route and turns to a mark, through any of the cameras.

use std::f32::consts::FRAC_PI_2;
use std::time::Duration;

use farshot_protocol::input::{Button, Turn};
use farshot_protocol::picture::{Aim, wrap_angle};
use farshot_protocol::time::Time;
use farshot_protocol::variables::Perspective;
use farshot_world::perspective::shot_origin;
use farshot_world::pose::EYE_HEIGHT;
use farshot_world::terrain::Terrain;
use glam::{Quat, Vec2, Vec3};

use super::hand::Hand;
use super::{Feel, Sight};

/// The share of the gap to its mark that the aim closes each second, as a rate. It trails a strafing rival.
const AIM_RATE: f32 = 14.0;
/// Waypoints among which it looks for the nearest, since a late picture makes it overshoot some.
const OVERSHOOT: usize = 8;
/// Waypoints beyond the nearest that it walks to, and that it looks at.
const STEER_AHEAD: usize = 2;
const LOOK_AHEAD: usize = 5;
/// Metres from the last waypoint at which it has arrived.
const ARRIVED: f32 = 0.4;
/// It is caught if it has not gone this many metres in this time.
const HEADWAY: f32 = 0.7;
const SNAGGED: Duration = Duration::from_millis(500);

/// The bot's own body, as a picture shows it.
#[derive(Clone, Copy)]
pub(super) struct Stance {
    pub feel: Feel,
    pub eye: Vec3,
    /// With the turning that the picture does not show yet.
    pub aim: Aim,
    /// Where its shots start.
    pub origin: Vec3,
    perspective: Perspective,
}

impl Stance {
    pub fn of(sight: &Sight, terrain: &Terrain) -> Self {
        let (camera, own) = (sight.scene.camera, sight.scene.own.map(|own| own.pose));
        let (eye, aim) =
            own.map_or((camera.eye, sight.aim), |own| (own.feet + Vec3::Y * EYE_HEIGHT, own.aim));
        let (aim, perspective) = (sight.feel.unseen.applied_to(aim), camera.perspective);
        let origin = if own.is_some() { shot_origin(perspective, terrain, eye, aim) } else { eye };
        Self { feel: sight.feel, eye, aim, origin, perspective }
    }
}

#[derive(Default)]
pub(super) struct Limbs {
    pub hand: Hand,
    /// With the next waypoint last.
    pub route: Vec<Vec3>,
    /// Without a route: to the right if positive, and to the left if negative.
    pub strafe: f32,
    last_turn: Option<Time>,
    /// Where it was when it last made headway, and when.
    headway: (Vec3, Time),
}

impl Limbs {
    /// Holds the keys for the route or the strafe. Returns the way that the route leads.
    pub fn walk(&mut self, stance: &Stance) -> Option<Aim> {
        let towards = |waypoint: &Vec3| (waypoint - stance.eye).with_y(0.0);
        let next =
            self.route.iter().map(|waypoint| towards(waypoint).length()).enumerate().rev().take(OVERSHOOT);
        if let Some((index, distance)) = next.min_by(|first, second| first.1.total_cmp(&second.1)) {
            self.route.truncate(if index == 0 && distance < ARRIVED { 0 } else { index + 1 });
        }
        let detour = self.detour(stance);
        let ahead = |waypoints: usize| self.route.iter().rev().take(waypoints + 1).next_back().map(towards);
        let wish =
            ahead(STEER_AHEAD).map_or(stance.aim.rotation() * Vec3::X * self.strafe, Vec3::normalize_or_zero);
        let wish = Quat::from_rotation_y(detour) * wish;
        let keys_yaw = if stance.perspective == Perspective::Overhead { 0.0 } else { stance.aim.yaw };
        let wish = Quat::from_rotation_y(-keys_yaw) * wish;
        // Keys give eight directions, so each is held within 67.5° of the wish.
        let key = |amount: f32| if amount.abs() > 0.38 { amount } else { 0.0 };
        self.hand.steer(Button::Forward, Button::Back, key(-wish.z));
        self.hand.steer(Button::Right, Button::Left, key(wish.x));
        ahead(LOOK_AHEAD).map(Aim::along)
    }

    /// Radians off its route at which to walk. Caught on a corner, it tries one side and then the other.
    fn detour(&mut self, Stance { feel, eye, .. }: &Stance) -> f32 {
        if self.route.is_empty() || self.headway.0.distance(*eye) > HEADWAY {
            self.headway = (*eye, feel.now);
        }
        match feel.now.since(self.headway.1).div_duration_f32(SNAGGED + feel.round_trip) as u32 {
            0 => 0.0,
            tries if tries % 2 == 1 => FRAC_PI_2,
            _ => -FRAC_PI_2,
        }
    }

    /// Turns part of the way to `mark`. Returns the radians that there were to go.
    pub fn turn(&mut self, Stance { feel, aim, .. }: &Stance, mark: Aim) -> f32 {
        let elapsed = self.last_turn.replace(feel.now).map_or(Duration::ZERO, |last| feel.now.since(last));
        let pitch = mark.pitch.clamp(-feel.look.pitch_limit, feel.look.pitch_limit);
        let gap = Vec2::new(wrap_angle(mark.yaw - aim.yaw), pitch - aim.pitch);
        let step = gap * (1.0 - (-AIM_RATE * elapsed.as_secs_f32()).exp());
        self.hand.turn(feel.look, Turn { yaw: step.x, pitch: step.y });
        gap.length()
    }
}
