//! A square of texels and the few tools with which tiles are painted on it.

use fontdue::Font;
use glam::{FloatExt, Vec2, vec2};

use crate::drawing::{ease, scatter};

pub const TILE_SIDE: u32 = 256;
pub const TILE_MIPS: u32 = TILE_SIDE.ilog2() + 1;
const SIDE: usize = TILE_SIDE as usize;

/// Red, green, blue, and how much of the surface's tint it takes.
pub type Paint = [u8; 4];
/// Left, top, right and bottom, in texels.
pub type Patch = [usize; 4];

pub const WHOLE: Patch = [0, 0, SIDE, SIDE];

pub struct Canvas {
    texels: Vec<Paint>,
}

impl Canvas {
    pub fn new(paint: Paint) -> Self {
        Self { texels: vec![paint; SIDE * SIDE] }
    }

    fn each(&mut self, [left, top, right, bottom]: Patch, mut change: impl FnMut(usize, usize, &mut Paint)) {
        for y in top..bottom {
            for (texel, x) in self.texels[y * SIDE..][left..right].iter_mut().zip(left..) {
                change(x, y, texel);
            }
        }
    }

    pub fn fill(&mut self, patch: Patch, paint: Paint) {
        self.each(patch, |_, _, texel| *texel = paint);
    }

    /// Scales the brightness to `percent`.
    pub fn shade(&mut self, patch: Patch, percent: u32) {
        self.each(patch, |_, _, texel| scale(texel, percent * 256 / 100));
    }

    /// Makes the patch stand out, with a rim lit from the top left.
    pub fn raise(&mut self, patch: Patch, rim: usize) {
        self.bevel(patch, rim, 116, 70);
    }

    pub fn sink(&mut self, patch: Patch, rim: usize) {
        self.bevel(patch, rim, 62, 114);
    }

    fn bevel(&mut self, [left, top, right, bottom]: Patch, rim: usize, upper: u32, lower: u32) {
        self.shade([left, top, right, top + rim], upper);
        self.shade([left, top + rim, left + rim, bottom - rim], (upper + 100) / 2);
        self.shade([right - rim, top + rim, right, bottom - rim], (lower + 100) / 2);
        self.shade([left, bottom - rim, right, bottom], lower);
    }

    /// A raised plate of its own colour.
    pub fn plate(&mut self, patch: Patch, rim: usize, paint: Paint) {
        self.fill(patch, paint);
        self.raise(patch, rim);
    }

    /// Paints the part of the patch where `distance`, in texels, is negative.
    pub fn shape(&mut self, patch: Patch, paint: Paint, distance: impl Fn(Vec2) -> f32) {
        self.each(patch, |x, y, texel| blend(texel, paint, 0.5 - distance(vec2(x as f32, y as f32) + 0.5)));
    }

    pub fn disc(&mut self, x: usize, y: usize, radius: usize, paint: Paint) {
        let centre = vec2(x as f32, y as f32);
        self.shape([x - radius, y - radius, x + radius, y + radius], paint, |at| {
            at.distance(centre) - radius as f32
        });
    }

    /// Slanting stripes, one every `period` texels.
    pub fn stripes(&mut self, patch: Patch, period: f32, paint: Paint) {
        self.shape(patch, paint, |at| (((at.x + at.y) % period - period / 2.0).abs() - period / 4.0) * 0.7);
    }

    /// Bold capitals, stretched to fill the patch.
    pub fn letter(&mut self, [left, top, right, bottom]: Patch, font: &Font, text: &str, paint: Paint) {
        let pitch = (right - left) / text.len();
        let (width, height) = (pitch * 7 / 8, bottom - top);
        for (index, letter) in text.chars().enumerate() {
            let (metrics, coverage) = font.rasterize(letter, height as f32 * 1.4);
            let (start, weight) = (left + index * pitch, metrics.width / 7);
            self.each([start, top, start + width, bottom], |x, y, texel| {
                let row = &coverage[(y - top) * metrics.height / height * metrics.width..][..metrics.width];
                let column = (x - start) * (metrics.width + weight) / width;
                let under = &row[column.saturating_sub(weight)..(column + 1).min(metrics.width)];
                let ink: f32 = under.iter().map(|&ink| f32::from(ink) / 255.0).sum();
                blend(texel, paint, ink / 1.2);
            });
        }
    }

