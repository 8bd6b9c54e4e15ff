//! An estimate that ignores stray samples and still follows a lasting change.

use std::collections::VecDeque;

/// Steady under jitter, and at 20 to 60 samples a second, new within a second.
const SAMPLES: usize = 31;

/// The median of the latest samples.
#[derive(Default)]
pub struct RunningMedian<T> {
    samples: VecDeque<T>,
    median: Option<T>,
}

impl<T: Copy + Ord> RunningMedian<T> {
    pub fn push(&mut self, sample: T) {
        self.samples.truncate(SAMPLES - 1);
        self.samples.push_front(sample);
        let mut samples = Vec::from(self.samples.clone());
        let middle = (samples.len() - 1) / 2;
        self.median = Some(*samples.select_nth_unstable(middle).1);
    }

    pub fn get(&self) -> Option<T> {
        self.median
    }
}
