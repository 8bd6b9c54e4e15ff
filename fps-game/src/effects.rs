//! What lingers in the picture after it happened: tracers, wrecks and the rewind view.

use std::collections::VecDeque;
use std::time::Duration;

use farshot_protocol::messages::{JudgedShot, RewindReport};
use farshot_protocol::snapshot::{Slot, View, to_metres};
use farshot_protocol::time::{Tick, TickRate, Time};
use farshot_world::scene::{Actor, Ghosts, Impact, RewindView, Shot, Wreck};
use farshot_world::terrain::Terrain;
use farshot_world::timeline::{Target, Timeline};

use crate::game::Heard;

const SHOT_LIFETIME: Duration = Duration::from_secs(3);
/// Three seconds of two players' fire. A crowd shortens the wall marks' stay, not the tracers'.
const MOST_SHOTS: usize = 96;
const WRECK_LIFETIME: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(crate) struct Effects {
    shots: VecDeque<(Time, Shot)>,
    wrecks: VecDeque<(Time, Actor)>,
    /// The bodies in the previous frame.
    drawn: Vec<Drawn>,
    last_shot: u32,
    rewind: Option<RewindView>,
}

/// A body in the picture.
#[derive(Clone, Copy)]
struct Drawn {
    target: Target,
    health: u8,
    hit: Option<Time>,
}

impl Drawn {
    fn actor(&self, now: Time) -> Actor {
        let Target { slot, life, pose } = self.target;
        Actor { id: life.0, pose, slot: slot.0, since_hit: self.hit.map(|hit| now.since(hit)) }
    }
}

impl Effects {
    pub fn add_shot(&mut self, now: Time, terrain: &Terrain, shot: &JudgedShot, own: bool) {
        let (origin, end) = (to_metres(shot.origin), to_metres(shot.end));
        let (direction, distance) = (end - origin).normalize_and_length();
        // The end was rounded to a millimetre, so the wall may lie just past it.
        let wall =
            || terrain.cast(origin, direction, distance + 0.1).map(|(_, normal)| Impact::Wall { normal });
        let impact = if shot.hit { Impact::Body } else { wall().unwrap_or(Impact::Nothing) };
        self.last_shot = self.last_shot.wrapping_add(1);
        self.shots.truncate(MOST_SHOTS - 1);
        self.shots
            .push_front((now, Shot { id: self.last_shot, own, origin, end, impact, age: Duration::ZERO }));
    }

    /// Keeps the player's latest shot, which was reported in the snapshot of `tick`, for the rewind view.
    pub fn keep_rewind(&mut self, timeline: &Timeline<Heard>, rate: TickRate, tick: Tick, shot: &JudgedShot) {
        let Some(RewindReport { mode, target, shown, judged, miss_metres }) = shot.rewind else { return };
        let pose = |time| timeline.pose_at(target, time);
        let ghosts = pose(shown).zip(pose(judged)).zip(pose(tick.into())).map(|((shown, judged), now)| {
            Ghosts { shown, judged, now, origin: to_metres(shot.origin), end: to_metres(shot.end) }
        });
        let verdict = match (shot.hit, miss_metres) {
            (true, _) => "hit".into(),
            (false, 0.0) => "stopped by cover".into(),
            (false, metres) => format!("missed by {metres:.2} m"),
        };
        let timing = match (rate.micros_between(shown, judged) as f64 / 1e3).round() {
            0.0 => "as shown".into(),
            error if error > 0.0 => format!("{error} ms later than shown"),
            error => format!("{} ms earlier than shown", -error),
        };
        self.rewind = Some(RewindView { ghosts, caption: format!("{mode}: {verdict}, judged {timing}") });
    }

    /// Moves on to the frame of `view`. A body that has died since the last frame leaves a wreck.
    pub fn show(&mut self, now: Time, timeline: &Timeline<Heard>, view: View, own: Slot) {
        let health = |target: &Target| Some(timeline.get(view.from)?.0.actor(target.slot)?.health);
        let died = self.drawn.iter().filter(|drawn| health(&drawn.target) == Some(0));
        self.wrecks.extend(died.map(|drawn| (now, Actor { since_hit: None, ..drawn.actor(now) })));
        self.wrecks.retain(|(since, _)| now.since(*since) < WRECK_LIFETIME);
        self.shots.retain(|(since, _)| now.since(*since) < SHOT_LIFETIME);
        let draw = |target: Target| {
            let health = health(&target)?;
            let before = self.drawn.iter().find(|drawn| drawn.target.life == target.life);
            let hit = before.and_then(|before| if health < before.health { Some(now) } else { before.hit });
            Some(Drawn { target, health, hit })
        };
        self.drawn = timeline.targets(view).filter(|target| target.slot != own).filter_map(draw).collect();
    }

    pub fn held(&self) -> usize {
        self.shots.len() + self.wrecks.len() + self.drawn.len()
    }

    pub fn actors(&self, now: Time) -> Vec<Actor> {
        self.drawn.iter().map(|drawn| drawn.actor(now)).collect()
    }

    pub fn shots(&self, now: Time) -> Vec<Shot> {
        self.shots.iter().rev().map(|(since, shot)| Shot { age: now.since(*since), ..*shot }).collect()
    }

    pub fn wrecks(&self, now: Time) -> Vec<Wreck> {
        self.wrecks.iter().map(|(since, actor)| Wreck { actor: *actor, age: now.since(*since) }).collect()
    }

    pub fn rewind_view(&self) -> RewindView {
        self.rewind
            .clone()
            .unwrap_or(RewindView { ghosts: None, caption: "Fire to see how a shot is judged".into() })
    }
}
