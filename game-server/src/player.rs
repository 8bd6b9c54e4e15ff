//! One player as the server holds them: their body, their two connections and their trigger.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use farshot_protocol::channel::Channel;
use farshot_protocol::messages::{Beacon, Command, DirectMessage, GameMessage, ServerMessage};
use farshot_protocol::picture::Aim;
use farshot_protocol::sequence::Inbox;
use farshot_protocol::snapshot::{
    ActorState, Heading, Kind, Life, OwnState, Score, Slot, WeaponState, to_metres,
};
use farshot_protocol::ticket::{Seat, TicketKey};
use farshot_protocol::time::{CommandId, Tick, TickRate, Time};
use farshot_protocol::trigger::{DirectCopy, RelayedCopy, TriggerSample};
use farshot_protocol::variables::Overrides;
use farshot_world::FULL_HEALTH;
use farshot_world::map::Spawn;
use farshot_world::movement::Mover;
use farshot_world::terrain::Terrain;
use glam::Vec3;

use crate::arbiter::{Arbiter, Copies, Delays, Direct, Moment, Relayed};
use crate::checks::{self, Continuity, Refusal, Trail};
use crate::commands::CommandQueue;
use crate::judge::Fired;
use crate::record::{Path, PlayerPose, PlayerSummary, ShotRecord};
use crate::rewind::Rules;

/// `combined` looks back over this many commands, so that jitter does not flip it from shot to shot.
const RECENT_COMMANDS: usize = 30;
/// More relayed samples than can wait behind a full queue of commands.
const MOST_WAITING: usize = 512;

/// The state that belongs to one client of the player's game, and starts afresh with the next.
#[derive(Default)]
pub(crate) struct Trigger {
    pub seat: Seat,
    pub arbiter: Arbiter<(Fired, ShotRecord)>,
    pub continuity: Continuity,
}

pub(crate) struct Player {
    pub slot: Slot,
    pub name: String,
    pub streamed: bool,
    pub seated: bool,
    pub key: TicketKey,
    pub overrides: Overrides,

    pub game: Channel<ServerMessage, GameMessage>,
    pub snapshot_ack: Option<Tick>,
    /// What each recent snapshot told this player of themselves, newest first.
    pub told: VecDeque<(Tick, OwnState)>,
    commands: (Inbox<Command>, CommandQueue),
    relays: (Inbox<RelayedCopy>, VecDeque<(RelayedCopy, Time)>),
    cloud_rtt: Duration,
    recent_rewinds: VecDeque<i64>,
    pub direct: Channel<Beacon, DirectMessage>,
    pub direct_copies: Inbox<DirectCopy>,

    pub first_life: Life,
    pub life: Life,
    pub health: u8,
    pub died: Option<Moment>,
    pub mover: Mover,
    pub command: CommandId,
    latest: Command,
    pub trail: Trail,
    pub weapon: WeaponState,
    /// When the weapon's cooldown or reload ends, on the server's clock.
    pub weapon_ready: Time,
    pub trigger: Trigger,
    /// Those of earlier clients, until their records are written.
    pub retired: Vec<Trigger>,
    pub score: Score,
    pub damage_dealt: u32,
    pub damage_taken: u32,
    pub refused: BTreeMap<Refusal, u32>,
    attacker_yaw: i16,

    /// Ticks left of the power-up.
    pub double_damage: u16,
    /// Ticks since the rampage's last scoring event.
    pub idle_ticks: u64,
    /// Over the rounds that have ended.
    pub total_points: i64,
    rate: TickRate,
}

