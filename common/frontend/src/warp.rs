//! Turns a rendered view to look along another aim.
//!
//! A camera that turns about its eye moves every point of the picture by one homography, whatever its
//! depth: source = K · R(rendered)⁻¹ · R(shown) · K⁻¹ · shown. Pixel (x, y) has its centre at
//! (x + ½, y + ½).

use anyhow::{Result, ensure};
use farshot_protocol::picture::{Layout, Pixels, Warp};
use glam::{IVec2, Mat3, Vec2, Vec3};

use crate::canvas::Target;

/// The homography is exact at every this many pixels and linear between. The error is about
/// 64 × turn ÷ focal length pixels: 0.02 for a turn of 5° at 640×360.
const SPAN: usize = 16;
/// Leaves room in an `i32` for the difference of two coordinates within [`REACH`].
const FRACTION_BITS: u32 = 14;
const REACH: f32 = 32_000.0;
/// Rays that point sideways or backwards are given this depth, which sends them to the nearest edge.
const LEAST_DEPTH: f32 = 1e-3;

pub struct Homography {
    /// From a position in the visible area to a ray in the rendered camera's space.
    to_ray: Mat3,
    focal: f32,
    /// The rendered camera's axis in the picture.
    axis: Vec2,
    /// The last pixel of the world area.
    last: IVec2,
}

impl Homography {
    /// `layout` must already be known to fit its picture.
    pub fn new(layout: &Layout, warp: Warp) -> Result<Self> {
        let focal = layout.focal;
        ensure!(focal.is_finite() && focal >= 1.0, "the frame's focal length is {focal}");
        ensure!(warp.rendered.is_finite() && warp.shown.is_finite(), "the warp's aim is not finite");
        let centre = Vec2::new(layout.visible.width as f32, layout.visible.height as f32) / 2.0;
        let unproject = Mat3::from_cols(
            Vec3::X / focal,
            Vec3::NEG_Y / focal,
            Vec3::new(-centre.x / focal, centre.y / focal, -1.0),
        );
        let turn = Mat3::from_quat(warp.rendered.rotation().inverse() * warp.shown.rotation());
        let axis = centre + layout.margin as f32;
        Ok(Self { to_ray: turn * unproject, focal, axis, last: (axis * 2.0).as_ivec2() - 1 })
    }

    /// Where the centre of a visible pixel lies in the picture, in fixed point.
    fn source(&self, x: usize, y: usize) -> IVec2 {
        let ray = self.to_ray * Vec3::new(x as f32 + 0.5, y as f32 + 0.5, 1.0);
        let point = self.axis + Vec2::new(ray.x, -ray.y) * (self.focal / (-ray.z).max(LEAST_DEPTH));
        (point.clamp(Vec2::splat(-REACH), Vec2::splat(REACH)) * (1 << FRACTION_BITS) as f32).as_ivec2()
    }

    /// Takes the nearest pixel, which keeps the picture sharp and the crosshair on one rendered pixel.
    pub fn draw(&self, picture: &Pixels, target: &mut Target) {
        let pixel_at = |point: IVec2| (point >> FRACTION_BITS).clamp(IVec2::ZERO, self.last);
        let offset = |pixel: IVec2| pixel.y as usize * picture.stride + pixel.x as usize * 4;
        for y in 0..target.size.height as usize {
            let mut end = self.source(0, y);
            for (index, span) in target.row(y).chunks_mut(SPAN).enumerate() {
                let mut point = std::mem::replace(&mut end, self.source((index + 1) * SPAN, y));
                let step = (end - point) / SPAN as i32;
                let (first, last) =
                    (point >> FRACTION_BITS, (point + step * (SPAN as i32 - 1)) >> FRACTION_BITS);
                let inside = first.cmpge(IVec2::ZERO).all() && last.cmple(self.last).all();
                // Under a small turn most spans are a run of one row, moved whole.
                if inside && span.len() == SPAN && last - first == IVec2::new(SPAN as i32 - 1, 0) {
                    bytemuck::cast_slice_mut(span)
                        .copy_from_slice(&picture.data[offset(first)..][..SPAN * 4]);
                    continue;
                }
                for pixel in span {
                    let at = offset(pixel_at(point));
                    *pixel = bytemuck::pod_read_unaligned(&picture.data[at..at + 4]);
                    point += step;
                }
            }
        }
    }
}
