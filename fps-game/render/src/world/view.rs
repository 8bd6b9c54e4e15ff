//! The camera's projection, and shapes that are sized by how they appear through it.

use farshot_world::figure::Part;
use farshot_world::scene::Camera;
use glam::{Mat4, Quat, Vec2, Vec3, Vec4, vec2, vec3};

use crate::Framing;
use crate::drawing::{CLEAR, Colour, FlatVertex, Quad, Side, SurfaceVertex, push_quad};
use crate::framing::in_blocks;
use crate::level::Tile;

/// In metres. A body's radius keeps walls well beyond it.
const NEAR: f32 = 0.05;

/// The columns of the picture from `left` to `right`, where its edges are −1 and 1.
#[derive(Clone, Copy, PartialEq)]
pub struct Span {
    left: f32,
    right: f32,
}

impl Span {
    pub const WHOLE: Self = Self { left: -1.0, right: 1.0 };
    pub const NONE: Self = Self { left: 1.0, right: -1.0 };

    pub fn joined(self, other: Self) -> Self {
        Self { left: self.left.min(other.left), right: self.right.max(other.right) }
    }

    pub fn within(self, other: Self) -> Self {
        let (left, right) = (self.left.max(other.left), self.right.min(other.right));
        if left < right { Self { left, right } } else { Self::NONE }
    }

    /// How far inside the left, right, top and bottom edges a point in clip space is.
    fn margins(self, at: Vec4) -> Vec4 {
        Vec4::new(at.x - self.left * at.w, self.right * at.w - at.x, at.w - at.y, at.w + at.y)
    }
}

/// The quads of one style that reach into the picture, each with its distance and the offset of its room.
#[derive(Default)]
pub struct Batch<'a>(Vec<(f32, &'a Quad, Vec3)>);

impl<'a> Batch<'a> {
    /// Keeps `quad`, moved by `offset`, if it faces the eye and reaches into `span`.
    pub fn offer(&mut self, view: &View, quad: &'a Quad, offset: Vec3, span: Span) {
        if span == Span::NONE {
            return;
        }
        let corners = quad.each_ref().map(|vertex| vertex.position + offset);
        if (corners[2] - corners[0]).cross(corners[3] - corners[1]).dot(view.eye - corners[0]) <= 0.0 {
            return;
        }
        let clip = corners.map(|corner| view.to_clip * corner.extend(1.0));
        if clip.iter().fold(Vec4::MIN, |most, at| most.max(span.margins(*at))).min_element() >= 0.0 {
            self.0.push((clip.iter().map(|at| at.w).sum(), quad, offset));
        }
    }

    pub fn push_nearest_first(mut self, out: &mut Vec<SurfaceVertex>) {
        self.0.sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
        for (_, quad, offset) in self.0 {
            push_quad(out, quad.map(|vertex| SurfaceVertex { position: vertex.position + offset, ..vertex }));
        }
    }
}

pub struct View {
    pub eye: Vec3,
    pub rotation: Quat,
    pub focal: f32,
    pub to_clip: Mat4,
    /// Pixels in one pixel of a picture 360 high, or in one block, so that lines keep their weight.
    weight: f32,
}

impl View {
    /// `block` is the side of the pixel filter's blocks.
    pub fn new(camera: &Camera, framing: Framing, block: u32) -> Self {
        let (focal, world) = (camera.focal(framing.visible.width), framing.world());
        let blocks = in_blocks(world, block);
        let drawn = vec2(blocks.width as f32, blocks.height as f32) * block as f32;
        // Blocks that hang over the right and the bottom move the lens's axis off the middle of what is drawn.
        let overhang = 1.0 - vec2(world.width as f32, world.height as f32) / drawn;
        let rotation = camera.aim.rotation();
        // Depth is NEAR over distance, which a float holds evenly all the way to the sky.
        let projection = Mat4::from_cols(
            Vec4::X * (2.0 * focal / drawn.x),
            Vec4::Y * (2.0 * focal / drawn.y),
            Vec4::new(overhang.x, -overhang.y, 0.0, -1.0),
            Vec4::Z * NEAR,
        );
        let to_clip = projection * Mat4::from_quat(rotation.inverse()) * Mat4::from_translation(-camera.eye);
        Self {
            eye: camera.eye,
            rotation,
            focal,
            to_clip,
            weight: (framing.visible.height as f32 / 360.0).max(block as f32),
        }
    }

