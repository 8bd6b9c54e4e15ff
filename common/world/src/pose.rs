//! Where a body is and how it is held: everything that its hit shapes and its picture depend on.

use farshot_protocol::picture::Aim;
use glam::Vec3;
use serde::Deserialize;

pub const EYE_HEIGHT: f32 = 1.65;
pub const BODY_HEIGHT: f32 = 1.8;
/// Half the width of the box that collides with the map.
pub const BODY_RADIUS: f32 = 0.35;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Figure {
    Player,
    /// The duel's target: a board 0.7 m wide and 1.8 m tall, centred at eye height.
    Board,
    Robot(RobotKind),
}

/// The jitter study's three robots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RobotKind {
    /// Grey, and fixed to the floor.
    Turret,
    /// Red, the faster chaser.
    Runner,
    /// Orange, the slower chaser.
    Brute,
}

impl RobotKind {
    pub const ALL: [Self; 3] = [Self::Turret, Self::Runner, Self::Brute];
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub figure: Figure,
    pub feet: Vec3,
    pub aim: Aim,
    /// The phase of the running cycle, in radians.
    pub stride: f32,
    /// How far the limbs swing: 0 standing, 1 running.
    pub pace: f32,
}
