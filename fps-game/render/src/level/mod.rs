//! What is made once for a map: its quads, the tiles that they wear, their baked light and the sky.
//!
//! Blocks take their pattern from a texture and their light from their vertices. The ground, where shadows
//! must be sharp, takes its light from a texture and has its paving computed by the shader. Each room is
//! baked in all four turns, so that one sun lights them all and a room that appears costs nothing.

mod canvas;
mod face;
mod light;
mod sky;
mod tiles;

use std::sync::Arc;

use farshot_world::map::{Block, Map, Material, PlacedRoom, Room};
use fontdue::Font;
use glam::{Vec3, Vec3Swizzles, vec3};

use self::canvas::Noise;
pub use self::canvas::{TILE_MIPS, TILE_SIDE};
use self::face::Face;
pub use self::light::{LightMap, SUN};
pub use self::tiles::Tile;
use crate::drawing::{Quad, Side, SurfaceVertex};

/// Baking takes time in proportion to these.
const MAP_GROUND_TEXELS: f32 = 200_000.0;
const ROOM_GROUND_TEXELS: f32 = 30_000.0;
/// The closest that a block's vertices come to each other, in metres.
const VERTEX_SPACING: f32 = 0.25;
/// How far a patch lies above the ground that it covers, in metres.
const PATCH_LIFT: f32 = 0.002;
const TEAL: Vec3 = vec3(0.2, 0.56, 0.58);
const OLIVE: Vec3 = vec3(0.46, 0.6, 0.32);
/// Tells one room from the next, and leaves red and orange to the robots.
const ROOM_PAINTS: [Vec3; 5] =
    [TEAL, OLIVE, vec3(0.25, 0.45, 0.72), vec3(0.72, 0.66, 0.4), vec3(0.22, 0.5, 0.36)];

pub struct Level {
    pub map: Mesh,
    pub sky: sky::Sky,
    rooms: Vec<(Arc<Room>, [BakedRoom; 4])>,
}

#[derive(Default)]
pub struct Mesh {
    pub blocks: Vec<Quad>,
    pub ground: Vec<Quad>,
}

/// A room in one of its turns, round the origin.
pub struct BakedRoom {
    pub mesh: Mesh,
    /// For each doorway, its gate and a patch of ground that carries the gate's shadow.
    pub plugs: Vec<Mesh>,
}

/// What the device needs in order to draw a level.
pub struct Images {
    /// Each tile with its smaller copies, in the order of [`Tile`].
    pub tiles: Vec<[u8; 4]>,
    pub light: LightMap,
}

impl Level {
    /// `None` for a room whose template is not the map's.
    pub fn room(&self, room: &PlacedRoom) -> Option<&BakedRoom> {
        let (_, turns) = self.rooms.iter().find(|(template, _)| *template == room.template)?;
        Some(&turns[usize::from(room.quarter_turns % 4)])
    }
}

pub fn build(map: &Map, font: &Font) -> (Level, Images) {
    let mut oven = Oven { light: LightMap::default(), stains: Noise::new(4, 4) };
    let sky = sky::build(map.half_size, &mut oven.light);
    // The two ends of a map are alike but for their paint, which tells players which way they face.
    let paint = |block: &Block| {
        let centre = block.min.midpoint(block.max);
        if centre.z + centre.x * 0.01 < 0.0 { TEAL } else { OLIVE }
    };
    let mut mesh = oven.mesh(&map.blocks, MAP_GROUND_TEXELS, paint);
    for face in map.scenery.iter().flat_map(|block| exposed(*block, &map.scenery)) {
        face.quads(&light::bake(&face, face.size().max_element(), &[], |_| 1.0), TEAL, &mut mesh.blocks);
    }
    let templates = map.rooms.iter().flat_map(|rooms| rooms.templates.iter());
    let rooms = (templates.zip(ROOM_PAINTS.into_iter().cycle()))
        .map(|(room, paint)| (room.clone(), [0, 1, 2, 3].map(|turns| oven.room(room, turns, paint))))
        .collect();
    (
        Level { map: mesh, sky, rooms },
        Images { tiles: tiles::paint_all(font, &oven.stains), light: oven.light },
    )
}

