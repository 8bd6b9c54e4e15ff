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

    /// Where a ray meets the picture, in fixed point.
    fn project(&self, ray: Vec3) -> IVec2 {
        let point = self.axis + Vec2::new(ray.x, -ray.y) * (self.focal / (-ray.z).max(LEAST_DEPTH));
        (point.clamp(Vec2::splat(-REACH), Vec2::splat(REACH)) * (1 << FRACTION_BITS) as f32).as_ivec2()
    }

    pub fn draw(&self, picture: &Pixels, target: &mut Target) {
        let mut knots = vec![IVec2::ZERO; (target.size.width as usize).div_ceil(SPAN) + 1];
        for y in 0..target.size.height as usize {
            let first_ray = self.to_ray * Vec3::new(0.5, y as f32 + 0.5, 1.0);
            for (index, knot) in (0..).zip(&mut knots) {
                *knot = self.project(first_ray + self.to_ray.x_axis * (index * SPAN as i32) as f32);
            }
            for (span, ends) in target.row(y).chunks_mut(SPAN).zip(knots.windows(2)) {
                self.draw_span(picture, span, ends[0], (ends[1] - ends[0]) / SPAN as i32);
            }
        }
    }

    /// Takes the nearest pixel, which keeps the picture sharp and the crosshair on one rendered pixel.
    fn draw_span(&self, picture: &Pixels, span: &mut [u32], start: IVec2, step: IVec2) {
        let pixel = |index: usize| (start + step * index as i32) >> FRACTION_BITS;
        let offset = |pixel: IVec2| pixel.y as usize * picture.stride + pixel.x as usize * 4;
        let read =
            |pixel: IVec2| bytemuck::pod_read_unaligned(&picture.data[offset(pixel)..offset(pixel) + 4]);
        let (first, last) = (pixel(0), pixel(SPAN - 1));
        let inside = first.min(last).cmpge(IVec2::ZERO).all() && first.max(last).cmple(self.last).all();
        match <&mut [u32; SPAN]>::try_from(&mut *span) {
            // Under a small turn most spans are a run of one row, moved whole.
            Ok(span) if inside && last - first == IVec2::new(SPAN as i32 - 1, 0) => {
                *span = bytemuck::pod_read_unaligned(&picture.data[offset(first)..][..SPAN * 4]);
            }
            Ok(span) if inside => (0..SPAN).for_each(|index| span[index] = read(pixel(index))),
            _ => {
                for (index, value) in span.iter_mut().enumerate() {
                    *value = read(pixel(index).clamp(IVec2::ZERO, self.last));
                }
            }
        }
    }
}
