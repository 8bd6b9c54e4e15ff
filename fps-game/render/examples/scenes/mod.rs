//! Staged scenes of both modes, for timing and for looking at.

use std::iter::empty;
use std::time::Duration;

use farshot_protocol::picture::Aim;
use farshot_protocol::variables::Perspective;
use farshot_world::map::{Block, Map, PlacedRoom, Rooms};
use farshot_world::perspective;
use farshot_world::pose::{EYE_HEIGHT, Figure, Pose, RobotKind};
use farshot_world::scene::{
    ActivePowerUp, Actor, Camera, HeldWeapon, Hud, Impact, Kill, Pickup, PowerUp, Projectile, RampageHud,
    Scene, Shot, Wreck,
};
use farshot_world::terrain::Terrain;
use glam::{Vec3, vec3};

pub const PERSPECTIVES: [Perspective; 3] =
    [Perspective::FirstPerson, Perspective::ThirdPerson, Perspective::Overhead];

const fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// A player between the arena's spawn and gate who looks along `yaw`, with one opponent.
pub fn deathmatch(perspective: Perspective, yaw: f32) -> Scene {
    let own = running(Figure::Player, Vec3::NEG_Z * 3.0, yaw, yaw);
    let kill = |killer: &str, victim: &str| Kill {
        killer: killer.into(),
        victim: victim.into(),
        own: killer == "Player",
        age: millis(900),
    };
    Scene {
        actors: vec![Actor::new(running(Figure::Player, vec3(-1.0, 0.0, -9.0), 3.6, yaw + 1.0), 1)],
        hud: Hud {
            health: 72,
            ammunition: Some((18, 25)),
            kills: 3,
            rival_kills: 2,
            time_left: Some(millis(83_000)),
            kill_feed: vec![kill("Bot", "Player"), kill("Player", "Bot")],
            ..Hud::default()
        },
        ..seen_by(own, perspective, Map::arena().blocks.into_iter())
    }
}

/// Five rooms and their robots. Whichever way the player looks, five more robots are in view with their
/// bolts, and so are a hit, a wreck and both power-ups.
pub fn rampage(rooms: &Rooms, perspective: Perspective, yaw: f32) -> Scene {
    let own = running(Figure::Player, vec3(3.2, 0.0, 1.2), yaw, yaw + 1.0);
    let aim = own.aim.rotation();
    let (eye, at) =
        (own.feet + Vec3::Y * EYE_HEIGHT, |right, ahead: f32| own.feet + aim * vec3(right, 0.0, -ahead));
    let robot = |id: u32, kind, feet: Vec3| {
        let pose = running(Figure::Robot(kind), feet, Aim::along(own.feet - feet).yaw, yaw * 9.0 + id as f32);
        Actor { id, ..Actor::new(pose, 0) }
    };
    let places = [at(-2.4, 5.5), at(2.6, 4.2), at(0.0, 6.0), at(6.0, 8.0), at(-6.5, 8.0)];
    let attackers = places.into_iter().zip(RobotKind::ALL.into_iter().cycle());
    let rooms = chain(rooms, 5);
    let waiting = rooms.iter().skip(1).flat_map(PlacedRoom::robots).map(|spawn| (spawn.feet, spawn.kind));
    let bolt = |(feet, id): (Vec3, u32)| {
        let from = feet + Vec3::Y * 1.3;
        let velocity = (eye + aim * Vec3::X * (id as f32 - 1.6) - Vec3::Y * 0.5 - from).normalize() * 20.0;
        Projectile { id, position: from + velocity * 0.13, velocity, age: millis(130) }
    };
    let end = at(0.0, 5.7) + Vec3::Y * EYE_HEIGHT;
    let active = |kind, left| ActivePowerUp { kind, left: millis(left), total: millis(10_000) };
    Scene {
        actors: attackers.chain(waiting).zip(10..).map(|((feet, kind), id)| robot(id, kind, feet)).collect(),
        wrecks: vec![Wreck { actor: robot(1, RobotKind::Runner, at(-4.4, 6.5)), age: millis(200) }],
        shots: vec![Shot { id: 0, own: true, origin: eye, end, impact: Impact::Body, age: millis(70) }],
        projectiles: places.into_iter().zip(0..).map(bolt).collect(),
        pickups: [(PowerUp::Speed, at(-1.1, 4.4)), (PowerUp::Damage, at(3.6, 4.6))]
            .map(|(kind, position)| Pickup { id: 0, kind, position, age: millis(2000) })
            .into(),
        aim_line: (perspective == Perspective::Overhead).then_some([eye, end]),
        hud: Hud {
            time_left: Some(millis(42_000)),
            on_target: true,
            since_damaged: Some(millis(400)),
            damage_yaw: Some(yaw + 2.0),
            rampage: Some(RampageHud {
                points: 1260,
                change: Some((50, millis(70))),
                power_ups: vec![active(PowerUp::Speed, 7000), active(PowerUp::Damage, 3000)],
                since_pickup: None,
            }),
            ..Hud::default()
        },
        rooms: rooms.clone(),
        ..seen_by(own, perspective, rooms[0].blocks())
    }
}

/// Rooms in a row along −Z, each joined to the one before.
fn chain(rooms: &Rooms, count: u32) -> Vec<PlacedRoom> {
    let mut chain: Vec<PlacedRoom> = Vec::new();
    let facing = |room: &PlacedRoom, outward| {
        room.doorways().enumerate().find(|(_, doorway)| doorway.outward == outward)
    };
    for (id, template) in (0..count).zip(rooms.templates.iter().cycle()) {
        let turned = |quarter_turns| PlacedRoom {
            id,
            template: template.clone(),
            origin: Vec3::ZERO,
            quarter_turns,
            open: 0,
        };
        let leads_on = |room: &PlacedRoom| facing(room, Vec3::Z).and(facing(room, Vec3::NEG_Z)).is_some();
        let Some(mut room) = (0..4).map(turned).find(leads_on) else { continue };
        if let Some(last) = chain.last_mut()
            && let Some(((exit, there), (entrance, here))) =
                facing(last, Vec3::NEG_Z).zip(facing(&room, Vec3::Z))
        {
            last.open |= 1 << exit;
            (room.open, room.origin) = (1 << entrance, there.centre - here.centre);
        }
        chain.push(room);
    }
    chain
}

fn running(figure: Figure, feet: Vec3, yaw: f32, stride: f32) -> Pose {
    Pose { figure, feet, aim: Aim { yaw, pitch: 0.0 }, stride, pace: 1.0 }
}

fn seen_by(own: Pose, perspective: Perspective, blocks: impl Iterator<Item = Block>) -> Scene {
    let (terrain, eye) = (Terrain::of(blocks), own.feet + Vec3::Y * EYE_HEIGHT);
    let (eye, aim) = perspective::camera(perspective, &terrain, empty(), eye, own.aim);
    Scene {
        own: (perspective != Perspective::FirstPerson).then(|| Actor::new(own, 0)),
        weapon: Some(HeldWeapon { since_fired: None, reloading: None, stride: own.stride, pace: 1.0 }),
        ..Scene::new(Camera { eye, aim, field_of_view: 90_f32.to_radians(), perspective })
    }
}