    /// Fills the square with copies of its first `width` columns.
    pub fn repeat_across(&mut self, width: usize) {
        for row in self.texels.chunks_mut(SIDE) {
            (width..SIDE).for_each(|x| row[x] = row[x - width]);
        }
    }

    /// Adds broad stains, of up to `percent`. Fine grain would only cost bits in the video.
    pub fn weather(&mut self, noise: &Noise, percent: f32) {
        for (texel, stain) in self.texels.iter_mut().zip(&noise.values) {
            scale(texel, (256.0 + stain * percent * 2.56) as u32);
        }
    }

    /// Appends the texels and each smaller copy of them.
    pub fn finish(self, out: &mut Vec<Paint>) {
        let mut start = out.len();
        out.extend(self.texels);
        for side in (1..TILE_MIPS).map(|mip| SIDE >> mip) {
            for (x, y) in (0..side).flat_map(|y| (0..side).map(move |x| (x, y))) {
                let first = start + 4 * y * side + 2 * x;
                let four = [first, first + 1, first + 2 * side, first + 2 * side + 1].map(|index| out[index]);
                let sum = |channel: usize| four.iter().map(|texel| u16::from(texel[channel])).sum::<u16>();
                out.push(std::array::from_fn(|channel| ((sum(channel) + 2) / 4) as u8));
            }
            start += 4 * side * side;
        }
    }
}

fn scale(texel: &mut Paint, in_256ths: u32) {
    for channel in &mut texel[..3] {
        *channel = (u32::from(*channel) * in_256ths / 256).min(255) as u8;
    }
}

fn blend(texel: &mut Paint, paint: Paint, amount: f32) {
    if amount >= 1.0 {
        *texel = paint;
    } else if amount > 0.0 {
        *texel = std::array::from_fn(|channel| {
            f32::from(texel[channel]).lerp(paint[channel].into(), amount) as u8
        });
    }
}

/// Smooth values of about −1 to 1 on a square that repeats.
pub struct Noise {
    values: Vec<f32>,
}

impl Noise {
    /// The coarsest of the `octaves` has `cells` bumps along each side.
    pub fn new(cells: usize, octaves: u32) -> Self {
        let mut values = vec![0.0; SIDE * SIDE];
        for octave in 0..octaves {
            let (cells, weight) = (cells << octave, 0.62 * 0.52_f32.powi(octave as i32));
            let knots: Vec<_> =
                (0..cells * cells).map(|knot| scatter(knot as u32 + octave * 9973) * 2.0 - 1.0).collect();
            let between = |texel: usize| {
                let cell = texel * cells / SIDE;
                (cell, (cell + 1) % cells, ease(0.0, SIDE as f32, (texel * cells % SIDE) as f32))
            };
            let spans: Vec<_> = (0..SIDE).map(between).collect();
            for (row, &(above, below, down)) in values.chunks_mut(SIDE).zip(&spans) {
                let knot =
                    |column: usize| knots[above * cells + column].lerp(knots[below * cells + column], down);
                for (value, &(left, right, across)) in row.iter_mut().zip(&spans) {
                    *value += knot(left).lerp(knot(right), across) * weight;
                }
            }
        }
        Self { values }
    }

    /// The value at a positive place, counted in squares.
    pub fn sample(&self, at: Vec2) -> f32 {
        let at = at * SIDE as f32;
        let (x, y) = (at.x as usize, at.y as usize);
        let value = |x: usize, y: usize| self.values[y % SIDE * SIDE + x % SIDE];
        let row = |y| value(x, y).lerp(value(x + 1, y), at.x - x as f32);
        row(y).lerp(row(y + 1), at.y - y as f32)
    }
}
