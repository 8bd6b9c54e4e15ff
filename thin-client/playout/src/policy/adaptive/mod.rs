//! `adaptive`: play at whichever depth has lately been giving the best predicted QoE.
//!
//! A [`Player`] runs the real queue. Beside it, a [`Trial`] for each candidate depth plays the same
//! arrivals by the same rule, and a [`Judge`] picks a depth from what the trials lost.

mod judge;
mod player;
mod trial;

use std::time::Duration;

use farshot_protocol::time::Time;

use self::{
    judge::Judge,
    player::{Candidate, Player},
    trial::Trial,
};
use super::{Arrival, DropCause, Policy, Queue, Verdict};
use crate::floor::Floor;
use crate::settings::Settings;

/// A deeper buffer would lose nearly the whole QoE scale in delay alone.
const MAX_DEPTH: Duration = Duration::from_millis(300);

/// The predicted QoE that buffering must gain over not buffering, so that a near tie adds no latency.
const MIN_GAIN: f64 = 0.02;

/// A quick judge follows a link that changes. A slow one is not thrown by chance, or by changes that are
/// too brief to follow. The one with the better record decides.
const PATIENCES: [Duration; 2] = [Duration::from_millis(800), Duration::from_secs(5)];

/// Delay is a mean over frames, so each frame weighs more when others are missing. The spacing is averaged
/// over several outages, and one long outage or a jump of the sender's clock counts as a short one.
const SPACING_MEMORY: Duration = Duration::from_secs(4);
const MAX_SPACING: Duration = Duration::from_secs(1);

pub struct Adaptive {
    period: Duration,
    floor: Floor,
    player: Player,
    candidates: Vec<Candidate>,
    trials: Vec<Trial>,
    losses: Vec<f64>,
    judges: [Judge; 2],
    previous: Option<Arrival>,
    /// The mean seconds between the captures of the frames that arrive.
    spacing: f64,
    /// The last arrival that found the oldest frame still waiting. An arrival can move that frame's due
    /// time into the past, which must not be taken for a late driver.
    held_until: Time,
}

pub fn build(settings: &Settings) -> Adaptive {
    let period = settings.frame_period;
    let candidates = candidates(period);
    Adaptive {
        period,
        floor: Floor::new(period),
        player: Player::new(candidates[0], period),
        trials: candidates.iter().map(|candidate| Trial::new(*candidate, period)).collect(),
        losses: vec![0.0; candidates.len()],
        judges: PATIENCES.map(|patience| Judge::new(patience, &candidates, period)),
        candidates,
        previous: None,
        spacing: period.as_secs_f64(),
        held_until: Time::from_micros(i64::MIN),
    }
}

/// Depths from zero up, a quarter of a period or an eighth of themselves apart, whichever is more.
fn candidates(period: Duration) -> Vec<Candidate> {
    let deeper = |depth: &Duration| Some(*depth + (period / 4).max(*depth / 8));
    std::iter::successors(Some(Duration::ZERO), deeper)
        .take_while(|depth| *depth <= MAX_DEPTH)
        .flat_map(|depth| [false, true].map(|stretches| Candidate { depth, stretches }))
        // A stall shows only after one period, so a shallower buffer is empty by then.
        .filter(|candidate| !candidate.stretches || candidate.depth > period)
        .collect()
}

impl Adaptive {
    /// The plan for the oldest frame, given the first `length` frames of the queue.
    fn plan(&self, queue: &Queue, length: usize) -> (Time, Verdict) {
        let newest = queue.range(1..length).next_back().copied();
        let (due, verdict) = self.player.plan(queue[0], newest, &self.floor);
        (due.max(self.held_until), verdict)
    }

    fn choose(&mut self, frame: Arrival) -> Candidate {
        let previous = self.previous.replace(frame).unwrap_or(frame);
        let gap = frame.captured.since(previous.captured).min(MAX_SPACING).as_secs_f64();
        self.spacing += (gap - self.spacing) * self.period.div_duration_f64(SPACING_MEMORY);
        for (trial, loss) in self.trials.iter_mut().zip(&mut self.losses) {
            *loss = trial.play(previous.ready, frame, self.spacing, &self.floor);
        }
        self.losses[0] -= MIN_GAIN * self.period.as_secs_f64();
        for judge in &mut self.judges {
            judge.weigh(&self.losses);
        }
        let [quick, slow] = &self.judges;
        self.candidates[if slow.record < quick.record { slow.choice } else { quick.choice }]
    }
}

impl Policy for Adaptive {
    fn arrived(&mut self, frame: Arrival, queue: &Queue) {
        if queue.len() > 1 && self.plan(queue, queue.len() - 1).0 > frame.ready {
            self.held_until = frame.ready;
        }
        self.player.candidate = self.choose(frame);
        self.floor.observe(frame);
    }

    fn due(&self, queue: &Queue) -> Option<Time> {
        Some(self.plan(queue, queue.len()).0)
    }

    fn take(&mut self, now: Time, queue: &Queue) -> Verdict {
        let (due, mut verdict) = self.plan(queue, queue.len());
        // A driver that is this slow, as under vsync, would never catch up by presenting every frame.
        let slow_driver = now.since(due) > self.period / 2;
        let overtaken = queue.get(1).is_some_and(|next| self.player.turn(*next, &self.floor) <= now);
        if verdict == Verdict::Present && slow_driver && overtaken {
            verdict = Verdict::Drop(DropCause::Superseded);
        }
        self.player.left(now, queue[0], verdict, &self.floor);
        verdict
    }
}
