//! A room's template at its place in the world.

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use farshot_protocol::picture::wrap_angle;
use glam::{Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};

use super::{Block, Doorway, RobotSpawn, Room, Spawn, WALL_THICKNESS, turn};

/// Cheap to clone. Everything that it yields is in world space.
#[derive(Clone, Debug, PartialEq)]
pub struct PlacedRoom {
    pub id: u32,
    pub template: Arc<Room>,
    /// The middle of the floor.
    pub origin: Vec3,
    /// Round the Y axis, in the sense of a growing yaw.
    pub quarter_turns: u8,
    /// Bit `n` is set while the template's doorway `n` is open.
    pub open: u8,
}

impl PlacedRoom {
    /// Everything solid, with a gate in each closed doorway.
    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        let placed = self.template.blocks.iter().map(|block| {
            let block = block.turned(self.quarter_turns);
            Block { min: block.min + self.origin, max: block.max + self.origin, ..block }
        });
        let closed = self.doorways().enumerate().filter(|(index, _)| !self.is_open(*index));
        placed.chain(closed.map(|(_, doorway)| doorway.plug()))
    }

    /// Open or closed, in the template's order.
    pub fn doorways(&self) -> impl Iterator<Item = Doorway> {
        self.template.doorways.iter().map(|doorway| Doorway {
            centre: self.point(doorway.centre),
            outward: turn(doorway.outward, self.quarter_turns),
        })
    }

    pub fn is_open(&self, doorway: usize) -> bool {
        self.open >> doorway & 1 == 1
    }

    pub fn robots(&self) -> impl Iterator<Item = RobotSpawn> {
        let place = |robot: &RobotSpawn| RobotSpawn {
            feet: self.point(robot.feet),
            yaw: self.yaw(robot.yaw),
            ..*robot
        };
        self.template.robots.iter().map(place)
    }

    pub fn start(&self) -> Spawn {
        Spawn { feet: self.point(self.template.start.feet), yaw: self.yaw(self.template.start.yaw) }
    }

    /// The least and the greatest X and Z of the outer faces of the walls. Joined rooms' bounds touch.
    pub fn bounds(&self) -> (Vec2, Vec2) {
        let half = self.template.half_size + WALL_THICKNESS;
        let half = if self.quarter_turns.is_multiple_of(2) { half } else { half.yx() };
        (self.origin.xz() - half, self.origin.xz() + half)
    }

    /// From the template's space to the world.
    pub fn point(&self, local: Vec3) -> Vec3 {
        self.origin + turn(local, self.quarter_turns)
    }

    fn yaw(&self, local: f32) -> f32 {
        wrap_angle(local + f32::from(self.quarter_turns) * FRAC_PI_2)
    }
}

#[cfg(test)]
mod tests {
    use farshot_protocol::picture::Aim;

    use super::*;
    use crate::map::{Material, Rooms};

    #[test]
    fn a_turned_room_turns_its_blocks_doorways_and_spawns_alike() {
        for (template, quarter_turns) in Rooms::standard().templates.iter().zip((0..4).cycle()) {
            let origin = Vec3::new(100.0, 0.0, -40.0);
            let room = PlacedRoom { id: 0, template: template.clone(), origin, quarter_turns, open: 1 };
            let floor = room.blocks().find(|block| block.material == Material::Floor).unwrap();
            assert_eq!((floor.min.xz(), floor.max.xz()), room.bounds());

            let solid = |point: Vec3| room.blocks().any(|block| block.overlaps(point, point));
            for (index, doorway) in room.doorways().enumerate() {
                assert_eq!(solid(doorway.centre - doorway.outward * 0.1 + Vec3::Y), index != 0);
                assert!(!solid(doorway.centre + doorway.outward * 0.1 - Vec3::Y * 0.5));
            }
            let facing = |yaw| Aim { yaw, pitch: 0.0 }.direction();
            let ahead = room.point(template.start.feet + facing(template.start.yaw));
            assert!(ahead.abs_diff_eq(room.start().feet + facing(room.start().yaw), 1e-4));
        }
    }
}
