//! A robot idles until it sees a player, chases one who is out of range or out of sight, and fires at one who
//! is not.

use std::time::Duration;

use farshot_protocol::messages::Command;
use farshot_protocol::picture::{Aim, wrap_angle};
use farshot_protocol::snapshot::{ActorState, Kind, Life, Score, Slot, to_metres};
use farshot_protocol::time::{Tick, TickRate};
use farshot_world::ballistics::CHEST;
use farshot_world::map::{RobotSpawn, Spawn};
use farshot_world::movement::Mover;
use farshot_world::pose::RobotKind;
use farshot_world::terrain::Terrain;
use farshot_world::{figure, timeline};
use glam::{Quat, Vec3};
use rand::RngExt;
use rand_pcg::Pcg64;

/// From coming into range to the first bolt, so that a quick player fires first.
const WIND_UP: Duration = Duration::from_millis(700);
/// Milliseconds between bolts. They vary so that a room does not fire in volleys.
const RELOAD: std::ops::Range<u64> = 1300..2100;
/// Milliseconds for which it sidesteps one way.
const SIDESTEP: std::ops::Range<u64> = 700..1800;
/// The share of its speed at which it sidesteps. A target that stood still would hide any latency.
const SIDESTEP_PACE: f32 = 0.3;
/// How long it runs for the spot where it last saw a player.
const MEMORY: Duration = Duration::from_secs(3);
/// Radians a second.
const TURN_RATE: f32 = 7.0;
/// Radians from its mark within which it fires.
const FACING: f32 = 0.15;
/// Metres within which it backs away from a player, and has reached a spot.
const TOO_NEAR: f32 = 4.0;
const ARRIVED: f32 = 1.0;

/// The jitter study's figures, in metres and seconds.
struct Build {
    kind: Kind,
    health: u8,
    speed: f32,
    chase_range: f32,
    attack_range: f32,
}

fn build(kind: RobotKind) -> Build {
    let (kind, health, speed, chase_range, attack_range) = match kind {
        RobotKind::Turret => (Kind::Turret, 10, 0.0, 0.0, 40.0),
        RobotKind::Runner => (Kind::Runner, 25, 11.0, 40.0, 25.0),
        RobotKind::Brute => (Kind::Brute, 25, 8.0, 35.0, 25.0),
    };
    Build { kind, health, speed, chase_range, attack_range }
}

/// What a robot acts on. Times are on the clock of play.
pub(super) struct Surroundings<'a> {
    pub clock: Tick,
    pub rate: TickRate,
    pub terrain: &'a Terrain,
    /// Each player's chest.
    pub players: &'a [Vec3],
    /// Radians to each side that a bolt may stray.
    pub spread: f32,
}

pub(super) struct Robot {
    build: Build,
    slot: Slot,
    pub life: Life,
    pub health: u8,
    pub died: Option<Tick>,
    mover: Mover,
    /// Where it last knew a player to be, and when.
    quarry: Option<(Vec3, Tick)>,
    fires_at: Tick,
    /// To the right or the left, until a time.
    sidestep: (i8, Tick),
}

impl Robot {
    pub fn new(spawn: RobotSpawn, slot: Slot, life: Life) -> Self {
        let (build, mover) = (build(spawn.kind), Mover::at(&Spawn { feet: spawn.feet, yaw: spawn.yaw }));
        let (fires_at, sidestep) = Default::default();
        Self { health: build.health, build, slot, life, died: None, mover, quarry: None, fires_at, sidestep }
    }

    pub fn feet(&self) -> Vec3 {
        to_metres(self.mover.body.feet)
    }

    pub fn actor(&self) -> ActorState {
        let Self { slot, life, health, .. } = *self;
        ActorState {
            slot,
            body: self.mover.body,
            life,
            health,
            kind: self.build.kind,
            score: Score::default(),
        }
    }

    /// Returns the damage done. A robot that is hit knows where from.
    pub fn hurt(&mut self, clock: Tick, damage: u8, from: Vec3) -> u8 {
        let damage = damage.min(self.health);
        self.health -= damage;
        self.quarry = Some((from, clock));
        self.died = self.died.or((self.health == 0).then_some(clock));
        damage
    }

    /// Runs one tick. Returns the origin and direction of a bolt, if it fires one.
    pub fn run(&mut self, around: &Surroundings, random: &mut Pcg64) -> Option<(Vec3, Vec3)> {
        let Surroundings { clock, rate, terrain, .. } = *around;
        let after = |duration| Tick(clock.0 + rate.ticks(duration));
        let chest = self.feet() + CHEST;
        let seen = self.nearest_in_sight(around);
        let mark = seen.filter(|player| player.distance(chest) <= self.build.attack_range);
        let still_sought = |(spot, when): &(Vec3, Tick)| {
            clock.since(*when) < rate.ticks(MEMORY) && (*spot - chest).with_y(0.0).length() > ARRIVED
        };
        self.quarry = seen.map(|player| (player, clock)).or(self.quarry.filter(still_sought));

        let yaw = Aim::from(self.mover.body.heading).yaw;
        let gap = self.quarry.map_or(0.0, |(spot, _)| wrap_angle(Aim::along(spot - chest).yaw - yaw));
        let most = TURN_RATE * rate.period().as_secs_f32();
        let heading = Aim { yaw: yaw + gap.clamp(-most, most), pitch: 0.0 }.into();
        let (forward, right, pace) = match mark {
            Some(player) => {
                if clock >= self.sidestep.1 {
                    let until = after(Duration::from_millis(random.random_range(SIDESTEP)));
                    self.sidestep = (if random.random() { 1 } else { -1 }, until);
                }
                (-i8::from(player.distance(chest) < TOO_NEAR), self.sidestep.0, SIDESTEP_PACE)
            }
            // Having sidestepped out of sight, it comes back the other way, and does not run into its cover.
            None if seen.is_none() && self.quarry.is_some() => {
                self.sidestep.1 = clock;
                (1, -self.sidestep.0, 1.0)
            }
            None => (self.quarry.is_some().into(), 0, 1.0),
        };
        let command = Command { heading, forward, right, ..Command::default() };
        self.mover = self.mover.step_at(self.build.speed * pace, terrain, &command, rate);

        let Some(player) = mark else {
            self.fires_at = self.fires_at.max(after(WIND_UP));
            return None;
        };
        (clock >= self.fires_at && gap.abs() < FACING).then(|| {
            self.fires_at = after(Duration::from_millis(random.random_range(RELOAD)));
            let muzzle = figure::muzzle(&timeline::pose(&self.actor(), &self.mover.body, 0.0));
            let stray = Quat::from_rotation_y(random.random_range(-around.spread..=around.spread));
            (muzzle, stray * (player - muzzle).normalize_or(Vec3::NEG_Z))
        })
    }

    fn nearest_in_sight(&self, around: &Surroundings) -> Option<Vec3> {
        let (chest, range) = (self.feet() + CHEST, self.build.chase_range.max(self.build.attack_range));
        let seen = |player: &Vec3| player.distance(chest) <= range && around.terrain.is_clear(chest, *player);
        let players = around.players.iter().copied().filter(seen);
        players.min_by(|first, second| first.distance(chest).total_cmp(&second.distance(chest)))
    }
}
