//! The player's own rifle. It has a lens of its own, so that it looks the same at any field of view.

use std::f32::consts::PI;

use farshot_world::scene::HeldWeapon;
use glam::{Affine3A, EulerRot, Quat, Vec2, Vec3, vec2, vec3};

use super::painter::Painter;
use crate::drawing::{CLEAR, Colour, FlatVertex, WHITE, ease, push_fan, push_quad, rgb};

/// The piece's size, and how far its middle lies right of the picture's, in units.
pub const SIZE: Vec2 = vec2(188.0, 124.0);
pub const CENTRE_OFFSET: f32 = 126.0;
/// Where the lens's axis lies in the piece: at the crosshair.
const AXIS: Vec2 = vec2(SIZE.x / 2.0 - CENTRE_OFFSET, SIZE.y - 180.0);
const FOCAL: f32 = 440.0;
const FLASH_SECONDS: f32 = 0.04;
const LIGHT: Vec3 = vec3(-0.35, 0.88, 0.32);

const BODY: Colour = rgb(74, 84, 96);
const BLACKENED: Colour = rgb(40, 44, 50);
const SHELL: Colour = rgb(214, 220, 222);
const STRIPE: Colour = rgb(240, 160, 36);
const GLOW: Colour = rgb(120, 240, 255);
const SLEEVE: Colour = rgb(40, 116, 206);

/// A bar along the barrel with its four long edges bevelled. Lengths are metres; the barrel is the Z axis.
struct Bar {
    centre: Vec2,
    half: Vec2,
    /// Its far and near ends.
    span: [f32; 2],
    /// The size of the far end relative to the near one.
    taper: f32,
    colour: Colour,
}

const fn bar(centre: [f32; 2], half: [f32; 2], span: [f32; 2], taper: f32, colour: Colour) -> Bar {
    Bar { centre: Vec2::from_array(centre), half: Vec2::from_array(half), span, taper, colour }
}

const MUZZLE: Vec3 = vec3(0.0, 0.0, -0.5);
const RIFLE: [Bar; 14] = [
    bar([0.0, 0.0], [0.016, 0.016], [-0.5, -0.44], 0.9, BODY),
    bar([0.0, 0.0], [0.01, 0.01], [-0.44, -0.32], 1.0, BLACKENED),
    bar([0.0, 0.036], [0.004, 0.016], [-0.31, -0.29], 0.8, BLACKENED),
    bar([0.0, -0.006], [0.028, 0.032], [-0.33, -0.14], 0.8, SHELL),
    bar([0.0, -0.006], [0.03, 0.034], [-0.14, -0.115], 1.0, STRIPE),
    bar([0.0, -0.012], [0.031, 0.042], [-0.115, 0.1], 1.0, BODY),
    bar([0.0, 0.03], [0.009, 0.005], [-0.28, 0.06], 1.0, BLACKENED),
    bar([-0.024, -0.004], [0.005, 0.005], [-0.28, -0.17], 0.7, BLACKENED),
    bar([-0.03, -0.012], [0.004, 0.018], [-0.09, 0.06], 1.0, SHELL),
    bar([-0.033, -0.008], [0.003, 0.004], [-0.07, 0.02], 1.0, GLOW),
    bar([0.0, 0.04], [0.009, 0.008], [-0.05, 0.0], 1.0, BLACKENED),
    bar([0.0, 0.056], [0.015, 0.014], [-0.07, 0.01], 1.0, BODY),
    bar([0.0, 0.056], [0.009, 0.008], [0.01, 0.012], 1.0, GLOW),
    bar([0.0, -0.016], [0.022, 0.034], [0.1, 0.2], 1.0, BLACKENED),
];
const MAGAZINE: Bar = bar([0.0, -0.1], [0.018, 0.06], [-0.1, -0.04], 1.0, BLACKENED);
/// The left hand and forearm, from the grip backwards.
const ARM: [Bar; 3] = [
    bar([0.0, 0.0], [0.032, 0.026], [-0.04, 0.04], 0.85, BLACKENED),
    bar([0.0, 0.0], [0.031, 0.031], [0.04, 0.06], 0.9, SHELL),
    bar([0.0, 0.0], [0.04, 0.04], [0.06, 0.24], 0.8, SLEEVE),
];

/// The muzzle's place in the piece, in units.
pub fn muzzle(held: &HeldWeapon) -> Vec2 {
    project(hold(held).transform_point3(MUZZLE)).truncate()
}

