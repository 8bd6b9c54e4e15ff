//! One frame as a player sees it. The game builds it, and the renderer draws it without further state.

use std::time::Duration;

use farshot_protocol::picture::Aim;
use farshot_protocol::variables::{Perspective, TextureQuality};
use glam::Vec3;

use crate::map::PlacedRoom;
use crate::pose::Pose;

#[derive(Clone, Debug)]
pub struct Scene {
    pub camera: Camera,
    /// Rampage's rooms, whose templates are those of the map.
    pub rooms: Vec<PlacedRoom>,
    /// The player's own figure, when the camera is outside it.
    pub own: Option<Actor>,
    /// Every other living body, exactly as a shot in this frame would be judged.
    pub actors: Vec<Actor>,
    /// Bodies that have just died. They cannot be hit.
    pub wrecks: Vec<Wreck>,
    pub shots: Vec<Shot>,
    pub projectiles: Vec<Projectile>,
    pub pickups: Vec<Pickup>,
    /// For the overhead camera, which has no crosshair: from the player to where a shot would end.
    pub aim_line: Option<[Vec3; 2]>,
    /// `None` while the player is dead. Only the first-person camera shows the weapon itself.
    pub weapon: Option<HeldWeapon>,
    pub hud: Hud,
    pub rewind: Option<RewindView>,
    /// Whether the top-left 64×64 pixels are white or black; `None` leaves them alone.
    pub latency_patch: Option<bool>,
    pub textures: TextureQuality,
    /// The side in pixels of the blocks that the world is drawn in. 1 is off.
    pub pixel_filter: u32,
}

impl Scene {
    /// Nothing but the map, in full detail.
    pub fn new(camera: Camera) -> Self {
        Self {
            camera,
            rooms: Vec::new(),
            own: None,
            actors: Vec::new(),
            wrecks: Vec::new(),
            shots: Vec::new(),
            projectiles: Vec::new(),
            pickups: Vec::new(),
            aim_line: None,
            weapon: None,
            hud: Hud::default(),
            rewind: None,
            latency_patch: None,
            textures: TextureQuality::High,
            pixel_filter: 1,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Camera {
    /// Where the camera is, which is the player's eye only in first person.
    pub eye: Vec3,
    /// Where the camera looks. The crosshair is in the middle of the picture.
    pub aim: Aim,
    /// Radians across the visible width.
    pub field_of_view: f32,
    pub perspective: Perspective,
}

impl Camera {
    pub fn first_person(eye: Vec3, aim: Aim, field_of_view: f32) -> Self {
        Self { eye, aim, field_of_view, perspective: Perspective::FirstPerson }
    }

    /// The focal length in pixels of a picture whose visible part is `width` wide.
    pub fn focal(&self, width: u32) -> f32 {
        width as f32 / 2.0 / (self.field_of_view / 2.0).tan()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Actor {
    /// The same in every frame of one body, and in its wreck.
    pub id: u32,
    pub pose: Pose,
    /// Picks a player's colour.
    pub slot: u8,
    /// Makes it flash.
    pub since_hit: Option<Duration>,
}

impl Actor {
    /// An unhurt body whose id is its slot.
    pub fn new(pose: Pose, slot: u8) -> Self {
        Self { id: slot.into(), pose, slot, since_hit: None }
    }
}

/// A robot's bolt in flight.
#[derive(Clone, Copy, Debug)]
pub struct Projectile {
    /// The same in every frame of its flight.
    pub id: u32,
    pub position: Vec3,
    /// In metres per second.
    pub velocity: Vec3,
    pub age: Duration,
}

/// A power-up that waits to be collected.
#[derive(Clone, Copy, Debug)]
pub struct Pickup {
    /// The same in every frame until it is taken.
    pub id: u32,
    pub kind: PowerUp,
    /// The point on the floor above which it hovers.
    pub position: Vec3,
    /// Turns and bobs it.
    pub age: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PowerUp {
    Speed,
    Damage,
}

#[derive(Clone, Copy, Debug)]
pub struct Wreck {
    pub actor: Actor,
    pub age: Duration,
}

/// A ray that the server judged, for its tracer, impact and (if another player's) muzzle flash.
#[derive(Clone, Copy, Debug)]
pub struct Shot {
    /// The same in every frame that shows it.
    pub id: u32,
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
    /// The yaw in the world, in radians, along which the player would face the source of the last damage.
    pub damage_yaw: Option<f32>,
    /// Whether a shot now would hit, which colours the crosshair and the aim line.
    pub on_target: bool,
    /// Oldest first. The renderer shows the last few for a few seconds each.
    pub kill_feed: Vec<Kill>,
    /// Takes the place of health, ammunition and kills.
    pub rampage: Option<RampageHud>,
    /// One short line, such as "Respawning" or "Waiting for an opponent".
    pub banner: Option<String>,
    /// Empty unless the scoreboard is open. Best first.
    pub scoreboard: Vec<ScoreRow>,
}

#[derive(Clone, Debug)]
pub struct Kill {
    pub killer: String,
    pub victim: String,
    /// Whether the player is the killer.
    pub own: bool,
    pub age: Duration,
}

#[derive(Clone, Debug, Default)]
pub struct RampageHud {
    pub points: i32,
    /// The latest change in points, and its age.
    pub change: Option<(i32, Duration)>,
    pub power_ups: Vec<ActivePowerUp>,
    pub since_pickup: Option<Duration>,
}

#[derive(Clone, Copy, Debug)]
pub struct ActivePowerUp {
    pub kind: PowerUp,
    pub left: Duration,
    /// How long it lasts in all.
    pub total: Duration,
}

#[derive(Clone, Debug)]
pub struct ScoreRow {
    pub name: String,
    pub own: bool,
    pub kills: u32,
    pub deaths: u32,
    /// In a rampage, where nobody dies, these take the place of deaths.
    pub points: Option<i32>,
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