struct Oven {
    light: LightMap,
    stains: Noise,
}

impl Oven {
    fn room(&mut self, room: &Room, quarter_turns: u8, paint: Vec3) -> BakedRoom {
        let blocks: Vec<_> = room.blocks.iter().map(|block| block.turned(quarter_turns)).collect();
        let floor = blocks[0];
        let texels_per_area = ROOM_GROUND_TEXELS / (floor.max - floor.min).xz().element_product();
        let plugs = room.doorways.iter().map(|doorway| {
            let gate = doorway.plug().turned(quarter_turns);
            let (min, max) = light::darkened_by(&gate);
            let block =
                Block { min: min.max(floor.min).with_y(floor.min.y), max: max.min(floor.max), ..floor };
            let (patch, closed) = (Face { block, side: Side::TOP }, [&blocks[..], &[gate]].concat());
            let ground = self.ground(&[patch], &closed, texels_per_area * patch.size().element_product());
            let mut mesh = Mesh { blocks: Vec::new(), ground };
            mesh.ground.as_flattened_mut().iter_mut().for_each(|vertex| vertex.position.y += PATCH_LIFT);
            exposed(gate, &blocks).for_each(|face| lit(&face, &blocks, paint, &mut mesh.blocks));
            mesh
        });
        BakedRoom { plugs: plugs.collect(), mesh: self.mesh(&blocks, ROOM_GROUND_TEXELS, |_| paint) }
    }

    fn mesh(&mut self, blocks: &[Block], ground_texels: f32, paint: impl Fn(&Block) -> Vec3) -> Mesh {
        let is_ground = |face: &Face| {
            face.block.material == Material::Floor && face.side.normal == Vec3::Y && face.block.max.y == 0.0
        };
        let (ground, others): (Vec<_>, Vec<_>) =
            blocks.iter().flat_map(|block| exposed(*block, blocks)).partition(is_ground);
        let mut mesh = Mesh { blocks: Vec::new(), ground: self.ground(&ground, blocks, ground_texels) };
        others.iter().for_each(|face| lit(face, blocks, paint(&face.block), &mut mesh.blocks));
        mesh
    }

    /// All the floors share one patch of the light map, so that their number does not matter.
    fn ground(&mut self, floors: &[Face], blocks: &[Block], texels: f32) -> Vec<Quad> {
        let Some(first) = floors.first() else { return Vec::new() };
        let block = floors.iter().fold(first.block, |all, Face { block, .. }| Block {
            min: all.min.min(block.min),
            max: all.max.max(block.max),
            ..all
        });
        let whole = Face { block, ..*first };
        let (size, within) = (whole.size(), |point: Vec3| (point - block.min).xz());
        let spacing =
            (size.element_product() / texels).sqrt().max(size.max_element() / (LightMap::WIDTH - 3) as f32);
        let stain =
            |point: Vec3| (1.0 + 0.06 * self.stains.sample(point.xz() / 7.3 + 32.0)) / light::BRIGHTEST;
        let place = self.light.add(&light::bake(&whole, spacing, blocks, stain));
        let vertex =
            |position| SurfaceVertex { position, at: place(within(position) / size), ..Default::default() };
        floors.iter().map(|floor| Side::CORNERS.map(|at| vertex(floor.point(at)))).collect()
    }
}

fn exposed(block: Block, blocks: &[Block]) -> impl Iterator<Item = Face> {
    Side::ALL.into_iter().map(move |side| Face { block, side }).filter(|face| face.is_exposed(blocks))
}

fn lit(face: &Face, blocks: &[Block], paint: Vec3, out: &mut Vec<Quad>) {
    face.quads(
        &light::bake(face, VERTEX_SPACING.max(face.size().max_element() / 128.0), blocks, |_| 1.0),
        paint,
        out,
    );
}
