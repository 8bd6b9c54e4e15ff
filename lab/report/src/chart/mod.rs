//! Charts as SVG that needs no style sheet, so the same text serves inline and as a file for a paper.

mod axis;
mod bars;
mod canvas;
mod plot;

pub use bars::stacked_bars;
pub use plot::{Horizontal, Plot, Point, Series};

/// How many series can be told apart.
pub const MOST_SERIES: usize = canvas::COLOURS.len();
