//! The one movement function. Its state is whole millimetres before and after each step, so a snapshot holds
//! it exactly, and a prediction either equals the server's result or is plainly wrong.

use farshot_protocol::messages::Command;
use farshot_protocol::picture::Aim;
use farshot_protocol::snapshot::{Body, Haste, Momentum, to_metres, to_millimetres};
use farshot_protocol::time::TickRate;
use glam::{IVec3, Quat, Vec3};
use rapier3d::control::{CharacterLength, KinematicCharacterController};
use rapier3d::prelude::{Cuboid, Pose};

use crate::map::Spawn;
use crate::pose::{BODY_HEIGHT, BODY_RADIUS, EYE_HEIGHT};
use crate::terrain::Terrain;

/// Metres a second, like the other figures of Unity's FPS Sample below.
pub const RUN_SPEED: f32 = 6.0;
pub const SPRINT_SPEED: f32 = 8.0;
/// What the rampage's speed power-up adds.
const HASTE_SPEED: f32 = 4.0;
const GRAVITY: f32 = 18.0;
const JUMP_HEIGHT: f32 = 1.0;
/// Full speed in a tenth of a second: crisp, but with a change of direction that can be seen coming.
pub const GROUND_ACCELERATION: f32 = 60.0;
const AIR_ACCELERATION: f32 = 15.0;
const STEP_HEIGHT: f32 = 0.3;
/// The gap that the controller keeps around the body, far above the millimetre of rounding.
const SKIN: f32 = 0.02;
/// Beyond the gap within which the controller heeds a block, and short of the floor a step below.
const CLEARANCE: f32 = 0.1;
/// Metres covered by one cycle of the legs.
const STRIDE_LENGTH: f32 = 3.2;
/// Just short of straight up, where yaw loses its meaning.
pub const PITCH_LIMIT: f32 = 1.5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mover {
    pub body: Body,
    pub momentum: Momentum,
}

impl Mover {
    pub fn at(spawn: &Spawn) -> Self {
        let heading = Aim { yaw: spawn.yaw, pitch: 0.0 }.into();
        Self {
            body: Body { feet: to_millimetres(spawn.feet), heading, ..Body::default() },
            momentum: Momentum { grounded: true, ..Momentum::default() },
        }
    }

    pub fn eye(&self) -> Vec3 {
        to_metres(self.body.feet) + Vec3::Y * EYE_HEIGHT
    }

    #[must_use]
    pub fn step(&self, terrain: &Terrain, command: &Command, rate: TickRate) -> Self {
        let Haste { starts_in, ends_in } = self.momentum.haste;
        let speed = if command.sprint { SPRINT_SPEED } else { RUN_SPEED };
        let speed = if starts_in == 0 && ends_in > 0 { speed + HASTE_SPEED } else { speed };
        let mut next = self.step_at(speed, terrain, command, rate);
        next.momentum.haste =
            Haste { starts_in: starts_in.saturating_sub(1), ends_in: ends_in.saturating_sub(1) };
        next
    }

    /// A step at `speed` metres a second, whatever the sprint key says.
    #[must_use]
    pub fn step_at(&self, speed: f32, terrain: &Terrain, command: &Command, rate: TickRate) -> Self {
        let seconds = rate.period().as_secs_f32();
        let grounded = self.momentum.grounded;
        let before = to_metres(self.momentum.velocity);

        let wish = Vec3::new(command.right.signum().into(), 0.0, (-command.forward.signum()).into());
        let yaw = if command.screen_relative { 0.0 } else { Aim::from(command.heading).yaw };
        let wish = Quat::from_rotation_y(yaw) * wish.normalize_or_zero() * speed;
        let acceleration = if grounded { GROUND_ACCELERATION } else { AIR_ACCELERATION };
        let mut velocity = before.with_y(0.0).move_towards(wish, acceleration * seconds);
        let mut desired = velocity * seconds;
        if !grounded || command.jump {
            let rising = if grounded { (2.0 * GRAVITY * JUMP_HEIGHT).sqrt() } else { before.y };
            velocity.y = rising - GRAVITY * seconds;
            desired.y = (rising + velocity.y) / 2.0 * seconds;
        }

        let body = Body { heading: command.heading, pace: 0, ..self.body };
        if grounded && desired == Vec3::ZERO {
            return Self { body, momentum: Momentum { velocity: IVec3::ZERO, ..self.momentum } };
        }
        let feet = to_metres(body.feet);
        let mut moved = slide(terrain, feet, desired, seconds);
        let reach = if grounded { STEP_HEIGHT } else { 0.0 };
        let lowest = feet + moved - Vec3::Y * reach;
        let floor =
            terrain.floor(lowest, feet.y + STEP_HEIGHT, BODY_RADIUS - SKIN).filter(|_| velocity.y <= 0.0);
        if let Some(floor) = floor {
            moved.y = floor - feet.y;
        }
        let grounded = floor.is_some();
        let ground_covered = moved.with_y(0.0).length();
        if ground_covered < desired.with_y(0.0).length() - 1e-3 {
            velocity = (moved / seconds).with_y(velocity.y);
        }
        if grounded || (desired.y > 0.0 && moved.y < desired.y / 2.0) {
            velocity.y = 0.0;
        }
        let body = Body {
            feet: body.feet + to_millimetres(moved),
            stride: body.stride.wrapping_add((ground_covered / STRIDE_LENGTH * 256.0).round() as u8),
            pace: (ground_covered / seconds / SPRINT_SPEED * 255.0).round() as u8,
            ..body
        };
        Self { body, momentum: Momentum { velocity: to_millimetres(velocity), grounded, ..self.momentum } }
    }
}

