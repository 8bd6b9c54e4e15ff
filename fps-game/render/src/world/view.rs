//! The camera's projection, and shapes that are sized by how they appear through it.

use farshot_world::figure::Part;
use farshot_world::scene::Camera;
use glam::{Mat4, Quat, Vec2, Vec3, Vec4, vec3};

use crate::Framing;
use crate::drawing::{CLEAR, Colour, FlatVertex, Quad, Side, SurfaceVertex, push_quad};

/// In metres. A body's radius keeps walls well beyond it.
const NEAR: f32 = 0.05;

pub struct View {
    pub eye: Vec3,
    pub rotation: Quat,
    pub focal: f32,
    pub to_clip: Mat4,
    /// Pixels in one pixel of a picture 360 high, so that lines keep their weight at any size.
    weight: f32,
}

impl View {
    pub fn new(camera: &Camera, framing: Framing) -> Self {
        let (focal, world) = (camera.focal(framing.visible.width), framing.world());
        let rotation = camera.aim.rotation();
        // Depth is NEAR over distance, which a float holds evenly all the way to the sky.
        let projection = Mat4::from_cols(
            Vec4::X * (2.0 * focal / world.width as f32),
            Vec4::Y * (2.0 * focal / world.height as f32),
            Vec4::NEG_W,
            Vec4::Z * NEAR,
        );
        let to_clip = projection * Mat4::from_quat(rotation.inverse()) * Mat4::from_translation(-camera.eye);
        Self {
            eye: camera.eye,
            rotation,
            focal,
            to_clip,
            weight: (framing.visible.height as f32 / 360.0).max(1.0),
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

    /// Adds the quads that face the eye and reach into the picture, nearest first.
    pub fn push_visible(&self, out: &mut Vec<SurfaceVertex>, quads: &[Quad]) {
        let distance = |quad: &Quad| {
            let corners = quad.map(|vertex| vertex.position);
            let normal = (corners[2] - corners[0]).cross(corners[3] - corners[1]);
            if normal.dot(self.eye - corners[0]) <= 0.0 {
                return None;
            }
            let clip = corners.map(|corner| self.to_clip * corner.extend(1.0));
            let beyond = |at: &Vec4| Vec4::new(at.x, -at.x, at.y, -at.y).cmpgt(Vec4::splat(at.w)).bitmask();
            let all_beyond_one_edge = clip.iter().fold(u32::MAX, |edges, at| edges & beyond(at)) != 0;
            (!all_beyond_one_edge).then(|| clip.iter().map(|at| at.w).sum::<f32>())
        };
        let mut visible: Vec<_> = quads.iter().filter_map(|quad| Some((distance(quad)?, quad))).collect();
        visible.sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
        visible.into_iter().for_each(|(_, quad)| push_quad(out, *quad));
    }

    /// The sides of `part` that face the eye, each with its corners.
    pub fn sides(&self, part: Part) -> impl Iterator<Item = (Side, [Vec3; 4])> {
        let eye = part.rotation.inverse() * (self.eye - part.centre);
        Side::ALL.into_iter().filter(move |side| eye.dot(side.normal) > part.half.dot(side.normal.abs())).map(
            move |side| {
                (side, Side::CORNERS.map(|at| part.centre + part.rotation * (side.point(at) * part.half)))
            },
        )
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
