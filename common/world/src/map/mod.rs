//! The maps and rampage's rooms: solid boxes and places to spawn, read from files like those in `assets/maps`.

mod entries;
mod file;
mod placed;
mod room;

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

#[cfg(test)]
mod tests {
    use glam::Vec3Swizzles;

    use super::*;
    use crate::pose::{BODY_HEIGHT, BODY_RADIUS};

    fn standing(map: &Map) -> impl Iterator<Item = &Block> {
        map.blocks.iter().filter(|block| block.max.y > 0.0)
    }

    /// The distance on the ground between a block and the box from `min` to `max`.
    fn gap(block: &Block, min: Vec3, max: Vec3) -> f32 {
        (block.min - max).max(min - block.max).xz().max(Vec2::ZERO).length()
    }

    #[test]
    fn blocks_have_volume_spawns_are_clear_and_scenery_is_out_of_reach() {
        for map in [Map::arena(), Map::range()] {
            assert!(map.blocks.iter().chain(&map.scenery).all(|block| block.min.cmplt(block.max).all()));
            for spawn in &map.spawns {
                assert!(standing(&map).all(|block| gap(block, spawn.feet, spawn.feet) > BODY_RADIUS));
            }
            let corner = Vec3::new(map.half_size.x, 0.0, map.half_size.y);
            assert!(map.scenery.iter().all(|block| gap(block, -corner, corner) > 10.0));
        }
    }

    #[test]
    fn the_arena_is_the_same_from_both_spawns_and_hides_each_from_the_other() {
        let map = Map::arena();
        assert!(map.blocks.iter().all(|block| map.blocks.contains(&block.turned(2))));
        assert_eq!(map.spawns[0].feet, -map.spawns[1].feet);
        assert!(standing(&map).any(|block| gap(block, Vec3::ZERO, Vec3::ZERO) == 0.0 && block.max.y > 2.8));
    }

    #[test]
    fn arena_passages_are_wide_enough_to_run_through() {
        let map = Map::arena();
        let cover = || standing(&map).filter(|block| block.min.y < BODY_HEIGHT);
        for (one, other) in cover().flat_map(|one| cover().map(move |other| (one, other))) {
            let gap = gap(one, other.min, other.max);
            assert!(gap == 0.0 || gap >= 1.5, "{gap} m between {one:?} and {other:?}");
        }
    }

    #[test]
    fn no_cover_is_within_a_jump_and_a_step_of_the_top_of_the_walls() {
        let map = Map::arena();
        let wall = map.blocks.iter().find(|block| block.material == Material::Wall).unwrap().max.y;
        let covered = |block: &Block| standing(&map).any(|above| above.min == block.min.with_y(block.max.y));
        for block in standing(&map).filter(|block| block.max.y < wall && !covered(block)) {
            assert!(block.max.y + 1.3 < wall, "{block:?}");
        }
    }

    #[test]
    fn only_the_kerbs_stand_near_the_range_lane() {
        let map = Map::range();
        let end = Vec3::new(30.0, 0.0, 0.39);
        let near: Vec<_> = standing(&map).filter(|block| gap(block, -end, end) <= 12.0).collect();
        assert_eq!(near.len(), 4);
        assert!(near.iter().all(|kerb| kerb.max.y == 0.45 && gap(kerb, -end, end) == 0.0));
    }
}
