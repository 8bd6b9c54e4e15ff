//! The boxes that make up a figure. They are its hit shapes, and they are all that is drawn of it.

mod robots;

use std::array;
use std::f32::consts::PI;
use std::iter::Take;

use glam::{Quat, Vec3, vec3};

use crate::pose::{BODY_HEIGHT, EYE_HEIGHT, Figure, Pose, RobotKind};

/// Every figure lies within this distance of the point 0.9 m above its feet. The board's top corners set it.
pub const REACH: f32 = 1.7;

const BOARD_HALF: Vec3 = vec3(0.35, BODY_HEIGHT / 2.0, 0.01);
/// The arms and the rifle pitch about the line through the shoulders.
const SHOULDERS: Vec3 = vec3(0.0, 1.4, 0.0);
/// From [`SHOULDERS`], with the rifle level.
const MUZZLE: Vec3 = vec3(0.11, -0.02, -0.86);
const HIP_HEIGHT: f32 = 0.92;
const THIGH_LENGTH: f32 = 0.42;
const SHIN_LENGTH: f32 = 0.4;
const PLAYER_PARTS: usize = 21;

/// An oriented box in the world. Unrotated, its front faces −Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part {
    pub centre: Vec3,
    pub rotation: Quat,
    /// Half its size along each of its own axes.
    pub half: Vec3,
    pub kind: PartKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartKind {
    Head,
    Chest,
    Pack,
    /// Shoulders, forearms, pelvis and shins.
    Armour,
    /// Neck, waist, upper arms and thighs.
    Frame,
    Foot,
    Rifle,
    Board,
    /// A robot's lit visor.
    Eye,
}

pub fn parts(pose: &Pose) -> impl Iterator<Item = Part> + use<> {
    let body = Joint::body(pose);
    match pose.figure {
        Figure::Player => padded(player(body, pose)),
        Figure::Board => padded([body.part(PartKind::Board, Vec3::Y * EYE_HEIGHT, BOARD_HALF)]),
        Figure::Robot(RobotKind::Turret) => padded(robots::turret(body)),
        Figure::Robot(RobotKind::Runner) => padded(robots::runner(body, pose)),
        Figure::Robot(RobotKind::Brute) => padded(robots::brute(body, pose)),
    }
}

/// Gives every figure's parts one type without allocating. The player has the most.
fn padded<const COUNT: usize>(parts: [Part; COUNT]) -> Take<array::IntoIter<Part, PLAYER_PARTS>> {
    const { assert!(COUNT <= PLAYER_PARTS) };
    array::from_fn(|index| parts[index.min(COUNT - 1)]).into_iter().take(COUNT)
}

/// The tip of a figure's gun.
pub fn muzzle(pose: &Pose) -> Vec3 {
    match pose.figure {
        Figure::Robot(kind) => Joint::body(pose).point(robots::muzzle(kind)),
        Figure::Player | Figure::Board => Joint::body(pose).bend(SHOULDERS, pose.aim.pitch).point(MUZZLE),
    }
}

fn player(body: Joint, pose: &Pose) -> [Part; PLAYER_PARTS] {
    use PartKind::{Armour, Chest, Frame, Head, Pack, Rifle};

    let head = body.bend(vec3(0.0, 1.67, 0.0), pose.aim.pitch * 0.4);
    let arms = body.bend(SHOULDERS, pose.aim.pitch);
    let (left_elbow, right_elbow) = (vec3(-0.2, -0.2, -0.22), vec3(0.26, -0.25, -0.04));
    let [left_thigh, left_shin, left_foot] = leg(body, -0.115, pose.stride, pose.pace);
    let [right_thigh, right_shin, right_foot] = leg(body, 0.115, pose.stride + PI, pose.pace);
    [
        head.part(Head, Vec3::ZERO, vec3(0.13, 0.13, 0.135)),
        body.part(Frame, vec3(0.0, 1.53, 0.0), vec3(0.075, 0.05, 0.075)),
        body.part(Chest, vec3(0.0, 1.32, 0.0), vec3(0.205, 0.19, 0.145)),
        body.part(Pack, vec3(0.0, 1.33, 0.2), vec3(0.15, 0.16, 0.06)),
        body.part(Frame, vec3(0.0, 1.08, 0.0), vec3(0.15, 0.07, 0.11)),
        body.part(Armour, vec3(0.0, 0.94, 0.0), vec3(0.2, 0.09, 0.13)),
        body.part(Armour, vec3(-0.265, 1.44, 0.0), vec3(0.06, 0.095, 0.115)),
        body.part(Armour, vec3(0.265, 1.44, 0.0), vec3(0.06, 0.095, 0.115)),
        arms.limb(Frame, vec3(-0.26, 0.0, 0.0), left_elbow, 0.05),
        arms.limb(Frame, vec3(0.26, 0.0, 0.0), right_elbow, 0.05),
        arms.limb(Armour, left_elbow, vec3(0.08, -0.1, -0.5), 0.056),
        arms.limb(Armour, right_elbow, vec3(0.13, -0.13, -0.28), 0.056),
        arms.part(Rifle, vec3(MUZZLE.x, -0.035, -0.39), vec3(0.035, 0.06, 0.26)),
        arms.part(Rifle, MUZZLE + Vec3::Z * 0.11, vec3(0.02, 0.02, 0.11)),
        arms.part(Rifle, vec3(MUZZLE.x, -0.16, -0.38), vec3(0.024, 0.075, 0.04)),
        left_thigh,
        left_shin,
        left_foot,
        right_thigh,
        right_shin,
        right_foot,
    ]
}

