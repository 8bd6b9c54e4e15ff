//! What every chart is drawn with.

use maud::{Html, html};

pub const WIDTH: f64 = 600.0;
pub const LINE_HEIGHT: f64 = 15.0;
/// A generous mean for the 13 px sans-serif text, since no font is at hand to measure.
pub const LETTER_WIDTH: f64 = 7.2;
pub const INK: &str = "#222";
pub const GRID: &str = "#e2e2e2";
/// Okabe and Ito's palette for colour-blind readers, with the faint yellow last.
pub const COLOURS: [&str; 8] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#f0e442"];
/// Each series has a shape too, for print in grey.
const SHAPES: [&str; 8] = [
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "m-3.5-3.5h7v7h-7z",
    "m0-5 4.7 8.5h-9.4z",
    "m0-5 5 5-5 5-5-5z",
    "m0 5 4.7-8.5h-9.4z",
    "m-1.5-5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5v-3h3.5z",
    "m5 0-8.5 4.7v-9.4z",
    "m-5 0 8.5 4.7v-9.4z",
];

pub fn colour(series: usize) -> &'static str {
    COLOURS[series % COLOURS.len()]
}

pub fn marker(series: usize, x: f64, y: f64) -> Html {
    html! { path d=(format!("M{x:.1} {y:.1}{}", SHAPES[series % SHAPES.len()])) fill=(colour(series)) {} }
}

pub fn block(series: usize, x: f64, y: f64, width: f64, height: f64) -> Html {
    html! { path d=(format!("M{x:.1} {y:.1}h{width:.1}v{height:.1}H{x:.1}z")) fill=(colour(series)) stroke="#fff" stroke-width="0.5" {} }
}

pub fn line(points: impl IntoIterator<Item = (f64, f64)>, colour: &str, width: f64) -> Html {
    let points: Vec<_> = points.into_iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
    html! { polyline points=(points.join(" ")) fill="none" stroke=(colour) stroke-width=(width) stroke-linejoin="round" {} }
}

/// XML forbids control characters, even escaped.
fn printable(words: &str) -> String {
    words.replace(|letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'), " ")
}

pub fn text(x: f64, y: f64, anchor: &str, words: &str) -> Html {
    html! { text x=(format!("{x:.1}")) y=(format!("{y:.1}")) text-anchor=(anchor) { (printable(words)) } }
}

/// Breaks `words` at spaces and hyphens into at most three lines. The table beside the chart has them in full.
pub fn wrap(words: &str, width: f64) -> Vec<String> {
    const MOST_LINES: usize = 3;
    let letters = ((width / LETTER_WIDTH) as usize).max(3);
    let mut lines: Vec<String> = Vec::new();
    for word in words.split_inclusive([' ', '-']) {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.trim_end().chars().count() <= letters => {
                line.push_str(word)
            }
            _ => lines.push(word.into()),
        }
    }
    if lines.len() > MOST_LINES {
        let rest = lines.split_off(MOST_LINES - 1).concat();
        lines.push(rest);
    }
    let shorten = |line: &str| match line.chars().count() > letters {
        true => line.chars().take(letters - 1).chain(['…']).collect(),
        false => line.to_owned(),
    };
    lines.iter().map(|line| shorten(line.trim_end())).collect()
}

/// Rows of named swatches across the top, and the height that they take.
pub fn legend<'a>(
    title: &str,
    names: impl Iterator<Item = &'a str>,
    swatch: impl Fn(usize, f64, f64) -> Html,
) -> (Html, f64) {
    const LEFT: f64 = 12.0;
    let width = |words: &str| words.chars().count() as f64 * LETTER_WIDTH;
    let (mut x, mut y) = (LEFT + width(title) + if title.is_empty() { 0.0 } else { 20.0 }, 18.0);
    let mut entries = Vec::new();
    for (series, name) in names.enumerate().filter(|(_, name)| !name.is_empty()) {
        if x + 16.0 + width(name) > WIDTH {
            (x, y) = (LEFT, y + LINE_HEIGHT + 3.0);
        }
        entries.push(html! { (swatch(series, x + 5.0, y - 4.5)) (text(x + 14.0, y, "start", name)) });
        x += width(name) + 34.0;
    }
    if entries.is_empty() {
        return (html! {}, 0.0);
    }
    (
        html! { g font-weight="bold" { (text(LEFT, 18.0, "start", title)) } @for entry in entries { (entry) } },
        y,
    )
}

/// `note` goes into the picture, so that a saved chart still says whose results it shows.
pub fn svg(title: &str, note: &str, height: f64, body: Html) -> Html {
    let height = (height + LINE_HEIGHT).ceil();
    html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(WIDTH) height=(height) viewBox=(format!("0 0 {WIDTH} {height}"))
            role="img" font-family="Helvetica, Arial, sans-serif" font-size="13" fill=(INK) {
            title { (printable(title)) }
            rect width=(WIDTH) height=(height) fill="#fff" {}
            (body)
            g font-size="11" fill="#555" { (text(WIDTH - 6.0, height - 5.0, "end", note)) }
        }
    }
}
