//! The maps and rampage's rooms: solid boxes and places to spawn, read from files like those in `assets/maps`.

mod entries;
mod file;
mod placed;
mod room;
#[cfg(test)]
mod tests;
mod ways;

use glam::{Vec2, Vec3};
use serde::Deserialize;

pub use file::{MOST_BYTES, MapError, MapFile};
pub use placed::PlacedRoom;
pub use room::{DOORWAY_WIDTH, Doorway, RobotSpawn, Room, Rooms, WALL_HEIGHT, WALL_THICKNESS};

#[derive(Clone, Debug)]
pub struct Map {
    /// Everything that stops bodies and bullets, the floor and the walls included. The floor's top is y = 0.
    pub blocks: Vec<Block>,
    pub spawns: Vec<Spawn>,
    /// From the origin to the inner faces of the walls, along X and along Z.
    pub half_size: Vec2,
    /// The skyline beyond the walls, which is only drawn.
    pub scenery: Vec<Block>,
    /// The templates of the rooms that scenes will place, which the renderer bakes in advance.
    pub rooms: Option<Rooms>,
}

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Block {
    pub min: Vec3,
    pub max: Vec3,
    pub material: Material,
}

/// What a block looks like. All are equally solid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Material {
    Floor,
    Wall,
    Gate,
    Sign,
    Pillar,
    Bunker,
    Container,
    Crate,
    Barrier,
    Kerb,
    Tower,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spawn {
    pub feet: Vec3,
    /// In radians.
    pub yaw: f32,
}

impl Map {
    /// The deathmatch's walled arena.
    pub fn arena() -> Self {
        Self::parse("arena.toml", include_str!("../../../../assets/maps/arena.toml")).expect(EMBEDDED)
    }

    /// The duel's open range.
    pub fn range() -> Self {
        Self::parse("range.toml", include_str!("../../../../assets/maps/range.toml")).expect(EMBEDDED)
    }

    /// Rampage's map: nothing but sky, under which each scene places some of `rooms`.
    pub fn backdrop(rooms: &Rooms) -> Self {
        Self {
            blocks: Vec::new(),
            spawns: Vec::new(),
            half_size: Vec2::ZERO,
            scenery: Vec::new(),
            rooms: Some(rooms.clone()),
        }
    }
}

const EMBEDDED: &str = "the tests read every embedded file";

impl Block {
    /// The same block, turned round the Y axis in the sense of a growing yaw.
    pub fn turned(self, quarter_turns: u8) -> Self {
        let (one, other) = (turn(self.min, quarter_turns), turn(self.max, quarter_turns));
        Self { min: one.min(other), max: one.max(other), ..self }
    }

    fn overlaps(&self, min: Vec3, max: Vec3) -> bool {
        self.min.cmplt(max).all() && min.cmplt(self.max).all()
    }
}

/// Swaps coordinates where a rotation would round them, so that rooms meet exactly.
fn turn(point: Vec3, quarter_turns: u8) -> Vec3 {
    (0..quarter_turns % 4).fold(point, |point, _| Vec3::new(point.z, point.y, -point.x))
}
