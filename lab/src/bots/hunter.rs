//! The deathmatch bot. After a short patrol it hunts, strafes and fires in bursts, and takes cover to reload
//! or when hurt. It knows roughly where its rival is, as if by ear, but fires only at one that it can see.

use std::time::Duration;

use farshot_frontend::Event;
use farshot_protocol::input::{Button, Turn};
use farshot_protocol::picture::Aim;
use farshot_protocol::time::Time;
use farshot_world::ballistics::CHEST;
use farshot_world::map::Map;
use farshot_world::pose::EYE_HEIGHT;
use farshot_world::scene::Scene;
use farshot_world::terrain::Terrain;
use glam::{Quat, Vec2, Vec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::Sight;
use super::limbs::{Limbs, Stance};
use super::navigation::Floor;

/// It ignores its rival for this long after a round or a life begins, unless it is hit. A newcomer needs as long
/// to find the keys.
const PATROL: Duration = Duration::from_secs(5);
/// A patrol takes at most one part in this many of what is left of the round, so that short rounds see a fight.
const PATROL_SHARE: u32 = 6;
/// From seeing its rival to firing: a relaxed player's.
const REACTION: Duration = Duration::from_millis(450);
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

pub(super) struct Hunter {
    terrain: Terrain,
    floor: Floor,
    random: Pcg32,
    limbs: Limbs,
    /// When its life or the round began, and whether a round was being timed.
    began: Option<(Time, bool)>,
    in_sight_since: Option<Time>,
    hiding_until: Option<Time>,
    has_fled: bool,
    /// The plan is made afresh at this time: a route, or failing that a way to strafe.
    plan_until: Option<Time>,
    wobble: Vec2,
    /// The way that it last strafed. Taking turns keeps it from slipping behind the same corner every time.
    side: f32,
}

impl Hunter {
    pub fn new(map: &Map, seed: u64) -> Self {
        Self {
            terrain: Terrain::new(map),
            floor: Floor::new(map.blocks.iter().copied(), -map.half_size, map.half_size),
            random: Pcg32::seed_from_u64(seed),
            limbs: Limbs::default(),
            began: None,
            in_sight_since: None,
            hiding_until: None,
            has_fled: false,
            plan_until: None,
            wobble: Vec2::ZERO,
            side: 1.0,
        }
    }

    pub fn is_hiding(&self) -> bool {
        self.hiding_until.is_some()
    }

    pub fn see(&mut self, sight: &Sight) -> Vec<Event> {
        let Sight { feel, scene, .. } = *sight;
        let stance @ Stance { eye, aim, origin, .. } = Stance::of(sight, &self.terrain);
        let patrolling = self.patrols(feel.now, scene);
        let distance = |feet: &Vec3| feet.distance(eye);
        let rival = scene
            .actors
            .iter()
            .filter(|_| !patrolling)
            .map(|actor| actor.pose.feet)
            .min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let visible = rival.filter(|feet| self.terrain.is_clear(origin, feet + CHEST));
        if visible.is_none() && self.in_sight_since.is_some() && self.limbs.route.is_empty() {
            // It has strafed behind cover.
            self.plan_until = None;
        }
        self.in_sight_since = visible.map(|_| self.in_sight_since.unwrap_or(feel.now));

        self.weigh_cover(feel.now, scene);
        if self.plan_until.is_none_or(|until| feel.now >= until) {
            self.plan(feel.now, eye, rival, visible.is_some());
        }
        let heading = self.limbs.walk(&stance);
        let wobble = Turn { yaw: self.wobble.x, pitch: self.wobble.y };
        let mark = visible.map(|feet| wobble.applied_to(Aim::along(feet + CHEST - origin)));
        let gap = self.limbs.turn(&stance, mark.or(heading).unwrap_or(aim));

        let watched = self.in_sight_since.and_then(|since| feel.now.since(since).checked_sub(REACTION));
        let in_burst =
            watched.is_some_and(|watched| watched.as_millis() % BURST_CYCLE.as_millis() < BURST.as_millis());
        self.limbs.hand.hold(Button::Fire, in_burst && gap < 0.2 && scene.weapon.is_some());
        self.limbs.hand.take_events()
    }

    fn patrols(&mut self, now: Time, scene: &Scene) -> bool {
        let timed = scene.hud.time_left.is_some();
        if self.began.take_if(|(_, was_timed)| scene.weapon.is_none() || *was_timed != timed).is_some() {
            self.limbs.route.clear();
        }
        let spent = now.since(self.began.get_or_insert((now, timed)).0);
        let longest = scene.hud.time_left.map_or(PATROL, |left| PATROL.min((left + spent) / PATROL_SHARE));
        spent < longest && scene.hud.since_damaged.is_none_or(|since| since > spent)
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
            self.limbs.hand.tap(Button::Reload);
        }
    }

    fn plan(&mut self, now: Time, eye: Vec3, rival: Option<Vec3>, in_sight: bool) {
        self.plan_until = Some(now + Duration::from_millis(self.random.random_range(450..1100)));
        self.wobble =
            Vec2::new(self.random.random_range(-WOBBLE..WOBBLE), self.random.random_range(-WOBBLE..WOBBLE));
        if in_sight {
            self.side = -self.side;
        }
        self.limbs.strafe = if self.is_hiding() || !in_sight { 0.0 } else { self.side };
        // It stops a little short of its spot, so both shoulders must be hidden or clear, not just the middle.
        let shoulders = |spot: Vec3, feet: Vec3| {
            let half = (spot - feet).cross(Vec3::Y).normalize_or_zero() * 0.5;
            [spot + half, spot - half]
        };
        let sees = |spot: Vec3, feet: Vec3| self.terrain.is_clear(spot + Vec3::Y * EYE_HEIGHT, feet + CHEST);
        self.limbs.route = match rival {
            Some(feet) if self.is_hiding() => {
                self.floor.route(eye, |spot| shoulders(spot, feet).iter().all(|side| !sees(feet, *side)))
            }
            Some(feet) if in_sight && feet.distance(eye) < FIGHTING_RANGE => Vec::new(),
            Some(feet) => self.floor.route(eye, |spot| {
                spot.distance(feet) < FIGHTING_RANGE / 3.0
                    && shoulders(spot, feet).iter().all(|side| sees(*side, feet))
            }),
            None if self.limbs.route.is_empty() => {
                let away = self.random.random_range(4.0..10.0);
                let side =
                    Quat::from_rotation_y(self.random.random_range(0.0..std::f32::consts::TAU)) * Vec3::X;
                self.floor.route(eye, |spot| (spot - eye).dot(side) > away)
            }
            None => std::mem::take(&mut self.limbs.route),
        };
    }
}