pub fn paint(painter: &mut Painter, held: &HeldWeapon) {
    let fired = held.since_fired.map_or(f32::INFINITY, |since| since.as_secs_f32());
    let flash = (1.0 - fired / FLASH_SECONDS).max(0.0);
    if flash > 0.0 {
        paint_flash(painter, muzzle(held), flash);
    }
    let rifle = hold(held);
    let reload = held.reloading.unwrap_or(0.0);
    // The hand goes back to the magazine, draws it out and brings a new one.
    let reach = ease(0.05, 0.25, reload) - ease(0.75, 0.95, reload);
    let drawn = Vec3::NEG_Y * 0.16 * (ease(0.25, 0.42, reload) - ease(0.55, 0.72, reload));
    let grip = vec3(-0.016, -0.045, -0.23).lerp(vec3(-0.015, -0.11, -0.07), reach) + drawn;
    let forearm = Quat::from_euler(EulerRot::YXZ, -0.36, 0.6, 0.0);
    let arm = Affine3A::from_rotation_translation(forearm, rifle.transform_point3(grip));
    RIFLE.iter().for_each(|bar| paint_bar(painter, bar, rifle, flash));
    paint_bar(painter, &MAGAZINE, rifle * Affine3A::from_translation(drawn), flash);
    ARM.iter().for_each(|bar| paint_bar(painter, bar, arm, flash));
}

/// From the rifle's space to the lens's, with bob, recoil and the tilt of a reload.
fn hold(held: &HeldWeapon) -> Affine3A {
    let kick = held.since_fired.map_or(0.0, |since| (-since.as_secs_f32() / 0.05).exp());
    let tilt = held.reloading.map_or(0.0, |progress| ease(0.0, 0.18, progress) - ease(0.82, 1.0, progress));
    let bob = vec3(held.stride.sin() * 0.006, -held.stride.cos().abs() * 0.008, 0.0) * held.pace;
    let position =
        vec3(0.175, -0.21, -0.6) + bob + vec3(0.0, 0.0, 0.028) * kick + vec3(0.012, 0.008, -0.04) * tilt;
    let (yaw, pitch, roll) = (0.03 + 0.06 * tilt, -0.04 + 0.03 * kick + 0.05 * tilt, -0.55 * tilt);
    Affine3A::from_rotation_translation(Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll), position)
}

/// To the piece's units, and a depth that grows towards the lens.
fn project(point: Vec3) -> Vec3 {
    (AXIS + vec2(point.x, -point.y) * FOCAL / -point.z).extend(0.2 / -point.z)
}

fn paint_bar(painter: &mut Painter, bar: &Bar, to_lens: Affine3A, flash: f32) {
    let bevel = bar.half.min_element() * 0.45;
    let (Vec2 { x, y }, inner) = (bar.half, bar.half - bevel);
    let quarter = [vec2(x, inner.y), vec2(inner.x, y), vec2(-inner.x, y), vec2(-x, inner.y)];
    let outline: [Vec2; 8] =
        std::array::from_fn(|index| if index < 4 { quarter[index] } else { -quarter[index - 4] });
    let ring = |z, size: f32| outline.map(|at| to_lens.transform_point3((bar.centre + at * size).extend(z)));
    let (far, near) = (ring(bar.span[0], bar.taper), ring(bar.span[1], 1.0));

    let sides = (0..8).map(|index| [near[index], far[index], far[(index + 1) % 8], near[(index + 1) % 8]]);
    let end = [[0, 1, 2, 3], [0, 3, 4, 7], [4, 5, 6, 7]].map(|corners| corners.map(|index| near[index]));
    for corners in sides.chain(end) {
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or_zero();
        if normal.dot(corners[0]) >= 0.0 {
            continue;
        }
        let light = if bar.colour == GLOW { 1.0 } else { 0.68 + 0.42 * normal.dot(LIGHT) };
        let vertex = |corner: Vec3| {
            let forward = ease(0.45, 1.1, -corner.z);
            let colour =
                bar.colour.truncate() * (light + 0.15 * forward) + vec3(0.5, 0.3, 0.05) * flash * forward;
            let position = project(corner) * vec3(painter.scale, painter.scale, 1.0);
            FlatVertex::new(position, colour.min(Vec3::ONE).extend(1.0))
        };
        let corners = corners.map(vertex);
        push_quad(painter.out, corners);
    }
}

fn paint_flash(painter: &mut Painter, muzzle: Vec2, strength: f32) {
    const FIRE: Colour = rgb(255, 160, 32);
    const SPIKES: [f32; 6] = [1.0, 0.7, 0.95, 0.75, 1.0, 0.65];
    let (centre, scale) = (muzzle, painter.scale);
    let radius = 19.0 + 9.0 * strength;
    let at = |offset: Vec2| ((centre + offset * radius) * scale).extend(0.0);
    let turn = Vec2::from_angle(strength * PI);
    push_fan(painter.out, at(Vec2::ZERO), (FIRE * 0.7, CLEAR), 12, |_, direction| at(direction));
    for (size, colours) in [(1.0, (rgb(255, 236, 150), FIRE * 0.6)), (0.55, (WHITE, rgb(255, 232, 140)))] {
        push_fan(painter.out, at(Vec2::ZERO), colours, 12, |point, direction| {
            at(turn.rotate(direction) * size * if point % 2 == 0 { SPIKES[point as usize / 2] } else { 0.36 })
        });
    }
}
