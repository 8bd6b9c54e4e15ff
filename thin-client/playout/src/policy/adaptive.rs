//! `adaptive`: play at whichever depth would lately have given the best predicted QoE.
//!
//! A [`Player`] is the rule for one depth. One player runs the real queue. Beside it, one [`Trial`] for
//! each candidate depth plays the same arrivals to nobody and keeps score.

use std::time::Duration;

use farshot_protocol::time::{Time, millis};

use super::{Arrival, DropCause, Policy, Queue, Verdict};
use crate::floor::Floor;
use crate::settings::Settings;
use crate::smoothness::{interrupt, qoe_lost};

/// A deeper buffer would cost nearly the whole QoE scale in delay alone.
const MAX_DEPTH: Duration = Duration::from_millis(300);
const MEMORY: Duration = Duration::from_secs(4);
const PRESUMED_CLEAN: Duration = Duration::from_secs(2);
const MIN_GAIN: f64 = 0.02;
const MARGIN: Duration = Duration::from_micros(1500);
const CATCH_UP: Duration = Duration::from_millis(1);
const ALLOWANCE_PER_FRAME: Duration = Duration::from_millis(4);
const MAX_ALLOWANCE: Duration = Duration::from_millis(1000);
const WORTHLESS: Duration = Duration::from_millis(1100);
const MAX_TRIAL_QUEUE: usize = 256;

struct Stream {
    period: Duration,
    floor: Floor,
}

#[derive(Clone, Copy)]
struct Player {
    depth: Duration,
    presented: Option<Time>,
    allowance: Duration,
}

impl Player {
    fn new(depth: Duration) -> Self {
        Self { depth, presented: None, allowance: MAX_ALLOWANCE }
    }

    fn turn(&self, frame: Arrival, stream: &Stream) -> Time {
        stream.floor.earliest(frame) + self.depth
    }

    fn plan(&self, queue: &Queue, stream: &Stream) -> (Time, Verdict) {
        let (frame, newest) = (queue[0], queue[queue.len() - 1]);
        let Some(presented) = self.presented else { return (frame.ready, Verdict::Present) };
        let soonest = frame.ready.max(presented + CATCH_UP);
        let latest = soonest.max(presented + 2 * stream.period - MARGIN);
        let turn = self.turn(frame, stream);
        let late = frame.ready.since(turn);
        if late > stream.period.max(self.allowance) {
            let wait = frame.ready + stream.period / 2;
            return match queue.get(1) {
                Some(_) => (frame.ready, Verdict::Drop(DropCause::Late)),
                None if late < WORTHLESS => (wait.clamp(soonest, latest), Verdict::Present),
                None => (wait, Verdict::Present),
            };
        }
        let stalled = turn > newest.ready + stream.period;
        (if stalled { latest } else { turn.clamp(soonest, latest) }, Verdict::Present)
    }

    fn note(&mut self, now: Time, frame: Arrival, verdict: Verdict, stream: &Stream) {
        self.allowance = MAX_ALLOWANCE.min(self.allowance + ALLOWANCE_PER_FRAME);
        if verdict == Verdict::Present {
            self.presented = Some(now);
            self.allowance = self.allowance.saturating_sub(frame.ready.since(self.turn(frame, stream)));
        }
    }
}

struct Trial {
    player: Player,
    queue: Queue,
    frames: f64,
    delay_ms: f64,
    interrupt_ms: f64,
}

impl Trial {
    fn new(depth: Duration, period: Duration) -> Self {
        let frames = PRESUMED_CLEAN.div_duration_f64(period);
        let delay_ms = frames * millis(depth);
        Self { player: Player::new(depth), queue: Queue::new(), frames, delay_ms, interrupt_ms: 0.0 }
    }

    fn play(&mut self, from: Time, until: Time, stream: &Stream) {
        while let Some(&frame) = self.queue.front() {
            let (due, verdict) = self.player.plan(&self.queue, stream);
            let now = due.max(from);
            if now >= until && self.queue.len() < MAX_TRIAL_QUEUE {
                return;
            }
            if verdict == Verdict::Present {
                let gap = now.since(self.player.presented.unwrap_or(now));
                self.frames += 1.0;
                self.delay_ms += millis(now.since(stream.floor.earliest(frame)));
                self.interrupt_ms += millis(interrupt(gap, stream.period));
            }
            self.player.note(now, frame, verdict, stream);
            self.queue.pop_front();
        }
    }
}

pub struct Adaptive {
    stream: Stream,
    player: Player,
    trials: Vec<Trial>,
    seconds: f64,
    last_ready: Option<Time>,
}

pub fn build(settings: &Settings) -> Adaptive {
    let period = settings.frame_period;
    let depths =
        std::iter::successors(Some(Duration::ZERO), |&depth| Some(depth + (period / 4).max(depth / 8)));
    Adaptive {
        stream: Stream { period, floor: Floor::new(period) },
        player: Player::new(Duration::ZERO),
        trials: depths
            .take_while(|depth| *depth <= MAX_DEPTH)
            .map(|depth| Trial::new(depth, period))
            .collect(),
        seconds: PRESUMED_CLEAN.as_secs_f64(),
        last_ready: None,
    }
}

impl Policy for Adaptive {
    fn arrived(&mut self, frame: Arrival, _: &Queue) {
        let from = self.last_ready.replace(frame.ready).unwrap_or(frame.ready);
        let keep = 1.0 - self.stream.period.div_duration_f64(MEMORY);
        self.seconds = self.seconds * keep + frame.ready.since(from).as_secs_f64();
        let mut best = (f64::INFINITY, Duration::ZERO);
        for trial in &mut self.trials {
            trial.frames *= keep;
            trial.delay_ms *= keep;
            trial.interrupt_ms *= keep;
            trial.play(from, frame.ready, &self.stream);
            trial.queue.push_back(frame);
            let handicap = if trial.player.depth.is_zero() { 0.0 } else { MIN_GAIN };
            let lost = qoe_lost(trial.delay_ms / trial.frames, trial.interrupt_ms / self.seconds) + handicap;
            if lost < best.0 {
                best = (lost, trial.player.depth);
            }
        }
        self.player.depth = best.1;
        self.stream.floor.observe(frame);
    }

    fn due(&self, queue: &Queue) -> Option<Time> {
        Some(self.player.plan(queue, &self.stream).0)
    }

    fn take(&mut self, now: Time, queue: &Queue) -> Verdict {
        let (due, mut verdict) = self.player.plan(queue, &self.stream);
        let overtaken = queue.get(1).is_some_and(|next| self.player.turn(*next, &self.stream) <= now);
        if verdict == Verdict::Present && overtaken && now.since(due) > self.stream.period / 2 {
            verdict = Verdict::Drop(DropCause::Superseded);
        }
        self.player.note(now, queue[0], verdict, &self.stream);
        verdict
    }
}
