//! A deathmatch opponent. It hunts, strafes and fires in bursts, and takes cover to reload or when hurt.
//! It always knows roughly where its rival is, as if by ear, but fires only at one that it can see.

use std::time::Duration;

use farshot_frontend::Event;
use farshot_protocol::input::{Button, Turn};
use farshot_protocol::picture::{Aim, wrap_angle};
use farshot_protocol::time::Time;
use farshot_world::map::Map;
use farshot_world::pose::EYE_HEIGHT;
use farshot_world::scene::Scene;
use farshot_world::terrain::Terrain;
use glam::{Quat, Vec2, Vec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::Sight;
use super::hand::Hand;
use super::navigation::Floor;

const CHEST: Vec3 = Vec3::new(0.0, 1.25, 0.0);
/// From seeing its rival to firing: a relaxed player's.
const REACTION: Duration = Duration::from_millis(450);
/// The share of the gap to its mark that the aim closes each second, as a rate. It trails a strafing rival.
const AIM_RATE: f32 = 14.0;
/// Radians that its mark wanders from the chest, which makes it beatable.
const WOBBLE: f32 = 0.035;
const BURST: Duration = Duration::from_millis(350);
const BURST_CYCLE: Duration = Duration::from_millis(750);
/// It hides at this health, once a life, and with this few rounds left.
const HURT: u8 = 45;
const LOW_CLIP: u8 = 4;
const HIDE: Duration = Duration::from_millis(2500);
/// Metres within which it stops closing in and strafes.
const FIGHTING_RANGE: f32 = 12.0;

pub struct Opponent {
    terrain: Terrain,
    floor: Floor,
    random: Pcg32,
    hand: Hand,
    last_picture: Option<Time>,
    in_sight_since: Option<Time>,
    hiding_until: Option<Time>,
    has_fled: bool,
    /// The plan is made afresh at this time: a route, or failing that a way to strafe.
    plan_until: Option<Time>,
    route: Vec<Vec3>,
    strafe: f32,
    wobble: Vec2,
}

impl Opponent {
    pub fn new(map: &Map, seed: u64) -> Self {
        Self {
            terrain: Terrain::new(map),
            floor: Floor::new(map),
            random: Pcg32::seed_from_u64(seed),
            hand: Hand::default(),
            last_picture: None,
            in_sight_since: None,
            hiding_until: None,
            has_fled: false,
            plan_until: None,
            route: Vec::new(),
            strafe: 0.0,
            wobble: Vec2::ZERO,
        }
    }

    pub fn is_hiding(&self) -> bool {
        self.hiding_until.is_some()
    }

    pub fn see(&mut self, sight: &Sight) -> Vec<Event> {
        let Sight { feel, scene, .. } = *sight;
        let elapsed = feel.now.since(self.last_picture.replace(feel.now).unwrap_or(feel.now));
        let (eye, aim) = (scene.camera.eye, feel.unseen.applied_to(sight.aim));
        let distance = |feet: &Vec3| feet.distance(eye);
        let rival = scene
            .actors
            .iter()
            .map(|actor| actor.pose.feet)
            .min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let visible = rival.filter(|feet| self.terrain.is_clear(eye, feet + CHEST));
        self.in_sight_since = visible.map(|_| self.in_sight_since.unwrap_or(feel.now));

        self.weigh_cover(feel.now, scene);
        if self.plan_until.is_none_or(|until| feel.now >= until) {
            self.plan(feel.now, eye, rival, visible.is_some());
        }
        let heading = self.walk(eye, aim);

        let mark = match visible {
            Some(feet) => {
                Turn { yaw: self.wobble.x, pitch: self.wobble.y }.applied_to(Aim::along(feet + CHEST - eye))
            }
            None => heading.map_or(aim, Aim::along),
        };
        let gap = Vec2::new(wrap_angle(mark.yaw - aim.yaw), mark.pitch - aim.pitch);
        let step = gap * (1.0 - (-AIM_RATE * elapsed.as_secs_f32()).exp());
        self.hand.turn(feel.look, Turn { yaw: step.x, pitch: step.y });

        let watched = self.in_sight_since.and_then(|since| feel.now.since(since).checked_sub(REACTION));
        let in_burst =
            watched.is_some_and(|watched| watched.as_millis() % BURST_CYCLE.as_millis() < BURST.as_millis());
        self.hand.hold(Button::Fire, in_burst && gap.length() < 0.2 && scene.weapon.is_some());
        self.hand.take_events()
    }

    fn weigh_cover(&mut self, now: Time, scene: &Scene) {
        let hurt = scene.hud.health <= HURT;
        let must_reload = scene.hud.ammunition.is_some_and(|(rounds, _)| rounds <= LOW_CLIP);
        let newly_hurt = hurt && !std::mem::replace(&mut self.has_fled, true);
        self.has_fled &= hurt;
        if self.hiding_until.take_if(|until| now >= *until || scene.weapon.is_none()).is_some() {
            self.plan_until = None;
        } else if self.hiding_until.is_none() && scene.weapon.is_some() && (newly_hurt || must_reload) {
            (self.hiding_until, self.plan_until) = (Some(now + HIDE), None);
            self.hand.tap(Button::Reload);
        }
    }

    fn plan(&mut self, now: Time, eye: Vec3, rival: Option<Vec3>, in_sight: bool) {
        self.plan_until = Some(now + Duration::from_millis(self.random.random_range(450..1100)));
        self.wobble =
            Vec2::new(self.random.random_range(-WOBBLE..WOBBLE), self.random.random_range(-WOBBLE..WOBBLE));
        self.strafe = if self.is_hiding() || !in_sight {
            0.0
        } else if self.strafe > 0.0 {
            -1.0
        } else {
            1.0
        };
        let sees = |spot: Vec3, feet: Vec3| self.terrain.is_clear(spot + Vec3::Y * EYE_HEIGHT, feet + CHEST);
        self.route = match rival {
            Some(feet) if self.is_hiding() => {
                // Both shoulders must be hidden, not just the middle.
                let shoulder = |spot: Vec3| (spot - feet).cross(Vec3::Y).normalize_or_zero() * 0.5;
                self.floor.route(eye, |spot| {
                    !sees(feet, spot + shoulder(spot)) && !sees(feet, spot - shoulder(spot))
                })
            }
            Some(feet) if in_sight && feet.distance(eye) < FIGHTING_RANGE => Vec::new(),
            Some(feet) => {
                self.floor.route(eye, |spot| spot.distance(feet) < FIGHTING_RANGE / 3.0 && sees(spot, feet))
            }
            None if self.route.is_empty() => {
                let away = self.random.random_range(4.0..10.0);
                let side =
                    Quat::from_rotation_y(self.random.random_range(0.0..std::f32::consts::TAU)) * Vec3::X;
                self.floor.route(eye, |spot| (spot - eye).dot(side) > away)
            }
            None => std::mem::take(&mut self.route),
        };
    }

    /// Holds the keys for the route or the strafe. Returns the way that the route leads.
    fn walk(&mut self, eye: Vec3, aim: Aim) -> Option<Vec3> {
        let towards = |waypoint: &Vec3| (waypoint - eye).with_y(0.0);
        while self.route.pop_if(|waypoint| towards(waypoint).length() < 0.4).is_some() {}
        let wish = match self.route.last() {
            Some(waypoint) => Quat::from_rotation_y(-aim.yaw) * towards(waypoint).normalize(),
            None => Vec3::X * self.strafe,
        };
        // Keys give eight directions, so each is held within 67.5° of the wish.
        let key = |amount: f32| if amount.abs() > 0.38 { amount } else { 0.0 };
        self.hand.steer(Button::Forward, Button::Back, key(-wish.z));
        self.hand.steer(Button::Right, Button::Left, key(wish.x));
        self.route.iter().rev().take(5).next_back().map(towards)
    }
}
