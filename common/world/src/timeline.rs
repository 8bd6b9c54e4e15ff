//! Recent snapshots, and the poses at any world time between them. The game draws from its timeline and
//! the server rewinds through its own with the same function, so the same [`View`] gives the same poses.

use std::collections::VecDeque;
use std::f32::consts::TAU;

use farshot_protocol::picture::{Aim, wrap_angle};
use farshot_protocol::snapshot::{ActorState, Body, Kind, Life, Slot, Snapshot, View, to_metres};
use farshot_protocol::time::{Tick, WorldTime};

use crate::movement::{RUN_SPEED, SPRINT_SPEED};
use crate::pose::{Figure, Pose, RobotKind};

/// A living body at some world time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target {
    pub slot: Slot,
    pub life: Life,
    pub pose: Pose,
}

/// Snapshots in order of tick, possibly with gaps, each with something that its keeper wants beside it.
pub struct Timeline<T> {
    entries: VecDeque<(Snapshot, T)>,
    length: usize,
}

impl<T> Timeline<T> {
    /// Keeps the newest `length` snapshots.
    pub fn new(length: usize) -> Self {
        Self { entries: VecDeque::new(), length }
    }

    /// Replaces any snapshot of the same tick.
    pub fn insert(&mut self, snapshot: Snapshot, beside: T) {
        match self.position(snapshot.tick) {
            Ok(index) => self.entries[index] = (snapshot, beside),
            Err(index) => self.entries.insert(index, (snapshot, beside)),
        }
        if self.entries.len() > self.length {
            self.entries.pop_front();
        }
    }

    pub fn get(&self, tick: Tick) -> Option<&(Snapshot, T)> {
        self.position(tick).ok().map(|index| &self.entries[index])
    }

    pub fn newest(&self) -> Option<&(Snapshot, T)> {
        self.entries.back()
    }

    /// The snapshots around `time`. Outside the timeline the view holds at its end: nothing is extrapolated.
    pub fn view(&self, time: WorldTime) -> Option<View> {
        let (oldest, newest) = (self.entries.front()?.0.tick, self.entries.back()?.0.tick);
        let time = time.clamp(oldest.into(), newest.into());
        let index = self.position(time.tick()).unwrap_or_else(|after| after.saturating_sub(1));
        let from = self.entries[index].0.tick;
        Some(View { from, to: self.entries.get(index + 1).map_or(from, |(next, _)| next.tick), time })
    }

    /// Every living body in `view`; none if the timeline lacks its snapshots.
    pub fn targets(&self, view: View) -> impl Iterator<Item = Target> {
        let fraction = view.time.fraction_between(view.from, view.to);
        self.get(view.from).zip(self.get(view.to)).into_iter().flat_map(move |((from, _), (to, _))| {
            from.actors.iter().filter(|actor| actor.is_alive()).map(move |actor| {
                // A body that respawned in between stays where it was, and does not fly across the map.
                let next = to.actor(actor.slot).filter(|next| next.life == actor.life).unwrap_or(actor);
                Target { slot: actor.slot, life: actor.life, pose: pose(actor, &next.body, fraction) }
            })
        })
    }

    /// The bodies in `view` that `shooter` can hit. In a rampage, players cannot hit each other.
    pub fn rivals(&self, view: View, shooter: Slot) -> impl Iterator<Item = Target> {
        let rampage = self.get(view.from).is_some_and(|(snapshot, _)| snapshot.level.is_some());
        self.targets(view).filter(move |target| {
            target.slot != shooter && !(rampage && target.pose.figure == Figure::Player)
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = &(Snapshot, T)> {
        self.entries.iter()
    }

    pub fn pose_at(&self, slot: Slot, time: WorldTime) -> Option<Pose> {
        self.targets(self.view(time)?).find(|target| target.slot == slot).map(|target| target.pose)
    }

    fn position(&self, tick: Tick) -> Result<usize, usize> {
        // The server's timeline has no gaps, and a search of it would miss the cache at every step.
        let guess = self.entries.front().map_or(0, |(oldest, _)| tick.since(oldest.tick) as usize);
        if self.entries.get(guess).is_some_and(|(snapshot, _)| snapshot.tick == tick) {
            return Ok(guess);
        }
        self.entries.binary_search_by_key(&tick, |(snapshot, _)| snapshot.tick)
    }
}

/// `actor`'s pose `fraction` of the way to `next`.
pub fn pose(actor: &ActorState, next: &Body, fraction: f32) -> Pose {
    let body = &actor.body;
    let linear = |from: f32, to: f32| from + (to - from) * fraction;
    let circular = |from: f32, to: f32| from + wrap_angle(to - from) * fraction;
    let (from, to) = (Aim::from(body.heading), Aim::from(next.heading));
    let stride = |body: &Body| f32::from(body.stride) / 256.0 * TAU;
    let pace = |body: &Body| (f32::from(body.pace) / 255.0 * SPRINT_SPEED / RUN_SPEED).min(1.0);
    Pose {
        figure: match actor.kind {
            Kind::Player => Figure::Player,
            Kind::Board => Figure::Board,
            Kind::Turret => Figure::Robot(RobotKind::Turret),
            Kind::Runner => Figure::Robot(RobotKind::Runner),
            Kind::Brute => Figure::Robot(RobotKind::Brute),
        },
        feet: to_metres(body.feet).lerp(to_metres(next.feet), fraction),
        aim: Aim { yaw: circular(from.yaw, to.yaw), pitch: linear(from.pitch, to.pitch) },
        stride: circular(stride(body), stride(next)),
        pace: linear(pace(body), pace(next)),
    }
}

#[cfg(test)]
mod tests {
    use farshot_protocol::snapshot::Heading;
    use glam::IVec3;

    use super::*;

    /// A timeline of one body from `(tick, life, x in millimetres, yaw)`.
    fn timeline(states: &[(u64, u32, i32, i16)]) -> Timeline<()> {
        let mut timeline = Timeline::new(8);
        for &(tick, life, x, yaw) in states {
            let body = Body { feet: IVec3::X * x, heading: Heading { yaw, pitch: 0 }, ..Body::default() };
            let actors = vec![ActorState { body, life: Life(life), health: 1, ..ActorState::default() }];
            timeline.insert(Snapshot { tick: Tick(tick), actors, ..Snapshot::default() }, ());
        }
        timeline
    }

    fn pose_at(timeline: &Timeline<()>, tick: u64) -> Pose {
        timeline.pose_at(Slot(0), Tick(tick).into()).unwrap()
    }

    #[test]
    fn a_gap_is_bridged_in_position_and_heading_whatever_order_snapshots_came_in() {
        let pose = pose_at(&timeline(&[(14, 1, 400, -32_000), (10, 1, 0, 32_000)]), 12);
        assert_eq!(pose.feet.x, 0.2);
        assert!(
            (pose.aim.yaw - std::f32::consts::PI).abs() < 1e-4,
            "the short way round, not {}",
            pose.aim.yaw
        );
    }

    #[test]
    fn nothing_is_interpolated_across_a_respawn() {
        let timeline = timeline(&[(10, 1, 0, 0), (14, 2, 9000, 0)]);
        assert_eq!([13, 14].map(|tick| pose_at(&timeline, tick).feet.x), [0.0, 9.0]);
    }

    #[test]
    fn times_outside_the_timeline_hold_at_its_ends() {
        let timeline = timeline(&[(10, 1, 100, 0), (11, 1, 200, 0)]);
        assert_eq!([0, u64::MAX].map(|tick| pose_at(&timeline, tick).feet.x), [0.1, 0.2]);
    }
}
