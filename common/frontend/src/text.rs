//! Glyphs, rasterised once each: monospaced for the overlay and console, proportional for pages and the menu.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::{Result, anyhow};
use epaint_default_fonts::{HACK_REGULAR, UBUNTU_LIGHT};
use fontdue::{Font, FontSettings, Metrics};

/// Far more than a screenful at one size. Resizing the window would otherwise grow the cache for ever.
const MOST_GLYPHS: usize = 2048;
/// Light text on a dark panel looks thin unless partial coverage is raised by this power.
const COVERAGE_GAMMA: f32 = 0.75;
/// The proportional font comes only in a light weight. Its strokes are widened by this share of its size.
const REGULAR_WEIGHT: f32 = 0.018;
const BOLD_WEIGHT: f32 = 0.045;
const MONOSPACED: usize = 1;

/// Its place and its coverage, top row first.
type Glyph = (Metrics, Vec<u8>);

pub struct Typeface {
    /// A proportional letter comes from the first that has it.
    fonts: [Font; 2],
    /// By font, character, and the bits of size and weight.
    glyphs: HashMap<(usize, char, u32, u32), Glyph>,
}

/// The space that each character takes, in whole pixels so that every glyph is equally sharp.
#[derive(Clone, Copy, Debug)]
pub struct Cell {
    pub width: usize,
}

impl Cell {
    /// Below this, text cannot be read.
    pub const SMALLEST: Self = Self { width: 5 };

    pub fn height(self) -> usize {
        self.width * 2
    }

    pub fn baseline(self) -> usize {
        self.width * 3 / 2
    }

    pub fn width_of(self, text: &str) -> usize {
        text.chars().count() * self.width
    }
}

impl Typeface {
    pub fn load() -> Result<Self> {
        let settings = FontSettings { load_substitutions: false, ..FontSettings::default() };
        let load = |bytes: &[u8]| Font::from_bytes(bytes, settings).map_err(|error| anyhow!(error));
        let fonts = [load(UBUNTU_LIGHT)?, load(HACK_REGULAR)?];
        Ok(Self { fonts, glyphs: HashMap::new() })
    }

    pub fn glyph(&mut self, character: char, cell: Cell) -> &Glyph {
        let size = cell.width as f32 / self.fonts[MONOSPACED].metrics('0', 1.0).advance_width;
        self.rasterise(MONOSPACED, character, size, 0.0)
    }

    /// A proportional glyph, `size` pixels to the em.
    pub fn letter(&mut self, character: char, size: f32, bold: bool) -> &Glyph {
        let weight = if bold { BOLD_WEIGHT } else { REGULAR_WEIGHT };
        self.rasterise(self.font_for(character), character, size, weight * size)
    }

    /// The width of a proportional glyph, in ems.
    pub fn advance(&self, character: char) -> f32 {
        self.fonts[self.font_for(character)].metrics(character, 1.0).advance_width + REGULAR_WEIGHT
    }

    fn font_for(&self, character: char) -> usize {
        self.fonts.iter().position(|font| font.has_glyph(character)).unwrap_or(MONOSPACED)
    }

    fn rasterise(&mut self, font: usize, character: char, size: f32, weight: f32) -> &Glyph {
        if self.glyphs.len() >= MOST_GLYPHS {
            self.glyphs.clear();
        }
        self.glyphs.entry((font, character, size.to_bits(), weight.to_bits())).or_insert_with(|| {
            let glyph = self.fonts[font].rasterize(character, size);
            let (metrics, mut coverage) = widened(glyph, weight);
            for value in &mut coverage {
                *value = ((f32::from(*value) / 255.0).powf(COVERAGE_GAMMA) * 255.0) as u8;
            }
            (metrics, coverage)
        })
    }
}

/// Smears a glyph `weight` pixels to the right, and half as far upwards.
fn widened((mut metrics, coverage): Glyph, weight: f32) -> Glyph {
    let taps = |length: f32| {
        (0..=length.ceil() as usize).map(move |step| (step, (length + 1.0 - step as f32).min(1.0)))
    };
    let (width, rise) = (metrics.width, (weight / 2.0).ceil() as usize);
    metrics.width += weight.ceil() as usize;
    metrics.height += rise;
    let mut wide = vec![0_u8; metrics.width * metrics.height];
    for (index, &value) in coverage.iter().enumerate() {
        for ((right, across), (up, along)) in
            taps(weight).flat_map(|x| taps(weight / 2.0).map(move |y| (x, y)))
        {
            let pixel = &mut wide[(index / width + rise - up) * metrics.width + index % width + right];
            *pixel = pixel.saturating_add((f32::from(value) * across * along) as u8);
        }
    }
    (metrics, wide)
}

/// Rows of at most `room`, broken after a space where there is one. There is always at least one.
pub fn wrap(text: &[char], room: f32, width: impl Fn(char) -> f32) -> Vec<Range<usize>> {
    let (mut rows, mut start) = (Vec::new(), 0);
    loop {
        let (rest, mut used) = (&text[start..], 0.0);
        let overflow = rest.iter().position(|&character| {
            used += width(character);
            used > room
        });
        let Some(fitting) = overflow else { break };
        let space = rest[..fitting].iter().rposition(|&character| character == ' ');
        let end = start + space.map_or(fitting.max(1), |at| at + 1);
        rows.push(std::mem::replace(&mut start, end)..end);
    }
    rows.push(start..text.len());
    rows
}
