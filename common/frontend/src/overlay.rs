//! The statistics panel: rows of figures, the stages from click to photon, and a graph of frame times.

use std::time::Duration;

use farshot_protocol::time::millis;

use crate::canvas::Area;
use crate::layer::{Colour, Layer};
use crate::text::{Cell, Typeface};

/// A part that is left empty takes no room.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overlay {
    pub title: String,
    /// Labels and their values.
    pub rows: Vec<(String, String)>,
    /// The stages from click to photon, in order. They are drawn with their sum.
    pub stages: Vec<(&'static str, Duration)>,
    /// Gaps between presented frames, oldest first.
    pub frame_times: Vec<Duration>,
    /// The gap that the stream aims for. One of more than twice this is an interrupt.
    pub frame_period: Duration,
}

/// Wide enough for most rows, so that the panel does not jump as its figures change.
const LEAST_COLUMNS: usize = 28;
/// The graph's height in frame periods, which puts the interrupt line two thirds of the way up.
const GRAPH_PERIODS: f64 = 3.0;
const INTERRUPT_PERIODS: u32 = 2;
const GRAPH_LINES: usize = 2;
/// Okabe and Ito's hues, which colour-blind readers can tell apart, lightened for a dark panel.
const STAGE_COLOURS: [Colour; 8] = [
    Colour(0xff56_b4e9),
    Colour(0xffe6_9f00),
    Colour(0xff1f_c496),
    Colour(0xfff0_e442),
    Colour(0xff5a_7fe8),
    Colour(0xfff0_7030),
    Colour(0xffdc_89b7),
    Colour(0xffc0_c6cc),
];

impl Overlay {
    /// Draws it in the top-right corner of `room`, in text as large as `cell` where that fits.
    pub(crate) fn draw(&self, typeface: &mut Typeface, mut cell: Cell, room: Area) -> Layer {
        let (columns, half_lines) = (self.columns() + 2, self.half_lines());
        let fitting = (room.width / columns).min(room.height / half_lines);
        cell.width = cell.width.min(fitting).max(Cell::SMALLEST.width);
        let (width, height) =
            ((columns * cell.width).min(room.width), (half_lines * cell.width).min(room.height));
        let layer = Layer::panel(Area { x: room.columns().end - width, y: room.y, width, height });

        let mut page = Page { layer, typeface, cell, y: cell.width / 2 };
        page.line(0, &self.title, Colour::ACCENT, "");
        for (label, value) in &self.rows {
            page.line(0, label, Colour::MUTED, value);
        }
        if !self.stages.is_empty() {
            page.stages(&self.stages);
        }
        if !self.frame_times.is_empty() {
            page.graph(&self.frame_times, self.frame_period);
        }
        page.layer
    }

    fn columns(&self) -> usize {
        let length = |text: &str| text.chars().count();
        let rows = self.rows.iter().map(|(label, value)| length(label) + 1 + length(value));
        let stages = self.stages.iter().map(|(name, _)| length(name) + "■  000.0 ms".chars().count());
        rows.chain(stages).chain([length(&self.title)]).fold(LEAST_COLUMNS, usize::max)
    }

    /// The height in cell widths: two for a line, one for a rule, a bar or the margins.
    fn half_lines(&self) -> usize {
        let stages = if self.stages.is_empty() { 0 } else { 4 + 2 * self.stages.len() };
        let graph = if self.frame_times.is_empty() { 0 } else { 3 + 2 * GRAPH_LINES };
        4 + 2 * self.rows.len() + stages + graph
    }
}

/// Lays parts out from the top down.
struct Page<'a> {
    layer: Layer,
    typeface: &'a mut Typeface,
    cell: Cell,
    y: usize,
}

impl Page<'_> {
    /// The next `height` pixels between the margins.
    fn take(&mut self, height: usize) -> Area {
        let (x, y) = (self.cell.width, self.y);
        self.y += height;
        Area { x, y, width: self.layer.area.width.saturating_sub(2 * x), height }
    }

    /// Where the two do not fit, the label gives way to the value.
    fn line(&mut self, indent: usize, label: &str, colour: Colour, value: &str) {
        let (area, cell) = (self.take(self.cell.height()), self.cell);
        let before_value = area.width.saturating_sub(cell.width_of(value));
        let room = (before_value / cell.width).saturating_sub(indent + usize::from(!value.is_empty()));
        let label: String = label.chars().take(room).collect();
        self.layer.write(self.typeface, cell, (area.x + indent * cell.width, area.y), &label, colour);
        self.layer.write(self.typeface, cell, (area.x + before_value, area.y), value, Colour::TEXT);
    }

    fn heading(&mut self, label: &str, value: &str) {
        let area = self.take(self.cell.width);
        self.layer.fill(Area { y: area.y + area.height / 2, height: 1, ..area }, Colour::RULE);
        self.line(0, label, Colour::ACCENT, value);
    }

    fn stages(&mut self, stages: &[(&'static str, Duration)]) {
        let total: f64 = stages.iter().map(|(_, time)| millis(*time)).sum();
        self.heading("click to photon", &format!("{total:.1} ms"));
        let unit = self.cell.width;
        let bar = self.take(unit);
        let edge = |elapsed: f64| bar.x + (elapsed / total * bar.width as f64).round() as usize;
        let mut elapsed = 0.0;
        for (&(name, time), &colour) in stages.iter().zip(STAGE_COLOURS.iter().cycle()) {
            let x = edge(elapsed);
            elapsed += millis(time);
            self.layer.fill(Area { x, y: bar.y + 1, width: edge(elapsed) - x, height: unit - 2 }, colour);
            self.layer.fill(Area { x: bar.x, y: self.y + unit / 2, width: unit, height: unit }, colour);
            self.line(2, name, Colour::MUTED, &format!("{:.1} ms", millis(time)));
        }
    }

    /// One bar for each of the newest frames that fit.
    fn graph(&mut self, times: &[Duration], period: Duration) {
        let room = self.layer.area.width.saturating_sub(2 * self.cell.width);
        let times = &times[times.len().saturating_sub(room)..];
        let worst = times.iter().max().copied().unwrap_or_default();
        self.heading("frame time", &format!("worst {:.1} ms", millis(worst)));
        let plot = self.take(GRAPH_LINES * self.cell.height());
        let top = |time: Duration| {
            let share = (time.as_secs_f64() / period.as_secs_f64() / GRAPH_PERIODS).min(1.0);
            plot.rows().end - ((share * plot.height as f64).round() as usize).max(1)
        };
        let interrupt = period.saturating_mul(INTERRUPT_PERIODS);
        self.layer.fill(plot, Colour(0x14ff_ffff));
        for (index, &time) in times.iter().enumerate() {
            let [x, end] = [index, index + 1].map(|index| plot.x + index * plot.width / times.len());
            let colour = if time > interrupt { Colour::ALARM } else { Colour(0xd01f_c496) };
            self.layer
                .fill(Area { x, y: top(time), width: end - x, height: plot.rows().end - top(time) }, colour);
        }
        self.layer.fill(Area { y: top(interrupt), height: 1, ..plot }, Colour(0xa0ff_6b5e));
    }
}
