//! Files that drive a link. All are read by [`table`], so all forgive the same differences of form.

mod capacity;
mod columns;
mod delay;
mod table;

use std::path::Path;

pub(crate) use capacity::{CapacityCursor, CapacityTrace};
pub(crate) use delay::{DelayTrace, TraceOptions};
pub use table::LARGEST_TRACE;

use crate::{LinkError, model::Distribution};

/// Reads one of tc's `.dist` tables: equally likely deviations, in 8,192ths of the jitter.
pub(crate) fn load_distribution(path: &Path) -> Result<Distribution, LinkError> {
    let file = table::TextFile::read(path)?;
    let mut values = Vec::new();
    file.table()?.for_each_row(|row| {
        for column in 0..row.len() {
            let value = row.number(column)?;
            if value.abs() > 32768.0 {
                return Err(row.error(format!("{value} is outside a tc table's range of -32768 to 32767")));
            }
            values.push(value / 8192.0);
        }
        Ok(())
    })?;
    Ok(Distribution::Table(values.into()))
}
