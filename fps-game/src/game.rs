//! One player's game: input and snapshots in, commands and frames out.

use std::time::Duration;

use farshot_protocol::channel::{Channel, Datagram};
use farshot_protocol::frame::{FrameStamp, MatchStatus, Playable, PlayerInput};
use farshot_protocol::input::{Button, Look};
use farshot_protocol::messages::{Command, GameMessage, ServerMessage, Welcome};
use farshot_protocol::sequence::Outbox;
use farshot_protocol::snapshot::{OwnState, Phase, Slot, View};
use farshot_protocol::ticket::{Ticket, TicketKey};
use farshot_protocol::time::{CommandId, FrameId, Metronome, TickRate, Time};
use farshot_protocol::trigger::{RelayedCopy, TriggerSample};
use farshot_protocol::variables::{CloudRtt, Settings};
use farshot_world::map::Map;
use farshot_world::movement::PITCH_LIMIT;
use farshot_world::scene::{Camera, HeldWeapon, Hud, Scene};
use farshot_world::terrain::Terrain;
use farshot_world::timeline::{self, Timeline};
use glam::Vec3;

use crate::effects::Effects;
use crate::hands::Hands;
use crate::hud::Standings;
use crate::prediction::{Gun, Movement};
use crate::view::ViewClock;

/// Snapshots are kept as bases for deltas, and for the rewind view of a shot at the oldest frame allowed.
const KEPT: Duration = Duration::from_secs(4);
/// After a longer hitch the player resumes where they were, and does not run the lost time off.
const CATCH_UP: Duration = Duration::from_millis(250);

/// The current frame, as of the last [`Game::advance`].
#[derive(Clone, Copy)]
struct Showing {
    id: FrameId,
    at: Time,
    view: View,
    eye: Vec3,
}

pub struct Game {
    slot: Slot,
    rate: TickRate,
    key: TicketKey,
    streamed: bool,
    direct_link: Option<String>,
    map: Map,
    terrain: Terrain,
    settings: Settings,
    names: Vec<(Slot, String)>,

    server: Channel<GameMessage, ServerMessage>,
    commands: Outbox<Command>,
    relays: Outbox<RelayedCopy>,
    /// Starts with the first frame, so that frames and commands keep in step.
    command_clock: Option<Metronome>,
    last_command: (CommandId, Time),

    hands: Hands,
    movement: Movement,
    gun: Gun,
    timeline: Timeline<OwnState>,
    view_clock: ViewClock,
    effects: Effects,
    showing: Option<Showing>,
}

impl Game {
    pub fn new(welcome: Welcome, streamed: bool, mut settings: Settings) -> Self {
        let (map, weapon) = farshot_world::equipment(welcome.scenario);
        let rate = welcome.rate;
        settings.receive(welcome.assignments);
        Self {
            slot: welcome.slot,
            rate,
            key: TicketKey::new(&welcome.key),
            streamed,
            direct_link: welcome.direct_link,
            terrain: Terrain::new(&map),
            map,
            settings,
            names: Vec::new(),
            server: Channel::default(),
            commands: Outbox::default(),
            relays: Outbox::default(),
            command_clock: None,
            last_command: Default::default(),
            hands: Hands::default(),
            movement: Movement::new(rate),
            gun: Gun::new(weapon),
            timeline: Timeline::new(rate.ticks(KEPT) as usize),
            view_clock: ViewClock::new(rate),
            effects: Effects::default(),
            showing: None,
        }
    }

    pub fn slot(&self) -> Slot {
        self.slot
    }

    pub fn map(&self) -> &Map {
        &self.map
    }

    /// How often the server has corrected the predicted movement.
    pub fn corrections(&self) -> u64 {
        self.movement.corrections
    }

