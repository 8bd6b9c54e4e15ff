//! `queue-monitor`, after Stone and Jeffay: `elastic`, but a frame is dropped once the queue has stayed
//! long for long enough, and sooner for a longer queue.

use farshot_protocol::time::Time;

use super::elastic::{self, Elastic};
use super::{Arrival, DropCause, Policy, Queue, Verdict};
use crate::settings::Settings;

/// The shortest queue that is watched, counting the frame that is due. A queue of two may hold almost no
/// slack, so trimming it would cause the next gap.
const BASE_LENGTH: usize = 3;

pub struct QueueMonitor {
    elastic: Elastic,
    threshold: f64,
    decay: f64,
    /// For each length from `BASE_LENGTH` up, how many frames in a row found the queue at least that long.
    streaks: Vec<u32>,
}

pub fn build(settings: &Settings) -> QueueMonitor {
    QueueMonitor {
        elastic: elastic::build(settings),
        threshold: settings.monitor_threshold.into(),
        decay: settings.monitor_decay,
        streaks: Vec::new(),
    }
}

impl QueueMonitor {
    fn has_stood_too_long(&self) -> bool {
        let thresholds = std::iter::successors(Some(self.threshold), |above| Some(above / self.decay));
        self.streaks.iter().zip(thresholds).any(|(streak, threshold)| f64::from(*streak) > threshold)
    }
}

impl Policy for QueueMonitor {
    fn arrived(&mut self, frame: Arrival, queue: &Queue) {
        self.elastic.arrived(frame, queue);
    }

    fn due(&self, queue: &Queue) -> Option<Time> {
        self.elastic.due(queue)
    }

    fn take(&mut self, now: Time, queue: &Queue) -> Verdict {
        self.streaks.resize((queue.len() + 1).saturating_sub(BASE_LENGTH), 0);
        if self.has_stood_too_long() {
            self.streaks.clear();
            self.elastic.shorten(queue[1].captured.since(queue[0].captured));
            return Verdict::Drop(DropCause::Trimmed);
        }
        for streak in &mut self.streaks {
            *streak = streak.saturating_add(1);
        }
        self.elastic.take(now, queue)
    }
}