fn leg(body: Joint, side: f32, phase: f32, pace: f32) -> [Part; 3] {
    let swing = pace * (0.15 + 0.65 * phase.sin());
    // The knee folds while the leg comes forward, which lifts the foot clear of the floor.
    let fold = pace * (0.3 + 0.9 * phase.cos().max(0.0));
    let hip = body.bend(vec3(side, HIP_HEIGHT, 0.0), swing);
    let knee = hip.bend(Vec3::NEG_Y * THIGH_LENGTH, -fold);
    let ankle = knee.bend(Vec3::NEG_Y * SHIN_LENGTH, (fold - swing) * 0.6);
    [
        hip.part(PartKind::Frame, Vec3::NEG_Y * THIGH_LENGTH / 2.0, vec3(0.08, THIGH_LENGTH / 2.0, 0.09)),
        knee.part(PartKind::Armour, vec3(0.0, -0.18, 0.0), vec3(0.09, 0.23, 0.105)),
        ankle.part(PartKind::Foot, vec3(0.0, -0.05, -0.04), vec3(0.095, 0.05, 0.155)),
    ]
}

/// A frame of reference in the skeleton.
#[derive(Clone, Copy)]
struct Joint {
    origin: Vec3,
    rotation: Quat,
}

impl Joint {
    fn body(pose: &Pose) -> Self {
        Self { origin: pose.feet, rotation: Quat::from_rotation_y(pose.aim.yaw) }
    }

    fn point(self, local: Vec3) -> Vec3 {
        self.origin + self.rotation * local
    }

    /// A joint at `at`, pitched up by `angle`.
    fn bend(self, at: Vec3, angle: f32) -> Self {
        Self { origin: self.point(at), rotation: self.rotation * Quat::from_rotation_x(angle) }
    }

    fn part(self, kind: PartKind, centre: Vec3, half: Vec3) -> Part {
        Part { centre: self.point(centre), rotation: self.rotation, half, kind }
    }

    fn limb(self, kind: PartKind, from: Vec3, to: Vec3, radius: f32) -> Part {
        let (direction, length) = (to - from).normalize_and_length();
        Part {
            centre: self.point(from.midpoint(to)),
            rotation: self.rotation * Quat::from_rotation_arc(Vec3::NEG_Y, direction),
            half: vec3(radius, (length + radius) / 2.0, radius),
            kind,
        }
    }
}

#[cfg(test)]
mod tests {
    use farshot_protocol::picture::Aim;

    use super::*;

    fn pose(figure: Figure, pitch: f32, stride: f32, pace: f32) -> Pose {
        Pose { figure, feet: Vec3::ZERO, aim: Aim { yaw: 0.0, pitch }, stride, pace }
    }

    fn corners(pose: &Pose) -> impl Iterator<Item = Vec3> {
        parts(pose).flat_map(|part| {
            let sign = |corner: u8, bit: u8| if corner & bit == 0 { -1.0 } else { 1.0 };
            let local = move |corner| part.half * vec3(sign(corner, 1), sign(corner, 2), sign(corner, 4));
            (0..8).map(move |corner| part.centre + part.rotation * local(corner))
        })
    }

    fn bounds(pose: &Pose) -> (Vec3, Vec3) {
        corners(pose).fold((Vec3::MAX, Vec3::MIN), |(min, max), corner| (min.min(corner), max.max(corner)))
    }

    #[test]
    fn a_standing_player_is_as_tall_as_its_body_and_stands_on_its_feet() {
        let (min, max) = bounds(&pose(Figure::Player, 0.0, 1.0, 0.0));
        assert!(min.y.abs() < 1e-4 && (max.y - BODY_HEIGHT).abs() < 1e-4, "{min} {max}");
        assert!((max.x - min.x - 0.65).abs() < 0.03, "{min} {max}");
    }

    #[test]
    fn the_board_is_centred_at_eye_height_and_ignores_pitch_and_stride() {
        let (min, max) = bounds(&pose(Figure::Board, 0.7, 1.0, 1.0));
        assert!(min.abs_diff_eq(vec3(-0.35, 0.75, -0.01), 1e-5), "{min}");
        assert!(max.abs_diff_eq(vec3(0.35, 2.55, 0.01), 1e-5), "{max}");
    }

    #[test]
    fn a_level_ray_through_a_robots_axis_meets_it_from_chest_to_eye_height() {
        for (kind, step) in RobotKind::ALL.into_iter().flat_map(|kind| (0..32).map(move |step| (kind, step)))
        {
            let pose = pose(Figure::Robot(kind), 0.0, step as f32 * 0.2, (step % 2) as f32);
            for height in [1.1, 1.2, 1.3, 1.4, 1.5, 1.6, EYE_HEIGHT] {
                let holds = |part: Part| {
                    (part.rotation.inverse() * (Vec3::Y * height - part.centre)).abs().cmple(part.half).all()
                };
                assert!(parts(&pose).any(holds), "{pose:?} at {height} m");
            }
        }
    }

    #[test]
    fn every_pose_stays_within_reach() {
        for figure in RobotKind::ALL.map(Figure::Robot).into_iter().chain([Figure::Player, Figure::Board]) {
            for (pitch, stride) in (-8..=8).flat_map(|pitch| (0..32).map(move |stride| (pitch, stride))) {
                let pose = pose(figure, pitch as f32 * 0.2, stride as f32 * 0.2, 1.0);
                assert!(corners(&pose).all(|corner| corner.distance(Vec3::Y * 0.9) <= REACH), "{pose:?}");
            }
        }
    }
}
