//! The crosshair, the hit marker, and the glow and arrow that tell of damage.

use std::time::Duration;

use farshot_world::scene::{Hud, Scene};
use glam::{Vec2, vec2};

use super::painter::Painter;
use crate::drawing::{BLACK, Colour, FlatVertex, ON_TARGET, WHITE, ease, push_quad, rgb};
use crate::world::power_up_colour;

const HIT_MARKER: Duration = Duration::from_millis(180);
const KILL_MARKER: Duration = Duration::from_millis(500);
const EDGE_GLOW: Duration = Duration::from_millis(350);
const DAMAGE_ARROW: Duration = Duration::from_millis(1000);

/// The two arms that lie along `axis`. Their inner ends touch the weapon's cone, and the centre stays open.
pub fn crosshair(painter: &mut Painter, hud: &Hud, focal: f32, axis: Vec2) {
    let centre = painter.pixels / 2.0;
    let across = Vec2::ONE - axis;
    let half_width = centre.dot(across);
    let (length, rim) = ((6.0 * painter.scale).round(), (half_width / 2.0).floor());
    let gap =
        (hud.spread.tan() * focal).max(4.0 * painter.scale).min(centre.dot(axis) - length - rim).round();
    for outward in [axis, -axis] {
        for (grow, colour) in [(rim, BLACK * 0.55), (0.0, if hud.on_target { ON_TARGET } else { WHITE })] {
            let side = across * (half_width - rim + grow);
            let (inner, outer) = (outward * (gap - grow) - side, outward * (gap + length + grow) + side);
            painter.fill_pixels(centre + inner, centre + outer, colour);
        }
    }
}

pub fn marker(painter: &mut Painter, hud: &Hud) {
    let kill = strength(hud.since_kill, KILL_MARKER).map(|strength| (rgb(255, 84, 16), strength, 17.0));
    let hit = strength(hud.since_hit, HIT_MARKER).map(|strength| (WHITE, strength, 13.0));
    let Some((colour, strength, reach)) = kill.or(hit) else { return };
    for corner in [vec2(1.0, 1.0), vec2(1.0, -1.0), vec2(-1.0, 1.0), vec2(-1.0, -1.0)] {
        let along = corner.normalize();
        for (grow, colour) in [(0.8, BLACK * 0.5), (0.0, colour)] {
            let (inner, outer, side) =
                (along * (7.0 - grow), along * (reach + grow), along.perp() * (1.0 + grow));
            let vertex = |at: Vec2| {
                FlatVertex::new((painter.pixels / 2.0 + at * painter.scale).extend(0.0), colour * strength)
            };
            let corners = [inner - side, inner + side, outer + side, outer - side].map(vertex);
            push_quad(painter.out, corners);
        }
    }
}

/// The way to the source of recent damage, in the picture: up is ahead.
pub fn damage_direction(scene: &Scene) -> Option<Vec2> {
    let turn = scene.hud.damage_yaw? - scene.camera.aim.yaw;
    Some(-vec2(turn.sin(), turn.cos()))
}

/// A chevron, which its piece carries round the crosshair.
pub fn damage_arrow(painter: &mut Painter, scene: &Scene) {
    let Some((direction, strength)) =
        damage_direction(scene).zip(strength(scene.hud.since_damaged, DAMAGE_ARROW))
    else {
        return;
    };
    for (grow, colour) in [(0.09, BLACK * 0.6), (0.0, rgb(255, 72, 16))] {
        for side in [1.0, -1.0] {
            let (front, back, wing) = (0.72 + 1.5 * grow, 0.1 - 1.5 * grow, side * (0.72 + grow));
            let arm = [
                vec2(front, 0.0),
                vec2(front - wing.abs() * 0.8, wing),
                vec2(back - wing.abs() * 0.6, wing),
                vec2(back, 0.0),
            ];
            let at = |corner: Vec2| (1.0 + direction.rotate(corner)) * painter.pixels / 2.0;
            let corners = arm.map(|corner| FlatVertex::new(at(corner).extend(0.0), colour * strength));
            push_quad(painter.out, corners);
        }
    }
}

/// A glow of damage or of a pickup from the piece's left edge if `edge` is 0, or its right if 1. It is the same all the way down, so
/// that a few rows of the strip carry it.
pub fn glow(painter: &mut Painter, scene: &Scene, edge: f32) {
    // Towards orange, because a pure red over the sky would turn purple.
    const HURT: Colour = rgb(204, 86, 0);
    const PROFILE: [(f32, f32); 5] = [(-0.1, 0.7), (0.0, 0.7), (0.3, 0.34), (0.6, 0.11), (1.0, 0.0)];
    let away = damage_direction(scene).map_or(0.0, |direction| (direction.x * (1.0 - 2.0 * edge)).max(0.0));
    let hurt =
        strength(scene.hud.since_damaged, EDGE_GLOW).map(|strength| HURT * strength * (1.0 - 0.8 * away));
    let boosted = scene.hud.rampage.as_ref().and_then(|rampage| {
        let newest =
            rampage.power_ups.iter().min_by_key(|active| active.total.saturating_sub(active.left))?;
        Some(power_up_colour(newest.kind) * strength(rampage.since_pickup, EDGE_GLOW)? * 0.7)
    });
    let Some(colour) = hurt.or(boosted) else { return };
    let size = painter.pixels;
    let vertex = |(inward, opacity): (f32, f32), down: f32| {
        let at = vec2(edge + inward * (1.0 - 2.0 * edge), down) * size;
        FlatVertex::new(at.extend(0.0), colour * opacity)
    };
    for pair in PROFILE.windows(2) {
        push_quad(
            painter.out,
            [vertex(pair[0], -1.0), vertex(pair[0], 2.0), vertex(pair[1], 2.0), vertex(pair[1], -1.0)],
        );
    }
}

/// From 1 down to 0 while something that happened `since` ago lasts.
fn strength(since: Option<Duration>, lasts: Duration) -> Option<f32> {
    since.filter(|&since| since < lasts).map(|since| 1.0 - ease(0.3, 1.0, since.div_duration_f32(lasts)))
}
