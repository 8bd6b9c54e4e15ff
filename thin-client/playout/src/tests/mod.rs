mod buffer;
#[path = "../../examples/compare/family.rs"]
mod family;
mod policies;
#[path = "../../examples/compare/replay.rs"]
mod replay;
mod smoothness;
#[path = "../../examples/compare/stream.rs"]
mod stream;
mod targets;

use std::time::Duration;

use farshot_protocol::time::{Time, millis};

use self::replay::{Frame, Run, play, play_with, policy};
use self::stream::Stream;
use crate::{DropCause, Settings};

const PERIOD: Duration = Duration::from_nanos(16_666_667);

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

fn at(millis: u64) -> Time {
    Time::ZERO + ms(millis)
}

fn settings(name: &str, buffer_ms: u64) -> Settings {
    Settings { buffer: ms(buffer_ms), ..policy(name, PERIOD) }
}

/// Frames that are ready exactly one period apart, from a sender whose clock is far ahead.
fn steady(seconds: u32) -> Vec<Frame> {
    let times = (0..60 * seconds).map(|index| Time::ZERO + PERIOD * index);
    times.map(|ready| Frame { captured: ready + Duration::from_secs(86_400), ready }).collect()
}

/// Holds back the frames that were due between two times, then decodes them in a burst.
fn stalled(mut frames: Vec<Frame>, from_ms: u64, to_ms: u64) -> Vec<Frame> {
    let mut free = at(to_ms);
    for frame in frames.iter_mut().filter(|frame| frame.ready >= at(from_ms)) {
        frame.ready = frame.ready.max(free);
        free = frame.ready + Duration::from_micros(1500);
    }
    frames
}

fn last_wait_ms(run: &Run) -> f64 {
    millis(run.shown.last().unwrap().waited)
}

#[track_caller]
fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}
