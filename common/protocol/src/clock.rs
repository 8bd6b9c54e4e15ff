//! The process's monotonic clock. Only drivers read it; logic takes a [`Time`] as an argument.

use std::sync::LazyLock;
use std::time::Instant;

use crate::time::Time;

static START: LazyLock<Instant> = LazyLock::new(Instant::now);

pub fn now() -> Time {
    Time::ZERO + START.elapsed()
}

/// The instant that `time` names, for timers and libraries that want one.
pub fn instant(time: Time) -> Instant {
    *START + time.since(Time::ZERO)
}