impl Player {
    pub fn new(
        slot: Slot,
        name: String,
        streamed: bool,
        key: TicketKey,
        rate: TickRate,
        life: Life,
        spawn: &Spawn,
    ) -> Self {
        let mover = Mover::at(spawn);
        Self {
            slot,
            name,
            streamed,
            seated: false,
            key,
            overrides: Overrides::new(),
            game: Channel::default(),
            snapshot_ack: None,
            told: VecDeque::new(),
            commands: (Inbox::default(), CommandQueue::new(rate)),
            relays: Default::default(),
            cloud_rtt: Duration::ZERO,
            recent_rewinds: VecDeque::new(),
            direct: Channel::default(),
            direct_copies: Inbox::default(),
            first_life: life,
            life,
            health: FULL_HEALTH,
            died: None,
            mover,
            command: CommandId(0),
            latest: Command::default(),
            trail: Trail::new(rate, CommandId(0), mover.eye()),
            weapon: WeaponState::default(),
            weapon_ready: Time::ZERO,
            trigger: Trigger::default(),
            retired: Vec::new(),
            score: Score::default(),
            damage_dealt: 0,
            damage_taken: 0,
            refused: BTreeMap::new(),
            attacker_yaw: 0,
            double_damage: 0,
            idle_ticks: 0,
            total_points: 0,
            rate,
        }
    }

    pub fn respawn(&mut self, life: Life, spawn: &Spawn) {
        (self.life, self.health, self.died, self.mover) = (life, FULL_HEALTH, None, Mover::at(spawn));
        self.trail = Trail::new(self.rate, self.command, self.mover.eye());
    }

    pub fn reset_counts(&mut self) {
        (self.score, self.damage_dealt, self.damage_taken, self.idle_ticks) = Default::default();
        self.refused.clear();
    }

    pub fn feet(&self) -> Vec3 {
        to_metres(self.mover.body.feet)
    }

    pub fn take_hit(&mut self, from: Vec3) {
        self.score.hits_received += 1;
        self.attacker_yaw = Heading::from(Aim::along(from - self.feet())).yaw;
    }

    pub fn hear_game(&mut self, now: Time, datagram: &[u8]) {
        let Some(received) = self.game.receive(now, datagram) else { return };
        let message = received.message;
        self.seated |= message.seated;
        if let Some(overrides) = received.note {
            self.overrides = overrides;
        }
        if received.newest {
            (self.snapshot_ack, self.cloud_rtt) =
                (message.snapshot_ack, message.cloud_rtt.min(checks::OLDEST_FRAME));
        }
        for command in self.commands.0.accept(message.commands) {
            self.commands.1.push(command);
        }
        for copy in self.relays.0.accept(message.relays) {
            let clicked = received.sent_here - message.client_clock.since(copy.sample.clock);
            if self.relays.1.len() < MOST_WAITING {
                self.relays.1.push_back((copy, clicked));
            }
        }
    }

    pub fn hear_direct(&mut self, now: Moment, datagram: &[u8], rules: &Rules) {
        let Some(received) = self.direct.receive(now.time, datagram) else { return };
        for copy in self.direct_copies.accept(received.message.copies) {
            let clicked = received.sent_here - received.sent.since(copy.sample.clock);
            let (eye, aim) = (self.mover.eye(), self.mover.body.heading.into());
            let direct = Some(Direct { copy, ready: now, clicked, eye, aim });
            let arrival = Copies { direct, ..self.no_copies(now, rules) };
            self.offer(&copy.sample, copy.sample.ticket.ticket.seat, Path::Direct, arrival);
        }
    }

    /// The game went on commanding through `ticks` that the server skipped. With no credit for them, those
    /// commands would stand in the queue for minutes.
    pub fn make_up_for(&mut self, ticks: u64) {
        self.commands.1.pay_for(ticks);
    }