    pub fn receive(&mut self, arrived: Time, datagram: &[u8]) {
        let Some(received) = self.server.receive(arrived, datagram) else { return };
        if let Some(note) = received.note {
            self.settings.receive(note.assignments);
            self.names = note.names;
        }
        let ServerMessage { delta, shots } = received.message;
        let base = delta.base().map(|tick| self.timeline.get(tick));
        if matches!(base, Some(None)) || self.timeline.get(delta.tick).is_some() {
            return;
        }
        let Ok((snapshot, own)) = delta.apply(base.flatten().map(|(snapshot, own)| (snapshot, own))) else {
            return;
        };
        self.view_clock.heard(arrived, snapshot.tick);

        let newest = self.timeline.newest().map(|(newest, _)| newest);
        if let Some(actor) =
            snapshot.actor(self.slot).filter(|_| newest.is_none_or(|newest| newest.tick < snapshot.tick))
        {
            if actor.life != self.movement.life {
                self.hands.aim = actor.body.heading.into();
            }
            self.movement.reconcile(&self.terrain, actor, &own, snapshot.round.phase == Phase::Paused);
            self.gun.reconcile(arrived, &own);
            self.commands.acknowledge(own.commands_ack);
            self.relays.acknowledge(own.relays_ack);
            newest.inspect(|newest| self.effects.compare(arrived, self.slot, newest, &snapshot));
        }
        self.timeline.insert(snapshot, own);
        for shot in &shots {
            self.effects.add_shot(arrived, &self.terrain, shot, shot.shooter == self.slot);
            self.effects.keep_rewind(&self.timeline, self.rate, delta.tick, shot);
        }
    }

    /// Moves on to the frame that is `due`, and returns what to send to the server at `now`.
    pub fn advance(&mut self, due: Time, now: Time) -> Vec<Datagram> {
        let Some(newest) = self.timeline.newest().map(|(snapshot, _)| snapshot.tick) else {
            return Vec::new();
        };
        let time = self.view_clock.advance(due, self.settings.variables().interpolation_delay, newest);
        let Some(view) = self.timeline.view(time) else { return Vec::new() };
        let commanded = self.run_commands(due, view);

        // The eye is where it will be as this frame ends: after the latest command, if there is one a frame.
        let ahead = due.since(self.last_command.1) + self.settings.variables().frame_period();
        let progress = ahead.div_duration_f32(self.rate.period()).min(1.0);
        let eye = self.movement.previous.eye().lerp(self.movement.current.eye(), progress);
        let id = self.showing.map_or(FrameId(1), |showing| showing.id.next());
        self.showing = Some(Showing { id, at: now, view, eye });
        self.effects.show(now, &self.timeline, view, self.slot);
        if !commanded {
            return Vec::new();
        }
        self.server.publish(&self.settings.overrides());
        let message = GameMessage {
            snapshot_ack: Some(newest),
            commands: self.commands.batch(now),
            relays: self.relays.batch(now),
            client_clock: self.hands.client_clock(now),
            cloud_rtt: self.hands.cloud_rtt,
        };
        self.server.send(now, &message)
    }

    /// Returns whether any command was due.
    fn run_commands(&mut self, due: Time, view: View) -> bool {
        let before = self.last_command.0;
        let clock = self.command_clock.get_or_insert(Metronome::new(due, self.rate.hertz()));
        // Half a millisecond of grace keeps rounding from slipping a command to the next frame.
        while let Some(at) = clock.take(due + Duration::from_micros(500), self.rate.ticks(CATCH_UP)) {
            self.last_command = (self.last_command.0.next(), at);
            let view = self.rate.rewind(view.time, self.hands.cloud_rtt);
            let command =
                Command { id: self.last_command.0, life: self.movement.life, view, ..self.hands.command() };
            self.movement.run(&self.terrain, command);
            self.commands.push(due, command);
        }
        self.last_command.0 > before
    }

