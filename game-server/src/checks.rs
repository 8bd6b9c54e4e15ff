//! Checks on trigger samples, since a thin client is not trusted. The weapon itself enforces the rate of
//! fire and the ammunition; the clock check here keeps it from being fed a clock that runs fast.

use std::collections::VecDeque;
use std::time::Duration;

use farshot_protocol::ticket::TicketKey;
use farshot_protocol::time::{CommandId, FrameId, TickRate, Time};
use farshot_protocol::trigger::TriggerSample;
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// The oldest picture that a shot may be fired at: above the highest threshold with a deep playout buffer.
pub(crate) const OLDEST_FRAME: Duration = Duration::from_secs(3);
/// One part in this many is allowed for a client's clock running fast. Crystals differ by a tenth of that.
const CLOCK_DRIFT: i64 = 1000;
/// Metres between a claimed eye and the server's, for rounding and for drawing between two commands.
const EYE_TOLERANCE: f32 = 0.5;
/// Metres a second that an eye may cover during commands that the server has not run: a fall at a sprint,
/// with the speed power-up.
const FASTEST_EYE: f32 = 15.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, thiserror::Error)]
pub enum Refusal {
    #[error("the ticket was not issued to this player")]
    Forged,
    #[error("an angle or a position was not finite")]
    NotFinite,
    #[error("the frame came before one already fired at")]
    FrameOrder,
    #[error("the frame was over 3 s old, or yet to be drawn")]
    FrameAge,
    #[error("the client's clock ran backwards or ahead of the server's")]
    Clock,
    #[error("the eye was not where the server had the player")]
    Eye,
    #[error("the shooter had respawned")]
    Respawned,
    #[error("the shooter had been dead for longer than the threshold")]
    Dead,
    #[error("the round was over")]
    RoundOver,
}

/// What can be checked of a copy alone, before it is allowed to stand for its sample.
pub(crate) fn authenticate(key: &TicketKey, sample: &TriggerSample) -> Result<(), Refusal> {
    let ticket = &sample.ticket.ticket;
    if !key.verifies(&sample.ticket) {
        return Err(Refusal::Forged);
    }
    let aims = [sample.warp, sample.hand].map(|turn| turn.applied_to(ticket.aim));
    if aims.iter().all(|aim| aim.is_finite()) && ticket.eye.is_finite() {
        Ok(())
    } else {
        Err(Refusal::NotFinite)
    }
}

/// What one client's earlier samples require of its next.
#[derive(Default)]
pub(crate) struct Continuity {
    last: Option<Accepted>,
}

struct Accepted {
    frame: FrameId,
    clock: Time,
    /// The earliest that the sample can have been taken, on the server's clock.
    earliest: Time,
}

impl Continuity {
    /// `drawn_from` is when the server made the older of the snapshots in the sample's picture.
    ///
    /// No sample is taken before its picture's snapshot was made, nor before an earlier sample plus the time
    /// that the client claims has passed since. If that puts it after `now`, the claim is false. An honest
    /// client never fails this, whatever the delay; a cheat can bunch its rounds but gains none.
    pub fn admit(
        &mut self,
        now: Time,
        sample: &TriggerSample,
        drawn_from: Option<Time>,
    ) -> Result<(), Refusal> {
        let frame = sample.ticket.ticket.frame;
        let mut earliest =
            drawn_from.filter(|made| now.since(*made) <= OLDEST_FRAME).ok_or(Refusal::FrameAge)?;
        if let Some(last) = &self.last {
            if frame < last.frame {
                return Err(Refusal::FrameOrder);
            }
            let claimed = sample.clock.micros_after(last.clock);
            earliest = earliest.max(last.earliest.shifted(claimed - claimed / CLOCK_DRIFT));
            if claimed < 0 || earliest > now {
                return Err(Refusal::Clock);
            }
        }
        self.last = Some(Accepted { frame, clock: sample.clock, earliest });
        Ok(())
    }
}

/// Where the server had a player's eye after each recent command of this life.
pub(crate) struct Trail {
    eyes: VecDeque<(CommandId, Vec3)>,
    rate: TickRate,
}

impl Trail {
    pub fn new(rate: TickRate, command: CommandId, eye: Vec3) -> Self {
        Self { eyes: VecDeque::from([(command, eye)]), rate }
    }

    pub fn push(&mut self, command: CommandId, eye: Vec3) {
        self.eyes.truncate(self.rate.ticks(OLDEST_FRAME) as usize);
        self.eyes.push_front((command, eye));
    }

    pub fn held(&self) -> usize {
        self.eyes.len()
    }

    /// A direct shot can overtake the commands that it stands on, so those still to come widen the bound.
    pub fn check(&self, command: CommandId, eye: Vec3) -> Result<(), Refusal> {
        let known = self.eyes.iter().find(|(id, _)| *id <= command).or(self.eyes.back());
        let near = known.is_some_and(|(id, known)| {
            let unknown = command.since(*id).min(self.rate.ticks(OLDEST_FRAME)) as f32;
            known.distance(eye) <= EYE_TOLERANCE + FASTEST_EYE * unknown * self.rate.period().as_secs_f32()
        });
        if near { Ok(()) } else { Err(Refusal::Eye) }
    }
}
