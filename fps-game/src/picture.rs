//! The current frame: the scene that the player sees, and the ticket that says what it showed.

use std::time::Duration;

use farshot_protocol::frame::FrameStamp;
use farshot_protocol::input::Button;
use farshot_protocol::level::ThingKind;
use farshot_protocol::snapshot::{ActorState, View, to_metres};
use farshot_protocol::ticket::Ticket;
use farshot_protocol::time::Time;
use farshot_protocol::variables::Perspective;
use farshot_world::pose::{EYE_HEIGHT, Pose};
use farshot_world::scene::{Actor, Camera, HeldWeapon, Hud, Pickup, PowerUp, Projectile, Scene};
use farshot_world::{ballistics, perspective, timeline};
use glam::Vec3;

use crate::game::{Game, Showing};
use crate::hud::Standings;

impl Game {
    /// The current frame, once the first snapshot has come.
    pub fn frame(&self) -> Option<(Scene, FrameStamp)> {
        let showing @ Showing { id, at, view, eye } = self.showing?;
        let variables = self.settings.variables();
        let (snapshot, heard) = self.timeline.newest()?;
        let own = snapshot.actor(self.slot)?;
        let (life, alive, perspective) = (self.movement.life, self.movement.alive, variables.perspective);

        let clock = self.hands.client_clock(at);
        let (weapon, state) = (self.gun.weapon, self.gun.weapon.at(&self.gun.state, life, clock));
        let gait = self.own_pose(own, eye);
        let standings = Standings { snapshot, own, state: &heard.own, names: &self.names, rate: self.rate };
        let world = self.world(showing, gait)?;
        let hud = Hud {
            ammunition: weapon.clip.map(|clip| (state.ammunition, clip)),
            spread: weapon.spread(&state, clock),
            on_target: world.hud.on_target,
            ..standings.hud(self.hands.state.is_held(Button::Scores))
        };
        let scene = Scene {
            weapon: alive.then(|| HeldWeapon {
                since_fired: self.gun.fired_at.map(|fired| at.since(fired)),
                reloading: state
                    .reloading
                    .then(|| 1.0 - state.ready_at.since(clock).div_duration_f32(weapon.reload).min(1.0)),
                stride: gait.stride,
                pace: gait.pace,
            }),
            hud: self.markers.added_to(hud, at),
            rewind: self.hands.rewind_view.then(|| self.effects.rewind_view()),
            latency_patch: variables.latency_patch.then(|| self.hands.state.is_held(Button::Fire)),
            textures: variables.textures,
            pixel_filter: variables.pixel_filter,
            ..world
        };
        let ticket = Ticket {
            frame: id,
            command: self.last_command.0,
            eye,
            aim: self.hands.aim,
            perspective,
            view,
            life,
            alive: alive && !self.is_paused(snapshot),
            seat: self.gun.seat,
        };
        let stamp = FrameStamp {
            ticket: self.key.sign(ticket),
            look: self.look(),
            // A warp turns the picture about the camera. Only in first person is that what the mouse does.
            late_warp: self.streamed && variables.late_warp && perspective == Perspective::FirstPerson,
            input: self.hands.state,
            click_wait: at.since(self.hands.clicked),
            cue: None,
        };
        Some((scene, stamp))
    }

    fn own_pose(&self, own: &ActorState, eye: Vec3) -> Pose {
        let gait = timeline::pose(own, &self.movement.current.body, 1.0);
        Pose { feet: eye - Vec3::Y * EYE_HEIGHT, aim: self.hands.aim, ..gait }
    }

    /// The camera and all that it looks at. The rooms are those of the view, as are the bodies.
    fn world(&self, Showing { at, view, eye, .. }: Showing, own: Pose) -> Option<Scene> {
        let (snapshot, heard) = self.timeline.get(view.from)?;
        let (terrain, level, aim) = (&heard.stage.terrain, snapshot.level.as_ref(), own.aim);
        let variables = self.settings.variables();
        let (perspective, alive) = (variables.perspective, self.movement.alive);
        let others = self.timeline.targets(view).filter(|target| target.slot != self.slot);
        let (position, looking) = perspective::camera(perspective, terrain, others, eye, aim);
        let field_of_view = variables.field_of_view.to_radians();

        let origin = perspective::shot_origin(perspective, terrain, eye, aim);
        let overhead = perspective == Perspective::Overhead;
        let shot = (alive && (overhead || level.is_some())).then(|| {
            ballistics::shoot(terrain, level, self.timeline.rivals(view, self.slot), origin, aim.direction())
        });
        let mut scene = Scene {
            rooms: heard.stage.rooms.clone(),
            own: (alive && position.distance(eye) > perspective::INSIDE).then(|| self.own_actor(own, at)),
            actors: self.effects.actors(at),
            wrecks: self.effects.wrecks(at),
            shots: self.effects.shots(at),
            // The line keeps to the aim, though the cone may take a shot to a robot beside it.
            aim_line: shot
                .filter(|_| overhead)
                .map(|shot| [origin, origin + aim.direction() * shot.end.distance(origin)]),
            hud: Hud { on_target: shot.is_some_and(|shot| shot.hit.is_some()), ..Hud::default() },
            ..Scene::new(Camera { eye: position, aim: looking, field_of_view, perspective })
        };
        self.add_things(&mut scene, view);
        Some(scene)
    }

    fn own_actor(&self, pose: Pose, now: Time) -> Actor {
        let since_hit = self.markers.damaged.map(|damaged| now.since(damaged));
        Actor { id: self.movement.life.0, pose, slot: self.slot.0, since_hit }
    }

    fn add_things(&self, scene: &mut Scene, view: View) -> Option<()> {
        let level = |tick| self.timeline.get(tick)?.0.level.as_ref();
        let (from, to) = (level(view.from)?, level(view.to)?);
        let further =
            to.play.clock.since(from.play.clock) as f32 * view.time.fraction_between(view.from, view.to);
        for (&id, thing) in &from.things {
            let seconds = (from.play.clock.since(thing.born) as f32 + further) / self.rate.hertz() as f32;
            let (position, age) = (thing.position(seconds), Duration::try_from_secs_f32(seconds).ok()?);
            let pickup = |kind| Pickup { id, kind, position, age };
            match thing.kind {
                ThingKind::Bolt => {
                    scene.projectiles.push(Projectile {
                        id,
                        position,
                        velocity: to_metres(thing.velocity),
                        age,
                    });
                }
                ThingKind::SpeedUp => scene.pickups.push(pickup(PowerUp::Speed)),
                ThingKind::DamageUp => scene.pickups.push(pickup(PowerUp::Damage)),
            }
        }
        Some(())
    }
}
