//! Tracers, muzzle flashes, sparks, blasts and marks on walls.

use farshot_protocol::picture::Aim;
use farshot_world::figure;
use farshot_world::pose::{EYE_HEIGHT, Figure, Pose};
use farshot_world::scene::{Actor, HeldWeapon, Impact, Shot, Wreck};
use glam::{Vec2, Vec3};

use super::View;
use crate::drawing::{CLEAR, Colour, FlatVertex, ease, push_fan, rgb, scatter, scatter_vector};

const TRACER_SECONDS: f32 = 0.09;
pub const FLASH_SECONDS: f32 = 0.05;
const SPARK_SECONDS: f32 = 0.22;
const BLAST_SECONDS: f32 = 0.35;
const MARK_SECONDS: f32 = 3.0;
const FIRE: Colour = rgb(255, 176, 48);
const HEAT: Colour = rgb(255, 246, 200);

/// Where the player's own tracers start.
#[derive(Clone, Copy)]
pub enum Muzzle {
    World(Vec3),
    /// In pixels right of and below the centre.
    Overlay(Vec2),
}

pub fn mark(out: &mut Vec<FlatVertex>, view: &View, shot: &Shot) {
    let Impact::Wall { normal } = shot.impact else { return };
    let strength = 1.0 - ease(MARK_SECONDS - 0.6, MARK_SECONDS, shot.age.as_secs_f32());
    if strength > 0.0 && view.ahead(shot.end) > 0.0 && normal.dot(view.eye - shot.end) > 0.0 {
        let (centre, (right, up)) = (shot.end + normal * 0.005, normal.any_orthonormal_pair());
        let soot = rgb(16, 15, 14) * strength;
        push_fan(out, centre, (soot, soot * 0.2), 5, |_, around| {
            centre + (right * around.x + up * around.y) * 0.06
        });
    }
}

pub fn flight(out: &mut Vec<FlatVertex>, view: &View, shot: &Shot, own_muzzle: Option<Muzzle>) {
    let age = shot.age.as_secs_f32();
    let seed = shot.end.element_sum().to_bits() >> 4;
    if age < TRACER_SECONDS {
        let muzzle = match own_muzzle {
            Some(Muzzle::World(point)) if shot.own => point,
            Some(Muzzle::Overlay(pixels)) if shot.own => {
                view.unproject(pixels, (view.ahead(shot.end) / 2.0).clamp(0.12, 1.0))
            }
            _ => muzzle_of(shot),
        };
        let spent = age / TRACER_SECONDS;
        // In perspective the first metre fills most of the line, so the tail sets off slowly.
        let tail = muzzle.lerp(shot.end, spent.powi(3));
        view.line(out, [(tail, FIRE * 0.6 * (1.0 - spent)), (shot.end, HEAT * (1.0 - spent * spent))], 1.5);
        if !shot.own && age < FLASH_SECONDS {
            star(out, view, muzzle, 0.3, seed);
        }
    }
    if age < SPARK_SECONDS {
        sparks(out, view, shot, age / SPARK_SECONDS, seed);
    }
}

pub fn own_flash(out: &mut Vec<FlatVertex>, view: &View, own: &Actor, held: &HeldWeapon) {
    if held.since_fired.is_some_and(|since| since.as_secs_f32() < FLASH_SECONDS) {
        star(out, view, figure::muzzle(&own.pose), 0.35, own.pose.aim.yaw.to_bits() >> 4);
    }
}

/// The fireball and embers of a robot that breaks apart.
pub fn blast(out: &mut Vec<FlatVertex>, view: &View, wreck: &Wreck) {
    let (spent, pose) = (wreck.age.as_secs_f32() / BLAST_SECONDS, &wreck.actor.pose);
    if spent >= 1.0 || !matches!(pose.figure, Figure::Robot(_)) {
        return;
    }
    let (centre, seed) = (pose.feet + Vec3::Y * 1.3, u32::from(wreck.actor.id as u16) * 16);
    let front = centre.move_towards(view.eye, 0.5);
    let radius = (0.6 + 0.9 * spent.sqrt()).min(60.0 * view.dot_at(front));
    let strength = 1.0 - spent * spent;
    for (size, colours) in
        [(1.0, (rgb(255, 120, 16) * strength, CLEAR)), (0.5, (HEAT * strength, FIRE * 0.3 * strength))]
    {
        push_fan(out, front, colours, 9, |point, direction| {
            front + view.across(direction * radius * size * (0.75 + 0.4 * scatter(seed + point)))
        });
    }
    (0..8).for_each(|ember| spark(out, view, centre, scatter_vector(seed + ember) * 2.2, spent));
}

fn muzzle_of(shot: &Shot) -> Vec3 {
    let (feet, aim) = (shot.origin - Vec3::Y * EYE_HEIGHT, Aim::along(shot.end - shot.origin));
    figure::muzzle(&Pose { figure: Figure::Player, feet, aim, stride: 0.0, pace: 0.0 })
}

fn sparks(out: &mut Vec<FlatVertex>, view: &View, shot: &Shot, spent: f32, seed: u32) {
    let away = match shot.impact {
        Impact::Nothing => return,
        Impact::Wall { normal } => normal,
        Impact::Body => (shot.origin - shot.end).normalize_or_zero(),
    };
    // Sparks from a hit on the player would fill the picture.
    if shot.end.distance(view.eye) < 1.0 && !shot.own {
        return;
    }
    // A hit on a body is news, and must show from across a room.
    let (count, size) = if shot.impact == Impact::Body { (7, 2.0) } else { (5, 1.0) };
    if spent < 0.3 {
        star(out, view, shot.end + away * 0.06, 0.11 * size, seed);
    }
    for index in 0..count {
        spark(out, view, shot.end, (away * 0.7 + scatter_vector(seed + index)) * 0.4 * size, spent);
    }
}

/// A streak that has flown the share `spent` of `throw`.
fn spark(out: &mut Vec<FlatVertex>, view: &View, from: Vec3, throw: Vec3, spent: f32) {
    let at = |spent: f32| from + throw * spent - Vec3::Y * (0.15 * spent * spent);
    view.line(out, [(at(spent * 0.6), FIRE * 0.3), (at(spent + 0.1), HEAT * (1.0 - spent * spent))], 1.1);
}

/// A burst of light that faces the camera.
pub fn star(out: &mut Vec<FlatVertex>, view: &View, centre: Vec3, radius: f32, seed: u32) {
    // However near it is, it must not hide the target.
    let radius = radius.min(28.0 * view.dot_at(centre));
    let turn = Vec2::from_angle(scatter(seed) * 6.0);
    push_fan(out, centre, (HEAT, FIRE * 0.35), 10, |point, direction| {
        centre + view.across(turn.rotate(direction) * radius * if point % 2 == 0 { 1.0 } else { 0.4 })
    });
}
