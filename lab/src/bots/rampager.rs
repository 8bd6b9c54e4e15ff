//! The rampage bot. It strafes while it fights the nearest robot in sight, and otherwise makes for a power-up, a
//! robot left in its room, or the next room. It fires when the reticle says so.

use std::time::Duration;

use farshot_frontend::Event;
use farshot_protocol::input::{Button, Turn};
use farshot_protocol::picture::Aim;
use farshot_protocol::time::Time;
use farshot_world::ballistics::CHEST;
use farshot_world::map::PlacedRoom;
use farshot_world::pose::Figure;
use farshot_world::scene::Scene;
use farshot_world::stage::is_within;
use farshot_world::terrain::Terrain;
use glam::{Vec2, Vec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::Sight;
use super::limbs::{Limbs, Stance};
use super::navigation::Floor;

/// Metres within which it stops to fight: well inside the gun's range, so that strafing does not leave it.
const FIGHTING_RANGE: f32 = 22.0;
/// Radians that its mark wanders from the chest: about the medium cone, so that difficulty matters to it.
const WOBBLE: f32 = 0.07;
/// Metres from a power-up that collect it, from a robot that leave no cover between, and into the next room.
const COLLECTING: f32 = 0.6;
const CLOSE: f32 = 1.0;
const INSIDE: f32 = 3.0;
/// After this long in one room, it leaves whatever it has not managed there.
const PATIENCE: Duration = Duration::from_secs(30);

pub(super) struct Rampager {
    rooms: Vec<PlacedRoom>,
    terrain: Terrain,
    floor: Floor,
    random: Pcg32,
    limbs: Limbs,
    /// The furthest room that it has been in, and since when.
    reached: (u32, Time),
    /// When the plan ends, and whether it is to fight. Changing it sooner would dither at the edge of cover.
    plan: Option<(Time, bool)>,
    wobble: f32,
}

impl Rampager {
    pub fn new(seed: u64) -> Self {
        Self {
            rooms: Vec::new(),
            terrain: Terrain::of(std::iter::empty()),
            floor: Floor::new(std::iter::empty(), Vec2::ZERO, Vec2::ONE),
            random: Pcg32::seed_from_u64(seed),
            limbs: Limbs::default(),
            reached: (0, Time::ZERO),
            plan: None,
            wobble: 0.0,
        }
    }

    pub fn see(&mut self, sight: &Sight) -> Vec<Event> {
        let (scene, now) = (sight.scene, sight.feel.now);
        self.survey(&scene.rooms);
        let stance @ Stance { eye, origin, .. } = Stance::of(sight, &self.terrain);
        let room = self.rooms.iter().rfind(|room| is_within(room, eye, 0.0)).map_or(0, |room| room.id);
        if room > self.reached.0 || scene.hud.time_left.is_none() {
            self.reached = (room, now);
        }
        let patient = now.since(self.reached.1) < PATIENCE;
        let in_sight =
            |chest: &Vec3| chest.distance(eye) < FIGHTING_RANGE && self.terrain.is_clear(origin, *chest);
        let prey = robots(scene).filter(in_sight).min_by(|a, b| a.distance(eye).total_cmp(&b.distance(eye)));

        let fighting = prey.is_some() && patient;
        let arrived = self.limbs.route.is_empty();
        if self.plan.is_none_or(|(until, fought)| now >= until || (arrived && !fought)) {
            self.plan = Some((now + Duration::from_millis(self.random.random_range(450..1100)), fighting));
            self.wobble = self.random.random_range(-WOBBLE..WOBBLE);
            self.limbs.strafe = if self.limbs.strafe > 0.0 { -1.0 } else { 1.0 };
            self.limbs.route = if fighting { Vec::new() } else { self.route(scene, eye, patient) };
        }
        let heading = self.limbs.walk(&stance);
        let mark =
            prey.map(|chest| Turn { yaw: self.wobble, pitch: 0.0 }.applied_to(Aim::along(chest - origin)));
        self.limbs.turn(&stance, mark.or(heading).unwrap_or(stance.aim));
        self.limbs.hand.hold(Button::Fire, scene.hud.on_target);
        self.limbs.hand.take_events()
    }

    fn survey(&mut self, rooms: &[PlacedRoom]) {
        if self.rooms.iter().map(|room| room.id).eq(rooms.iter().map(|room| room.id)) {
            return;
        }
        let blocks = || rooms.iter().flat_map(PlacedRoom::blocks);
        let bounds =
            rooms.iter().map(PlacedRoom::bounds).reduce(|all, one| (all.0.min(one.0), all.1.max(one.1)));
        let Some((min, max)) = bounds else { return };
        (self.terrain, self.floor) = (Terrain::of(blocks()), Floor::new(blocks(), min, max));
        self.rooms = rooms.to_vec();
    }

    fn route(&self, scene: &Scene, eye: Vec3, patient: bool) -> Vec<Vec3> {
        let numbered = |id| self.rooms.iter().find(|room| room.id == id);
        let here = |point: &Vec3| {
            patient && numbered(self.reached.0).is_some_and(|room| is_within(room, *point, 0.0))
        };
        let pickups: Vec<_> = scene.pickups.iter().map(|pickup| pickup.position).filter(here).collect();
        let robots: Vec<_> = robots(scene).filter(here).collect();
        let errand = |spot: Vec3| {
            pickups.iter().any(|pickup| spot.distance(*pickup) < COLLECTING)
                || robots.iter().any(|chest| spot.distance(chest.with_y(0.0)) < CLOSE)
        };
        let onward = |spot| numbered(self.reached.0 + 1).is_some_and(|next| is_within(next, spot, INSIDE));
        let errands = (!pickups.is_empty() || !robots.is_empty()).then(|| self.floor.route(eye, errand));
        errands.filter(|route| !route.is_empty()).unwrap_or_else(|| self.floor.route(eye, onward))
    }
}

/// Each robot's chest.
fn robots(scene: &Scene) -> impl Iterator<Item = Vec3> {
    let robots = scene.actors.iter().filter(|actor| matches!(actor.pose.figure, Figure::Robot(_)));
    robots.map(|robot| robot.pose.feet + CHEST)
}
