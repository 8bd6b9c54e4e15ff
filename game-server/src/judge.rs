//! Tests one round against the history, which it only reads.

use std::sync::Arc;

use farshot_protocol::sequence::LIFETIME;
use farshot_protocol::snapshot::{Slot, View};
use farshot_protocol::time::{Time, WorldTime};
use farshot_protocol::variables::{CloudRtt, Perspective};
use farshot_world::ballistics::{self, Trace};
use farshot_world::perspective::shot_origin;
use farshot_world::stage::Stage;
use farshot_world::timeline::{Target, Timeline};
use farshot_world::weapon::Round;
use glam::Vec3;

use crate::arbiter::Copies;
use crate::record::Path;
use crate::rewind::{Granted, Rules};

/// Every snapshot of the last seconds.
pub(crate) type History = Timeline<Made>;

/// When a snapshot was made, and what was solid then.
#[derive(Clone)]
pub(crate) struct Made {
    pub at: Time,
    pub stage: Arc<Stage>,
}

/// A round that has left the weapon, with all that is needed to judge it in any mode.
#[derive(Clone, Copy)]
pub(crate) struct Fired {
    pub shooter: Slot,
    pub perspective: Perspective,
    pub round: Round,
    pub scatter_seed: u64,
    pub rules: Rules,
}

pub(crate) struct Verdict {
    pub granted: Granted,
    pub view: View,
    pub origin: Vec3,
    pub direction: Vec3,
    pub trace: Trace,
}

pub(crate) struct Judge<'a> {
    pub history: &'a History,
}

impl Judge<'_> {
    /// The verdict of `mode` at `now` on the copy that came by `path`, if it came.
    pub fn verdict(
        &self,
        fired: &Fired,
        copies: &Copies,
        mode: CloudRtt,
        path: Path,
        now: WorldTime,
    ) -> Option<Verdict> {
        let granted = fired.rules.grant(fired.rules.claim(mode, path, copies)?, now);
        let claim = granted.claim;
        let view = claim.view.or_else(|| self.history.view(claim.time))?;
        let direction = fired.round.direction(claim.aim, fired.scatter_seed);
        let (snapshot, Made { stage, .. }) = self.history.get(view.from)?;
        let origin = shot_origin(fired.perspective, &stage.terrain, claim.eye, claim.aim);
        let rivals = self.history.rivals(view, fired.shooter);
        let trace = ballistics::shoot(&stage.terrain, snapshot.level.as_ref(), rivals, origin, direction);
        Some(Verdict { granted, view, origin, direction, trace })
    }

    /// Whether `mode` would have hit, judging the copy that it would have taken as of when that copy was ready.
    pub fn would_hit(&self, fired: &Fired, copies: &Copies, mode: CloudRtt) -> Option<bool> {
        let path = copies.deciding(copies.opened + LIFETIME * 2, mode)?;
        let (_, ready) = copies.by(path)?;
        Some(self.verdict(fired, copies, mode, path, ready.world)?.trace.hit.is_some())
    }

    /// The body that was hit, or else the one that was most nearly hit, with the metres by which it was missed.
    pub fn nearest(&self, fired: &Fired, verdict: &Verdict) -> Option<(Target, f32)> {
        let miss = || {
            ballistics::nearest_miss(
                self.history.rivals(verdict.view, fired.shooter),
                verdict.origin,
                verdict.direction,
            )
        };
        verdict.trace.hit.map(|target| (target, 0.0)).or_else(miss)
    }

    /// The thesis's shot around a corner: a hit on a body that is by now out of the shooter's sight.
    pub fn around_corner(&self, verdict: &Verdict, now: WorldTime) -> bool {
        let present = verdict.trace.hit.zip(self.history.view(now)).and_then(|(hit, view)| {
            self.history.targets(view).find(|target| (target.slot, target.life) == (hit.slot, hit.life))
        });
        present.zip(self.history.newest()).is_some_and(|(target, (_, made))| {
            ballistics::is_covered(&made.stage.terrain, verdict.origin, &target.pose)
        })
    }
}
