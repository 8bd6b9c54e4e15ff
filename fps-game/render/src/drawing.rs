//! A frame as plain data: triangles, and the order and places in which to draw them.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use farshot_protocol::picture::Rect;
use glam::{Mat4, Vec2, Vec3, Vec4};

/// Red, green, blue and opacity, premultiplied, so that multiplying by a number fades it.
pub type Colour = Vec4;

pub const fn rgb(red: u8, green: u8, blue: u8) -> Colour {
    Vec4::new(red as f32 / 255.0, green as f32 / 255.0, blue as f32 / 255.0, 1.0)
}

pub const CLEAR: Colour = Vec4::ZERO;
pub const BLACK: Colour = rgb(0, 0, 0);
pub const WHITE: Colour = rgb(255, 255, 255);
/// Of the crosshair and the aim line, while a shot would hit. Red would be lost on the robots.
pub const ON_TARGET: Colour = rgb(40, 255, 110);

/// A corner of something textured.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct SurfaceVertex {
    pub position: Vec3,
    /// In the tile, or for the ground and the sky in texels of the light map.
    pub at: Vec2,
    /// The brightness, or for the sky how near the horizon it is.
    pub light: f32,
    /// Colours the parts of the tile that are painted to take it.
    pub tint: Vec3,
    pub tile: u32,
}

/// Anticlockwise from the front.
pub type Quad = [SurfaceVertex; 4];

/// A corner of something unlit.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct FlatVertex {
    pub position: Vec3,
    /// A texel of the glyph atlas, which masks the colour. The first one is solid.
    pub glyph_at: Vec2,
    pub colour: [f32; 4],
}

impl FlatVertex {
    pub fn new(position: Vec3, colour: Colour) -> Self {
        Self { position, glyph_at: Vec2::splat(0.5), colour: colour.into() }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Placement {
    to_clip: [f32; 16],
    /// 1 draws opacity as grey in place of the colour.
    matte: f32,
}

impl Placement {
    pub fn colour(to_clip: Mat4) -> Self {
        Self { to_clip: to_clip.to_cols_array(), matte: 0.0 }
    }

    pub fn matte(to_clip: Mat4) -> Self {
        Self { matte: 1.0, ..Self::colour(to_clip) }
    }
}

/// How a draw treats its vertices. Greater depths are nearer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Style {
    Tiled,
    Ground,
    Sky,
    /// Unlit, and replacing what is behind it.
    Opaque,
    /// Blended, and hiding whatever is later drawn behind it.
    Solid,
    /// Blended, leaving depth alone.
    Effect,
    /// An effect that is masked by the glyph atlas.
    Text,
}

impl Style {
    pub const ALL: [Self; 7] =
        [Self::Tiled, Self::Ground, Self::Sky, Self::Opaque, Self::Solid, Self::Effect, Self::Text];

    /// Whether it draws [`Drawing::flats`] rather than [`Drawing::surfaces`].
    pub fn is_flat(self) -> bool {
        self == Self::Opaque || self.blends()
    }

    pub fn blends(self) -> bool {
        matches!(self, Self::Solid | Self::Effect | Self::Text)
    }

    pub fn writes_depth(self) -> bool {
        matches!(self, Self::Tiled | Self::Ground | Self::Opaque | Self::Solid)
    }
}

pub struct Draw {
    pub style: Style,
    pub vertices: Range<u32>,
    /// `None` draws in the world. A rectangle of the picture clips a piece of the overlay, which is nearer.
    pub clip: Option<Rect>,
}

#[derive(Default)]
pub struct Drawing {
    /// Shows where nothing is drawn.
    pub background: Colour,
    pub surfaces: Vec<SurfaceVertex>,
    pub flats: Vec<FlatVertex>,
    /// Those in the world come first.
    pub draws: Vec<Draw>,
    /// One for each draw.
    pub placements: Vec<Placement>,
}

impl Drawing {
    pub fn clear(&mut self) {
        self.surfaces.clear();
        self.flats.clear();
        self.draws.clear();
        self.placements.clear();
    }

