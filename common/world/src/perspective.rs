//! The three cameras, and where a shot starts in each.
//!
//! A shot runs along the player's aim from a point that depends only on their eye, their aim and the walls. The
//! server works that point out for itself, so every way of compensating serves every camera.

use farshot_protocol::picture::Aim;
use farshot_protocol::variables::Perspective;
use glam::Vec3;

use crate::ballistics;
use crate::terrain::Terrain;
use crate::timeline::Target;

/// Metres to the right of the eye, which takes the player's own figure out from under the crosshair.
const SHOULDER: f32 = 0.7;
/// Metres from the shoulder back to the third-person camera.
const BOOM: f32 = 2.6;
/// Metres kept between the camera and what it backs into, so that the near plane cuts nothing open.
const CLEARANCE: f32 = 0.25;
/// Metres from the eye within which a camera would see only the inside of the player's own figure.
pub const INSIDE: f32 = 0.6;
/// A level shot from the eye would meet only heads. This brings it down to the chest, still over low cover.
const CHEST_DROP: f32 = 0.3;
/// Steep enough to see over the walls, with enough slant to tell the figures apart.
const OVERHEAD: Aim = Aim { yaw: 0.0, pitch: -1.2 };
/// Metres from the player, at which the default field of view takes in a room's width.
const OVERHEAD_DISTANCE: f32 = 15.0;

pub fn shot_origin(perspective: Perspective, terrain: &Terrain, eye: Vec3, aim: Aim) -> Vec3 {
    match perspective {
        Perspective::FirstPerson => eye,
        Perspective::ThirdPerson => {
            let right = aim.rotation() * Vec3::X;
            eye + right * terrain.sweep(eye, right, SHOULDER, CLEARANCE)
        }
        Perspective::Overhead => eye - Vec3::Y * CHEST_DROP,
    }
}

/// Where the camera is and where it looks. The third-person camera lies on the shot's
/// line, in front of any wall or body behind the player, so that the crosshair covers only what can be hit.
pub fn camera(
    perspective: Perspective,
    terrain: &Terrain,
    bodies: impl Iterator<Item = Target>,
    eye: Vec3,
    aim: Aim,
) -> (Vec3, Aim) {
    let origin = shot_origin(perspective, terrain, eye, aim);
    match perspective {
        Perspective::FirstPerson => (origin, aim),
        Perspective::ThirdPerson => {
            let back = -aim.direction();
            let body = ballistics::trace(terrain, bodies, origin, back).end.distance(origin) - CLEARANCE;
            // With no room at the shoulder the player's head would hide the crosshair, so the camera comes in.
            let boom = BOOM * (origin.distance(eye) / SHOULDER).powi(2);
            // Just under the clearance, as the shoulder may already be that near a wall.
            let wall = terrain.sweep(origin, back, boom, 0.8 * CLEARANCE);
            let boom = wall.min(body);
            (if boom > INSIDE { origin + back * boom } else { origin }, aim)
        }
        Perspective::Overhead => (origin - OVERHEAD.direction() * OVERHEAD_DISTANCE, OVERHEAD),
    }
}
