//! One side of a block: where it is, what it wears, and the quads that carry its light.

use farshot_world::map::{Block, Material};
use glam::{FloatExt, UVec2, Vec2, Vec3, uvec2, vec2};

use super::light::Samples;
use super::tiles::{PILLAR_WIDTH, SIGN_HEIGHT};
use super::{TILE_SIDE, Tile};
use crate::drawing::{Quad, Side, SurfaceVertex};

/// The error in brightness that is not worth another row or column of vertices, each of which
/// makes a software rasteriser shade the pixels along it twice.
const TOLERANCE: f32 = 0.12;

#[derive(Clone, Copy)]
pub struct Face {
    pub block: Block,
    pub side: Side,
}

impl Face {
    pub fn point(&self, at: Vec2) -> Vec3 {
        // Exact at the corners, so that faces meet without cracks.
        let along = self.side.point(at) / 2.0 + 0.5;
        Vec3::select(
            along.cmpeq(Vec3::ONE),
            self.block.max,
            self.block.min + (self.block.max - self.block.min) * along,
        )
    }

    pub fn size(&self) -> Vec2 {
        let size = self.block.max - self.block.min;
        vec2(size.dot(self.side.right), size.dot(self.side.down)).abs()
    }

    /// Whether it is above the ground, and no one block covers it.
    pub fn is_exposed(&self, blocks: &[Block]) -> bool {
        let just_outside = [Vec2::ZERO, Vec2::ONE].map(|at| self.point(at) + self.side.normal * 0.005);
        let covers =
            |block: &Block| just_outside.iter().all(|&point| point == point.clamp(block.min, block.max));
        just_outside[0].y > 0.0 && !blocks.iter().any(covers)
    }

    /// Splits the face only along the rows and columns of `light` that a straight line would miss.
    pub fn quads(&self, light: &Samples, tint: Vec3, out: &mut Vec<Quad>) {
        let (tile, repeats) = self.dress();
        let columns = splits(light.cells, |x, y| light.at(uvec2(x, y)));
        let rows = splits(uvec2(light.cells.y, light.cells.x), |y, x| light.at(uvec2(x, y)));
        let vertex = |corner: UVec2| {
            let at = corner.as_vec2() / light.cells.as_vec2();
            SurfaceVertex {
                position: self.point(at),
                at: at * repeats,
                light: light.at(corner),
                tint,
                tile: tile as u32,
            }
        };
        for (x, y) in rows.windows(2).flat_map(|y| columns.windows(2).map(move |x| (x, y))) {
            out.push(Side::CORNERS.map(|at| vertex(uvec2(x[at.x as usize], y[at.y as usize]))));
        }
    }

    /// Its tile, and how many times this fits across and down.
    fn dress(&self) -> (Tile, Vec2) {
        const ONCE: f32 = f32::INFINITY;
        let every = |width, height| (self.size() / vec2(width, height)).round().max(Vec2::ONE);
        let share = |texels: usize| texels as f32 / TILE_SIDE as f32;
        match (self.block.material, self.side.normal.y != 0.0) {
            (Material::Container, _) => (Tile::Container, every(3.0, 3.0)),
            (Material::Crate, _) => (Tile::Crate, every(1.2, 1.2)),
            (Material::Kerb, _) => (Tile::Kerb, self.size() / 2.0),
            (Material::Barrier, true) => (Tile::Kerb, self.size() / 2.0),
            (Material::Floor, _) | (_, true) => (Tile::Cap, every(2.5, 2.5)),
            (Material::Wall, _) => (Tile::Wall, every(3.5, ONCE)),
            (Material::Gate, _) => (Tile::Gate, every(3.0, ONCE)),
            (Material::Sign, _) => (Tile::Sign, vec2(1.0, share(SIGN_HEIGHT))),
            (Material::Pillar, _) => (Tile::Pillar, vec2(share(PILLAR_WIDTH), 1.0)),
            (Material::Bunker, _) => (Tile::Bunker, every(2.5, ONCE)),
            (Material::Barrier, _) => (Tile::Barrier, every(1.2, ONCE)),
            (Material::Tower, _) => (Tile::Tower, every(6.0, 8.0)),
        }
    }
}

/// The places along the first axis between which every line of `value` is straight, within the tolerance.
fn splits(cells: UVec2, value: impl Fn(u32, u32) -> f32) -> Vec<u32> {
    let mut splits = vec![0, cells.x];
    let mut done = 0;
    while let Some(&[from, to]) = splits.get(done..done + 2) {
        let error = |at: u32| {
            let straight =
                |line| value(from, line).lerp(value(to, line), (at - from) as f32 / (to - from) as f32);
            (0..=cells.y).map(|line| (value(at, line) - straight(line)).abs()).fold(0.0, f32::max)
        };
        match (from + 1..to).map(|at| (at, error(at))).max_by(|one, other| one.1.total_cmp(&other.1)) {
            Some((worst, error)) if error > TOLERANCE => splits.insert(done + 1, worst),
            _ => done += 1,
        }
    }
    splits
}
