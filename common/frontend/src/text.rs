//! Glyphs of one monospaced font, rasterised once each.

use std::collections::HashMap;

use anyhow::{Result, anyhow};
use fontdue::{Font, FontSettings, Metrics};

/// Far more than a screenful at one size. Resizing the window would otherwise grow the cache for ever.
const MOST_GLYPHS: usize = 2048;
/// Light text on a dark panel looks thin unless partial coverage is raised by this power.
const COVERAGE_GAMMA: f32 = 0.75;

pub struct Typeface {
    font: Font,
    glyphs: HashMap<(char, usize), (Metrics, Vec<u8>)>,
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
        let font =
            Font::from_bytes(epaint_default_fonts::HACK_REGULAR, settings).map_err(|error| anyhow!(error))?;
        Ok(Self { font, glyphs: HashMap::new() })
    }

    /// The glyph's place and its coverage, top row first.
    pub fn glyph(&mut self, character: char, cell: Cell) -> &(Metrics, Vec<u8>) {
        if self.glyphs.len() >= MOST_GLYPHS {
            self.glyphs.clear();
        }
        self.glyphs.entry((character, cell.width)).or_insert_with(|| {
            let size = cell.width as f32 / self.font.metrics('0', 1.0).advance_width;
            let (metrics, mut coverage) = self.font.rasterize(character, size);
            for value in &mut coverage {
                *value = ((f32::from(*value) / 255.0).powf(COVERAGE_GAMMA) * 255.0) as u8;
            }
            (metrics, coverage)
        })
    }
}
