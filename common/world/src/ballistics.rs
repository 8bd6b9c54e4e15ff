//! The weapon's hit test: a ray against the terrain and the posed figures.

use farshot_protocol::level::LevelState;
use glam::{Vec3, Vec3Swizzles};
use rapier3d::parry::query::{RayCast, distance};
use rapier3d::prelude::{Cuboid, Pose as Placement, Ray, Segment};

use crate::figure::{self, Part, REACH};
use crate::pose::Pose;
use crate::terrain::Terrain;
use crate::timeline::Target;

/// Further than any two points of a map are apart.
const RANGE: f32 = 200.0;
/// Metres, as in the jitter study.
pub const RAMPAGE_RANGE: f32 = 30.0;
/// From a figure's feet to the point that others aim at. It shows over low cover.
pub const CHEST: Vec3 = Vec3::new(0.0, 1.35, 0.0);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trace {
    pub end: Vec3,
    pub hit: Option<Target>,
}

/// Follows a ray with a unit `direction` to the first thing that it strikes.
pub fn trace(
    terrain: &Terrain,
    targets: impl Iterator<Item = Target>,
    origin: Vec3,
    direction: Vec3,
) -> Trace {
    let ray = Ray::new(origin, direction);
    let mut nearest = terrain.cast(origin, direction, RANGE).map_or(RANGE, |(distance, _)| distance);
    let mut hit = None;
    for target in targets.filter(|target| offset(&target.pose, origin, direction) <= REACH) {
        for part in figure::parts(&target.pose).filter(|part| least_gap(part, origin, direction) <= 0.0) {
            if let Some(distance) = Cuboid::new(part.half).cast_ray(&placement(&part), &ray, nearest, true) {
                (nearest, hit) = (distance, Some(target));
            }
        }
    }
    Trace { end: origin + direction * nearest, hit }
}

/// The hit test of the game in play, for the server's verdict and the reticle's colour alike.
pub fn shoot(
    terrain: &Terrain,
    level: Option<&LevelState>,
    targets: impl Iterator<Item = Target>,
    origin: Vec3,
    direction: Vec3,
) -> Trace {
    match level {
        None => trace(terrain, targets, origin, direction),
        Some(level) => {
            let cone = f32::from(level.play.aim_cone).to_radians();
            trace_cone(terrain, &targets.collect::<Vec<_>>(), origin, direction, cone)
        }
    }
}

/// The rampage's gun hits what its ray strikes. Failing that, it hits the body nearest to the middle of its cone
/// whose chest is in range and in sight. Height does not count, as the player cannot aim up or down.
fn trace_cone(terrain: &Terrain, targets: &[Target], origin: Vec3, direction: Vec3, cone: f32) -> Trace {
    let mut straight = trace(terrain, targets.iter().copied(), origin, direction);
    if straight.end.distance(origin) > RAMPAGE_RANGE {
        straight = Trace { end: origin + direction * RAMPAGE_RANGE, hit: None };
    }
    let within = targets.iter().filter(|_| straight.hit.is_none()).filter_map(|target| {
        let chest = target.pose.feet + CHEST;
        let angle = direction.xz().angle_to((chest - origin).xz()).abs();
        (angle <= cone / 2.0 && chest.distance(origin) <= RAMPAGE_RANGE && terrain.is_clear(origin, chest))
            .then_some((angle, *target, chest))
    });
    within.min_by(|first, second| first.0.total_cmp(&second.0)).map_or(straight, |(_, target, chest)| {
        // The sparks fly from the surface.
        let end = trace(terrain, [target].into_iter(), origin, (chest - origin).normalize()).end;
        Trace {
            end: if end.distance(origin) < chest.distance(origin) { end } else { chest },
            hit: Some(target),
        }
    })
}

