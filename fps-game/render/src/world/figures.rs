//! Players, their wrecks and shadows, and the duel's board.

use farshot_world::figure::{self, Part, PartKind};
use farshot_world::map::Block;
use farshot_world::pose::Pose;
use farshot_world::scene::{Actor, Wreck};
use glam::{Quat, Vec3, Vec3Swizzles, vec3};

use super::View;
use crate::drawing::{
    BLACK, CLEAR, FlatVertex, Side, SurfaceVertex, ease, push_fan, push_quad, rgb, scatter_vector,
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
const WRECK_SECONDS: f32 = 1.3;
/// Pieces fall more gently than players do, so that the eye can follow them.
const WRECK_GRAVITY: f32 = 11.0;

pub fn player(out: &mut Vec<SurfaceVertex>, view: &View, actor: &Actor) {
    for part in figure::parts(&actor.pose) {
        push_part(out, view, part, actor.slot, 1.0);
    }
}

/// The figure bursts into its parts, which fall, darken and shrink away.
pub fn wreck(out: &mut Vec<SurfaceVertex>, view: &View, wreck: &Wreck, blocks: &[Block]) {
    let (age, pose) = (wreck.age.as_secs_f32(), &wreck.actor.pose);
    if age >= WRECK_SECONDS {
        return;
    }
    let ground = ground_under(pose.feet, blocks).map_or(0.0, |block| block.max.y);
    let size = 1.0 - ease(WRECK_SECONDS - 0.35, WRECK_SECONDS, age);
    for (part, seed) in figure::parts(pose).zip(0..) {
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
        push_part(out, view, piece, wreck.actor.slot, 1.3 - 0.75 * ease(0.0, 0.5, age));
    }
}

pub fn board(out: &mut Vec<FlatVertex>, view: &View, pose: &Pose) {
    figure::parts(pose).for_each(|part| view.silhouette(out, part, rgb(255, 0, 255)));
}

pub fn shadow(out: &mut Vec<FlatVertex>, feet: Vec3, blocks: &[Block]) {
    let Some(ground) = ground_under(feet, blocks) else { return };
    let darkness = 0.7 / (1.0 + (feet.y - ground.max.y).max(0.0));
    let on_ground = |point: Vec3| point.clamp(ground.min, ground.max).with_y(ground.max.y + 0.01);
    push_fan(out, on_ground(feet), (BLACK * darkness, CLEAR), 10, |_, direction| {
        on_ground(feet + vec3(direction.x, 0.0, direction.y) * 0.7)
    });
}

fn ground_under(feet: Vec3, blocks: &[Block]) -> Option<&Block> {
    (blocks.iter())
        .filter(|block| feet.xz().cmpge(block.min.xz()).all() && feet.xz().cmple(block.max.xz()).all())
        .filter(|block| block.max.y < feet.y + 0.1)
        .max_by(|one, other| one.max.y.total_cmp(&other.max.y))
}

fn push_part(out: &mut Vec<SurfaceVertex>, view: &View, part: Part, slot: u8, brightness: f32) {
    let tint = SLOT_COLOURS[usize::from(slot) % SLOT_COLOURS.len()];
    for (side, corners) in view.sides(part) {
        let tile = match (part.kind, side.normal == Vec3::NEG_Z) {
            (PartKind::Head, true) | (PartKind::Eye, _) => Tile::Visor,
            (PartKind::Chest, true) => Tile::Chest,
            (PartKind::Head | PartKind::Pack, _) => Tile::Vents,
            (PartKind::Chest | PartKind::Armour | PartKind::Board, _) => Tile::Armour,
            (PartKind::Frame | PartKind::Foot | PartKind::Rifle, _) => Tile::Frame,
        };
        // Figures ignore the map's shadows, so that a target is equally easy to see everywhere.
        let light = brightness * (0.98 + 0.2 * (part.rotation * side.normal).dot(SUN));
        let vertex = |corner: usize| SurfaceVertex {
            position: corners[corner],
            at: Side::CORNERS[corner],
            light,
            tint,
            tile: tile as u32,
        };
        push_quad(out, std::array::from_fn(vertex));
    }
}
