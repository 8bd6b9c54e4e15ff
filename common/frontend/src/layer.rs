//! A translucent panel, drawn once and then blended over many frames.

use farshot_protocol::picture::Size;

use crate::canvas::{Area, Target, over};
use crate::text::{Cell, Typeface};

/// `0xAARRGGBB`, not premultiplied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour(pub u32);

impl Colour {
    pub const PANEL: Self = Self(0xd00c_1118);
    pub const RULE: Self = Self(0x28ff_ffff);
    pub const TEXT: Self = Self(0xfff2_f5f8);
    pub const MUTED: Self = Self(0xffa4_b1c0);
    pub const ACCENT: Self = Self(0xff5c_d6ff);
    pub const ALARM: Self = Self(0xffff_6b5e);
    pub const PAGE: Self = Self(0xff10_161f);
    /// Dims the picture behind the menu.
    pub const SHADE: Self = Self(0x7000_0000);
    pub const RAISED: Self = Self(0xff1f_2a38);
    pub const HOVERED: Self = Self(0xff2f_3f53);
    pub const TRACK: Self = Self(0xff55_677d);

    /// Premultiplied, with its opacity scaled by `coverage`.
    fn premultiplied(self, coverage: u8) -> u32 {
        let opacity = (self.0 >> 24) * u32::from(coverage) / 255;
        u32::from_le_bytes(
            (self.0 | 0xff00_0000).to_le_bytes().map(|channel| (u32::from(channel) * opacity / 255) as u8),
        )
    }
}

/// Everything drawn on it is placed from its own top-left corner and clipped to it.
pub struct Layer {
    /// Where it lies in the window.
    pub area: Area,
    data: Vec<u32>,
}

impl Layer {
    pub fn panel(area: Area) -> Self {
        Self { area, data: vec![Colour::PANEL.premultiplied(u8::MAX); area.width * area.height] }
    }

    pub fn covering(window: Size, colour: Colour) -> Self {
        let area = Area { x: 0, y: 0, width: window.width as usize, height: window.height as usize };
        Self { area, data: vec![colour.premultiplied(u8::MAX); area.width * area.height] }
    }

    /// Covers this much of one pixel.
    pub fn dot(&mut self, x: usize, y: usize, colour: Colour, coverage: u8) {
        self.put(x, y, colour.premultiplied(coverage));
    }

    pub fn fill(&mut self, area: Area, colour: Colour) {
        let colour = colour.premultiplied(u8::MAX);
        area.rows().for_each(|y| area.columns().for_each(|x| self.put(x, y, colour)));
    }

    /// Writes one line with the top-left corner of its first cell at `(x, y)`.
    pub fn write(
        &mut self,
        typeface: &mut Typeface,
        cell: Cell,
        (x, y): (usize, usize),
        text: &str,
        colour: Colour,
    ) {
        for (left, character) in (x..self.area.width).step_by(cell.width).zip(text.chars()) {
            let (metrics, coverage) = typeface.glyph(character, cell);
            let left = left.saturating_add_signed(metrics.xmin as isize);
            let top = (y + cell.baseline())
                .saturating_add_signed(-(metrics.height as isize) - metrics.ymin as isize);
            for (y, row) in (top..).zip(coverage.chunks(metrics.width.max(1))) {
                for (x, &coverage) in (left..).zip(row).filter(|(_, coverage)| **coverage > 0) {
                    self.dot(x, y, colour, coverage);
                }
            }
        }
    }

    fn put(&mut self, x: usize, y: usize, colour: u32) {
        if x < self.area.width && y < self.area.height {
            let pixel = &mut self.data[y * self.area.width + x];
            *pixel = over(colour, (colour >> 24) as u8, *pixel);
        }
    }

    pub fn blend_onto(&self, target: &mut Target) {
        for (y, colours) in self.area.rows().zip(self.data.chunks(self.area.width.max(1))) {
            for (pixel, &colour) in target.row(y)[self.area.columns()].iter_mut().zip(colours) {
                *pixel = over(colour, (colour >> 24) as u8, *pixel);
            }
        }
    }
}