    /// A projection that puts everything at one `depth`, from 0 to 1.
    pub fn flattened(&self, depth: f32) -> Mat4 {
        Mat4::from_cols(Vec4::X, Vec4::Y, Vec4::ZERO, Vec4::W + Vec4::Z * depth) * self.to_clip
    }

    /// How far ahead of the eye a point is.
    pub fn ahead(&self, point: Vec3) -> f32 {
        (point - self.eye).dot(self.rotation * Vec3::NEG_Z)
    }

    /// The length that looks like one unit of line weight at `point`.
    pub fn dot_at(&self, point: Vec3) -> f32 {
        self.ahead(point).max(NEAR) * self.weight / self.focal
    }

    /// The point `ahead` of the eye that appears `pixels` right of and below the centre.
    pub fn unproject(&self, pixels: Vec2, ahead: f32) -> Vec3 {
        self.eye + self.rotation * vec3(pixels.x, -pixels.y, -self.focal) * (ahead / self.focal)
    }

    /// An offset in the picture's plane.
    pub fn across(&self, offset: Vec2) -> Vec3 {
        self.rotation * offset.extend(0.0)
    }

    /// The columns that a convex outline covers.
    pub fn span(&self, outline: &[Vec3; 4]) -> Span {
        let clip = outline.map(|point| self.to_clip * point.extend(1.0));
        if clip.iter().all(|at| at.w > 0.0) {
            let column = |at: Vec4| Span { left: at.x / at.w, right: at.x / at.w };
            clip.into_iter().map(column).fold(Span::NONE, Span::joined)
        } else if clip.iter().all(|at| at.w < 0.0) {
            Span::NONE
        } else {
            Span::WHOLE
        }
    }

    /// Whether a ball may reach into `span`.
    pub fn shows(&self, centre: Vec3, radius: f32, span: Span) -> bool {
        let margins = |point: Vec4| span.margins(self.to_clip * point);
        let steepness = [Vec4::X, Vec4::Y, Vec4::Z].into_iter().map(|axis| margins(axis).abs()).sum::<Vec4>();
        span != Span::NONE && (margins(centre.extend(1.0)) + steepness * radius).min_element() >= 0.0
    }

    /// The sides of `part` that face the eye, each with its corners.
    fn sides(&self, part: Part) -> impl Iterator<Item = (Side, [Vec3; 4])> {
        let eye = part.rotation.inverse() * (self.eye - part.centre);
        Side::ALL.into_iter().filter(move |side| eye.dot(side.normal) > part.half.dot(side.normal.abs())).map(
            move |side| {
                (side, Side::CORNERS.map(|at| part.centre + part.rotation * (side.point(at) * part.half)))
            },
        )
    }

    /// Adds the sides of `part` that face the eye, each with the tile, tint and light that `dress` gives it.
    pub fn dressed(
        &self,
        out: &mut Vec<SurfaceVertex>,
        part: Part,
        dress: impl Fn(Side) -> (Tile, Vec3, f32),
    ) {
        for (side, corners) in self.sides(part) {
            let (tile, tint, light) = dress(side);
            let vertex = |corner: usize| SurfaceVertex {
                position: corners[corner],
                at: Side::CORNERS[corner],
                light,
                tint,
                tile: tile as u32,
            };
            push_quad(out, std::array::from_fn(vertex));
        }
    }

    pub fn silhouette(&self, out: &mut Vec<FlatVertex>, part: Part, colour: Colour) {
        for (_, corners) in self.sides(part) {
            push_quad(out, corners.map(|corner| FlatVertex::new(corner, colour)));
        }
    }

    /// A line that fades to nothing `weight` dots to each side, which smooths it without multisampling.
    pub fn line(&self, out: &mut Vec<FlatVertex>, ends: [(Vec3, Colour); 2], weight: f32) {
        let beyond = ends.map(|(point, _)| self.ahead(point) - 2.0 * NEAR);
        if beyond[0] <= 0.0 && beyond[1] <= 0.0 {
            return;
        }
        let crossing = || ends[0].0.lerp(ends[1].0, beyond[0] / (beyond[0] - beyond[1]));
        let [from, to] = [0, 1].map(|end| if beyond[end] > 0.0 { ends[end].0 } else { crossing() });
        let sideways = (from - self.eye).cross(to - self.eye).normalize_or_zero() * weight;
        for side in [sideways, -sideways] {
            let edge = |point| FlatVertex::new(point + side * self.dot_at(point), CLEAR);
            push_quad(
                out,
                [FlatVertex::new(from, ends[0].1), FlatVertex::new(to, ends[1].1), edge(to), edge(from)],
            );
        }
    }
}
