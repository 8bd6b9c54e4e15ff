//! Named results, in the order in which they were measured.

use std::fmt;

use serde::{Serialize, Serializer};
use statrs::statistics::{Data, OrderStatistics};

/// A name ends in its unit.
#[derive(Clone, Debug, Default)]
pub struct Figures(Vec<(String, f64)>);

/// Not a number if there are no values.
pub(crate) fn percentile(values: impl IntoIterator<Item = f64>, percent: usize) -> f64 {
    Data::new(Vec::from_iter(values)).percentile(percent)
}

pub(crate) fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    farshot_protocol::median::median(values).unwrap_or(f64::NAN)
}

impl Figures {
    pub(crate) fn add(&mut self, name: impl Into<String>, value: f64) {
        self.0.push((name.into(), (value * 1e3).round() / 1e3));
    }

    pub(crate) fn add_all(&mut self, prefix: &str, other: Self) {
        self.0.extend(other.0.into_iter().map(|(name, value)| (format!("{prefix}{name}"), value)));
    }
}

impl Serialize for Figures {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(name, value)| write!(f, "\n  {name:<34}{value:>10}"))
    }
}