    pub fn draw(&mut self, style: Style, vertices: Range<u32>, placement: Placement, clip: Option<Rect>) {
        if !vertices.is_empty() {
            self.draws.push(Draw { style, vertices, clip });
            self.placements.push(placement);
        }
    }

    /// The range of the flat vertices that `paint` adds.
    pub fn record(&mut self, paint: impl FnOnce(&mut Vec<FlatVertex>)) -> Range<u32> {
        let start = self.flats.len() as u32;
        paint(&mut self.flats);
        start..self.flats.len() as u32
    }

    /// The range of the surface vertices that `paint` adds.
    pub fn record_surfaces(&mut self, paint: impl FnOnce(&mut Vec<SurfaceVertex>)) -> Range<u32> {
        let start = self.surfaces.len() as u32;
        paint(&mut self.surfaces);
        start..self.surfaces.len() as u32
    }
}

pub fn push_quad<V: Copy>(vertices: &mut Vec<V>, [a, b, c, d]: [V; 4]) {
    vertices.extend([a, b, c, a, c, d]);
}

/// A fan that goes from `inner` at `centre` to `outer` at each of `points` places that `rim` gives for a
/// direction on the unit circle.
pub fn push_fan(
    vertices: &mut Vec<FlatVertex>,
    centre: Vec3,
    (inner, outer): (Colour, Colour),
    points: u32,
    rim: impl Fn(u32, Vec2) -> Vec3,
) {
    let corner = |index: u32| {
        let direction = Vec2::from_angle(index as f32 / points as f32 * std::f32::consts::TAU);
        FlatVertex::new(rim(index, direction), outer)
    };
    for index in 0..points {
        vertices.extend([FlatVertex::new(centre, inner), corner(index), corner((index + 1) % points)]);
    }
}

/// One side of a box, with its directions as seen from outside.
#[derive(Clone, Copy)]
pub struct Side {
    pub normal: Vec3,
    pub right: Vec3,
    pub down: Vec3,
}

impl Side {
    pub const TOP: Self = Self { normal: Vec3::Y, right: Vec3::X, down: Vec3::Z };
    pub const ALL: [Self; 6] = [
        Self { normal: Vec3::NEG_Z, right: Vec3::NEG_X, down: Vec3::NEG_Y },
        Self { normal: Vec3::Z, right: Vec3::X, down: Vec3::NEG_Y },
        Self { normal: Vec3::NEG_X, right: Vec3::Z, down: Vec3::NEG_Y },
        Self { normal: Vec3::X, right: Vec3::NEG_Z, down: Vec3::NEG_Y },
        Self::TOP,
        Self { normal: Vec3::NEG_Y, right: Vec3::X, down: Vec3::NEG_Z },
    ];

    /// Anticlockwise from the top left.
    pub const CORNERS: [Vec2; 4] = [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X];

    /// The point `at` a fraction across and down this side of the cube from −1 to 1.
    pub fn point(self, at: Vec2) -> Vec3 {
        self.normal + self.right * (2.0 * at.x - 1.0) + self.down * (2.0 * at.y - 1.0)
    }
}

/// A number from 0 to 1 that looks random but depends only on `seed`.
pub fn scatter(seed: u32) -> f32 {
    let mixed = (seed ^ (seed >> 15)).wrapping_add(1).wrapping_mul(0x9E37_79B1);
    let mixed = (mixed ^ (mixed >> 13)).wrapping_mul(0x85EB_CA6B);
    ((mixed ^ (mixed >> 16)) & 0xFFFF) as f32 / 65535.0
}

/// Three such numbers, from −1 to 1.
pub fn scatter_vector(seed: u32) -> Vec3 {
    Vec3::from_array([0, 1, 2].map(|axis| scatter(seed.wrapping_mul(3).wrapping_add(axis)))) * 2.0 - 1.0
}

/// Rises smoothly from 0 at `from` to 1 at `to`.
pub fn ease(from: f32, to: f32, value: f32) -> f32 {
    let along = ((value - from) / (to - from)).clamp(0.0, 1.0);
    along * along * (3.0 - 2.0 * along)
}
