//! Statistics and the HTML report.
//!
//! `load` reads a results file into a `Study`: its factors, its attempts and each measure's values. `analysis`
//! reduces those to one value for each participant, pair or repeat, and tests them with `statistics`.
//! `findings` puts the tests into words, and `page` lays everything out around the SVG from `chart`.

mod analysis;
mod chart;
mod findings;
mod load;
mod page;
mod statistics;
mod study;
#[cfg(test)]
mod tests;
mod words;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// Writes `report.html` for the results in `dir`, which a run may still be adding to, and returns its path.
pub fn write(dir: &Path) -> Result<PathBuf> {
    let study = load::study(&farshot_results::read(dir)?)
        .with_context(|| format!("Cannot read the results in {}. The file may be damaged", dir.display()))?;
    let path = dir.join("report.html");
    std::fs::write(&path, page::render(&study).into_string())
        .with_context(|| format!("Cannot write {}", path.display()))?;
    Ok(path)
}
