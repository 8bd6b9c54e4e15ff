//! The templates of rampage's rooms. A file gives the size, doorways and cover; floor and walls follow.

use std::sync::Arc;

use glam::{Vec2, Vec3, vec3};

use super::{Block, EMBEDDED, Material, Spawn};
use crate::pose::RobotKind;

pub const DOORWAY_WIDTH: f32 = 4.0;
pub const WALL_THICKNESS: f32 = 0.5;
/// Out of reach from chest-high cover, and low enough for the overhead camera to see over.
pub const WALL_HEIGHT: f32 = 4.0;
/// Of the post on each side of a doorway.
pub(super) const POST_WIDTH: f32 = 1.0;
const POST_HEIGHT: f32 = 4.8;

/// The rooms of one file, in its order. There is at least one. Cheap to clone.
#[derive(Clone, Debug, PartialEq)]
pub struct Rooms {
    pub templates: Arc<[Arc<Room>]>,
}

/// A rectangle round the origin, open to the sky.
#[derive(Clone, Debug, PartialEq)]
pub struct Room {
    pub name: String,
    /// From the origin to the inner faces of the walls, along X and along Z.
    pub half_size: Vec2,
    /// The floor, then the walls with every doorway open, then the cover. The floor's top is y = 0.
    pub blocks: Vec<Block>,
    /// From two to eight.
    pub doorways: Vec<Doorway>,
    pub robots: Vec<RobotSpawn>,
    /// Where a player starts if this is the first room.
    pub start: Spawn,
}

/// A gap in a wall. Two rooms join where their doorways have the same centre and opposite directions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Doorway {
    /// On the floor, in the outer face of the wall.
    pub centre: Vec3,
    /// A unit vector along X or Z, out of the room.
    pub outward: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RobotSpawn {
    pub kind: RobotKind,
    pub feet: Vec3,
    /// In radians.
    pub yaw: f32,
}

impl Rooms {
    pub fn standard() -> Self {
        Self::parse("rooms.toml", include_str!("../../../../assets/maps/rooms.toml")).expect(EMBEDDED)
    }
}

impl Doorway {
    /// The gate that fills it while it is closed.
    pub fn plug(self) -> Block {
        self.reaching(WALL_THICKNESS)
    }

    /// The space from the doorway to `depth` metres into the room.
    pub(super) fn reaching(self, depth: f32) -> Block {
        let half = self.outward.cross(Vec3::Y) * DOORWAY_WIDTH / 2.0;
        between(self.centre - half, self.centre + half - self.outward * depth, WALL_HEIGHT, Material::Gate)
    }
}

fn between(one: Vec3, other: Vec3, height: f32, material: Material) -> Block {
    Block { min: one.min(other), max: one.max(other).with_y(height), material }
}

/// The floor and the walls, with a gap between two posts at each doorway.
pub(super) fn shell(half_size: Vec2, doorways: &[Doorway]) -> Vec<Block> {
    let inner = vec3(half_size.x, 0.0, half_size.y);
    let outer = inner + vec3(WALL_THICKNESS, 0.0, WALL_THICKNESS);
    let mut blocks = vec![Block { min: -outer - Vec3::Y, max: outer, material: Material::Floor }];
    for outward in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
        // The walls along X take the corners.
        let (along, reach) = if outward.x == 0.0 { (Vec3::X, outer.x) } else { (Vec3::Z, inner.z) };
        let mut add = |from: f32, to: f32, height, material| {
            if from < to {
                blocks.push(between(
                    outward * inner + along * from,
                    outward * outer + along * to,
                    height,
                    material,
                ));
            }
        };
        let on_this_side = doorways.iter().filter(|doorway| doorway.outward == outward);
        let mut middles: Vec<_> = on_this_side.map(|doorway| doorway.centre.dot(along)).collect();
        middles.sort_by(f32::total_cmp);
        let mut from = -reach;
        for middle in middles {
            let (left, right) = (middle - DOORWAY_WIDTH / 2.0, middle + DOORWAY_WIDTH / 2.0);
            add(from, left - POST_WIDTH, WALL_HEIGHT, Material::Wall);
            add(left - POST_WIDTH, left, POST_HEIGHT, Material::Pillar);
            add(right, right + POST_WIDTH, POST_HEIGHT, Material::Pillar);
            from = right + POST_WIDTH;
        }
        add(from, reach, WALL_HEIGHT, Material::Wall);
    }
    blocks
}