    /// The thesis's algorithm 5: the game back-dates a shot's view time, and the server rewinds as it always has.
    fn relay(&mut self, arrived: Time, sample: TriggerSample) {
        let Some(showing) = self.showing else { return };
        let backdated = self.streamed && self.settings.variables().cloud_rtt != CloudRtt::Off;
        let cloud_rtt = self.hands.cloud_rtt;
        let copy = RelayedCopy {
            sample,
            seat: self.gun.seat,
            command: self.last_command.0.next(),
            eye: showing.eye,
            aim: self.hands.aim,
            view: self.rate.rewind(showing.view.time, if backdated { cloud_rtt } else { Duration::ZERO }),
            backdated,
            cloud_rtt,
        };
        self.relays.push(arrived, copy);
        if self.timeline.newest().is_some_and(|(snapshot, _)| snapshot.round.phase.allows_fire()) {
            self.gun.trigger(arrived, sample);
        }
    }

    fn look(&self) -> Look {
        let variables = self.settings.variables();
        Look {
            radians_per_count: variables.sensitivity.to_radians(),
            inverted: variables.invert_mouse,
            pitch_limit: PITCH_LIMIT,
        }
    }

    /// The current frame, once the first snapshot has come.
    pub fn frame(&self) -> Option<(Scene, FrameStamp)> {
        let Showing { id, at, view, eye } = self.showing?;
        let variables = self.settings.variables();
        let (snapshot, _) = self.timeline.newest()?;
        let own = snapshot.actor(self.slot)?;
        let (aim, life, alive) = (self.hands.aim, self.movement.life, self.movement.alive);

        let clock = self.hands.client_clock(at);
        let (weapon, state) = (self.gun.weapon, self.gun.weapon.at(&self.gun.state, life, clock));
        let since = |time: Option<Time>| time.map(|time| at.since(time));
        let gait = timeline::pose(own, &self.movement.current.body, 1.0);
        let standings = Standings { snapshot, own, names: &self.names, rate: self.rate };
        let scene = Scene {
            actors: self.effects.actors(),
            wrecks: self.effects.wrecks(at),
            shots: self.effects.shots(at),
            weapon: alive.then(|| HeldWeapon {
                since_fired: since(self.gun.fired_at),
                reloading: state
                    .reloading
                    .then(|| 1.0 - state.ready_at.since(clock).div_duration_f32(weapon.reload).min(1.0)),
                stride: gait.stride,
                pace: gait.pace,
            }),
            hud: Hud {
                ammunition: weapon.clip.map(|clip| (state.ammunition, clip)),
                spread: weapon.spread(&state, clock),
                since_hit: since(self.effects.hit),
                since_kill: since(self.effects.killed),
                since_damaged: since(self.effects.damaged),
                ..standings.hud(self.hands.state.is_held(Button::Scores))
            },
            rewind: self.hands.rewind_view.then(|| self.effects.rewind_view()),
            latency_patch: variables.latency_patch.then(|| self.hands.state.is_held(Button::Fire)),
            textures: variables.textures,
            pixel_filter: variables.pixel_filter,
            ..Scene::new(Camera::first_person(eye, aim, variables.field_of_view.to_radians()))
        };
        let ticket = Ticket {
            frame: id,
            command: self.last_command.0,
            eye,
            aim,
            view,
            life,
            alive: alive && snapshot.round.phase != Phase::Paused,
            seat: self.gun.seat,
        };
        let stamp = FrameStamp {
            ticket: self.key.sign(ticket),
            look: self.look(),
            late_warp: self.streamed && variables.late_warp,
            input: self.hands.state,
            click_wait: at.since(self.hands.clicked),
            cue: None,
        };
        Some((scene, stamp))
    }
}

impl Playable for Game {
    fn input(&mut self, arrived: Time, input: PlayerInput) {
        if self.hands.take(arrived, &input, self.look()) {
            self.gun.change_hands(input.client_clock);
        }
        for sample in input.samples {
            self.relay(arrived, sample);
        }
    }

    fn settings(&mut self) -> &mut Settings {
        &mut self.settings
    }

    fn status(&self) -> MatchStatus {
        MatchStatus { direct_link: self.direct_link.clone(), server_rtt: self.server.rtt() }
    }
}
