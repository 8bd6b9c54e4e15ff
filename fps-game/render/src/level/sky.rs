//! The sky: a dome whose clouds lie in the light map in stereographic projection, which favours the horizon.

use std::f32::consts::TAU;

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles, vec2, vec3};

use super::canvas::Noise;
use super::light::{LightMap, SUN, Samples};
use crate::drawing::{Quad, SurfaceVertex, ease};

const CELLS: UVec2 = UVec2::splat(320);
/// Far enough that walking does not move it.
const RADIUS: f32 = 3000.0;
/// The projection's radius at the dome's rim. The horizon is at 1, and the rim is a little below it.
const RIM: f32 = 1.08;
const RINGS: u32 = 4;
const SEGMENTS: u32 = 12;

pub struct Sky {
    pub dome: Vec<Quad>,
    /// Covers the ground from the walls to the dome, for an eye that sees over them.
    pub haze: [Quad; 4],
}

pub fn build(half_size: Vec2, light: &mut LightMap) -> Sky {
    let clouds = Noise::new(8, 4);
    let place = light.add(&Samples::new(CELLS, |_, at| whiteness(direction(at * 2.0 - 1.0), &clouds)));
    let corner = |(ring, segment): (u32, u32)| {
        let angle = (segment % SEGMENTS) as f32 / SEGMENTS as f32 * TAU;
        let at = Vec2::from_angle(angle) * (ring as f32 / RINGS as f32);
        let (position, light) = (direction(at) * RADIUS, 1.0 - direction(at).y);
        SurfaceVertex { position, at: place(at / 2.0 + 0.5), light, ..SurfaceVertex::default() }
    };
    let dome = (0..RINGS)
        .flat_map(|ring| (0..SEGMENTS).map(move |segment| (ring, segment)))
        .map(|(ring, segment)| {
            [(ring, segment), (ring + 1, segment), (ring + 1, segment + 1), (ring, segment + 1)]
        })
        .map(|corners| corners.map(corner));
    let haze =
        [vec2(1.0, 1.0), vec2(-1.0, 1.0), vec2(-1.0, -1.0), vec2(1.0, -1.0)].map(|towards| {
            let (near, far) = (half_size, Vec2::splat(RADIUS));
            [towards * near, towards.perp() * near, towards.perp() * far, towards * far].map(|at| {
                SurfaceVertex { position: vec3(at.x, -0.1, at.y), light: 1.0, ..corner((RINGS, 0)) }
            })
        });
    Sky { dome: dome.collect(), haze }
}

/// From a place in the unit disc.
fn direction(at: Vec2) -> Vec3 {
    let (projected, squared) = (at * RIM, (at * RIM).length_squared());
    vec3(2.0 * projected.x, 1.0 - squared, 2.0 * projected.y) / (1.0 + squared)
}

fn whiteness(direction: Vec3, clouds: &Noise) -> f32 {
    let height = direction.y.max(0.0);
    let on_deck = direction.xz() / (height + 0.25) * 0.24 + vec2(4.3, 4.1);
    let cloud = ease(0.0, 0.5, clouds.sample(on_deck)) * ease(0.02, 0.25, height) * 0.9;
    let sunward = direction.dot(SUN).max(0.0);
    (cloud + 0.55 * sunward.powi(32) + ease(0.997, 0.999, sunward)).min(1.0)
}
