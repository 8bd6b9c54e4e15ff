//! Players and robots, their wrecks and shadows, and the duel's board.

use std::time::Duration;

use farshot_world::figure::{self, Part, PartKind};
use farshot_world::map::Block;
use farshot_world::pose::{Figure, Pose, RobotKind};
use farshot_world::scene::{Actor, Wreck};
use glam::{Quat, Vec3, vec3};

use super::View;
use crate::drawing::{
    BLACK, CLEAR, Drawing, FlatVertex, Placement, Style, SurfaceVertex, ease, push_fan, rgb, scatter_vector,
};
use crate::level::{SUN, Tile};

/// Stronger than any paint on the map, and far from the board's magenta.
const SLOT_COLOURS: [Vec3; 6] = [
    vec3(0.1, 0.45, 1.0),
    vec3(1.0, 0.3, 0.05),
    vec3(1.0, 0.82, 0.05),
    vec3(0.3, 0.9, 0.1),
    vec3(0.1, 0.9, 0.95),
    vec3(0.8, 0.08, 0.03),
];
const HIT_FLASH: Duration = Duration::from_millis(90);
const WRECK_SECONDS: f32 = 1.3;
/// Pieces fall more gently than players do, so that the eye can follow them.
const WRECK_GRAVITY: f32 = 11.0;

pub fn body(out: &mut Vec<SurfaceVertex>, view: &View, actor: &Actor) {
    let flashing = actor.since_hit.is_some_and(|since| since < HIT_FLASH);
    for part in figure::parts(&actor.pose) {
        if flashing {
            view.dressed(out, part, |side| (Tile::Glow, vec3(1.0, 0.95, 0.8), light(part, side.normal)));
        } else {
            push_part(out, view, part, actor, 1.0);
        }
    }
}

/// Shows the parts of a figure that walls hide, as a flat shape.
pub fn through_walls(drawing: &mut Drawing, view: &View, actor: &Actor) {
    let colour = tint(actor).lerp(Vec3::ONE, 0.35).extend(1.0);
    let shape =
        drawing.record(|out| figure::parts(&actor.pose).for_each(|part| view.silhouette(out, part, colour)));
    drawing.draw(Style::Effect, shape, Placement::colour(view.flattened(0.9)), None);
    // The figure's depths are there already, so drawing it again covers the shape wherever it can be seen.
    let figure = drawing.record_surfaces(|out| body(out, view, actor));
    drawing.draw(Style::Tiled, figure, Placement::colour(view.to_clip), None);
}

/// The figure bursts into its parts, which fall, darken and shrink away.
pub fn wreck(out: &mut Vec<SurfaceVertex>, view: &View, wreck: &Wreck, ground: Option<Block>) {
    let (age, pose) = (wreck.age.as_secs_f32(), &wreck.actor.pose);
    if age >= WRECK_SECONDS {
        return;
    }
    let ground = ground.map_or(0.0, |block| block.max.y);
    let size = 1.0 - ease(WRECK_SECONDS - 0.35, WRECK_SECONDS, age);
    for (part, seed) in figure::parts(pose).zip(u32::from(wreck.actor.id as u16) * 32..) {
        let outward = (part.centre - pose.feet).with_y(0.0) * 3.0;
        let velocity = outward + scatter_vector(seed) * 1.2 + Vec3::Y * 1.6;
        let drop = (part.centre.y - ground - part.half.min_element()).max(0.0);
        let landing =
            (velocity.y + (velocity.y * velocity.y + 2.0 * WRECK_GRAVITY * drop).sqrt()) / WRECK_GRAVITY;
        let flown = age.min(landing);
        let piece = Part {
            centre: part.centre + velocity * flown - Vec3::Y * (WRECK_GRAVITY * flown * flown / 2.0),
            rotation: Quat::from_scaled_axis(scatter_vector(seed + 100) * 5.0 * flown) * part.rotation,
            half: part.half * size,
            ..part
        };
        push_part(out, view, piece, &wreck.actor, 1.3 - 0.75 * ease(0.0, 0.5, age));
    }
}

pub fn board(out: &mut Vec<FlatVertex>, view: &View, pose: &Pose) {
    figure::parts(pose).for_each(|part| view.silhouette(out, part, rgb(255, 0, 255)));
}

pub fn shadow(out: &mut Vec<FlatVertex>, feet: Vec3, ground: Option<Block>) {
    let Some(ground) = ground else { return };
    let darkness = 0.7 / (1.0 + (feet.y - ground.max.y).max(0.0));
    let on_ground = |point: Vec3| point.clamp(ground.min, ground.max).with_y(ground.max.y + 0.01);
    push_fan(out, on_ground(feet), (BLACK * darkness, CLEAR), 10, |_, direction| {
        on_ground(feet + vec3(direction.x, 0.0, direction.y) * 0.7)
    });
}

fn tint(actor: &Actor) -> Vec3 {
    match actor.pose.figure {
        Figure::Robot(RobotKind::Turret) => vec3(0.5, 0.53, 0.58),
        Figure::Robot(RobotKind::Runner) => vec3(1.0, 0.12, 0.08),
        Figure::Robot(RobotKind::Brute) => vec3(1.0, 0.56, 0.04),
        Figure::Player | Figure::Board => SLOT_COLOURS[usize::from(actor.slot) % SLOT_COLOURS.len()],
    }
}

/// Figures ignore the map's shadows, so that a target is equally easy to see everywhere.
fn light(part: Part, normal: Vec3) -> f32 {
    0.98 + 0.2 * (part.rotation * normal).dot(SUN)
}

fn push_part(out: &mut Vec<SurfaceVertex>, view: &View, part: Part, actor: &Actor, brightness: f32) {
    let is_robot = matches!(actor.pose.figure, Figure::Robot(_));
    let tint = match (part.kind, actor.pose.figure) {
        (PartKind::Eye, Figure::Robot(RobotKind::Turret)) => vec3(1.0, 0.15, 0.05),
        (PartKind::Eye, _) => vec3(1.0, 1.0, 0.55),
        _ => tint(actor),
    };
    view.dressed(out, part, |side| {
        let tile = match (part.kind, side.normal == Vec3::NEG_Z) {
            (PartKind::Eye, _) => Tile::Glow,
            (PartKind::Frame | PartKind::Foot | PartKind::Rifle, _) => Tile::Frame,
            (PartKind::Chest | PartKind::Pack, _) if is_robot => Tile::Grille,
            _ if is_robot => Tile::Plating,
            (PartKind::Head, true) => Tile::Visor,
            (PartKind::Chest, true) => Tile::Chest,
            (PartKind::Head | PartKind::Pack, _) => Tile::Vents,
            (PartKind::Chest | PartKind::Armour | PartKind::Board, _) => Tile::Armour,
        };
        (tile, tint, brightness * light(part, side.normal))
    });
}
