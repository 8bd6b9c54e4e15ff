//! Horizontal bars, each a sum of parts.

use maud::{Html, html};

use super::axis::Axis;
use super::canvas::{self, GRID, INK, LINE_HEIGHT, WIDTH, block, line, text};

const LEFT: f64 = 170.0;
const BAR: f64 = 18.0;

/// Each of `bars` is a name and one value for each of `parts`.
pub fn stacked_bars(
    title: &str,
    note: &str,
    x_label: &str,
    parts: &[&str],
    bars: &[(String, Vec<f64>)],
) -> Html {
    let swatch = |series, x: f64, y: f64| block(series, x - 5.0, y - 5.0, 10.0, 10.0);
    let (legend, legend_height) = canvas::legend("", parts.iter().copied(), swatch);
    let totals = bars.iter().map(|(_, values)| values.iter().sum());
    let axis = Axis::covering(totals.chain([0.0]), (LEFT, WIDTH - 18.0));
    let top = legend_height + 12.0;
    let mut bottom = top;
    let mut drawn = Vec::new();
    for (name, values) in bars {
        let lines = canvas::wrap(name, LEFT - 12.0);
        let text_height = lines.len() as f64 * LINE_HEIGHT;
        let height = text_height.max(BAR) + 8.0;
        let middle = bottom + height / 2.0;
        for (row, words) in lines.iter().enumerate() {
            drawn.push(text(
                LEFT - 7.0,
                middle - text_height / 2.0 + 12.0 + row as f64 * LINE_HEIGHT,
                "end",
                words,
            ));
        }
        let mut sum = 0.0;
        for (part, value) in values.iter().enumerate() {
            let start = axis.place(sum);
            sum += value;
            drawn.push(block(part, start, middle - BAR / 2.0, axis.place(sum) - start, BAR));
        }
        bottom += height;
    }
    let body = html! {
        (legend)
        @for (x, label) in axis.ticks() {
            (line([(x, top), (x, bottom)], GRID, 1.0))
            (text(x, bottom + 17.0, "middle", &label))
        }
        @for piece in drawn { (piece) }
        (line([(LEFT, top), (LEFT, bottom), (WIDTH - 18.0, bottom)], INK, 1.0))
        (text((LEFT + WIDTH) / 2.0, bottom + 37.0, "middle", x_label))
    };
    canvas::svg(title, note, bottom + 41.0, body)
}
