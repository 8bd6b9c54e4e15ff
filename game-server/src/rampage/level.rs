//! The rooms that stand, and everything in them but the players.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use farshot_protocol::level::{LevelState, MOST_ROOMS, MOST_THINGS, RoomState, Thing, ThingKind};
use farshot_protocol::snapshot::{ActorState, Life, MOST_PLAYERS, Slot, to_millimetres};
use farshot_protocol::time::TickRate;
use farshot_protocol::variables::Difficulty;
use farshot_world::map::{PlacedRoom, Rooms, WALL_THICKNESS};
use farshot_world::pose::BODY_RADIUS;
use farshot_world::stage;
use farshot_world::terrain::Terrain;
use farshot_world::timeline::Target;
use glam::Vec3;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::chain::{Chain, Link};
use super::robot::{Robot, Surroundings};

/// Four rooms' worth, and as many again that have followed a player out of rooms since dropped.
const MOST_ROBOTS: usize = 64;
/// A dead robot stays in the snapshots this long, so that a game which loses some still sees it fall.
const REMAINS: Duration = Duration::from_secs(1);
/// The robots of the first room see nobody for this long, while the player finds their feet.
const HEAD_START: Duration = Duration::from_secs(3);
/// Metres a second: a bolt from across a room can be dodged.
const BOLT_SPEED: f32 = 16.0;
/// Metres below the floor at which a body has fallen off the level.
pub(crate) const ABYSS: f32 = -10.0;

/// The study's aim cone for the player, and its spread to each side for the robots, in degrees.
fn accuracy(difficulty: Difficulty) -> (u8, f32) {
    match difficulty {
        Difficulty::Easy => (15, 8.0),
        Difficulty::Medium => (10, 4.0),
        Difficulty::Hard => (6, 1.0),
    }
}

pub(crate) struct Level {
    pub state: LevelState,
    templates: Rooms,
    chain: Chain,
    standing: VecDeque<(u32, Link)>,
    robots: BTreeMap<Slot, Robot>,
    random: Pcg64,
    last_thing: u32,
}

impl Level {
    /// Each robot takes the life after `last_life`.
    pub fn new(templates: &Rooms, seed: u64, last_life: &mut Life) -> Self {
        let mut level = Self {
            state: LevelState::default(),
            templates: templates.clone(),
            chain: Chain::new(templates.clone(), seed),
            standing: VecDeque::new(),
            robots: BTreeMap::new(),
            // Not the chain's numbers, so that the rooms do not depend on how anyone plays.
            random: Pcg64::seed_from_u64(!seed),
            last_thing: 0,
        };
        for _ in 0..MOST_ROOMS {
            level.add_room(last_life);
        }
        level
    }

    pub fn set_difficulty(&mut self, difficulty: Difficulty) {
        self.state.play.aim_cone = accuracy(difficulty).0;
    }

    pub fn actors(&self) -> impl Iterator<Item = ActorState> {
        self.robots.values().map(Robot::actor)
    }

    pub fn footprint(&self) -> [(&'static str, usize); 4] {
        [
            ("planned rooms", self.chain.held()),
            ("rooms", self.standing.len()),
            ("robots", self.robots.len()),
            ("things", self.state.things.len()),
        ]
    }

    /// Adds the chain's next room with its robots, and drops the oldest to make way.
    pub(super) fn add_room(&mut self, last_life: &mut Life) {
        let Some(link) = self.chain.next() else { return };
        let id = self.standing.back().map_or(1, |(id, _)| id + 1);
        if self.standing.len() == MOST_ROOMS {
            self.standing.pop_front();
        }
        self.standing.push_back((id, link));
        let state = |(index, (number, link)): (usize, &(u32, Link))| {
            let open = if index > 0 { link.entry } else { 0 } | if *number < id { link.exit } else { 0 };
            (*number, RoomState { open, ..link.state })
        };
        self.state.rooms = self.standing.iter().enumerate().map(state).collect();

        let rooms =
            self.state.rooms.iter().filter_map(|(id, state)| stage::place(&self.templates, *id, state));
        let rooms: Vec<_> = rooms.collect();
        self.robots.retain(|_, robot| holds(&rooms, robot.feet()));
        let slots = (MOST_PLAYERS..MOST_PLAYERS + MOST_ROBOTS).map(|slot| Slot(slot as u8));
        let free: Vec<_> = slots.filter(|slot| !self.robots.contains_key(slot)).collect();
        for (spawn, slot) in rooms.last().into_iter().flat_map(PlacedRoom::robots).zip(free) {
            last_life.0 += 1;
            self.robots.insert(slot, Robot::new(spawn, slot, *last_life));
        }
    }

    /// Plays one tick against the players whose chests are at `players`.
    pub(super) fn run_robots(
        &mut self,
        rate: TickRate,
        terrain: &Terrain,
        players: &[Vec3],
        difficulty: Difficulty,
    ) {
        let clock = self.state.play.clock.next();
        self.state.play.clock = clock;
        self.robots.retain(|_, robot| {
            robot.died.is_none_or(|died| clock.since(died) < rate.ticks(REMAINS)) && robot.feet().y > ABYSS
        });
        let players = if clock.0 < rate.ticks(HEAD_START) { &[] } else { players };
        let around =
            Surroundings { clock, rate, terrain, players, spread: accuracy(difficulty).1.to_radians() };
        let living = self.robots.values_mut().filter(|robot| robot.died.is_none());
        let bolts: Vec<_> = living.filter_map(|robot| robot.run(&around, &mut self.random)).collect();
        for (origin, direction) in bolts {
            self.add_thing(ThingKind::Bolt, origin, direction * BOLT_SPEED);
        }
    }

    /// The damage that a hit from `from` does and whether it kills. It does none to a robot that has since died.
    pub(super) fn strike(&mut self, target: &Target, damage: u8, from: Vec3) -> (u8, bool) {
        let Some(robot) = self.robots.get_mut(&target.slot).filter(|robot| robot.life == target.life) else {
            return (0, false);
        };
        let damage = robot.hurt(self.state.play.clock, damage, from);
        let (killed, feet) = (damage > 0 && robot.health == 0, robot.feet());
        // The study drops each power-up from a quarter of its robots.
        if killed
            && let Some(kind) = [ThingKind::SpeedUp, ThingKind::DamageUp].get(self.random.random_range(0..4))
        {
            self.add_thing(*kind, feet, Vec3::ZERO);
        }
        (damage, killed)
    }

    fn add_thing(&mut self, kind: ThingKind, origin: Vec3, velocity: Vec3) {
        if self.state.things.len() == MOST_THINGS {
            self.state.things.pop_first();
        }
        self.last_thing += 1;
        let (origin, velocity) = (to_millimetres(origin), to_millimetres(velocity));
        self.state
            .things
            .insert(self.last_thing, Thing { kind, born: self.state.play.clock, origin, velocity });
    }
}

/// Whether a body at `feet` still has a floor after the rooms have changed, and is clear of the gate that closed.
pub(super) fn holds(rooms: &[PlacedRoom], feet: Vec3) -> bool {
    let gated = |room: &PlacedRoom| {
        let mut closed = room.doorways().enumerate().filter(|(index, _)| !room.is_open(*index));
        !stage::is_within(room, feet, WALL_THICKNESS + BODY_RADIUS / 2.0)
            && closed.any(|(_, doorway)| {
                let gate = doorway.plug();
                feet.distance(feet.clamp(gate.min, gate.max)) < BODY_RADIUS
            })
    };
    rooms.iter().any(|room| stage::is_within(room, feet, 0.0) && !gated(room))
}
