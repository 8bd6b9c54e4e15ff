//! The keys of a map file, and the checks that make them a map or rooms that can be played.

use std::sync::Arc;

use glam::{Vec2, Vec3, vec3};
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use toml::Spanned;

use super::file::{Fault, require};
use super::room::{POST_WIDTH, shell};
use super::ways::{self, Reach};
use super::{Block, DOORWAY_WIDTH, Doorway, Map, Material, RobotSpawn, Room, Rooms, Spawn, WALL_THICKNESS};
use crate::pose::{BODY_HEIGHT, BODY_RADIUS, RobotKind};

/// A shot's range must cross the largest map.
const MAP_HALF_SIZES: [f32; 2] = [2.0, 64.0];
const ROOM_HALF_SIZES: [f32; 2] = [3.0, 20.0];
/// From the origin along any axis, which keeps scenery inside the sky.
const FURTHEST: f32 = 128.0;
const THINNEST: f32 = 0.01;
// These bound the time that baking takes.
const MOST_MAP_BLOCKS: usize = 400;
const MOST_ROOM_BLOCKS: usize = 60;
const MOST_ROOMS: usize = 16;
const MOST_SPAWNS: usize = 64;
const MOST_ROBOTS: usize = 8;
/// [`super::PlacedRoom::open`] has a bit for each.
const MOST_DOORWAYS: usize = 8;
/// The floor that must be free inside a doorway.
const APPROACH: f32 = 1.5;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MapEntry {
    half_size: Spanned<Numbers<2>>,
    spawns: Spanned<Vec<Spanned<SpawnEntry>>>,
    blocks: Vec<Spanned<BlockEntry>>,
    #[serde(default)]
    scenery: Vec<Spanned<BlockEntry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RoomsEntry {
    rooms: Spanned<Vec<RoomEntry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table in braces")]
struct RoomEntry {
    name: Spanned<String>,
    half_size: Spanned<Numbers<2>>,
    doorways: Spanned<Vec<Spanned<Numbers<2>>>>,
    start: Spanned<SpawnEntry>,
    #[serde(default)]
    robots: Vec<Spanned<RobotEntry>>,
    #[serde(default)]
    blocks: Vec<Spanned<BlockEntry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table in braces")]
struct SpawnEntry {
    feet: Numbers<3>,
    #[serde(default)]
    yaw_degrees: f32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table in braces")]
struct RobotEntry {
    kind: RobotKind,
    feet: Numbers<3>,
    #[serde(default)]
    yaw_degrees: f32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table in braces")]
struct BlockEntry {
    min: Numbers<3>,
    max: Numbers<3>,
    material: Material,
    #[serde(default)]
    twin: bool,
}

/// A list of exactly `N` numbers. An array would drop the rest of a longer one, such as a decimal comma makes.
#[derive(Clone, Copy)]
struct Numbers<const N: usize>([f32; N]);

impl<'de, const N: usize> Deserialize<'de> for Numbers<N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer)?.try_into().map(Self).map_err(|found: Vec<f32>| {
            D::Error::custom(format!(
                "expected {N} numbers, not {}. Write decimals with a point",
                found.len()
            ))
        })
    }
}

impl Numbers<2> {
    fn vector(self) -> Vec2 {
        self.0.into()
    }
}

impl MapEntry {
    pub(super) fn check(self) -> Result<Map, Fault> {
        let half_size = half_size(&self.half_size, MAP_HALF_SIZES)?;
        let blocks = blocks(&self.blocks, MOST_MAP_BLOCKS, Vec3::splat(FURTHEST))?;
        let scenery = self::blocks(&self.scenery, MOST_MAP_BLOCKS, Vec3::splat(FURTHEST))?;
        count(&self.spawns, 1, MOST_SPAWNS, "spawns")?;
        let spawns = self.spawns.get_ref().iter().map(|entry| spawn(entry, half_size, &blocks));
        let spawns = spawns.collect::<Result<_, _>>()?;
        let hole = ways::hole(half_size, &blocks).map(|at| format!("no floor at {at}: blocks must cover"));
        let breach = || {
            ways::breach(half_size, &blocks)
                .map(|at| format!("no wall at {at}: blocks 1.5 m high or more must enclose"))
        };
        if let Some(leak) = hole.or_else(breach) {
            return Err(Fault::new(self.half_size.span(), format!("there is {leak} all of half_size")));
        }
        Ok(Map { blocks, spawns, half_size, scenery, rooms: None })
    }
}

impl RoomsEntry {
    pub(super) fn check(self) -> Result<Rooms, Fault> {
        count(&self.rooms, 1, MOST_ROOMS, "rooms")?;
        let templates = self.rooms.into_inner().into_iter().map(|room| room.check().map(Arc::new));
        Ok(Rooms { templates: templates.collect::<Result<_, _>>()? })
    }
}

impl RoomEntry {
    fn check(self) -> Result<Room, Fault> {
        let half_size = half_size(&self.half_size, ROOM_HALF_SIZES)?;
        let cover = blocks(&self.blocks, MOST_ROOM_BLOCKS, vec3(half_size.x, 8.0, half_size.y))?;
        count(&self.doorways, 2, MOST_DOORWAYS, "doorways")?;
        let mut doorways = Vec::new();
        for entry in self.doorways.get_ref() {
            doorways.push(doorway(entry, half_size, &doorways, &cover)?);
        }
        let blocks = [shell(half_size, &doorways), cover].concat();
        let inside = |doorway: &Doorway| doorway.centre - doorway.outward * APPROACH;
        let reach = Reach::new(half_size, &blocks, inside(&doorways[0]));
        let reached = |feet: Vec3, span, what: &str| {
            require(reach.includes(feet), span, || {
                format!("{what} cannot be reached on foot from the room's first doorway")
            })
        };
        for (doorway, entry) in doorways.iter().zip(self.doorways.get_ref()) {
            reached(inside(doorway), entry.span(), &format!("the doorway at {}", entry.get_ref().vector()))?;
        }
        let start = spawn(&self.start, half_size, &blocks)?;
        reached(start.feet, self.start.span(), "the start")?;
        let mut robots = Vec::new();
        for entry in &self.robots {
            require(robots.len() < MOST_ROBOTS, entry.span(), || {
                format!("a room holds at most {MOST_ROBOTS} robots")
            })?;
            let RobotEntry { kind, feet, yaw_degrees } = *entry.get_ref();
            let entry = Spanned::new(entry.span(), SpawnEntry { feet, yaw_degrees });
            let Spawn { feet, yaw } = spawn(&entry, half_size, &blocks)?;
            reached(feet, entry.span(), "the robot")?;
            robots.push(RobotSpawn { kind, feet, yaw });
        }
        Ok(Room { name: self.name.into_inner(), half_size, blocks, doorways, robots, start })
    }
}

fn count<T>(list: &Spanned<Vec<T>>, least: usize, most: usize, what: &str) -> Result<(), Fault> {
    let count = list.get_ref().len();
    require((least..=most).contains(&count), list.span(), || {
        format!("there must be from {least} to {most} {what}, not {count}")
    })
}

fn half_size(entry: &Spanned<Numbers<2>>, [least, most]: [f32; 2]) -> Result<Vec2, Fault> {
    let size = entry.get_ref().vector();
    let fits = size.to_array().iter().all(|side| (least..=most).contains(side));
    require(fits, entry.span(), || {
        format!("half_size is {size}, and each side must be from {least} to {most} m")
    })?;
    Ok(size)
}

fn blocks(entries: &[Spanned<BlockEntry>], most: usize, reach: Vec3) -> Result<Vec<Block>, Fault> {
    let mut blocks = Vec::new();
    for entry in entries {
        let BlockEntry { min, max, material, twin } = *entry.get_ref();
        let (min, max) = (Vec3::from(min.0), Vec3::from(max.0));
        require(min.is_finite() && max.is_finite(), entry.span(), || {
            "a block's corners must be finite numbers".into()
        })?;
        require((max - min).min_element() >= THINNEST, entry.span(), || {
            format!("the block is inverted or flat: max {max} must be above min {min} along x, y and z")
        })?;
        require(min.abs().max(max.abs()).cmple(reach).all(), entry.span(), || {
            format!("the block reaches too far: its corners must lie within {reach} of the origin")
        })?;
        let block = Block { min, max, material };
        blocks.push(block);
        blocks.extend(twin.then(|| block.turned(2)));
        require(blocks.len() <= most, entry.span(), || {
            format!("there are more than {most} blocks, twins included")
        })?;
    }
    Ok(blocks)
}

fn spawn(entry: &Spanned<SpawnEntry>, half_size: Vec2, blocks: &[Block]) -> Result<Spawn, Fault> {
    let (feet, yaw_degrees) = (Vec3::from(entry.get_ref().feet.0), entry.get_ref().yaw_degrees);
    require(feet.is_finite() && yaw_degrees.is_finite(), entry.span(), || {
        "a spawn's numbers must be finite".into()
    })?;
    require(feet.x.abs() < half_size.x && feet.z.abs() < half_size.y, entry.span(), || {
        format!("the spawn at {feet} is outside half_size {half_size}")
    })?;
    let half = vec3(BODY_RADIUS, 0.0, BODY_RADIUS);
    clear(blocks, feet - half, feet + half + Vec3::Y * BODY_HEIGHT, entry, || {
        format!("the spawn at {feet} is inside")
    })?;
    let supported = blocks.iter().any(|block| block.overlaps(feet - Vec3::Y * THINNEST, feet));
    require(supported, entry.span(), || {
        format!("the spawn at {feet} is off the floor: its y must be the top of a block beneath it")
    })?;
    Ok(Spawn { feet, yaw: yaw_degrees.to_radians() })
}

fn doorway(
    entry: &Spanned<Numbers<2>>,
    half_size: Vec2,
    others: &[Doorway],
    cover: &[Block],
) -> Result<Doorway, Fault> {
    let at = entry.get_ref().vector();
    let (outward, to_corner) = match at.abs() - half_size {
        Vec2 { x: 0.0, y } => (Vec3::X * at.x.signum(), -y),
        Vec2 { x, y: 0.0 } => (Vec3::Z * at.y.signum(), -x),
        _ => (Vec3::ZERO, 0.0),
    };
    require(outward != Vec3::ZERO, entry.span(), || {
        format!(
            "the doorway at {at} is not on an edge: x must be ±{} or z must be ±{}",
            half_size.x, half_size.y
        )
    })?;
    let margin = DOORWAY_WIDTH / 2.0 + POST_WIDTH;
    require(to_corner >= margin, entry.span(), || {
        format!("the doorway at {at} must be within its wall, at least {margin} m from each corner")
    })?;
    let doorway = Doorway { centre: vec3(at.x, 0.0, at.y) + outward * WALL_THICKNESS, outward };
    let apart =
        |other: &Doorway| other.outward != outward || other.centre.distance(doorway.centre) >= 2.0 * margin;
    require(others.iter().all(apart), entry.span(), || {
        format!("the doorway at {at} must be at least {} m from the others in its wall", 2.0 * margin)
    })?;
    let Block { min, max, .. } = doorway.reaching(WALL_THICKNESS + APPROACH);
    clear(cover, min, max.with_y(BODY_HEIGHT), entry, || {
        format!("the doorway at {at} needs {APPROACH} m of free floor, and is blocked by")
    })?;
    Ok(doorway)
}

/// Requires that no block is in the space from `min` to `max`, and names the one that is.
fn clear<T>(
    blocks: &[Block],
    min: Vec3,
    max: Vec3,
    entry: &Spanned<T>,
    opening: impl Fn() -> String,
) -> Result<(), Fault> {
    blocks.iter().try_for_each(|block| {
        require(!block.overlaps(min, max), entry.span(), || {
            format!("{} the block from {} to {}", opening(), block.min, block.max)
        })
    })
}
