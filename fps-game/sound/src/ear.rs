//! Finds what a scene is the first to show, and where the player hears it from.

use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::time::Duration;

use farshot_protocol::picture::Aim;
use farshot_world::pose::EYE_HEIGHT;
use farshot_world::scene::{HeldWeapon, Impact, Scene};
use glam::Vec3;

use crate::effects::*;
use crate::voice::{Stereo, panned};

/// What is older than this when it first shows, as after joining or a pause, is not heard.
const FRESH: Duration = Duration::from_millis(250);
/// Metres at which a sound has half its amplitude.
const HALF_DISTANCE: f32 = 9.0;
/// The far ear still hears a tenth of the near one's power, since a dead ear is unpleasant in headphones.
const WIDEST_PAN: f32 = 0.82;
/// Hertz above which a sound is dulled: near and in front, and straight behind.
const CLEAR: f32 = 16_000.0;
const BEHIND: f32 = 2000.0;
/// Below this pace a figure shuffles without a sound.
const WALKING: f32 = 0.3;
/// The player's own steps never stop, so they are kept under everyone else's.
const OWN_STEP_GAIN: f32 = 0.55;
/// How far through a reload the new clip goes in.
const CLIP_IN_AT: f32 = 0.7;

pub(crate) struct Cue {
    pub effect: Effect,
    pub ears: Stereo,
    /// Hertz above which it is dulled.
    pub cutoff: f32,
    /// Whether it is a tune, which must keep its pitch.
    pub tuned: bool,
}

fn in_head(effect: Effect, gain: f32) -> Cue {
    Cue { effect, ears: panned(0.0, gain), cutoff: CLEAR, tuned: false }
}

/// The player's own head, turned as the picture is, so that left on screen is left to the ear.
struct Listener {
    head: Vec3,
    right: Vec3,
    forward: Vec3,
}

impl Listener {
    fn new(scene: &Scene) -> Self {
        let level = Aim { pitch: 0.0, ..scene.camera.aim };
        Self {
            head: scene.own.map_or(scene.camera.eye, |own| own.pose.feet + EYE_HEIGHT * Vec3::Y),
            right: level.rotation() * Vec3::X,
            forward: level.direction(),
        }
    }

    fn hears(&self, effect: Effect, at: Vec3) -> Cue {
        let offset = Some(at - self.head).filter(|offset| offset.is_finite()).unwrap_or_default();
        let (direction, nearness) =
            (offset.normalize_or_zero(), 1.0 / (1.0 + offset.length() / HALF_DISTANCE));
        let behind = (-direction.dot(self.forward)).max(0.0);
        Cue {
            effect,
            ears: panned(WIDEST_PAN * direction.dot(self.right), nearness),
            cutoff: nearness.sqrt() * CLEAR * (BEHIND / CLEAR).powf(behind),
            tuned: false,
        }
    }
}

/// Whether a foot has come down, which happens twice in each cycle.
fn has_stepped(stride_before: f32, stride: f32, pace: f32) -> bool {
    let is_left = |stride: f32| (stride - FRAC_PI_2).rem_euclid(TAU) < PI;
    pace > WALKING && is_left(stride_before) != is_left(stride)
}

/// Whether the time since something happened has started again, `elapsed` after it read `before`.
fn has_restarted(before: Option<Duration>, since: Option<Duration>, elapsed: Duration) -> bool {
    since.filter(|since| *since < FRESH).is_some_and(|since| match before {
        // What came just after its frame was due reads zero, and then less than a frame.
        Some(Duration::ZERO) => since.is_zero(),
        Some(before) => since < before + elapsed / 2,
        None => true,
    })
}

/// What starts to sound in `scene`, which came `elapsed` after `before`.
pub(crate) fn cues(before: &Scene, scene: &Scene, elapsed: Duration) -> Vec<Cue> {
    let listener = Listener::new(scene);
    let mut cues = Vec::new();
    own_cues(before, scene, elapsed, &listener, &mut cues);

    for shot in &scene.shots {
        if shot.age < FRESH && before.shots.iter().all(|old| old.id != shot.id) {
            // The player's own was heard as it was fired, a round trip before the server's report.
            cues.extend((!shot.own).then(|| listener.hears(gun(scene), shot.origin)));
            match shot.impact {
                Impact::Wall { .. } => cues.push(listener.hears(WALL_IMPACT, shot.end)),
                Impact::Body => cues.push(listener.hears(BODY_IMPACT, shot.end)),
                Impact::Nothing => {}
            }
        }
    }
    for bolt in &scene.projectiles {
        if bolt.age < FRESH && before.projectiles.iter().all(|old| old.id != bolt.id) {
            cues.push(listener.hears(BOLT, bolt.position));
        }
    }
    for wreck in &scene.wrecks {
        if wreck.age < FRESH && before.wrecks.iter().all(|old| old.actor.id != wreck.actor.id) {
            cues.push(listener.hears(WRECK, wreck.actor.pose.feet));
        }
    }
    for actor in &scene.actors {
        let old = before.actors.iter().find(|old| old.id == actor.id);
        if old.is_some_and(|old| has_stepped(old.pose.stride, actor.pose.stride, actor.pose.pace)) {
            cues.push(listener.hears(STEP, actor.pose.feet));
        }
    }
    cues
}

fn gun(scene: &Scene) -> Effect {
    if scene.hud.rampage.is_some() { BLASTER } else { RIFLE }
}

fn own_cues(before: &Scene, scene: &Scene, elapsed: Duration, listener: &Listener, cues: &mut Vec<Cue>) {
    let happened =
        |since: fn(&Scene) -> Option<Duration>| has_restarted(since(before), since(scene), elapsed);
    if happened(|scene| scene.weapon?.since_fired) {
        cues.push(in_head(gun(scene), 1.0));
    }
    let tunes = [
        (HIT, happened(|scene| scene.hud.since_hit)),
        (KILL, happened(|scene| scene.hud.since_kill)),
        (PICKUP, happened(|scene| scene.hud.rampage.as_ref()?.since_pickup)),
    ];
    for (effect, _) in tunes.into_iter().filter(|(_, happened)| *happened) {
        cues.push(Cue { tuned: true, ..in_head(effect, 1.0) });
    }
    if happened(|scene| scene.hud.since_damaged) {
        let towards = scene.hud.damage_yaw.map(|yaw| Aim { yaw, pitch: 0.0 }.direction());
        cues.push(listener.hears(HURT, listener.head + towards.unwrap_or_default()));
    }
    match (before.weapon, scene.weapon) {
        (Some(before), Some(held)) => {
            let passes = |mark: f32| {
                let past = |held: HeldWeapon| held.reloading.is_some_and(|progress| progress >= mark);
                past(held) && !past(before)
            };
            cues.extend(passes(0.0).then(|| in_head(CLIP_OUT, 1.0)));
            cues.extend(passes(CLIP_IN_AT).then(|| in_head(CLIP_IN, 1.0)));
            cues.extend(
                has_stepped(before.stride, held.stride, held.pace).then(|| in_head(STEP, OWN_STEP_GAIN)),
            );
        }
        (Some(_), None) if scene.hud.health == 0 => cues.push(in_head(WRECK, 0.8)),
        _ => {}
    }
}
