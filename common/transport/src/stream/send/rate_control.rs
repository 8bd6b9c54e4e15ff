//! The bitrate that the link can carry: webrtc-rs's GCC, with [`QueueWatch`] deciding what is congestion.
//!
//! GCC's delay trend cannot tell a stall from a queue, and past the last capacity its rate climbs by only
//! 60 kbit/s each second. So the trend is believed only on a link that has already been congested, and
//! the climb is quickened once the link has room. [`LossControl`] sets a second limit.

use std::ops::Range;
use std::time::Duration;

use farshot_protocol::clock::instant;
use farshot_protocol::time::Time;
use rtc::interceptor::{OveruseDetector, PacketReport, RateController, SlopeEstimator, Usage};
use rtc::rtcp::transport_feedbacks::cc_feedback_report::Ecn;

use super::ledger::{Arrival, News};
use super::loss_control::LossControl;
use super::queue_watch::{Queue, QueueWatch};
use crate::stream::format::VIDEO_SSRC;
use crate::stream::types::StreamSettings;

/// In bit/s. Below this, headers crowd out the video and it is better to skip frames.
const MIN_BITRATE: f64 = 200_000.0;
/// How often the loss controller is fed and the climb takes a step.
const STEP_INTERVAL: Duration = Duration::from_millis(200);
/// A link counts as limited for this long after it was last congested.
const LIMITED_FOR: Duration = Duration::from_secs(10);
/// On a limited link, a queue this short is congestion if GCC sees it growing.
const EARLY_QUEUE: Duration = Duration::from_millis(4);
/// With the target this close to what filled the link before, twice that queue needs no word from GCC.
const NEAR_CAPACITY: Range<f64> = 0.9..TARGET_BEYOND;
/// A short queue says nothing of a target this far under what a long one has shown the link to carry. A link
/// that delivers in slots makes such queues at any rate, as its slots drift against the frames.
const WELL_WITHIN: f64 = 0.8;
/// With more noise than this, a short queue and a busy bottleneck cannot be told from jitter.
const CALM_NOISE: Duration = Duration::from_millis(4);
/// How long a high, level floor is watched, before a trial at a lower rate and again during it.
const TRIAL: Duration = Duration::from_millis(400);
/// Each step's growth near the last known capacity, and once the link has shown more than that.
const CAREFUL_GROWTH: f64 = 1.01;
const FAST_GROWTH: f64 = 1.1;
/// While a limited link is this busy the target holds, since probing for more would only build a queue.
const MOSTLY_BUSY: f64 = 0.88;
/// Each of these shows more capacity: a bottleneck that is seldom busy, a delivered rate beyond the old
/// capacity, and, for an encoder that undershoots, a target well beyond it.
const MOSTLY_IDLE: f64 = 0.35;
const DELIVERED_BEYOND: f64 = 1.08;
const TARGET_BEYOND: f64 = 1.3;

pub(super) struct RateControl {
    pub(super) queue: QueueWatch,
    ceiling: f64,
    slope: SlopeEstimator,
    trend: OveruseDetector,
    by_delay: RateController,
    by_loss: LossControl,
    last_step: Time,
    last_congested: Option<Time>,
    /// What the link carried when it was last full.
    capacity: f64,
    /// What it carried when a long queue last grew.
    proven: f64,
    /// The target from before a trial, to return to if the floor does not answer to a lower rate.
    before_trial: Option<f64>,
}

impl RateControl {
    pub(super) fn new(ceiling: f64) -> Self {
        Self {
            queue: QueueWatch::default(),
            ceiling,
            slope: SlopeEstimator::new(),
            trend: OveruseDetector::new(),
            by_delay: controller(ceiling, ceiling),
            by_loss: LossControl::new(MIN_BITRATE.min(ceiling), ceiling),
            last_step: Time::ZERO,
            last_congested: None,
            capacity: ceiling,
            proven: 0.0,
            before_trial: None,
        }
    }

    /// Starts again at `ceiling`, keeping only what is known of the link's delay.
    pub(super) fn restart(&mut self, ceiling: f64) {
        *self = Self { queue: std::mem::take(&mut self.queue), ..Self::new(ceiling) };
    }

    pub(super) fn target(&self) -> f64 {
        self.by_delay.target().min(self.by_loss.target())
    }

    pub(super) fn is_limited(&self, now: Time) -> bool {
        self.last_congested.is_some_and(|congested| now.since(congested) < LIMITED_FOR)
    }