    /// Runs this tick's commands, and releases the relayed samples that came with them.
    pub fn run_commands(&mut self, now: Moment, terrain: &Terrain, rules: &Rules, paused: bool) {
        for command in self.commands.1.take() {
            self.command = self.command.max(command.id);
            self.latest = command;
            if command.life == self.life && self.died.is_none() && !paused {
                self.mover = self.mover.step(terrain, &command, self.rate);
                self.trail.push(self.command, self.mover.eye());
            }
            self.recent_rewinds.truncate(RECENT_COMMANDS - 1);
            self.recent_rewinds.push_front(rules.rewind(now.world, command.view));
        }
        while let Some((copy, clicked)) = self.relays.1.pop_front_if(|(copy, _)| copy.command <= self.command)
        {
            let arrival =
                Copies { relayed: Some(Relayed { copy, ready: now, clicked }), ..self.no_copies(now, rules) };
            self.offer(&copy.sample, copy.seat, Path::Relayed, arrival);
        }
    }

    fn no_copies(&self, now: Moment, rules: &Rules) -> Copies {
        Copies {
            relayed: None,
            direct: None,
            opened: now.time,
            delays: Delays {
                relayed: self.cloud_rtt / 2 + self.game.one_way(),
                direct: self.direct.one_way(),
            },
            combined: rules.combined_path(self.recent_rewinds.iter().copied().max().unwrap_or(0)),
        }
    }

    fn offer(&mut self, sample: &TriggerSample, seat: Seat, path: Path, mut arrival: Copies) {
        let authentic = checks::authenticate(&self.key, sample);
        if let Err(refusal) = authentic {
            self.refuse(sample, refusal);
            (arrival.relayed, arrival.direct) = (None, None);
        }
        if seat > self.trigger.seat && authentic.is_ok() {
            self.retired.push(std::mem::replace(&mut self.trigger, Trigger { seat, ..Trigger::default() }));
            // A new client must not cut a cooldown or a reload short.
            let ready_at = sample.clock + self.weapon_ready.since(arrival.opened);
            self.weapon = farshot_world::weapon::change_hands(&self.weapon, ready_at);
        }
        if seat == self.trigger.seat {
            self.trigger.arbiter.add(sample.id, path, arrival);
        }
    }

    pub fn refuse(&mut self, sample: &TriggerSample, refusal: Refusal) {
        if sample.fire {
            let count = self.refused.entry(refusal).or_default();
            *count = count.saturating_add(1);
        }
    }

    pub fn actor(&self) -> ActorState {
        let Self { slot, life, health, score, .. } = *self;
        ActorState { slot, body: self.mover.body, life, health, kind: Kind::Player, score }
    }

    pub fn own_state(&self) -> OwnState {
        OwnState {
            command: self.command,
            momentum: self.mover.momentum,
            commands_ack: self.commands.0.ack(),
            relays_ack: self.relays.0.ack(),
            sample: self.trigger.arbiter.decided(),
            seat: self.trigger.seat,
            weapon: self.weapon,
            double_damage: self.double_damage,
            attacker_yaw: self.attacker_yaw,
        }
    }

    pub fn pose(&self) -> PlayerPose {
        let Command { forward, right, jump, sprint, .. } = self.latest;
        PlayerPose {
            name: self.name.clone(),
            position: self.feet(),
            aim: self.mover.body.heading.into(),
            health: self.health,
            forward: forward.signum(),
            right: right.signum(),
            jump,
            sprint,
        }
    }

    pub fn footprint(&self) -> [(&'static str, usize); 7] {
        [
            ("delta bases", self.told.len()),
            ("queued commands", self.commands.1.held()),
            ("queued relays", self.relays.1.len()),
            ("recent rewinds", self.recent_rewinds.len()),
            ("trail", self.trail.held()),
            ("open samples", self.trigger.arbiter.held()),
            ("retired triggers", self.retired.len()),
        ]
    }

    pub fn summary(&self) -> PlayerSummary {
        PlayerSummary {
            name: self.name.clone(),
            streamed: self.streamed,
            score: self.score,
            damage_dealt: self.damage_dealt,
            damage_taken: self.damage_taken,
            refused: self.refused.clone(),
            malformed: self.game.malformed() + self.direct.malformed(),
        }
    }
}
