//! Points with intervals, and lines, over categories or numbers.

use maud::{Html, html};

use super::axis::Axis;
use super::canvas::{self, GRID, INK, LINE_HEIGHT, WIDTH, colour, line, marker, text};

const LEFT: f64 = 66.0;
const RIGHT: f64 = WIDTH - 18.0;
const HEIGHT: f64 = 240.0;

pub enum Horizontal {
    /// A point's `x` is an index into these.
    Categories(Vec<String>),
    Numbers,
}

pub struct Point {
    pub x: f64,
    pub y: f64,
    pub interval: Option<(f64, f64)>,
}

#[derive(Default)]
pub struct Series {
    pub name: String,
    pub points: Vec<Point>,
    pub line: Vec<(f64, f64)>,
}

pub struct Plot {
    /// Which part of the data this is, or nothing.
    pub heading: String,
    pub horizontal: Horizontal,
    pub x_label: String,
    pub y_label: String,
    /// The values that are possible. The axis shows all of them, and cuts intervals off beyond.
    pub y_range: Option<(f64, f64)>,
    pub legend: String,
    pub series: Vec<Series>,
}

impl Plot {
    fn coordinates(&self) -> impl Iterator<Item = (f64, f64)> {
        let points = self.series.iter().flat_map(|series| &series.points).flat_map(|point| {
            let (low, high) = point.interval.unwrap_or((point.y, point.y));
            [(point.x, low), (point.x, high)]
        });
        points.chain(self.series.iter().flat_map(|series| series.line.iter().copied()))
    }

    fn vertical(&self, pixels: (f64, f64)) -> Axis {
        let points = self.series.iter().flat_map(|series| &series.points).map(|point| point.y);
        let marks = points.chain(self.series.iter().flat_map(|series| &series.line).map(|&(_, y)| y));
        if let Some((low, high)) = self.y_range {
            return Axis::covering(marks.chain([low, high]), pixels);
        }
        let floor = if marks.clone().all(|y| y >= 0.0) { 0.0 } else { f64::MIN };
        Axis::covering(self.coordinates().map(|(_, y)| y.max(floor)).chain([0.0]), pixels)
    }

    pub fn draw(&self, title: &str, note: &str) -> Html {
        let (legend, legend_height) =
            canvas::legend(&self.legend, self.series.iter().map(|series| series.name.as_str()), marker);
        let heading = canvas::wrap(&self.heading, RIGHT - LEFT);
        let top = legend_height + 18.0 + heading.len() as f64 * LINE_HEIGHT;
        let bottom = top + HEIGHT;
        let vertical = self.vertical((bottom, top));
        let numbers = Axis::covering(self.coordinates().map(|(x, _)| x), (LEFT, RIGHT));
        let band = |names: &[String]| (RIGHT - LEFT) / names.len() as f64;
        let across = |series: usize, x: f64| match &self.horizontal {
            Horizontal::Numbers => numbers.place(x),
            Horizontal::Categories(names) => {
                let count = self.series.len() as f64;
                let apart = (0.75 * band(names) / count).min(11.0);
                LEFT + (x + 0.5) * band(names) + (series as f64 - (count - 1.0) / 2.0) * apart
            }
        };
        let ticks: Vec<(f64, Vec<String>)> = match &self.horizontal {
            Horizontal::Numbers => numbers.ticks().map(|(x, label)| (x, vec![label])).collect(),
            Horizontal::Categories(names) => (names.iter().enumerate())
                .map(|(index, name)| {
                    (LEFT + (index as f64 + 0.5) * band(names), canvas::wrap(name, band(names)))
                })
                .collect(),
        };
        let label_lines = ticks.iter().map(|(_, lines)| lines.len()).max().unwrap_or(0);
        let foot = bottom + 26.0 + label_lines as f64 * LINE_HEIGHT;
        let y_label = canvas::wrap(&self.y_label, HEIGHT + 30.0);
        let body = html! {
            (legend)
            g font-weight="bold" { @for (row, words) in heading.iter().enumerate() {
                (text((LEFT + RIGHT) / 2.0, legend_height + 20.0 + row as f64 * LINE_HEIGHT, "middle", words))
            } }
            @for (y, label) in vertical.ticks() {
                (line([(LEFT, y), (RIGHT, y)], GRID, 1.0))
                (text(LEFT - 7.0, y + 4.5, "end", &label))
            }
            (line([(LEFT, top), (LEFT, bottom), (RIGHT, bottom)], INK, 1.0))
            @for (x, lines) in &ticks {
                (line([(*x, bottom), (*x, bottom + 4.0)], INK, 1.0))
                @for (row, words) in lines.iter().enumerate() {
                    (text(*x, bottom + 19.0 + row as f64 * LINE_HEIGHT, "middle", words))
                }
            }
            (text((LEFT + RIGHT) / 2.0, foot, "middle", &self.x_label))
            g transform="rotate(-90)" {
                @for (row, words) in y_label.iter().enumerate() {
                    (text(-(top + bottom) / 2.0, 14.0 + row as f64 * LINE_HEIGHT, "middle", words))
                }
            }
            @for (index, series) in self.series.iter().enumerate() {
                @if series.line.len() > 1 {
                    (line(series.line.iter().map(|&(x, y)| (across(index, x), vertical.place(y))), colour(index), 1.3))
                }
                @for point in &series.points {
                    @let x = across(index, point.x);
                    @if let Some((low, high)) = point.interval {
                        (whisker(x, [low, high], &vertical, colour(index)))
                    }
                    (marker(index, x, vertical.place(point.y)))
                }
            }
        };
        canvas::svg(title, note, foot + 4.0, body)
    }
}

/// An end that the axis cuts off has no cap.
fn whisker(x: f64, ends: [f64; 2], axis: &Axis, colour: &str) -> Html {
    let cap = |end| {
        let (reach, y) = (if axis.holds(end) { 3.0 } else { 0.0 }, axis.place(end));
        [(x, y), (x - reach, y), (x + reach, y), (x, y)]
    };
    line(ends.into_iter().flat_map(cap), colour, 1.2)
}