/// The target that a ray passes nearest to, cover or not, and the gap in metres between the ray and its figure.
pub fn nearest_miss(
    targets: impl Iterator<Item = Target>,
    origin: Vec3,
    direction: Vec3,
) -> Option<(Target, f32)> {
    let targets = targets.map(|target| (offset(&target.pose, origin, direction), target));
    let (_, target) = targets.min_by(|first, second| first.0.total_cmp(&second.0))?;
    // A short piece of the ray keeps the iterative distance query precise.
    let along = (centre(&target.pose) - origin).dot(direction);
    let [start, end] = [along - REACH, along + REACH].map(|distance| origin + direction * distance.max(0.0));
    let gap = |part: Part| {
        distance(&Placement::IDENTITY, &Segment::new(start, end), &placement(&part), &Cuboid::new(part.half))
    };
    let mut parts: Vec<_> =
        figure::parts(&target.pose).map(|part| (least_gap(&part, origin, direction), part)).collect();
    parts.sort_unstable_by(|first, second| first.0.total_cmp(&second.0));
    let nearer = |nearest: f32, (least, part)| match least < nearest {
        true => gap(part).map_or(nearest, |gap| nearest.min(gap.distance)),
        false => nearest,
    };
    Some((target, parts.into_iter().fold(f32::INFINITY, nearer)))
}

/// Whether the terrain hides the middle of every part of a figure from `eye`.
pub fn is_covered(terrain: &Terrain, eye: Vec3, pose: &Pose) -> bool {
    !figure::parts(pose).any(|part| terrain.is_clear(eye, part.centre))
}

fn centre(pose: &Pose) -> Vec3 {
    pose.feet + Vec3::Y * 0.9
}

/// How far the ray passes from the middle of a figure.
fn offset(pose: &Pose, origin: Vec3, direction: Vec3) -> f32 {
    passes(centre(pose), origin, direction)
}

/// A quick lower bound on the gap between the ray and a part, with a millimetre to spare for rounding.
fn least_gap(part: &Part, origin: Vec3, direction: Vec3) -> f32 {
    passes(part.centre, origin, direction) - part.half.length() - 1e-3
}

fn passes(point: Vec3, origin: Vec3, direction: Vec3) -> f32 {
    let towards = point - origin;
    towards.distance(direction * towards.dot(direction).max(0.0))
}

fn placement(part: &Part) -> Placement {
    Placement::from_parts(part.centre, part.rotation)
}

#[cfg(test)]
mod tests {
    use farshot_protocol::picture::Aim;
    use farshot_protocol::snapshot::{Life, Slot};

    use super::*;
    use crate::map::Map;
    use crate::pose::{EYE_HEIGHT, Figure};

    const EYE: Vec3 = Vec3::new(0.0, EYE_HEIGHT, 0.0);

    fn target(slot: u8, figure: Figure, feet: Vec3) -> Target {
        let pose = Pose { figure, feet, aim: Aim::default(), stride: 0.0, pace: 0.0 };
        Target { slot: Slot(slot), life: Life(1), pose }
    }

    #[test]
    fn the_board_is_hit_to_its_edge_and_a_miss_is_measured_from_there() {
        let terrain = Terrain::new(&Map::range());
        let board = |x| [target(1, Figure::Board, Vec3::new(x, 0.0, -10.0))].into_iter();
        assert!(trace(&terrain, board(0.345), EYE, Vec3::NEG_Z).hit.is_some());
        assert!(trace(&terrain, board(0.355), EYE, Vec3::NEG_Z).hit.is_none());
        let (_, gap) = nearest_miss(board(0.85), EYE, Vec3::NEG_Z).unwrap();
        assert!((gap - 0.5).abs() < 1e-3, "{gap}");
    }

    #[test]
    fn the_nearer_of_two_bodies_takes_the_round() {
        let bodies =
            [(1, -9.0), (2, -4.0), (3, 5.0)].map(|(slot, z)| target(slot, Figure::Player, Vec3::Z * z));
        let hit = trace(&Terrain::new(&Map::range()), bodies.into_iter(), EYE, Vec3::NEG_Z).hit;
        assert_eq!(hit.map(|target| target.slot), Some(Slot(2)));
    }

    #[test]
    fn the_spawns_are_in_cover_from_each_other() {
        let map = Map::arena();
        let terrain = Terrain::new(&map);
        let (eye, rival) = (map.spawns[0].feet + EYE, target(1, Figure::Player, map.spawns[1].feet));
        assert!(is_covered(&terrain, eye, &rival.pose));
        assert_eq!(
            trace(&terrain, [rival].into_iter(), eye, (centre(&rival.pose) - eye).normalize()).hit,
            None
        );
    }
}
