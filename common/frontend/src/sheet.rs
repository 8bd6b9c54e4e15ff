//! What pages and the menu are drawn on: shapes and proportional text in units that grow with the window,
//! and a record of which parts can be clicked.

use std::ops::Range;

use farshot_protocol::picture::Size;
use glam::{Vec2, vec2};

use crate::layer::{Colour, Layer};
use crate::text::Typeface;

/// A unit is a pixel in a window of this size.
const SMALLEST: Vec2 = vec2(640.0, 360.0);
/// Units grow more slowly than the window, which gives full screen margins in place of huge letters.
const GROWTH: f32 = 0.68;
const CORNER: f32 = 6.0;
pub const BUTTON_HEIGHT: f32 = 30.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl Rect {
    pub fn new(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self { x, y, width, height }
    }

    pub fn around(centre: Vec2, width: f32, height: f32) -> Self {
        Self::new(centre.x - width / 2.0, centre.y - height / 2.0, width, height)
    }

    pub fn right(self) -> f32 {
        self.x + self.width
    }

    pub fn bottom(self) -> f32 {
        self.y + self.height
    }

    pub fn centre(self) -> Vec2 {
        vec2(self.x + self.width / 2.0, self.y + self.height / 2.0)
    }

    pub fn inset(self, x: f32, y: f32) -> Self {
        Self::around(self.centre(), self.width - 2.0 * x, self.height - 2.0 * y)
    }

    pub fn contains(self, point: Vec2) -> bool {
        (self.x..self.right()).contains(&point.x) && (self.y..self.bottom()).contains(&point.y)
    }

    /// How far along its longer side `point` lies, from 0 to 1. The ends have some slack, so that the
    /// extremes are easy to hit.
    pub fn fraction(self, point: Vec2) -> f32 {
        let (offset, length) = (point - self.centre(), (self.width - self.height).abs().max(1.0));
        (0.5 + if self.width > self.height { offset.x } else { offset.y } / length).clamp(0.0, 1.0)
    }
}

/// Something that can be clicked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spot {
    Confirm,
    Withdraw,
    Item(usize),
    /// These two follow the pointer while it is dragged.
    Slider(usize),
    Scrollbar,
}

#[derive(Clone, Copy)]
pub struct Style {
    pub size: f32,
    pub colour: Colour,
    pub bold: bool,
    /// Where the text lies in its room: 0 is left, 0.5 the middle and 1 right.
    pub align: f32,
}

impl Style {
    pub const TITLE: Self = Self { size: 23.0, bold: true, ..Self::BODY };
    pub const BODY: Self = Self { size: 15.0, colour: Colour::TEXT, bold: false, align: 0.0 };
    pub const NOTE: Self = Self { size: 13.0, colour: Colour::MUTED, ..Self::BODY };

    pub fn coloured(self, colour: Colour) -> Self {
        Self { colour, ..self }
    }

    pub fn aligned(self, align: f32) -> Self {
        Self { align, ..self }
    }

    pub fn line_height(self) -> f32 {
        (self.size * 1.38).round()
    }
}

pub struct Sheet<'a> {
    typeface: &'a mut Typeface,
    layer: Layer,
    /// Pixels to a unit.
    unit: f32,
    pub whole: Rect,
    /// Nothing is drawn, or can be clicked, above or below this.
    pub clip: Range<f32>,
    hover: Option<Spot>,
    /// In pixels, bottom first.
    spots: Vec<(Spot, Rect)>,
}

impl<'a> Sheet<'a> {
    pub fn new(typeface: &'a mut Typeface, window: Size, background: Colour, hover: Option<Spot>) -> Self {
        let pixels = vec2(window.width as f32, window.height as f32);
        let fit = (pixels / SMALLEST).min_element();
        let unit = fit.min(fit.powf(GROWTH));
        let whole = Rect::new(0.0, 0.0, pixels.x / unit, pixels.y / unit);
        let layer = Layer::covering(window, background);
        Self { typeface, layer, unit, whole, clip: 0.0..whole.height, hover, spots: Vec::new() }
    }

    pub fn finish(self) -> (Layer, Vec<(Spot, Rect)>) {
        (self.layer, self.spots)
    }

    /// Makes `rect` clickable, and says whether the pointer is on it.
    pub fn spot(&mut self, spot: Spot, rect: Rect) -> bool {
        let top = rect.y.max(self.clip.start);
        let visible = Rect { y: top, height: rect.bottom().min(self.clip.end) - top, ..rect };
        self.spots.push((spot, self.pixels(visible)));
        self.hover == Some(spot)
    }

    fn pixels(&self, rect: Rect) -> Rect {
        let [x, y, width, height] =
            [rect.x, rect.y, rect.width, rect.height].map(|length| (length * self.unit).round());
        Rect { x, y, width, height }
    }

