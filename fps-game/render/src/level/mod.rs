//! What is made once for a map: its triangles, the tiles that they wear, their baked light and the sky.

mod canvas;
mod light;
mod sky;
mod tiles;

use std::ops::Range;

use farshot_world::map::{Block, Map, Material};
use fontdue::Font;
use glam::{UVec2, Vec2, Vec3, vec2, vec3};

pub use self::canvas::{TILE_MIPS, TILE_SIDE};
pub use self::light::{LightMap, Ramp, SUN};
pub use self::tiles::Tile;
use crate::drawing::{Side, SurfaceVertex, push_quad};
use crate::packing::pack;

/// Shared out over the map's area. Baking takes time in proportion.
const LIGHT_TEXELS: f32 = 240_000.0;

pub struct Level {
    pub vertices: Vec<SurfaceVertex>,
    /// The vertices of the blocks, roughly nearest first so that few pixels are shaded twice.
    pub blocks: Range<u32>,
    pub sky: Range<u32>,
    /// Each tile with its smaller copies, in the order of [`Tile::ALL`].
    pub tiles: Vec<[u8; 4]>,
    pub light: LightMap,
    pub ramp: Ramp,
}

impl Level {
    pub fn new(map: &Map, font: &Font) -> Self {
        let mut blocks: Vec<_> = map.blocks.iter().chain(&map.scenery).collect();
        blocks.sort_by_key(|block| match block.material {
            Material::Wall => 1,
            Material::Floor => 2,
            Material::Tower => 3,
            _ => 0,
        });
        let faces: Vec<_> = (blocks.into_iter())
            .flat_map(|&block| Side::ALL.map(|side| Face { block, side }))
            .filter(|face| face.can_be_seen(map))
            .collect();

        let near = |face: &Face| map.blocks.contains(&face.block);
        let area: f32 =
            faces.iter().filter(|face| near(face)).map(|face| face.size().element_product()).sum();
        let density = (LIGHT_TEXELS / area).sqrt();
        let mut sizes = vec![sky::SIZE, Ramp::SIZE];
        sizes.extend(faces.iter().map(|face| {
            let texels = if near(face) { face.size() * density } else { Vec2::ONE };
            texels.ceil().as_uvec2().min(UVec2::splat(LightMap::WIDTH - 1)) + 1
        }));
        let (corners, height) = pack(&sizes, LightMap::WIDTH);
        let mut light = LightMap::new(height);
        let areas: Vec<_> =
            corners.iter().zip(sizes).map(|(&corner, size)| light.area(corner, size)).collect();

        let mut vertices = Vec::new();
        for (face, &area) in faces.iter().zip(&areas[2..]) {
            light.bake(area, face, if near(face) { &map.blocks } else { &[] });
            let (tile, repeats, tint) = face.dress();
            let corners = Side::CORNERS.map(|at| SurfaceVertex {
                position: face.point(at),
                tile_at: at * repeats,
                light_at: area.at(at),
                tint,
                tile: tile as u32,
            });
            push_quad(&mut vertices, corners);
        }
        let blocks = 0..vertices.len() as u32;
        sky::build(&mut light, areas[0], &mut vertices);
        let sky = blocks.end..vertices.len() as u32;
        let ramp = Ramp::new(&mut light, areas[1]);
        Self { vertices, blocks, sky, tiles: tiles::paint_all(font), light, ramp }
    }
}

struct Face {
    block: Block,
    side: Side,
}

impl Face {
    fn point(&self, at: Vec2) -> Vec3 {
        // Exact at the corners, so that faces meet without cracks.
        let along = self.side.point(at) / 2.0 + 0.5;
        self.block.min * (1.0 - along) + self.block.max * along
    }

    fn size(&self) -> Vec2 {
        let size = self.block.max - self.block.min;
        vec2(size.dot(self.side.right), size.dot(self.side.down)).abs()
    }

    /// Whether any place inside the walls is in front of it.
    fn can_be_seen(&self, map: &Map) -> bool {
        let normal = self.side.normal;
        let furthest = vec3(map.half_size.x, 0.0, map.half_size.y).dot(normal.abs());
        normal == Vec3::Y || self.point(Vec2::ZERO).dot(normal) < furthest && normal != Vec3::NEG_Y
    }

    /// Its tile, the whole number of times that this fits across and down, and its tint.
    fn dress(&self) -> (Tile, Vec2, Vec3) {
        const ONCE: f32 = f32::INFINITY;
        let (tile, metres) = match (self.block.material, self.side.normal == Vec3::Y) {
            (Material::Floor, _) => (Tile::Floor, vec2(3.75, 3.75)),
            (Material::Container, _) => (Tile::Container, vec2(3.0, ONCE)),
            (Material::Crate, _) => (Tile::Crate, vec2(1.2, 1.2)),
            (Material::Kerb, _) => (Tile::Kerb, vec2(2.0, 2.0)),
            (_, true) => (Tile::Cap, vec2(2.5, 2.5)),
            (Material::Wall, _) => (Tile::Wall, vec2(3.5, ONCE)),
            (Material::Gate, _) => (Tile::Gate, vec2(3.0, ONCE)),
            (Material::Sign, _) => (Tile::Sign, vec2(ONCE, ONCE)),
            (Material::Pillar, _) => (Tile::Pillar, vec2(ONCE, ONCE)),
            (Material::Bunker, _) => (Tile::Bunker, vec2(2.5, ONCE)),
            (Material::Barrier, _) => (Tile::Barrier, vec2(1.2, ONCE)),
            (Material::Tower, _) => (Tile::Tower, vec2(6.0, 8.0)),
        };
        // The two ends of a map are alike but for their paint, which tells players which way they face.
        let centre = self.block.min.midpoint(self.block.max);
        let north = centre.z + centre.x * 0.01 < 0.0;
        let tint = if north { vec3(0.2, 0.56, 0.58) } else { vec3(0.42, 0.56, 0.28) };
        (tile, (self.size() / metres).round().max(Vec2::ONE), tint)
    }
}
