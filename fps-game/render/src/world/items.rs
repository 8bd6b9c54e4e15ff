//! The robots' bolts, the power-ups, and the aids that make the overhead view readable.

use farshot_world::figure::{Part, PartKind};
use farshot_world::scene::{Pickup, PowerUp, Projectile};
use glam::{Quat, Vec2, Vec3, vec3};

use super::View;
use super::shots::{FLASH_SECONDS, star};
use crate::drawing::{
    BLACK, CLEAR, Colour, FlatVertex, ON_TARGET, SurfaceVertex, WHITE, ease, push_fan, rgb,
};
use crate::level::{SUN, Tile};

const BOLT: Colour = rgb(255, 72, 0);
const BOLT_RADIUS: f32 = 0.16;
const TRAIL_SECONDS: f32 = 0.07;
const PICKUP_HALF: f32 = 0.3;

pub fn power_up_colour(kind: PowerUp) -> Colour {
    match kind {
        PowerUp::Speed => rgb(40, 200, 255),
        PowerUp::Damage => rgb(120, 235, 40),
    }
}

pub fn projectile(out: &mut Vec<FlatVertex>, view: &View, bolt: &Projectile) {
    let (centre, age) = (bolt.position, bolt.age.as_secs_f32());
    let dot = view.dot_at(centre);
    // It stays visible from afar, and does not fill the picture as it arrives.
    let radius = BOLT_RADIUS.max(2.5 * dot).min(16.0 * dot);
    let tail = centre - bolt.velocity * age.min(TRAIL_SECONDS);
    view.line(out, [(tail, CLEAR), (centre, BOLT)], 1.2 * radius / dot);
    for (size, colours) in [(1.9, (BOLT, CLEAR)), (1.0, (rgb(255, 255, 220), rgb(255, 120, 0)))] {
        push_fan(out, centre, colours, 7, |_, direction| centre + view.across(direction * radius * size));
    }
    if age < FLASH_SECONDS {
        star(out, view, centre - bolt.velocity * age, 0.4, bolt.id);
    }
}

/// A cube that pops up, spins and bobs, with its sign on every side.
pub fn pickup(out: &mut Vec<SurfaceVertex>, view: &View, pickup: &Pickup) {
    let age = pickup.age.as_secs_f32();
    let cube = Part {
        centre: pickup.position + Vec3::Y * (0.9 + 0.1 * (age * 3.0).sin()),
        rotation: Quat::from_rotation_y(age * 1.8 + pickup.id as f32),
        half: Vec3::splat(PICKUP_HALF * ease(-0.1, 0.25, age)),
        kind: PartKind::Pack,
    };
    let tile = match pickup.kind {
        PowerUp::Speed => Tile::Speed,
        PowerUp::Damage => Tile::Damage,
    };
    let tint = power_up_colour(pickup.kind).truncate();
    view.dressed(out, cube, |side| (tile, tint, 1.0 + 0.1 * (cube.rotation * side.normal).dot(SUN)));
}

pub fn pickup_glow(out: &mut Vec<FlatVertex>, pickup: &Pickup) {
    let centre = pickup.position + Vec3::Y * 0.015;
    push_fan(out, centre, (power_up_colour(pickup.kind) * 0.9, CLEAR), 10, |_, direction| {
        centre + vec3(direction.x, 0.0, direction.y) * 0.9
    });
}

/// The line, and a ring where it ends, each on a dark rim that keeps it visible on a sunlit floor.
pub fn aim_line(out: &mut Vec<FlatVertex>, view: &View, [from, to]: [Vec3; 2], on_target: bool) {
    let ink = if on_target { ON_TARGET } else { WHITE };
    // Short of a wall that it ends on, which would cut the ring in half.
    let centre = to.move_towards(view.eye, 0.6);
    let ring = |step: u8| {
        centre
            + view.across(Vec2::from_angle(f32::from(step).to_radians() * 45.0) * 4.5 * view.dot_at(centre))
    };
    for (colour, weight) in [(BLACK * 0.5, 2.8), (ink, 1.4)] {
        view.line(out, [(from, colour), (to, colour)], weight);
        (0..8).for_each(|step| view.line(out, [(ring(step), colour), (ring(step + 1), colour)], weight));
    }
}