/// How far a body at `feet` gets of `desired`. The box that collides starts a step above the feet: the floor
/// then never rubs against it, which would make its speed uneven, and low steps pass beneath.
fn slide(terrain: &Terrain, feet: Vec3, desired: Vec3, seconds: f32) -> Vec3 {
    let controller = KinematicCharacterController {
        offset: CharacterLength::Absolute(SKIN),
        snap_to_ground: None,
        ..KinematicCharacterController::default()
    };
    let half = Vec3::new(BODY_RADIUS, (BODY_HEIGHT - STEP_HEIGHT) / 2.0, BODY_RADIUS);
    let centre = Pose::from_translation(feet + Vec3::Y * (STEP_HEIGHT + half.y));
    // Most steps are in the open, where the controller would take ten times as long to find nothing.
    if terrain.is_empty_around(centre.translation, half + desired.abs() + CLEARANCE) {
        return desired;
    }
    controller
        .move_shape(seconds, &terrain.queries(), &Cuboid::new(half - SKIN), &centre, desired, |_| {})
        .translation
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroU16;

    use farshot_protocol::snapshot::Heading;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::map::Map;

    const RATE: TickRate = TickRate(NonZeroU16::new(60).unwrap());

    fn walk(map: &Map, commands: impl Iterator<Item = Command>) -> Vec<Vec3> {
        let terrain = Terrain::new(map);
        let step = |mover: &mut Mover, command| {
            *mover = mover.step(&terrain, &command, RATE);
            Some(to_metres(mover.body.feet))
        };
        commands.scan(Mover::at(&map.spawns[0]), step).collect()
    }

    #[test]
    fn running_and_sprinting_hold_their_speed_on_every_tick() {
        for (sprint, speed) in [(false, RUN_SPEED), (true, SPRINT_SPEED)] {
            let path = walk(
                &Map::range(),
                std::iter::repeat_n(Command { right: 1, sprint, ..Default::default() }, 200),
            );
            for pair in path[10..].windows(2) {
                assert!((pair[1] - pair[0]).abs_diff_eq(Vec3::X * speed / 60.0, 0.002), "{pair:?}");
            }
        }
    }

    #[test]
    fn a_jump_rises_one_metre_and_lands() {
        let path = walk(&Map::range(), (0..60).map(|tick| Command { jump: tick == 0, ..Default::default() }));
        let peak = path.iter().map(|feet| feet.y).fold(0.0, f32::max);
        assert!((peak - JUMP_HEIGHT).abs() < 0.01, "{peak}");
        assert!(path[59].y.abs() < 0.005, "{}", path[59]);
    }

    #[test]
    fn random_play_never_leaves_the_arena_or_enters_a_block() {
        let map = Map::arena();
        let mut random = rand_pcg::Pcg32::seed_from_u64(5);
        let commands = (0..600).flat_map(|_| {
            let heading = Heading { yaw: random.random(), pitch: 0 };
            let (jump, sprint) = (random.random_bool(0.3), random.random());
            std::iter::repeat_n(Command { heading, forward: 1, jump, sprint, ..Default::default() }, 40)
        });
        for feet in walk(&map, commands) {
            let chest = feet + Vec3::Y * 0.9;
            assert!(
                feet.y > -0.02 && feet.x.abs() < map.half_size.x && feet.z.abs() < map.half_size.y,
                "{feet}"
            );
            let gap = |block: &crate::map::Block| chest.distance(chest.clamp(block.min, block.max));
            assert!(map.blocks.iter().all(|block| gap(block) > BODY_RADIUS - 0.05), "{feet}");
        }
    }
}
