//! The process's monotonic clock. Only drivers read it; logic takes a [`Time`] as an argument.

use std::sync::LazyLock;
use std::time::Instant;

use crate::time::{Metronome, Time};

static START: LazyLock<Instant> = LazyLock::new(Instant::now);

pub fn now() -> Time {
    Time::ZERO + START.elapsed()
}

/// The instant that `time` names, for timers and libraries that want one.
pub fn instant(time: Time) -> Instant {
    *START + time.since(Time::ZERO)
}

/// Sleeps until the next beat and returns its deadline. Beats that were missed are skipped.
pub fn await_beat(metronome: &mut Metronome) -> Time {
    loop {
        if let Some(due) = metronome.take(now(), 0) {
            return due;
        }
        std::thread::sleep(metronome.due().since(now()));
    }
}
