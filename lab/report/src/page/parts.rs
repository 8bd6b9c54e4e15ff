//! Sections, tables and figures.

use data_encoding::BASE64;
use maud::{Html, html};

use crate::statistics::{Estimate, Interval};
use crate::study::{Study, Table};
use crate::words::ABSENT;

const TOO_FEW: &str = "too few";
const NO_SPREAD: &str = "no spread";
/// A cell of up to this many bytes is kept on one line.
const SHORT_CELL: usize = 24;

pub struct Section {
    pub title: &'static str,
    pub introduction: String,
    /// A section without any is left out.
    pub content: Vec<Html>,
}

/// "Accuracy by mode" becomes "accuracy-by-mode".
pub fn slug(title: &str) -> String {
    let words: Vec<_> =
        title.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("-").to_lowercase()
}

pub fn table(table: &Table) -> Html {
    let is_number = |cell: &str| {
        let first = cell.trim_start_matches(['−', '<', ' ']).split(' ').next();
        first.is_some_and(|word| word.parse::<f64>().is_ok()) || [ABSENT, TOO_FEW, NO_SPREAD].contains(&cell)
    };
    // The first column names the rows, even where the names are numbers.
    let numeric: Vec<_> = (0..table.head.len())
        .map(|column| column > 0 && table.rows.iter().all(|row| is_number(&row[column])))
        .collect();
    let class = |cell: &str, numeric: bool| {
        if numeric { Some("n") } else { (cell.len() <= SHORT_CELL).then_some("s") }
    };
    html! {
        div.table tabindex="0" { table {
            thead { tr { @for (name, numeric) in table.head.iter().zip(&numeric) { th class=[numeric.then_some("n")] { (name) } } } }
            tbody { @for row in &table.rows {
                tr { @for (cell, numeric) in row.iter().zip(&numeric) { td class=[class(cell, *numeric)] { (cell) } } }
            } }
        } }
    }
}

pub fn figure(title: &str, caption: &str, charts: &[Html], numbers: &Table) -> Html {
    html! {
        figure {
            figcaption { strong { (title) "." } " " (caption) }
            div.beside {
                div.charts { @for (index, chart) in charts.iter().enumerate() {
                    @let suffix = if index == 0 { String::new() } else { format!("-{}", index + 1) };
                    (chart)
                    a.save download=(format!("{}{suffix}.svg", slug(title)))
                        href=(format!("data:image/svg+xml;base64,{}", BASE64.encode(chart.clone().into_string().as_bytes()))) { "Save as SVG" }
                } }
                (table(numbers))
            }
        }
    }
}

pub fn interval(estimate: &Estimate, number: impl Fn(f64) -> String) -> String {
    match estimate.interval {
        Interval::T(low, high) => format!("{} to {}", number(low), number(high)),
        Interval::Wilson(low, high) => format!("{} to {} (Wilson)", number(low), number(high)),
        Interval::OneUnit => TOO_FEW.into(),
        Interval::NoSpread => NO_SPREAD.into(),
    }
}

/// The line under a chart: whose results it shows, and what its whiskers are.
pub fn note<'a>(study: &Study, estimates: impl Iterator<Item = &'a Estimate> + Clone) -> String {
    let has = |kind: fn(Interval) -> bool| estimates.clone().any(|estimate| kind(estimate.interval));
    let noun = study.unit.noun();
    let bars =
        match (has(|kind| matches!(kind, Interval::T(..))), has(|kind| matches!(kind, Interval::Wilson(..))))
        {
            (true, false) => format!("Means with 95% t intervals over {noun}s"),
            (true, true) => format!("95% t intervals over {noun}s, or Wilson's for one run"),
            (false, true) => "One run each, with 95% Wilson intervals over its shots".into(),
            (false, false) => "Means, with no spread to give intervals".into(),
        };
    format!("{}{bars}", study.origin())
}
