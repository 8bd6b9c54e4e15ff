//! Tracers, other players' muzzle flashes, sparks and marks on walls.

use farshot_protocol::picture::Aim;
use farshot_world::figure;
use farshot_world::pose::{EYE_HEIGHT, Figure, Pose};
use farshot_world::scene::{Impact, Shot};
use glam::{Vec2, Vec3};

use super::View;
use crate::drawing::{Colour, FlatVertex, ease, push_fan, rgb, scatter, scatter_vector};

const TRACER_SECONDS: f32 = 0.09;
const FLASH_SECONDS: f32 = 0.05;
const SPARK_SECONDS: f32 = 0.22;
const MARK_SECONDS: f32 = 3.0;
const FIRE: Colour = rgb(255, 176, 48);
const HEAT: Colour = rgb(255, 246, 200);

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

pub fn flight(out: &mut Vec<FlatVertex>, view: &View, shot: &Shot, own_muzzle: Option<Vec2>) {
    let age = shot.age.as_secs_f32();
    let seed = shot.end.element_sum().to_bits() >> 4;
    if age < TRACER_SECONDS {
        let muzzle = match own_muzzle {
            Some(pixels) if shot.own => view.unproject(pixels, (view.ahead(shot.end) / 2.0).clamp(0.12, 1.0)),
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
    if spent < 0.3 {
        star(out, view, shot.end + away * 0.06, 0.11, seed);
    }
    for spark in 0..5 {
        let throw = (away * 0.7 + scatter_vector(seed + spark)) * 0.4;
        let at = |spent: f32| shot.end + throw * spent - Vec3::Y * (0.15 * spent * spent);
        view.line(out, [(at(spent * 0.6), FIRE * 0.3), (at(spent + 0.1), HEAT * (1.0 - spent * spent))], 1.1);
    }
}

/// A burst of light that faces the camera.
fn star(out: &mut Vec<FlatVertex>, view: &View, centre: Vec3, radius: f32, seed: u32) {
    // However near it is, it must not hide the target.
    let radius = radius.min(28.0 * view.dot_at(centre));
    let turn = Vec2::from_angle(scatter(seed) * 6.0);
    push_fan(out, centre, (HEAT, FIRE * 0.35), 10, |point, direction| {
        centre + view.across(turn.rotate(direction) * radius * if point % 2 == 0 { 1.0 } else { 0.4 })
    });
}
