//! The variables that choose and tune a policy.

use std::time::Duration;

/// The longest that any policy buffers. It leaves room for a burst in a queue of three seconds.
pub const MAX_BUFFER: Duration = Duration::from_secs(2);

/// Which policy runs, and how. A value out of range is brought to the nearest one in range.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// One of [`NAMES`](crate::NAMES).
    pub policy: String,
    /// The time between frames at the stream's nominal rate, from 1 ms to 1 s.
    pub frame_period: Duration,
    /// The initial buffer time of `fill-play`, the depth of `fixed`, and the starting depth of `elastic`
    /// and `queue-monitor`. At most [`MAX_BUFFER`].
    pub buffer: Duration,
    /// Whether `fill-play` corrects its rate by the queue's error.
    pub correction: bool,
    /// For how many frames `queue-monitor` lets a queue of three stand.
    pub monitor_threshold: u32,
    /// What each further frame in the queue divides that threshold by. At least 1.
    pub monitor_decay: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            policy: "adaptive".to_owned(),
            frame_period: Duration::from_secs(1) / 60,
            buffer: Duration::from_millis(50),
            correction: false,
            monitor_threshold: 600,
            monitor_decay: 2.0,
        }
    }
}

impl Settings {
    pub(crate) fn in_range(&self) -> Self {
        Self {
            frame_period: self.frame_period.clamp(Duration::from_millis(1), Duration::from_secs(1)),
            buffer: self.buffer.min(MAX_BUFFER),
            monitor_decay: self.monitor_decay.max(1.0),
            ..self.clone()
        }
    }
}
