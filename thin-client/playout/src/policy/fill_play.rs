//! `fill-play`, the buffer of Darcy, O'Connor and Zhang, *Latency and Jitter in Cloud Game Streaming*,
//! section 4.4: fill to the initial buffer time, then drain at the rate at which frames have been arriving.

use std::collections::VecDeque;
use std::time::Duration;

use farshot_protocol::time::Time;

use super::{Arrival, DropCause, Policy, Queue, Verdict};
use crate::settings::Settings;

/// The study's choice (section 4.4.1): the gaps before this many frames make the mean.
const WINDOW: usize = 10;

/// The correction for each frame of error, as a share of the interval. It removes an error in about a
/// second at 60 fps.
const GAIN: f64 = 0.02;

/// The corrected interval stays this near to the spacing at which the frames were captured. A stall
/// entering or leaving the window would otherwise show as a lurch, however full the queue is.
const MAX_DEVIATION: f64 = 0.1;

enum State {
    Fill,
    Play { next: Time },
}

pub struct FillPlay {
    period: Duration,
    /// The initial buffer time in frames. A longer queue starts play.
    size: usize,
    correction: bool,
    recent: VecDeque<Arrival>,
    state: State,
}

pub fn build(settings: &Settings) -> FillPlay {
    FillPlay {
        period: settings.frame_period,
        size: settings.buffer.div_duration_f64(settings.frame_period).round() as usize,
        correction: settings.correction,
        recent: VecDeque::new(),
        state: State::Fill,
    }
}

impl FillPlay {
    fn mean_gap(&self, time: fn(&Arrival) -> Time) -> Duration {
        match self.recent.len().saturating_sub(1) {
            0 => self.period,
            gaps => time(&self.recent[gaps]).since(time(&self.recent[0])) / gaps as u32,
        }
    }

    /// The time to the next frame, with `left` frames in the queue.
    fn interval(&self, left: usize) -> Duration {
        let arriving = self.mean_gap(|frame| frame.ready);
        if !self.correction {
            return arriving;
        }
        // A sender's clock that jumps must not stop the picture.
        let spacing = self.mean_gap(|frame| frame.captured).clamp(self.period / 2, self.period * 4);
        let steadied = arriving.div_duration_f64(spacing).clamp(1.0 - MAX_DEVIATION, 1.0 + MAX_DEVIATION);
        let error = self.size as f64 - left as f64;
        spacing.mul_f64((steadied + GAIN * error).clamp(0.5, 1.5))
    }
}

impl Policy for FillPlay {
    fn arrived(&mut self, frame: Arrival, queue: &Queue) {
        if self.recent.len() > WINDOW {
            self.recent.pop_front();
        }
        self.recent.push_back(frame);
        if matches!(self.state, State::Play { next } if queue.len() == 1 && next < frame.ready) {
            self.state = State::Fill;
        }
        if matches!(self.state, State::Fill) && queue.len() > self.size {
            self.state = State::Play { next: frame.ready };
        }
    }

    fn due(&self, _: &Queue) -> Option<Time> {
        match self.state {
            State::Fill => None,
            State::Play { next } => Some(next),
        }
    }

    fn take(&mut self, now: Time, queue: &Queue) -> Verdict {
        let next = self.due(queue).unwrap_or(now) + self.interval(queue.len() - 1);
        self.state = State::Play { next };
        if next <= now && queue.len() > 1 { Verdict::Drop(DropCause::Superseded) } else { Verdict::Present }
    }
}
