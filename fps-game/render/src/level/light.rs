//! The light map: sun, shadows and ambient occlusion, worked out once for every face of the level.

use farshot_world::map::Block;
use glam::{UVec2, Vec2, Vec3, Vec3A, uvec2, vec2, vec3};

use super::Face;
use crate::drawing::ease;

/// Towards the sun.
pub const SUN: Vec3 = vec3(0.52, 0.74, 0.427);
const SUNLIGHT: Vec3 = vec3(0.56, 0.48, 0.33);
const SKYLIGHT: Vec3 = vec3(0.58, 0.65, 0.76);
/// From the sunlit floor onto upright faces, which keeps the shaded half of the map readable.
const BOUNCE: Vec3 = vec3(0.14, 0.1, 0.03);
/// What a white texel stands for. The shader has the same number.
const BRIGHTEST: f32 = 1.5;
/// How far a block darkens the surfaces around it, in metres.
const OCCLUSION_REACH: f32 = 1.3;
/// Texels that share one search for the blocks near them.
const RUN: usize = 16;

pub struct LightMap {
    pub size: UVec2,
    pub texels: Vec<[u8; 4]>,
}

/// A rectangle of the light map.
#[derive(Clone, Copy)]
pub struct Area {
    corner: UVec2,
    size: UVec2,
    whole: Vec2,
}

impl Area {
    /// The texture coordinate of a fraction of the way between the centres of its outermost texels.
    pub fn at(self, fraction: Vec2) -> Vec2 {
        (self.corner.as_vec2() + 0.5 + fraction * (self.size - 1).as_vec2()) / self.whole
    }
}

impl LightMap {
    pub const WIDTH: u32 = 1024;

    pub(super) fn new(height: u32) -> Self {
        // A software sampler wraps a power of two with a mask, and anything else with a division.
        let size = uvec2(Self::WIDTH, height.next_power_of_two());
        Self { size, texels: vec![[0; 4]; size.element_product() as usize] }
    }

    pub(super) fn area(&self, corner: UVec2, size: UVec2) -> Area {
        Area { corner, size, whole: self.size.as_vec2() }
    }

    /// Sets each texel, row by row, from its fraction across and down `area`.
    pub(super) fn fill(&mut self, area: Area, mut colour: impl FnMut(Vec2) -> Vec3) {
        let step = (area.size - 1).as_vec2().recip();
        for row in 0..area.size.y {
            let start = ((area.corner.y + row) * Self::WIDTH + area.corner.x) as usize;
            for (column, texel) in self.texels[start..][..area.size.x as usize].iter_mut().enumerate() {
                let colour = colour(vec2(column as f32, row as f32) * step) * 255.0 + 0.5;
                *texel = [colour.x as u8, colour.y as u8, colour.z as u8, 255];
            }
        }
    }

    pub(super) fn bake(&mut self, area: Area, face: &Face, blocks: &[Block]) {
        let normal = face.side.normal;
        let sunlight = SUNLIGHT * normal.dot(SUN).max(0.0).sqrt();
        let ambient = SKYLIGHT * (1.0 - 0.06 * normal.x.abs()) + BOUNCE * (1.0 - normal.y);
        let texel = face.size().x / (area.size.x - 1) as f32;
        let occluders: Vec<_> = blocks.iter().filter_map(|block| Occluder::new(block, face)).collect();
        let mut nearby: Vec<&Occluder> = Vec::new();
        let mut column = 0;
        self.fill(area, |at| {
            let point = Vec3A::from(face.point(at));
            column = if at.x == 0.0 { 0 } else { column + 1 };
            if column % RUN == 0 {
                let end = point + Vec3A::from(face.side.right) * texel * RUN as f32;
                nearby.clear();
                nearby.extend(occluders.iter().filter(|occluder| occluder.affects(point, end)));
            }
            let (sun, sky) = nearby.iter().fold((1.0_f32, 1.0), |(sun, sky), occluder| {
                (sun.min(occluder.sun_past(point, texel)), sky * occluder.sky_past(point))
            });
            (ambient * sky + sunlight * sun * (0.5 + 0.5 * sky)) / BRIGHTEST
        });
    }
}

/// The part of a block that is in front of a face.
struct Occluder {
    min: Vec3A,
    max: Vec3A,
    /// The share of the sky that it hides from a point that touches it.
    strength: f32,
    reach: f32,
}

impl Occluder {
    fn new(block: &Block, face: &Face) -> Option<Self> {
        let (normal, plane) = (face.side.normal, face.point(Vec2::ZERO));
        let min = Vec3::select(normal.cmpgt(Vec3::ZERO), block.min.max(plane), block.min);
        let max = Vec3::select(normal.cmplt(Vec3::ZERO), block.max.min(plane), block.max);
        let height = (max - min).dot(normal.abs());
        let reach = (height * 0.8).min(OCCLUSION_REACH);
        (height > 0.01).then_some(Self { min: min.into(), max: max.into(), strength: 0.36, reach })
    }

    /// Whether it may darken any point between these two.
    fn affects(&self, from: Vec3A, to: Vec3A) -> bool {
        let shadow = Vec3A::from(SUN) * ((self.max.y - from.y.min(to.y)).max(0.0) / SUN.y);
        from.max(to).cmpgt(self.min - shadow - OCCLUSION_REACH).all()
            && from.min(to).cmplt(self.max + OCCLUSION_REACH).all()
    }

    /// The length of the sun's ray inside the box goes through zero at the shadow's edge, so easing it over a
    /// texel or two gives a smooth edge from one ray.
    fn sun_past(&self, point: Vec3A, texel: f32) -> f32 {
        let slope = Vec3A::from(SUN).recip();
        let enters = ((self.min - point) * slope).max_element();
        let leaves = ((self.max - point) * slope).min_element();
        if leaves < 0.001 { 1.0 } else { 1.0 - ease(-2.2 * texel, 2.2 * texel, leaves - enters) }
    }

    fn sky_past(&self, point: Vec3A) -> f32 {
        let nearness = (1.0 - point.distance(point.clamp(self.min, self.max)) / self.reach).max(0.0);
        1.0 - self.strength * nearness * nearness
    }
}

/// A run of greys in the light map, from which moving things take their light.
#[derive(Clone, Copy)]
pub struct Ramp(Area);

impl Ramp {
    pub const SIZE: UVec2 = uvec2(16, 2);

    pub(super) fn new(light: &mut LightMap, area: Area) -> Self {
        light.fill(area, |at| Vec3::splat(at.x));
        Self(area)
    }

    pub fn at(self, brightness: f32) -> Vec2 {
        self.0.at(vec2((brightness / BRIGHTEST).clamp(0.0, 1.0), 0.5))
    }
}
