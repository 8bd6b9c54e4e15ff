//! One player's game: input and snapshots in, commands and frames out.

use std::sync::Arc;
use std::time::Duration;

use farshot_protocol::channel::{Channel, Datagram};
use farshot_protocol::frame::{MatchStatus, Playable, PlayerInput};
use farshot_protocol::input::Look;
use farshot_protocol::messages::{Command, GameMessage, ServerMessage, Welcome};
use farshot_protocol::sequence::Outbox;
use farshot_protocol::snapshot::{OwnState, Slot, Snapshot, View};
use farshot_protocol::ticket::TicketKey;
use farshot_protocol::time::{CommandId, FrameId, Metronome, TickRate, Time};
use farshot_protocol::trigger::{RelayedCopy, TriggerSample};
use farshot_protocol::variables::{CloudRtt, Perspective, Settings};
use farshot_world::map::{Map, MapError};
use farshot_world::movement::PITCH_LIMIT;
use farshot_world::stage::Stage;
use farshot_world::timeline::Timeline;
use glam::Vec3;

use crate::effects::Effects;
use crate::hands::Hands;
use crate::markers::Markers;
use crate::prediction::{Gun, Movement};
use crate::view::ViewClock;

/// Snapshots are kept as bases for deltas, and for the rewind view of a shot at the oldest frame allowed.
const KEPT: Duration = Duration::from_secs(4);
/// After a longer hitch the player resumes where they were, and does not run the lost time off.
const CATCH_UP: Duration = Duration::from_millis(250);

/// The current frame, as of the last [`Game::advance`].
#[derive(Clone, Copy)]
pub(crate) struct Showing {
    pub id: FrameId,
    pub at: Time,
    pub view: View,
    pub eye: Vec3,
}

/// What is kept beside each snapshot.
pub(crate) struct Heard {
    pub own: OwnState,
    pub stage: Arc<Stage>,
}

pub struct Game {
    pub(crate) slot: Slot,
    pub(crate) rate: TickRate,
    pub(crate) key: TicketKey,
    pub(crate) streamed: bool,
    direct_link: Option<String>,
    map: Map,
    /// That of the newest snapshot, on which movement is predicted.
    stage: Arc<Stage>,
    pub(crate) settings: Settings,
    pub(crate) names: Vec<(Slot, String)>,

    server: Channel<GameMessage, ServerMessage>,
    commands: Outbox<Command>,
    relays: Outbox<RelayedCopy>,
    /// Starts with the first frame, so that frames and commands keep in step.
    command_clock: Option<Metronome>,
    pub(crate) last_command: (CommandId, Time),

    pub(crate) hands: Hands,
    pub(crate) movement: Movement,
    pub(crate) gun: Gun,
    pub(crate) timeline: Timeline<Heard>,
    view_clock: ViewClock,
    pub(crate) effects: Effects,
    pub(crate) markers: Markers,
    pub(crate) showing: Option<Showing>,
}

impl Game {
    pub fn new(welcome: Welcome, streamed: bool, mut settings: Settings) -> Result<Self, MapError> {
        let (map, weapon) = farshot_world::equipment(&welcome.scenario)?;
        let rate = welcome.rate;
        settings.receive(welcome.assignments);
        Ok(Self {
            slot: welcome.slot,
            rate,
            key: TicketKey::new(&welcome.key),
            streamed,
            direct_link: welcome.direct_link,
            stage: Stage::new(&map),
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
            markers: Markers::default(),
            showing: None,
        })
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

    /// How many items each collection holds, by name, to check that none grows with time.
    pub fn footprint(&self) -> Vec<(&'static str, usize)> {
        vec![
            ("timeline", self.timeline.iter().count()),
            ("unconfirmed", self.movement.held() + self.gun.held()),
            ("effects", self.effects.held()),
            ("kill feed", self.markers.held()),
        ]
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
        let applied = delta.apply(base.flatten().map(|(snapshot, heard)| (snapshot, &heard.own)));
        let (Ok((snapshot, own)), Ok(shots)) = (applied, shots.read()) else { return };
        self.view_clock.heard(arrived, snapshot.tick);

        let stage = self.stage.following(&self.map, snapshot.level.as_ref());
        let newest = self.timeline.newest().map(|(newest, heard)| (newest, &heard.own));
        if let Some(actor) =
            snapshot.actor(self.slot).filter(|_| newest.is_none_or(|(newest, _)| newest.tick < snapshot.tick))
        {
            if actor.life != self.movement.life {
                self.hands.aim = actor.body.heading.into();
            }
            self.stage = stage.clone();
            self.movement.reconcile(&stage.terrain, actor, &own, self.is_paused(&snapshot));
            self.gun.reconcile(arrived, &own);
            self.commands.acknowledge(own.commands_ack);
            self.relays.acknowledge(own.relays_ack);
            newest.inspect(|newest| self.markers.compare(arrived, self.slot, *newest, (&snapshot, &own)));
        }
        for shot in &shots {
            let name = |slot| {
                let player =
                    self.names.iter().find(|(named, _)| *named == slot).map(|(_, name)| name.clone());
                player.or_else(|| Some(snapshot.actor(slot)?.kind.to_string()))
            };
            if let Some((victim, killer)) =
                shot.killed.and_then(|victim| name(victim).zip(name(shot.shooter)))
            {
                self.markers.add_kill(arrived, killer, victim, shot.shooter == self.slot);
            }
        }
        self.timeline.insert(snapshot, Heard { own, stage });
        for shot in &shots {
            self.effects.add_shot(arrived, &self.stage.terrain, shot, shot.shooter == self.slot);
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
        let limit = self.look().pitch_limit;
        self.hands.aim.pitch = self.hands.aim.pitch.clamp(-limit, limit);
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
            seated: self.gun.seat.0 > 0,
            cloud_rtt: self.hands.cloud_rtt,
        };
        self.server.send(now, &message)
    }

    /// Returns whether any command was due.
    fn run_commands(&mut self, due: Time, view: View) -> bool {
        let before = self.last_command.0;
        let screen_relative = self.settings.variables().perspective == Perspective::Overhead;
        let clock = self.command_clock.get_or_insert(Metronome::new(due, self.rate.hertz()));
        // Half a millisecond of grace keeps rounding from slipping a command to the next frame.
        while let Some(at) = clock.take(due + Duration::from_micros(500), self.rate.ticks(CATCH_UP)) {
            self.last_command = (self.last_command.0.next(), at);
            let view = self.rate.rewind(view.time, self.hands.cloud_rtt);
            let keys = self.hands.command();
            let command = Command {
                id: self.last_command.0,
                life: self.movement.life,
                view,
                screen_relative,
                // The jitter study's game has no sprint.
                sprint: keys.sprint && self.map.rooms.is_none(),
                ..keys
            };
            self.movement.run(&self.stage.terrain, command);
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

    pub(crate) fn is_paused(&self, snapshot: &Snapshot) -> bool {
        snapshot.round.is_paused(self.map.rooms.is_some())
    }

    /// From overhead nobody can aim up or down, and the rampage takes that from every camera to keep them alike.
    pub(crate) fn look(&self) -> Look {
        let variables = self.settings.variables();
        let level = self.map.rooms.is_some() || variables.perspective == Perspective::Overhead;
        Look {
            radians_per_count: variables.sensitivity.to_radians(),
            inverted: variables.invert_mouse,
            pitch_limit: if level { 0.0 } else { PITCH_LIMIT },
        }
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
