//! The bitrate that loss allows: GCC's loss controller, spared the loss that no lower rate would cure.
//!
//! A full link delivers the same amount whatever is sent, so at half the rate twice the share arrives. A link
//! that loses at random delivers the same share. Every fall of the target is thus also a trial: if the share
//! has not answered by the time the rate has halved, the loss is the link's own, and the target returns.
//! At the floor there is no lower rate to try, so whatever loss is left there is taken for the link's own too.

use std::time::Duration;

use farshot_protocol::clock::instant;
use farshot_protocol::time::Time;
use rtc::interceptor::LossController;

use super::ledger::Tally;

/// GCC backs off above 10% loss and climbs below 2%. With this much forgiven, those are 15% and 7%.
const FORGIVEN_LOSS: f64 = 0.05;
/// Of a trial's first rate: above one share packets count as sent before the fall, and below the other, after.
const STILL_HIGH: f64 = 0.7;
const HALVED: f64 = 0.5;
/// At 20% loss, this many packets measure it to within 3%, where a verdict turns on 10%.
const ENOUGH_PACKETS: usize = 200;
/// More than a trial needs, so that its verdict comes first.
const PACKETS_AT_FLOOR: usize = 2 * ENOUGH_PACKETS;
/// Beyond this no stream plays at any rate, so nothing is gained by sending more.
const MOST_OWN_LOSS: f64 = 0.5;
/// The weight of each step in the mean loss that the link's own loss may not exceed.
const SMOOTHING: f64 = 0.05;

struct Trial {
    /// The target from before the fall, and the bytes a second that were then sent.
    target: f64,
    rate: f64,
    high: Tally,
    low: Tally,
}

pub(super) struct LossControl {
    controller: LossController,
    floor: f64,
    ceiling: f64,
    /// Since the last step.
    tally: Tally,
    trial: Option<Trial>,
    at_floor: Tally,
    /// The loss that a trial found to be the link's own, and the mean loss since.
    own_loss: f64,
    mean_loss: f64,
}

impl LossControl {
    pub(super) fn new(floor: f64, ceiling: f64) -> Self {
        let controller = LossController::new(ceiling, floor, ceiling);
        Self {
            controller,
            floor,
            ceiling,
            tally: Tally::default(),
            trial: None,
            at_floor: Tally::default(),
            own_loss: 0.0,
            mean_loss: 0.0,
        }
    }

    pub(super) fn target(&self) -> f64 {
        self.controller.target()
    }

    pub(super) fn count(&mut self, tally: Tally) {
        self.tally.add(tally);
    }

    /// Weighs the news of the last `span`, and returns the bits a second that the link carries if a trial
    /// has just found it full.
    pub(super) fn step(&mut self, now: Time, span: Duration) -> Option<f64> {
        let tally = std::mem::take(&mut self.tally);
        let rate = tally.sent_bytes as f64 / span.as_secs_f64();
        if tally.settled == 0 {
            return None;
        }
        self.mean_loss += SMOOTHING * (tally.loss() - self.mean_loss);
        self.own_loss = self.own_loss.min(self.mean_loss);
        // Of the packets that the link's own loss would have spared.
        let spared = (1.0 - self.own_loss) * tally.settled as f64;
        let excess = tally.lost as f64 - self.own_loss * tally.settled as f64 - FORGIVEN_LOSS * spared;
        let before = self.target();
        let after = self.controller.update(instant(now), excess.round() as usize, spared.ceil() as usize);

        if after > before {
            self.trial = None;
        } else if after < before && self.trial.is_none() {
            // The last verdict may have been wrong, or the link may have changed.
            self.own_loss = 0.0;
            self.trial = Some(Trial { target: before, rate, high: Tally::default(), low: Tally::default() });
        }
        let capacity = self.judge(tally, rate);
        self.leave_floor(tally);
        capacity
    }

    fn leave_floor(&mut self, tally: Tally) {
        self.at_floor.add(tally);
        if self.target() > self.floor {
            self.at_floor = Tally::default();
        } else if self.at_floor.settled >= PACKETS_AT_FLOOR {
            let loss = std::mem::take(&mut self.at_floor).loss();
            if loss < MOST_OWN_LOSS {
                (self.own_loss, self.mean_loss, self.trial) = (loss, loss, None);
            }
        }
    }

    fn judge(&mut self, tally: Tally, rate: f64) -> Option<f64> {
        let trial = self.trial.as_mut()?;
        match rate / trial.rate {
            STILL_HIGH.. => trial.high.add(tally),
            ..=HALVED => trial.low.add(tally),
            _ => {}
        }
        let trial = self.trial.take_if(|trial| trial.low.settled >= ENOUGH_PACKETS)?;
        let if_random = trial.high.delivered_share();
        let if_full = (if_random / HALVED).min(1.0);
        if trial.low.delivered_share() < if_random.midpoint(if_full) && trial.low.loss() < MOST_OWN_LOSS {
            (self.own_loss, self.mean_loss) = (trial.low.loss(), trial.low.loss());
            self.controller = LossController::new(trial.target, self.floor, self.ceiling);
            return None;
        }
        Some(8.0 * rate * tally.delivered_share())
    }
}
