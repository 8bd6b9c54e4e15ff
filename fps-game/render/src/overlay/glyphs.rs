//! Characters of the monospaced font, rasterised on first use at the size shown and kept in an atlas.

use std::collections::HashMap;

use fontdue::Font;
use glam::{UVec2, Vec2, uvec2, vec2};

pub const GLYPH_ATLAS_SIDE: u32 = 1024;

#[derive(Clone, Copy)]
pub struct Glyph {
    /// In the atlas.
    pub corner: Vec2,
    pub size: Vec2,
    /// From the pen on the baseline to the top left.
    pub offset: Vec2,
}

/// Texels that the device's copy of the atlas lacks.
pub struct NewGlyph {
    pub corner: UVec2,
    pub size: UVec2,
    pub coverage: Vec<u8>,
}

pub struct Glyphs {
    font: Font,
    /// By the font's own index and the size in pixels. Blank glyphs are `None`.
    known: HashMap<(u16, u16), Option<Glyph>>,
    new: Vec<NewGlyph>,
    /// Where the next glyph goes, and the bottom of its row.
    cursor: UVec2,
    bottom: u32,
}

impl Glyphs {
    pub fn new(font: Font) -> Self {
        // Shapes that are not text read this texel, so that one pipeline draws both.
        let solid = NewGlyph { corner: UVec2::ZERO, size: UVec2::ONE, coverage: vec![255] };
        Self { font, known: HashMap::new(), new: vec![solid], cursor: UVec2::X, bottom: 1 }
    }

    /// Whole pixels from one character to the next.
    pub fn pitch(&self, pixels: u16) -> f32 {
        self.font.metrics('0', pixels.into()).advance_width.round()
    }

    pub fn get(&mut self, character: char, pixels: u16) -> Option<Glyph> {
        let key = (self.font.lookup_glyph_index(character), pixels);
        if let Some(&glyph) = self.known.get(&key) {
            return glyph;
        }
        let glyph = self.add(key.0, pixels);
        self.known.insert(key, glyph);
        glyph
    }

    /// The glyphs that this frame added. An atlas that is nearly full starts again, so that the next
    /// frame has room.
    pub fn finish_frame(&mut self) -> Vec<NewGlyph> {
        if self.bottom > GLYPH_ATLAS_SIDE / 4 * 3 {
            self.known.clear();
            (self.cursor, self.bottom) = (UVec2::X, 1);
        }
        std::mem::take(&mut self.new)
    }

    fn add(&mut self, index: u16, pixels: u16) -> Option<Glyph> {
        let (metrics, thin) = self.font.rasterize_indexed(index, pixels.into());
        if thin.is_empty() {
            return None;
        }
        let (width, coverage) = embolden(&thin, metrics.width, f32::from(pixels) / 24.0);
        let size = uvec2(width as u32, metrics.height as u32);
        if self.cursor.x + size.x > GLYPH_ATLAS_SIDE {
            self.cursor = uvec2(0, self.bottom);
        }
        let corner = self.cursor;
        self.bottom = self.bottom.max(corner.y + size.y);
        if self.bottom > GLYPH_ATLAS_SIDE {
            return None;
        }
        self.cursor.x += size.x;
        self.new.push(NewGlyph { corner, size, coverage });
        let offset = vec2(metrics.xmin as f32, -(metrics.ymin as f32) - metrics.height as f32);
        Some(Glyph { corner: corner.as_vec2(), size: size.as_vec2(), offset })
    }
}

/// Widens every stroke by `extra` pixels, since video smears thin ones. Gives the new width too.
fn embolden(coverage: &[u8], width: usize, extra: f32) -> (usize, Vec<u8>) {
    let reach = extra.ceil() as usize;
    let ink = |row: &[u8], x: usize| {
        let share = |back: usize| (extra + 1.0 - back as f32).min(1.0);
        let behind = (0..=reach.min(x)).filter_map(|back| Some(f32::from(*row.get(x - back)?) * share(back)));
        behind.sum::<f32>() as u8
    };
    let bold = coverage.chunks(width).flat_map(|row| (0..width + reach).map(move |x| ink(row, x)));
    (width + reach, bold.collect())
}
