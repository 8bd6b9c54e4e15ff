//! Rectangles and text within one piece of the overlay, snapped to whole pixels.

use glam::{Vec2, vec2};

use super::glyphs::Glyphs;
use super::piece::Spot;
use crate::drawing::{Colour, FlatVertex, Side, push_quad};

/// The share of a text's width that lies left of its position.
pub const LEFT: f32 = 0.0;
pub const CENTRE: f32 = 0.5;
pub const RIGHT: f32 = 1.0;

pub struct Painter<'a> {
    /// In pixels from the piece's top left, with depths from 0 to 1.
    pub out: &'a mut Vec<FlatVertex>,
    glyphs: &'a mut Glyphs,
    pub pixels: Vec2,
    /// Pixels to the unit.
    pub scale: f32,
}

impl<'a> Painter<'a> {
    pub fn new(out: &'a mut Vec<FlatVertex>, glyphs: &'a mut Glyphs, spot: &Spot) -> Self {
        Self { out, glyphs, pixels: spot.size.as_vec2(), scale: spot.scale }
    }

    /// The piece's size in units.
    pub fn size(&self) -> Vec2 {
        self.pixels / self.scale
    }

    /// Fills the piece and the guard around it.
    pub fn background(&mut self, colour: Colour) {
        self.fill_pixels(-self.pixels, 2.0 * self.pixels, colour);
    }

    /// Fills from left and top to right and bottom, in units.
    pub fn fill(&mut self, [left, top, right, bottom]: [f32; 4], colour: Colour) {
        self.fill_pixels(vec2(left, top) * self.scale, vec2(right, bottom) * self.scale, colour);
    }

    pub fn fill_pixels(&mut self, from: Vec2, to: Vec2, colour: Colour) {
        let (from, to) = (from.round(), to.round());
        push_quad(
            self.out,
            Side::CORNERS.map(|at| FlatVertex::new((from + (to - from) * at).extend(0.0), colour)),
        );
    }

    /// How many characters of this size fit in `width` units.
    pub fn columns(&self, width: f32, size: f32) -> usize {
        (width * self.scale / self.glyphs.pitch(self.font_pixels(size))) as usize
    }

    /// Writes one line, `size` units to the em, with its baseline through `at`.
    pub fn text(&mut self, text: &str, at: Vec2, align: f32, size: f32, colour: Colour) {
        let pixels = self.font_pixels(size);
        let pitch = self.glyphs.pitch(pixels);
        let start = (at * self.scale - Vec2::X * pitch * text.chars().count() as f32 * align).round();
        for (index, character) in text.chars().enumerate() {
            let Some(glyph) = self.glyphs.get(character, pixels) else { continue };
            let corner = start + Vec2::X * pitch * index as f32 + glyph.offset;
            let vertex = |at: Vec2| FlatVertex {
                glyph_at: glyph.corner + glyph.size * at,
                ..FlatVertex::new((corner + glyph.size * at).extend(0.0), colour)
            };
            push_quad(self.out, Side::CORNERS.map(vertex));
        }
    }

    fn font_pixels(&self, size: f32) -> u16 {
        (size * self.scale).round() as u16
    }
}
