//! What is made once for a map: its quads, the tiles that they wear, their baked light and the sky.
//!
//! Blocks take their pattern from a texture and their light from their vertices. The ground, where shadows
//! must be sharp, takes its light from a texture and has its paving computed by the shader.

mod canvas;
mod face;
mod light;
mod sky;
mod tiles;

use farshot_world::map::{Map, Material};
use fontdue::Font;
use glam::{Vec3, Vec3Swizzles};

use self::canvas::Noise;
pub use self::canvas::{TILE_MIPS, TILE_SIDE};
use self::face::Face;
pub use self::light::{LightMap, SUN};
pub use self::tiles::Tile;
use crate::drawing::{Quad, Side, SurfaceVertex};

/// Baking takes time in proportion.
const GROUND_TEXELS: f32 = 200_000.0;
/// The closest that a block's vertices come to each other, in metres.
const VERTEX_SPACING: f32 = 0.25;
const SCENERY_SPACING: f32 = 50.0;

#[derive(Default)]
pub struct Level {
    pub blocks: Vec<Quad>,
    pub ground: Vec<Quad>,
    pub sky: Vec<Quad>,
}

/// What the device needs in order to draw a level.
pub struct Images {
    /// Each tile with its smaller copies, in the order of [`Tile::ALL`].
    pub tiles: Vec<[u8; 4]>,
    pub light: LightMap,
}

pub fn build(map: &Map, font: &Font) -> (Level, Images) {
    let mut light = LightMap { texels: Vec::new() };
    let mut level = Level { sky: sky::build(map.half_size, &mut light), ..Level::default() };
    let stains = Noise::new(4, 4);
    for (blocks, spacing) in [(&map.blocks, VERTEX_SPACING), (&map.scenery, SCENERY_SPACING)] {
        let faces = blocks.iter().flat_map(|&block| Side::ALL.map(|side| Face { block, side }));
        for face in faces.filter(|face| face.can_be_seen(map)) {
            match face.block.material {
                Material::Floor => level.ground.push(ground(&face, map, &stains, &mut light)),
                Material::Tower => face.quads(&light::bake(&face, spacing, &[], |_| 1.0), &mut level.blocks),
                _ => face.quads(&light::bake(&face, spacing, blocks, |_| 1.0), &mut level.blocks),
            }
        }
    }
    (level, Images { tiles: tiles::paint_all(font, &stains), light })
}

fn ground(face: &Face, map: &Map, stains: &Noise, light: &mut LightMap) -> Quad {
    let size = face.size();
    let spacing = (size.element_product() / GROUND_TEXELS).sqrt().max(size.x / (LightMap::WIDTH - 1) as f32);
    let stain = |point: Vec3| 1.0 + 0.06 * stains.sample((point - face.block.min).xz() / 7.3);
    let place = light.add(&light::bake(face, spacing, &map.blocks, |point| stain(point) / light::BRIGHTEST));
    Side::CORNERS.map(|at| SurfaceVertex {
        position: face.point(at),
        at: place(at),
        ..SurfaceVertex::default()
    })
}