    pub(super) fn on_news(
        &mut self,
        now: Time,
        news: &News,
        feedback_delay: Duration,
        settings: &StreamSettings,
    ) {
        // A change of rate shows in the feedback only after this long.
        let patience = TRIAL + feedback_delay;
        let is_settled = self.last_congested.is_none_or(|congested| now.since(congested) > patience);
        let queue = self.queue.update(now, &news.arrivals, settings.frame_period(), !is_settled);
        if !settings.rate_control {
            return;
        }
        for packet in &news.arrivals {
            if let Some(trend) = self.slope.accumulate(&report(packet)) {
                self.trend.update(trend.at, trend.estimate_ms);
            }
        }

        match queue {
            Queue::Growing => {
                self.back_off(now, self.queue.capacity());
                self.proven = self.capacity;
            }
            Queue::Level(lasted) if lasted > patience && is_settled => self.try_lower_rate(now),
            Queue::Level(_) => {}
            Queue::Absent if self.queue.standing() <= self.early_queue() => self.before_trial = None,
            Queue::Absent if is_settled && self.has_overshot(now) => {
                self.back_off(now, Some(self.target()));
            }
            Queue::Absent => {}
        }

        self.by_loss.count(news.tally);
        let span = now.since(self.last_step);
        if span >= STEP_INTERVAL {
            self.last_step = now;
            let before = self.by_loss.target();
            if let Some(capacity) = self.by_loss.step(now, span) {
                self.back_off(now, Some(capacity));
            } else if self.by_loss.target() < before {
                self.last_congested = Some(now);
            }
            if queue == Queue::Absent && is_settled {
                self.climb(now);
            }
        }
    }

    fn is_calm(&self) -> bool {
        self.queue.noise() < CALM_NOISE
    }

    fn early_queue(&self) -> Duration {
        EARLY_QUEUE + self.queue.noise()
    }

    fn has_overshot(&self, now: Time) -> bool {
        let is_growing = self.trend.usage() == Usage::Over;
        let is_near_capacity = NEAR_CAPACITY.contains(&(self.target() / self.capacity));
        self.is_calm()
            && self.target() > WELL_WITHIN * self.proven
            && (self.is_limited(now) || self.target() < self.ceiling)
            && (is_growing || is_near_capacity && self.queue.standing() > 2 * self.early_queue())
    }

    fn back_off(&mut self, now: Time, capacity: Option<f64>) {
        self.by_delay.update(instant(now), Usage::Over, capacity);
        self.capacity = capacity.unwrap_or(self.capacity);
        self.last_congested = Some(now);
        self.before_trial = None;
    }

    /// A level floor is a full queue or a longer path. Only the queue drains when less is sent.
    fn try_lower_rate(&mut self, now: Time) {
        let target = self.target();
        if let Some(before) = self.before_trial.take() {
            self.queue.rebase();
            self.by_delay = controller(before, self.ceiling);
            self.last_congested = self.last_congested.filter(|_| before < self.ceiling);
        } else {
            self.back_off(now, Some(target));
            self.before_trial = Some(target);
        }
    }

    fn climb(&mut self, now: Time) {
        let (target, delivered) = (self.by_delay.target(), self.queue.delivered());
        let busy = self.queue.busy_share();
        let is_busy = busy > MOSTLY_BUSY && self.is_calm();
        let has_room = busy < MOSTLY_IDLE
            || delivered.is_some_and(|rate| rate > DELIVERED_BEYOND * self.capacity)
            || target > TARGET_BEYOND * self.capacity;
        let is_full = self.queue.standing() > self.early_queue() || is_busy && self.is_limited(now);
        let usage = if is_full { Usage::Under } else { Usage::Normal };
        let by_gcc = self.by_delay.update(instant(now), usage, delivered);
        let quickened = target * if has_room && !is_busy { FAST_GROWTH } else { CAREFUL_GROWTH };
        if usage == Usage::Normal && quickened > by_gcc {
            self.by_delay = controller(quickened, self.ceiling);
        }
    }
}

fn controller(target: f64, ceiling: f64) -> RateController {
    RateController::new(target, MIN_BITRATE.min(ceiling), ceiling)
}

/// The slope estimator reads only the times and the size.
fn report(packet: &Arrival) -> PacketReport {
    PacketReport {
        ssrc: VIDEO_SSRC,
        id: 0,
        rtp_sequence_number: 0,
        is_twcc: true,
        twcc_sequence_number: 0,
        size: packet.bytes,
        arrived: true,
        departure: instant(packet.departure),
        arrival: Some(packet.arrival.since(Time::ZERO)),
        ecn: Ecn::NotEct,
    }
}
