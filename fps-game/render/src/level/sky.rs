//! The sky: a dome, painted into the light map in stereographic projection, which favours the horizon.

use std::f32::consts::TAU;

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles, vec2, vec3};

use super::canvas::Noise;
use super::light::{Area, LightMap, SUN};
use crate::drawing::{SurfaceVertex, ease, push_quad};

pub const SIZE: UVec2 = UVec2::splat(384);
/// Far enough that walking does not move it.
const RADIUS: f32 = 3000.0;
/// The projection's radius at the dome's rim. The horizon is at 1, and the rim is a little below it.
const RIM: f32 = 1.08;
const RINGS: u32 = 4;
const SEGMENTS: u32 = 12;

const ZENITH: Vec3 = vec3(0.2, 0.45, 0.8);
const HORIZON: Vec3 = vec3(0.72, 0.85, 0.94);
const GLARE: Vec3 = vec3(1.0, 0.98, 0.9);

pub fn build(light: &mut LightMap, area: Area, vertices: &mut Vec<SurfaceVertex>) {
    let clouds = Noise::new(6, 4);
    light.fill(area, |at| colour(direction((at * 2.0 - 1.0) * RIM), &clouds));
    let corner = |(ring, segment): (u32, u32)| {
        let angle = (segment % SEGMENTS) as f32 / SEGMENTS as f32 * TAU;
        let at = Vec2::from_angle(angle) * (ring as f32 / RINGS as f32);
        let position = direction(at * RIM) * RADIUS;
        SurfaceVertex { position, light_at: area.at(at / 2.0 + 0.5), ..bytemuck::Zeroable::zeroed() }
    };
    for (ring, segment) in (0..RINGS).flat_map(|ring| (0..SEGMENTS).map(move |segment| (ring, segment))) {
        let corners = [(ring, segment), (ring + 1, segment), (ring + 1, segment + 1), (ring, segment + 1)];
        push_quad(vertices, corners.map(corner));
    }
}

fn direction(projected: Vec2) -> Vec3 {
    let squared = projected.length_squared();
    vec3(2.0 * projected.x, 1.0 - squared, 2.0 * projected.y) / (1.0 + squared)
}

fn colour(direction: Vec3, clouds: &Noise) -> Vec3 {
    let height = direction.y.max(0.0);
    let clear = ZENITH.lerp(HORIZON, (1.0 - height).powi(3));
    let on_deck = direction.xz() / (height + 0.25) * 0.22 + vec2(4.3, 4.1);
    let density = clouds.sample(on_deck);
    let cloud = Vec3::splat(0.99).lerp(vec3(0.8, 0.85, 0.91), ease(0.2, 0.6, density));
    let sunward = direction.dot(SUN).max(0.0);
    clear
        .lerp(cloud, ease(0.04, 0.32, density) * ease(0.02, 0.25, height) * 0.92)
        .lerp(GLARE, (0.55 * sunward.powi(32) + ease(0.997, 0.999, sunward)).min(1.0))
}
