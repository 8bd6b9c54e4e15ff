//! The crosshair, the hit marker and the damage flash.

use std::time::Duration;

use farshot_world::scene::Hud;
use glam::{Vec2, vec2};

use super::painter::Painter;
use crate::drawing::{BLACK, Colour, FlatVertex, WHITE, ease, push_quad, rgb};

const HIT_MARKER: Duration = Duration::from_millis(180);
const KILL_MARKER: Duration = Duration::from_millis(500);
const DAMAGE_FLASH: Duration = Duration::from_millis(350);

/// The two arms that lie along `axis`. Their inner ends touch the weapon's cone, and the centre stays open.
pub fn crosshair(painter: &mut Painter, hud: &Hud, focal: f32, axis: Vec2) {
    let centre = painter.pixels / 2.0;
    let across = Vec2::ONE - axis;
    let half_width = centre.dot(across);
    let (length, rim) = ((6.0 * painter.scale).round(), (half_width / 2.0).floor());
    let gap =
        (hud.spread.tan() * focal).max(4.0 * painter.scale).min(centre.dot(axis) - length - rim).round();
    for outward in [axis, -axis] {
        for (grow, colour) in [(rim, BLACK * 0.55), (0.0, WHITE)] {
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

/// A glow from the piece's left edge if `edge` is 0, or its right if 1. It is the same all the way down, so
/// that a few rows of the strip carry it.
pub fn damage(painter: &mut Painter, hud: &Hud, edge: f32) {
    // Towards orange, because a pure red over the sky would turn purple.
    const GLOW: Colour = rgb(204, 86, 0);
    const PROFILE: [(f32, f32); 5] = [(-0.1, 0.7), (0.0, 0.7), (0.3, 0.34), (0.6, 0.11), (1.0, 0.0)];
    let Some(strength) = strength(hud.since_damaged, DAMAGE_FLASH) else { return };
    let size = painter.pixels;
    let vertex = |(inward, opacity): (f32, f32), down: f32| {
        let at = vec2(edge + inward * (1.0 - 2.0 * edge), down) * size;
        FlatVertex::new(at.extend(0.0), GLOW * opacity * strength)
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
