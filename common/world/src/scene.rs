//! One frame as a player sees it. The game builds it, and the renderer draws it without further state.

use std::time::Duration;

use farshot_protocol::picture::Aim;
use glam::Vec3;

use crate::pose::Pose;

#[derive(Clone, Debug)]
pub struct Scene {
    pub camera: Camera,
    /// Every other living body, exactly as a shot in this frame would be judged.
    pub actors: Vec<Actor>,
    /// Bodies that have just died. They cannot be hit.
    pub wrecks: Vec<Wreck>,
    pub shots: Vec<Shot>,
    /// `None` while the player is dead.
    pub weapon: Option<HeldWeapon>,
    pub hud: Hud,
    pub rewind: Option<RewindView>,
    /// Whether the top-left 64×64 pixels are white or black; `None` leaves them alone.
    pub latency_patch: Option<bool>,
}

#[derive(Clone, Copy, Debug)]
pub struct Camera {
    pub eye: Vec3,
    pub aim: Aim,
    /// Radians across the visible width.
    pub field_of_view: f32,
}

impl Camera {
    /// The focal length in pixels of a picture whose visible part is `width` wide.
    pub fn focal(&self, width: u32) -> f32 {
        width as f32 / 2.0 / (self.field_of_view / 2.0).tan()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Actor {
    pub pose: Pose,
    /// Picks the colour.
    pub slot: u8,
}

#[derive(Clone, Copy, Debug)]
pub struct Wreck {
    pub actor: Actor,
    pub age: Duration,
}

/// A ray that the server judged, for its tracer, impact and (if another player's) muzzle flash.
#[derive(Clone, Copy, Debug)]
pub struct Shot {
    pub own: bool,
    /// The shooter's eye.
    pub origin: Vec3,
    pub end: Vec3,
    pub impact: Impact,
    pub age: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Impact {
    Nothing,
    Wall { normal: Vec3 },
    Body,
}

#[derive(Clone, Copy, Debug)]
pub struct HeldWeapon {
    pub since_fired: Option<Duration>,
    /// From 0 to 1 during a reload.
    pub reloading: Option<f32>,
    /// The player's own running cycle, as in [`Pose`].
    pub stride: f32,
    pub pace: f32,
}

#[derive(Clone, Debug, Default)]
pub struct Hud {
    /// From 0 to 100.
    pub health: u8,
    /// Rounds in the clip and its size; `None` for an endless clip.
    pub ammunition: Option<(u8, u8)>,
    pub kills: u32,
    /// The most kills that any other player has.
    pub rival_kills: u32,
    /// `None` while no round is being timed.
    pub time_left: Option<Duration>,
    /// The half-angle of the weapon's cone in radians, which opens the crosshair.
    pub spread: f32,
    pub since_hit: Option<Duration>,
    pub since_kill: Option<Duration>,
    pub since_damaged: Option<Duration>,
    /// One short line, such as "Respawning" or "Waiting for an opponent".
    pub banner: Option<String>,
    /// Empty unless the scoreboard is open. Best first.
    pub scoreboard: Vec<ScoreRow>,
}

#[derive(Clone, Debug)]
pub struct ScoreRow {
    pub name: String,
    pub own: bool,
    pub kills: u32,
    pub deaths: u32,
    pub shots: u32,
    pub hits: u32,
}

/// The player's last shot: its target as the picture showed it, as the server judged it, and as the server
/// had it at the moment of the verdict.
#[derive(Clone, Debug)]
pub struct RewindView {
    /// `None` until a shot has been fired with a target in the world.
    pub ghosts: Option<Ghosts>,
    /// Such as "basic: miss by 0.41 m, judged 92 ms early".
    pub caption: String,
}

#[derive(Clone, Copy, Debug)]
pub struct Ghosts {
    pub shown: Pose,
    pub judged: Pose,
    pub now: Pose,
    pub origin: Vec3,
    pub end: Vec3,
}
