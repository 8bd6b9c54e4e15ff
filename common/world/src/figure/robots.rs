//! The three robots. Aim in rampage is level, so each is solid on its axis from chest to eye height.

use std::f32::consts::PI;

use glam::{Quat, Vec3, vec3};

use super::PartKind::{Armour, Chest, Eye, Foot, Frame, Pack, Rifle};
use super::{Joint, Part};
use crate::pose::{Pose, RobotKind};

pub fn muzzle(kind: RobotKind) -> Vec3 {
    match kind {
        RobotKind::Turret => vec3(0.0, 1.4, -0.95),
        RobotKind::Runner => vec3(0.0, 1.25, -0.7),
        RobotKind::Brute => vec3(0.52, 1.15, -0.75),
    }
}

/// A wide head on a post. Only the head turns.
pub fn turret(head: Joint) -> [Part; 10] {
    let base = Joint { rotation: Quat::IDENTITY, ..head };
    [
        base.part(Foot, vec3(0.0, 0.08, 0.0), vec3(0.42, 0.08, 0.42)),
        base.part(Armour, vec3(0.0, 0.36, 0.0), vec3(0.26, 0.2, 0.26)),
        base.part(Frame, vec3(0.0, 0.8, 0.0), vec3(0.12, 0.26, 0.12)),
        head.part(Frame, vec3(0.0, 1.13, 0.0), vec3(0.24, 0.09, 0.2)),
        head.part(Armour, vec3(0.0, 1.5, 0.0), vec3(0.3, 0.3, 0.32)),
        head.part(Eye, vec3(0.0, 1.64, -0.32), vec3(0.22, 0.06, 0.025)),
        head.part(Pack, vec3(-0.39, 1.45, 0.04), vec3(0.09, 0.19, 0.24)),
        head.part(Pack, vec3(0.39, 1.45, 0.04), vec3(0.09, 0.19, 0.24)),
        head.part(Rifle, vec3(0.0, 1.4, -0.44), vec3(0.11, 0.1, 0.12)),
        head.part(Rifle, muzzle(RobotKind::Turret) + Vec3::Z * 0.2, vec3(0.05, 0.05, 0.2)),
    ]
}

/// A finned pod on a bird's legs, which leans into its run.
pub fn runner(body: Joint, pose: &Pose) -> [Part; 12] {
    let bounce = 0.03 * pose.pace * (2.0 * pose.stride).cos();
    let pod = body.bend(vec3(0.0, 1.4 + bounce, 0.0), -0.18 * pose.pace);
    let leg = |side: f32, phase: f32| {
        let swing = pose.pace * 0.7 * phase.sin();
        let fold = pose.pace * 0.6 * phase.cos().max(0.0);
        let hip = body.bend(vec3(side * 0.23, 1.1, 0.0), swing - 0.5 - fold / 2.0);
        let knee = hip.bend(Vec3::NEG_Y * 0.58, 1.0 + fold);
        let ankle = knee.bend(Vec3::NEG_Y * 0.58, -0.5 - swing - fold / 2.0);
        [
            hip.part(Armour, Vec3::NEG_Y * 0.27, vec3(0.065, 0.33, 0.1)),
            knee.part(Frame, Vec3::NEG_Y * 0.29, vec3(0.045, 0.3, 0.05)),
            ankle.part(Foot, vec3(0.0, -0.04, -0.08), vec3(0.08, 0.04, 0.2)),
        ]
    };
    let [left, right] = [leg(-1.0, pose.stride), leg(1.0, pose.stride + PI)];
    [
        pod.part(Armour, vec3(0.0, 0.07, 0.0), vec3(0.27, 0.25, 0.36)),
        pod.part(Eye, vec3(0.0, 0.13, -0.36), vec3(0.11, 0.1, 0.03)),
        pod.limb(Pack, vec3(-0.24, 0.2, 0.1), vec3(-0.42, 0.55, 0.42), 0.045),
        pod.limb(Pack, vec3(0.24, 0.2, 0.1), vec3(0.42, 0.55, 0.42), 0.045),
        body.part(Frame, vec3(0.0, 1.14, 0.0), vec3(0.18, 0.16, 0.16)),
        body.part(Rifle, muzzle(RobotKind::Runner) + Vec3::Z * 0.26, vec3(0.045, 0.045, 0.26)),
        left[0],
        left[1],
        left[2],
        right[0],
        right[1],
        right[2],
    ]
}

/// A broad hulk on short legs, with a cannon for one arm and a fist on the other.
pub fn brute(body: Joint, pose: &Pose) -> [Part; 14] {
    let swing = pose.pace * 0.6 * pose.stride.sin();
    let hulk = Joint { rotation: body.rotation * Quat::from_rotation_y(swing * 0.2), ..body };
    let arm = hulk.bend(vec3(-0.54, 1.5, 0.0), -swing);
    let leg = |side: f32| {
        let hip = body.bend(vec3(side * 0.22, 0.8, 0.0), -side * swing);
        [
            hip.part(Frame, Vec3::NEG_Y * 0.22, vec3(0.11, 0.24, 0.12)),
            hip.part(Armour, vec3(0.0, -0.61, -0.03), vec3(0.16, 0.19, 0.21)),
        ]
    };
    let [left, right] = [leg(-1.0), leg(1.0)];
    [
        hulk.part(Chest, vec3(0.0, 1.34, 0.0), vec3(0.38, 0.33, 0.28)),
        hulk.part(Frame, vec3(0.0, 1.72, -0.08), vec3(0.17, 0.1, 0.2)),
        hulk.part(Eye, vec3(0.0, 1.73, -0.28), vec3(0.14, 0.045, 0.02)),
        hulk.part(Armour, vec3(-0.53, 1.58, 0.0), vec3(0.16, 0.17, 0.24)),
        hulk.part(Armour, vec3(0.53, 1.58, 0.0), vec3(0.16, 0.17, 0.24)),
        body.part(Frame, vec3(0.0, 0.89, 0.0), vec3(0.27, 0.14, 0.18)),
        arm.part(Frame, Vec3::NEG_Y * 0.25, vec3(0.08, 0.2, 0.08)),
        arm.part(Armour, Vec3::NEG_Y * 0.58, vec3(0.14, 0.16, 0.15)),
        hulk.part(Frame, vec3(0.52, 1.33, 0.0), vec3(0.08, 0.12, 0.08)),
        hulk.part(Rifle, muzzle(RobotKind::Brute) + Vec3::Z * 0.45, vec3(0.12, 0.12, 0.45)),
        left[0],
        left[1],
        right[0],
        right[1],
    ]
}