    fn rows(&self) -> Range<usize> {
        (self.clip.start * self.unit) as usize..(self.clip.end * self.unit).ceil() as usize
    }

    /// Fills `rect`, with rounded corners.
    pub fn fill(&mut self, rect: Rect, colour: Colour) {
        self.round(rect, CORNER, colour);
    }

    pub fn round(&mut self, rect: Rect, radius: f32, colour: Colour) {
        let (rect, rows) = (self.pixels(rect), self.rows());
        let half = vec2(rect.width, rect.height) / 2.0;
        let radius = (radius * self.unit).max(1.0).min(half.min_element());
        for y in rows.start.max(rect.y as usize)..rows.end.min(rect.bottom() as usize) {
            for x in rect.x as usize..rect.right() as usize {
                let corner = (vec2(x as f32, y as f32) + 0.5 - rect.centre()).abs() - half + radius;
                let coverage = if corner.min_element() > 0.0 { radius + 0.5 - corner.length() } else { 1.0 };
                self.layer.dot(x, y, colour, (coverage * 255.0) as u8);
            }
        }
    }

    pub fn width_of(&self, characters: impl IntoIterator<Item = char>, style: Style) -> f32 {
        characters.into_iter().map(|character| self.typeface.advance(character) * style.size).sum()
    }

    /// Writes one line, in the middle of `room`'s height.
    pub fn write(&mut self, room: Rect, text: &str, style: Style) {
        if room.bottom() <= self.clip.start || room.y >= self.clip.end {
            return;
        }
        let mut pen = room.x + (room.width - self.width_of(text.chars(), style)) * style.align;
        let baseline = ((room.centre().y + style.size * 0.35) * self.unit).round();
        let rows = self.rows();
        for character in text.chars() {
            let (metrics, coverage) = self.typeface.letter(character, style.size * self.unit, style.bold);
            let left = (pen * self.unit).round() as isize + metrics.xmin as isize;
            let top = baseline as isize - metrics.height as isize - metrics.ymin as isize;
            for (y, row) in (top..).zip(coverage.chunks(metrics.width.max(1))) {
                let Some(y) = usize::try_from(y).ok().filter(|y| rows.contains(y)) else { continue };
                for (x, &coverage) in (left..).zip(row).filter(|(x, _)| *x >= 0) {
                    self.layer.dot(x.unsigned_abs(), y, style.colour, coverage);
                }
            }
            pen += self.typeface.advance(character) * style.size;
        }
    }

    pub fn wrap(&self, text: &[char], width: f32, style: Style) -> Vec<Range<usize>> {
        crate::text::wrap(text, width, |character| self.width_of([character], style))
    }

    /// Writes `text` downwards from the top of `room`, wrapped to its width, and returns the height taken.
    pub fn paragraphs(&mut self, room: Rect, text: &str, style: Style) -> f32 {
        let mut line = Rect { height: style.line_height(), ..room };
        for paragraph in text.trim().lines() {
            let paragraph: Vec<_> = paragraph.trim_end().replace(char::is_control, " ").chars().collect();
            for row in self.wrap(&paragraph, room.width, style) {
                self.write(line, String::from_iter(&paragraph[row]).trim_end(), style);
                line.y += if paragraph.is_empty() { line.height / 2.0 } else { line.height };
            }
        }
        line.y - room.y
    }

    /// The face of something that can be chosen. Returns the colour for text on it.
    pub fn face(&mut self, spot: Spot, rect: Rect, chosen: bool) -> Colour {
        let (face, text) = match (self.spot(spot, rect), chosen) {
            (_, true) => (Colour::ACCENT, Colour::PAGE),
            (true, false) => (Colour::HOVERED, Colour::TEXT),
            (false, false) => (Colour::RAISED, Colour::TEXT),
        };
        self.fill(rect, face);
        text
    }

    pub fn button(&mut self, spot: Spot, rect: Rect, label: &str, chosen: bool) {
        let colour = self.face(spot, rect, chosen);
        self.write(rect, label, Style { colour, bold: chosen, align: 0.5, ..Style::BODY });
    }

    /// A slider whose thumb is `fraction` of the way along, or absent. Returns the line that the thumb runs on.
    pub fn slider(&mut self, index: usize, rect: Rect, fraction: Option<f32>) -> Rect {
        let hovered = self.spot(Spot::Slider(index), rect);
        let track = Rect::around(rect.centre(), rect.width - rect.height, rect.height / 5.0);
        self.fill(track, if hovered { Colour::MUTED } else { Colour::TRACK });
        if let Some(fraction) = fraction {
            let (centre, side) = (vec2(track.x + fraction * track.width, rect.centre().y), rect.height * 0.6);
            self.round(Rect::around(centre, side, side), side, Colour::ACCENT);
        }
        track
    }
}
