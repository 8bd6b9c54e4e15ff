//! What each way of compensating asks the server to judge: a world time, an eye and an aim.

use farshot_protocol::picture::Aim;
use farshot_protocol::snapshot::View;
use farshot_protocol::time::{TickRate, WorldTime, micros};
use farshot_protocol::variables::{CloudRtt, DirectStamp, PastThreshold, ShotAim, Variables};
use glam::Vec3;

use crate::arbiter::{Copies, Direct, Relayed};
use crate::record::Path;

/// The variables that decide a rewind, as they stood when a shot was judged.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rules {
    rate: TickRate,
    /// These four are in microseconds.
    threshold: i64,
    /// How much more a shot can ask for than the commands around it: a tick, or a frame if that is longer.
    margin: i64,
    interpolation: i64,
    bias: i64,
    past_threshold: PastThreshold,
    direct_stamp: DirectStamp,
    shot_aim: ShotAim,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Claim {
    pub time: WorldTime,
    /// The very snapshots that the picture was drawn from, where they are known.
    pub view: Option<View>,
    pub eye: Vec3,
    pub aim: Aim,
}

/// A claim after the threshold. Rewinds are in microseconds and leave out the interpolation delay.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Granted {
    pub claim: Claim,
    pub asked: i64,
    pub past_threshold: bool,
}

impl Rules {
    pub fn new(variables: &Variables, rate: TickRate) -> Self {
        Self {
            rate,
            threshold: micros(variables.rollback_threshold),
            margin: micros(rate.period().max(variables.frame_period())),
            interpolation: micros(variables.interpolation_delay),
            bias: variables.rewind_bias,
            past_threshold: variables.past_threshold,
            direct_stamp: variables.direct_stamp,
            shot_aim: variables.shot_aim,
        }
    }

    /// The rewind from `now` to `time`, beyond the interpolation delay that every player has.
    pub fn rewind(&self, now: WorldTime, time: WorldTime) -> i64 {
        self.rate.micros_between(time, now).saturating_sub(self.interpolation).max(0)
    }

    /// The path that `combined` takes (thesis 4.2), from the most that a recent relayed command asked for.
    /// The round trip alone would not do: it leaves out the queues, and shots in that gap would be relayed
    /// and then denied.
    pub fn combined_path(&self, recent_rewind: i64) -> Path {
        if recent_rewind > self.threshold - self.margin { Path::Direct } else { Path::Relayed }
    }

    /// What `mode` makes of the copy that came by `path`, if it came.
    pub fn claim(&self, mode: CloudRtt, path: Path, copies: &Copies) -> Option<Claim> {
        match (mode, path) {
            (CloudRtt::Frame, _) => self.frame(path, copies),
            (_, Path::Relayed) => Some(self.relayed(&copies.relayed?, mode != CloudRtt::Off)),
            (_, Path::Direct) => Some(self.direct(&copies.direct?, copies)),
        }
    }

    /// Ordinary compensation: rewind to the time that the game names. The basic approach (thesis 4.1) differs
    /// only in that the game has back-dated it, which is undone or done here just for the modes not in play.
    fn relayed(&self, relayed: &Relayed, backdated: bool) -> Claim {
        let copy = &relayed.copy;
        let shift = (i64::from(copy.backdated) - i64::from(backdated)) * micros(copy.cloud_rtt);
        Claim { time: self.rate.shift(copy.view, shift), view: None, eye: copy.eye, aim: copy.aim }
    }

    /// Thesis 4.2. The stamp is c behind the server's clock when made and 2c behind when it arrives.
    fn direct(&self, direct: &Direct, copies: &Copies) -> Claim {
        let c = micros(copies.delays.direct);
        let unheard = self
            .rate
            .shift(direct.ready.world, direct.clicked.micros_after(direct.ready.time).saturating_sub(c));
        let further = match self.direct_stamp {
            DirectStamp::Printed => 0,
            DirectStamp::Text => micros(copies.delays.relayed) - c,
        };
        let time = self.rate.shift(direct.copy.stamp.unwrap_or(unheard), -further - self.interpolation);
        Claim { time, view: None, eye: direct.eye, aim: direct.aim }
    }

    fn frame(&self, path: Path, copies: &Copies) -> Option<Claim> {
        let (sample, _) = copies.by(path)?;
        let ticket = &sample.ticket.ticket;
        let turn = match self.shot_aim {
            ShotAim::Displayed => sample.warp,
            ShotAim::Hand => sample.hand,
        };
        Some(Claim {
            time: ticket.view.time,
            view: Some(ticket.view),
            eye: ticket.eye,
            aim: turn.applied_to(ticket.aim),
        })
    }

    /// Applies the threshold and the bias to a claim that is judged at `now`.
    pub fn grant(&self, claim: Claim, now: WorldTime) -> Granted {
        let asked = self.rewind(now, claim.time);
        let past_threshold = asked > self.threshold;
        let time = match (past_threshold, self.past_threshold) {
            (false, _) => claim.time,
            (true, PastThreshold::Clamp) => self.rate.shift(now, -self.threshold - self.interpolation),
            (true, PastThreshold::None) => now,
        };
        // The history goes on growing while a record waits for its other copy.
        let time = self.rate.shift(time, -self.bias).min(now.tick().into());
        let view = claim.view.filter(|view| view.time == time);
        Granted { claim: Claim { time, view, ..claim }, asked, past_threshold }
    }
}
