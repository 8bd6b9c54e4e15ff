//! Medians: of a list, and of a series as it runs.

use std::collections::VecDeque;

/// Steady under jitter, and at 20 to 60 samples a second, new within a second.
const SAMPLES: usize = 31;

/// Of an even number of values, the mean of the middle two.
pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    Some(values.get(values.len() / 2)?.midpoint(values[(values.len() - 1) / 2]))
}

/// The median of the latest samples, which ignores stray ones and still follows a lasting change.
#[derive(Default)]
pub struct RunningMedian<T> {
    samples: VecDeque<T>,
    sorted: Vec<T>,
}

impl<T: Copy + Ord> RunningMedian<T> {
    pub fn push(&mut self, sample: T) {
        if self.samples.len() == SAMPLES
            && let Some(oldest) = self.samples.pop_front()
        {
            self.sorted.remove(self.sorted.partition_point(|other| *other < oldest));
        }
        self.samples.push_back(sample);
        self.sorted.insert(self.sorted.partition_point(|other| *other < sample), sample);
    }

    pub fn get(&self) -> Option<T> {
        self.sorted.get(self.sorted.len().checked_sub(1)? / 2).copied()
    }
}
