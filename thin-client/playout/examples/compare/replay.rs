//! Plays a list of arrivals through a buffer in virtual time. The crate's tests use this file too.

use std::time::Duration;

use farshot_protocol::time::Time;

use crate::{Buffer, DropCause, Out, Settings, Smoothness, Summary};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub captured: Time,
    pub ready: Time,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shown {
    pub captured: Time,
    pub presented: Time,
    pub waited: Duration,
    pub depth: usize,
}

#[derive(Debug)]
pub struct Run {
    pub shown: Vec<Shown>,
    pub dropped: Vec<DropCause>,
    /// From the first frame presented to the last that arrived.
    pub summary: Summary,
}

impl Run {
    /// The frames left in the queue when one is presented.
    pub fn mean_depth(&self) -> f64 {
        self.shown.iter().map(|frame| frame.depth).sum::<usize>() as f64 / self.shown.len().max(1) as f64
    }

    /// Leaves out the link's base delay, which is the same for every policy.
    pub fn qoe(&self) -> f64 {
        self.summary.predicted_qoe(Duration::ZERO)
    }
}

pub fn play(settings: &Settings, frames: &[Frame]) -> Run {
    play_with(settings, frames, |due| due)
}

/// `wake` says when the driver gets round to a poll that is due at the given time.
pub fn play_with(settings: &Settings, frames: &[Frame], mut wake: impl FnMut(Time) -> Time) -> Run {
    let mut buffer = Buffer::new(settings);
    let (mut shown, mut dropped) = (Vec::new(), Vec::new());
    let mut note = |presented, out| match out {
        Out::Present { frame, waited, depth } => {
            shown.push(Shown { captured: frame, presented, waited, depth })
        }
        Out::Drop { cause, .. } => dropped.push(cause),
    };
    let mut coming = frames.iter().peekable();
    let mut now = Time::from_micros(i64::MIN);
    loop {
        let poll = buffer.next_due().map(|due| wake(due.max(now)));
        if let Some(frame) = coming.next_if(|frame| poll.is_none_or(|poll| frame.ready <= poll)) {
            now = frame.ready;
            buffer.push(now, frame.captured, frame.captured).into_iter().for_each(|out| note(now, out));
        } else if let Some(poll) = poll {
            now = poll;
            std::iter::from_fn(|| buffer.poll(now)).for_each(|out| note(now, out));
        } else {
            break;
        }
    }

    let end = frames.last().map_or(now, |last| last.ready);
    let mut smoothness =
        Smoothness::new(shown.first().map_or(end, |first| first.presented), settings.frame_period);
    for frame in shown.iter().take_while(|frame| frame.presented <= end) {
        smoothness.record(frame.captured, frame.presented, frame.waited);
    }
    Run { shown, dropped, summary: smoothness.summary(end) }
}

/// The policy of that name with its default settings.
pub fn policy(name: &str, frame_period: Duration) -> Settings {
    Settings { policy: name.to_owned(), frame_period, ..Settings::default() }
}

/// The depth at which `fixed` scores best on these very frames, to 2 ms, and its run.
pub fn best_fixed(frame_period: Duration, frames: &[Frame]) -> (Duration, Run) {
    let at = |buffer| (buffer, play(&Settings { buffer, ..policy("fixed", frame_period) }, frames));
    let mut best = at(Duration::ZERO);
    for depth in (1..).map(|step| Duration::from_millis(2 * step)) {
        // Past this depth, the delay alone scores worse than the best so far.
        if crate::predicted_qoe(depth, 0.0) <= best.1.qoe() {
            break;
        }
        let next = at(depth);
        if next.1.qoe() > best.1.qoe() {
            best = next;
        }
    }
    best
}
