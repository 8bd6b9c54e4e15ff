//! The duel's target, which the server moves along its course.

use farshot_protocol::messages::Course;
use farshot_protocol::picture::Aim;
use farshot_protocol::snapshot::{ActorState, Body, Kind, Life, MOST_PLAYERS, Slot, to_millimetres};
use farshot_world::movement::RUN_SPEED;
use farshot_world::{DUEL_DISTANCE, FULL_HEALTH};
use glam::{Quat, Vec3};

/// Above every player's.
const SLOT: Slot = Slot(MOST_PLAYERS as u8);

/// The board after `seconds`. The shooter starts at the origin and looks along −Z.
pub(crate) fn board(course: Course, seconds: f64) -> ActorState {
    let travelled = seconds * f64::from(RUN_SPEED);
    let ahead = Vec3::NEG_Z * DUEL_DISTANCE;
    let (feet, yaw) = match course {
        Course::Still => (ahead, 0.0),
        Course::Shuttle { reach } => {
            let along = (travelled % f64::from(4.0 * reach)) as f32;
            (ahead + Vec3::X * (reach - (along - 2.0 * reach).abs()), 0.0)
        }
        Course::Circle => {
            let yaw = -(travelled / f64::from(DUEL_DISTANCE) % std::f64::consts::TAU) as f32;
            (Quat::from_rotation_y(yaw) * ahead, yaw)
        }
    };
    let body =
        Body { feet: to_millimetres(feet), heading: Aim { yaw, pitch: 0.0 }.into(), ..Body::default() };
    ActorState {
        slot: SLOT,
        body,
        life: Life(0),
        health: FULL_HEALTH,
        kind: Kind::Board,
        ..ActorState::default()
    }
}
