//! Sections, tables and figures.

use data_encoding::BASE64;
use maud::{Markup, html};

use crate::statistics::{Estimate, Interval};
use crate::study::Table;

pub struct Section {
    pub title: &'static str,
    pub introduction: String,
    /// A section without any is left out.
    pub content: Vec<Markup>,
}

/// "Accuracy by mode" becomes "accuracy-by-mode".
pub fn slug(title: &str) -> String {
    let words: Vec<_> =
        title.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("-").to_lowercase()
}

pub fn table(table: &Table) -> Markup {
    let is_number = |cell: &String| {
        cell.trim_start_matches(['−', '<', ' ']).starts_with(|first: char| first.is_ascii_digit())
    };
    // The first column names the rows, even where the names are numbers.
    let numeric: Vec<_> = (0..table.head.len())
        .map(|column| column > 0 && table.rows.iter().any(|row| is_number(&row[column])))
        .collect();
    html! {
        div.table tabindex="0" { table {
            thead { tr { @for (name, numeric) in table.head.iter().zip(&numeric) { th class=[numeric.then_some("n")] { (name) } } } }
            tbody { @for row in &table.rows {
                tr { @for (cell, numeric) in row.iter().zip(&numeric) { td class=[numeric.then_some("n")] { (cell) } } }
            } }
        } }
    }
}

pub fn figure(title: &str, caption: &str, charts: &[Markup], numbers: &Table) -> Markup {
    html! {
        figure {
            figcaption { strong { (title) "." } " " (caption) }
            div.beside {
                div.charts { @for (index, chart) in charts.iter().enumerate() {
                    @let suffix = if index == 0 { String::new() } else { format!("-{}", index + 1) };
                    (chart)
                    a.save download=(format!("{}{suffix}.svg", slug(title)))
                        href=(format!("data:image/svg+xml;base64,{}", BASE64.encode(chart.0.as_bytes()))) { "Save as SVG" }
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
        Interval::OneUnit => "too few".into(),
        Interval::NoSpread => "no spread".into(),
    }
}
