//! Sun, shadows and ambient occlusion, worked out once for every face of the level.

use farshot_world::map::Block;
use glam::{UVec2, Vec2, Vec3, Vec3A, uvec2, vec3};

use super::face::Face;
use crate::drawing::ease;

/// Towards the sun.
pub const SUN: Vec3 = vec3(0.52, 0.74, 0.427);
/// The brightness that a full value in the ground's light map stands for. The shader has the same number.
pub const BRIGHTEST: f32 = 1.25;
const SUNLIGHT: f32 = 0.5;
const SKYLIGHT: f32 = 0.67;
/// From the sunlit floor onto upright faces, which keeps the shaded half of the map readable.
const BOUNCE: f32 = 0.11;
/// How far a block darkens the surfaces around it, in metres.
const OCCLUSION_REACH: f32 = 1.3;
/// The share of the sky's light that a block takes from a point that touches it.
const OCCLUSION: f32 = 0.34;
/// Samples that share one search for the blocks near them.
const RUN: usize = 16;

/// Values at the corners of a grid of cells, row by row.
pub struct Samples {
    pub cells: UVec2,
    values: Vec<f32>,
}

impl Samples {
    /// `value` takes the column and the fraction across and down.
    pub fn new(cells: UVec2, mut value: impl FnMut(usize, Vec2) -> f32) -> Self {
        let corners = (0..=cells.y).flat_map(|y| (0..=cells.x).map(move |x| uvec2(x, y)));
        Self {
            cells,
            values: corners.map(|at| value(at.x as usize, at.as_vec2() / cells.as_vec2())).collect(),
        }
    }

    pub fn at(&self, corner: UVec2) -> f32 {
        self.values[(corner.y * (self.cells.x + 1) + corner.x) as usize]
    }
}

/// The brightness of `face` about every `spacing` metres, times `finish` at that point.
pub fn bake(face: &Face, spacing: f32, blocks: &[Block], finish: impl Fn(Vec3) -> f32) -> Samples {
    let normal = face.side.normal;
    let sunlight = SUNLIGHT * normal.dot(SUN).max(0.0).sqrt();
    let ambient = SKYLIGHT * (1.0 - 0.07 * normal.x.abs()) + BOUNCE * (1.0 - normal.y);
    let occluders: Vec<_> = blocks.iter().filter_map(|block| Occluder::new(block, face)).collect();
    let mut nearby: Vec<&Occluder> = Vec::new();
    Samples::new((face.size() / spacing).ceil().as_uvec2(), |column, at| {
        let point = Vec3A::from(face.point(at));
        if column % RUN == 0 {
            let end = point + Vec3A::from(face.side.right) * spacing * RUN as f32;
            nearby.clear();
            nearby.extend(occluders.iter().filter(|occluder| occluder.affects(point, end)));
        }
        let (sun, sky) = nearby.iter().fold((1.0_f32, 1.0), |(sun, sky), occluder| {
            (sun.min(occluder.sun_past(point, spacing)), sky * occluder.sky_past(point))
        });
        (ambient * sky + sunlight * sun * (0.5 + 0.5 * sky)) * finish(point.into())
    })
}

/// The corners of a box round all that a block on the ground darkens, the soft edge of its shadow included.
pub fn darkened_by(block: &Block) -> (Vec3, Vec3) {
    let shadow = SUN * block.max.y / SUN.y;
    ((block.min - OCCLUSION_REACH).min(block.min - shadow - 0.5), block.max + OCCLUSION_REACH)
}

/// The part of a block that is in front of a face.
struct Occluder {
    min: Vec3A,
    max: Vec3A,
    reach: f32,
}

impl Occluder {
    fn new(block: &Block, face: &Face) -> Option<Self> {
        let (normal, plane) = (face.side.normal, face.point(Vec2::ZERO));
        let min = Vec3::select(normal.cmpgt(Vec3::ZERO), block.min.max(plane), block.min);
        let max = Vec3::select(normal.cmplt(Vec3::ZERO), block.max.min(plane), block.max);
        let height = (max - min).dot(normal.abs());
        let reach = (height * 0.8).min(OCCLUSION_REACH);
        (height > 0.01).then_some(Self { min: min.into(), max: max.into(), reach })
    }

    /// Whether it may darken any point between these two.
    fn affects(&self, from: Vec3A, to: Vec3A) -> bool {
        let shadow = Vec3A::from(SUN) * ((self.max.y - from.y.min(to.y)).max(0.0) / SUN.y);
        from.max(to).cmpgt(self.min - shadow - OCCLUSION_REACH).all()
            && from.min(to).cmplt(self.max + OCCLUSION_REACH).all()
    }

    /// The length of the sun's ray inside the box goes through zero at the shadow's edge, so easing it over a
    /// sample or two gives a smooth edge from one ray.
    fn sun_past(&self, point: Vec3A, spacing: f32) -> f32 {
        let slope = Vec3A::from(SUN).recip();
        let enters = ((self.min - point) * slope).max_element();
        let leaves = ((self.max - point) * slope).min_element();
        if leaves < 0.001 { 1.0 } else { 1.0 - ease(-3.0 * spacing, 3.0 * spacing, leaves - enters) }
    }

    fn sky_past(&self, point: Vec3A) -> f32 {
        let nearness = (1.0 - point.distance(point.clamp(self.min, self.max)) / self.reach).max(0.0);
        1.0 - OCCLUSION * nearness * nearness
    }
}

/// The texture of the ground's light and the sky's clouds. A texel holds the four corners of one cell.
#[derive(Default)]
pub struct LightMap {
    pub texels: Vec<[u8; 4]>,
    /// Where the next patch goes, if it fits in the row of patches that is being filled.
    cursor: UVec2,
}

impl LightMap {
    pub const WIDTH: u32 = 1024;

    pub fn size(&self) -> UVec2 {
        uvec2(Self::WIDTH, self.texels.len() as u32 / Self::WIDTH)
    }

    /// Appends values from 0 to 1, and gives the place in the texture of a fraction across and down them.
    pub fn add(&mut self, samples: &Samples) -> impl Fn(Vec2) -> Vec2 + use<> {
        let cells = samples.cells;
        // A texel of padding repeats each edge, where a pixel's place may round to just outside the patch.
        let padded = cells + 2;
        if self.cursor.x + padded.x > Self::WIDTH {
            self.cursor = uvec2(0, self.size().y);
        }
        let corner = self.cursor;
        self.cursor.x += padded.x;
        self.texels.resize((self.size().y.max(corner.y + padded.y) * Self::WIDTH) as usize, [0; 4]);
        for y in 0..padded.y {
            let row = &mut self.texels[((corner.y + y) * Self::WIDTH + corner.x) as usize..];
            for (texel, x) in row.iter_mut().zip(0..padded.x) {
                *texel = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|step| {
                    (samples.at((uvec2(x, y) + step).saturating_sub(UVec2::ONE).min(cells)) * 255.0 + 0.5)
                        as u8
                });
            }
        }
        move |fraction| fraction * cells.as_vec2() + (corner + 1).as_vec2()
    }
}
