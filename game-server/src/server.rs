//! The match: who is in it, and what happens in a tick.

use std::collections::BTreeMap;
use std::num::NonZeroU16;
use std::sync::Arc;
use std::time::Duration;

use farshot_protocol::channel::Datagram;
use farshot_protocol::messages::{Beacon, JudgedShot, Scenario, ServerMessage, ServerNote, Shots, Welcome};
use farshot_protocol::snapshot::{Life, MOST_PLAYERS, Phase, RoundState, Slot, Snapshot};
use farshot_protocol::ticket::{KeyBytes, TicketKey};
use farshot_protocol::time::{Metronome, Tick, TickRate, Time};
use farshot_protocol::variables::{Assignments, Variables};
use farshot_world::map::{Map, Spawn};
use farshot_world::stage::Stage;
use farshot_world::weapon::Weapon;

use crate::arbiter::Moment;
use crate::board::board;
use crate::judge::{History, Made};
use crate::player::Player;
use crate::rampage::{ABYSS, Level};
use crate::record::{Event, PlayerSummary};
use crate::rewind::Rules;
use crate::round;

/// The oldest frame that may be fired at, plus the wait for a shot's other copy, plus a second to spare.
const HISTORY: Duration = Duration::from_secs(6);
/// A game that has acknowledged nothing for this long gets whole snapshots.
const OLDEST_BASE: Duration = Duration::from_secs(2);
/// A record needs four more verdicts, and nobody waits for it. So in a crowd the players take turns, this many
/// a tick, and a volley does not hold up one snapshot.
const SETTLED_PER_TICK: usize = 8;
const LONGEST_TURN: Duration = Duration::from_millis(100);
/// After a longer hitch the world resumes where it was, and does not fast-forward.
const CATCH_UP: Duration = Duration::from_millis(500);
/// The thesis sends the game time to the thin client every third tick.
const BEACON_TICKS: u64 = 3;
/// The thesis's wait between death and the next life.
const RESPAWN: Duration = Duration::from_secs(2);
const LONGEST_NAME: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Leg {
    /// To a game, on a cloud host or a local client.
    Game,
    /// To a thin client.
    Direct,
}

pub struct Outgoing {
    pub slot: Slot,
    pub leg: Leg,
    pub datagram: Datagram,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum JoinError {
    #[error("The match is full: it holds {MOST_PLAYERS} players.")]
    Full,
    #[error(
        "Give a --name that starts with a letter and holds up to {LONGEST_NAME} letters, digits, spaces, - _ or ."
    )]
    Name,
}

pub struct Server {
    pub(crate) rate: TickRate,
    scenario: Scenario,
    pub(crate) map: Map,
    pub(crate) stage: Arc<Stage>,
    /// Only in a rampage.
    pub(crate) level: Option<Level>,
    pub(crate) weapon: &'static Weapon,
    pub(crate) note: ServerNote,
    pub(crate) variables: Variables,
    pub(crate) rules: Rules,

    metronome: Metronome,
    pub(crate) tick: Tick,
    ticked_at: Time,
    pub(crate) round: RoundState,
    pub(crate) history: History,
    pub(crate) players: BTreeMap<Slot, Player>,
    pub(crate) departed: Vec<PlayerSummary>,
    pub(crate) last_life: Life,

    /// Judged since the last snapshot.
    pub(crate) shots: Vec<JudgedShot>,
    pub(crate) events: Vec<Event>,
    outgoing: Vec<Outgoing>,
}

impl Server {
    /// An edited map must come from [`crate::scenario`], which refuses a broken one.
    pub fn new(now: Time, scenario: Scenario, assignments: Assignments) -> Self {
        let variables = assignments.variables();
        let rate = TickRate(NonZeroU16::new(variables.tick_rate).expect("the table allows no zero"));
        let (map, weapon) = farshot_world::equipment(&scenario).expect("`scenario` has checked the map");
        let mut last_life = Life(0);
        let level = map.rooms.as_ref().map(|rooms| Level::new(rooms, variables.seed, &mut last_life));
        Self {
            rate,
            scenario,
            stage: Stage::new(&map).following(&map, level.as_ref().map(|level| &level.state)),
            map,
            level,
            weapon,
            note: ServerNote { assignments, names: Vec::new() },
            rules: Rules::new(&variables, rate),
            round: round::before_first(variables.rounds),
            variables,
            metronome: Metronome::new(now, rate.hertz()),
            tick: Tick(0),
            ticked_at: now,
            history: History::new(rate.ticks(HISTORY) as usize),
            players: BTreeMap::new(),
            departed: Vec::new(),
            last_life,
            shots: Vec::new(),
            events: Vec::new(),
            outgoing: Vec::new(),
        }
    }

    pub fn variables(&self) -> &Variables {
        &self.variables
    }

    /// `key` signs this player's tickets, so it must be secret and new.
    pub fn join(&mut self, name: &str, streamed: bool, key: KeyBytes) -> Result<Welcome, JoinError> {
        let name = self.unique_name(name.trim())?;
        let slot = (0..MOST_PLAYERS as u8).map(Slot).find(|slot| !self.players.contains_key(slot));
        let slot = slot.ok_or(JoinError::Full)?;
        self.last_life.0 += 1;
        let spawn = &self.spawn(slot);
        self.players.insert(
            slot,
            Player::new(slot, name, streamed, TicketKey::new(&key), self.rate, self.last_life, spawn),
        );
        self.publish();
        let assignments = self.note.assignments.clone();
        Ok(Welcome {
            slot,
            key,
            rate: self.rate,
            scenario: self.scenario.clone(),
            assignments,
            direct_link: None,
        })
    }

    /// Names end up in spreadsheets and terminals, so they cannot hold a formula or a control character.
    fn unique_name(&self, name: &str) -> Result<String, JoinError> {
        let plain = name.chars().all(|letter| letter.is_alphanumeric() || " -_.".contains(letter));
        if !plain || !name.starts_with(char::is_alphabetic) || name.chars().count() > LONGEST_NAME {
            return Err(JoinError::Name);
        }
        let candidates =
            std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name} {number}")));
        candidates
            .into_iter()
            .find(|name| self.players.values().all(|player| player.name != *name))
            .ok_or(JoinError::Full)
    }

    /// The player of this name and kind, and when their game was last heard, if it has been.
    pub(crate) fn last_heard(&self, name: &str, streamed: bool) -> Option<(Slot, Time)> {
        let player =
            self.players.values().find(|player| player.name == name && player.streamed == streamed)?;
        Some((player.slot, player.game.last_heard()?))
    }

    pub fn leave(&mut self, slot: Slot) {
        self.settle_records(None, slot);
        if self.round.phase == Phase::Playing {
            self.log_round_score(slot);
        }
        let Some(player) = self.players.remove(&slot) else { return };
        if self.departed.len() == MOST_PLAYERS {
            self.departed.remove(0);
        }
        self.departed.push(player.summary());
        self.publish();
    }

    /// Call when a player's thin client has made a new direct connection.
    pub fn direct_connected(&mut self, slot: Slot) {
        if let Some(player) = self.players.get_mut(&slot) {
            player.direct.forget_peer();
            player.direct_copies = Default::default();
        }
    }

    /// A direct shot is judged here, without waiting for a tick.
    pub fn receive(&mut self, arrived: Time, slot: Slot, leg: Leg, datagram: &[u8]) {
        let now = self.moment(arrived);
        let Some(player) = self.players.get_mut(&slot) else { return };
        match leg {
            Leg::Game => player.hear_game(arrived, datagram),
            Leg::Direct => {
                player.hear_direct(now, datagram, &self.rules);
                self.decide_shots(now, slot);
            }
        }
    }

    pub fn next_due(&self) -> Time {
        self.metronome.due()
    }

    /// Runs every tick that is due.
    pub fn advance(&mut self, now: Time) {
        while let Some(due) = self.metronome.take(now, self.rate.ticks(CATCH_UP)) {
            let skipped = self.rate.ticks(due.since(self.ticked_at)).saturating_sub(1);
            self.players.values_mut().for_each(|player| player.make_up_for(skipped));
            (self.tick, self.ticked_at) = (self.tick.next(), due);
            self.run_tick(self.moment(now));
        }
    }

    pub fn take_outgoing(&mut self) -> Vec<Outgoing> {
        std::mem::take(&mut self.outgoing)
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    /// How many items each collection holds, by name, to check that none grows with time.
    pub fn footprint(&self) -> Vec<(&'static str, usize)> {
        let own = [
            ("history", self.history.iter().count()),
            ("departed", self.departed.len()),
            ("unsent", self.shots.len() + self.outgoing.len()),
            ("events", self.events.len()),
        ];
        let players = self.players.values().flat_map(Player::footprint);
        own.into_iter().chain(players).chain(self.level.iter().flat_map(Level::footprint)).collect()
    }

    /// Ends the match: emits every record that is still waiting, and the counts of an unfinished round.
    pub fn finish(&mut self) {
        for slot in self.slots() {
            self.settle_records(None, slot);
        }
        if self.round.phase.allows_fire() && !(self.players.is_empty() && self.departed.is_empty()) {
            self.summarise(false);
        }
    }

    pub(crate) fn slots(&self) -> Vec<Slot> {
        self.players.keys().copied().collect()
    }

    fn moment(&self, time: Time) -> Moment {
        // Rounding the period down keeps a late moment within the current tick.
        let into_tick = time.since(self.ticked_at).min(self.rate.period() - Duration::from_micros(1));
        Moment { time, world: self.rate.shift(self.tick.into(), farshot_protocol::time::micros(into_tick)) }
    }

    fn run_tick(&mut self, now: Moment) {
        self.run_round();
        self.level.iter_mut().for_each(|level| level.set_difficulty(self.variables.difficulty));
        let paused = self.round.is_paused(self.level.is_some());
        for slot in self.slots() {
            let player = &self.players[&slot];
            let dead_for = player.died.map_or(0, |died| self.tick.since(died.world.tick()));
            if dead_for >= self.rate.ticks(RESPAWN) || player.feet().y < ABYSS {
                self.respawn(slot);
            }
        }
        for player in self.players.values_mut() {
            player.run_commands(now, &self.stage.terrain, &self.rules, paused);
        }
        if self.round.phase == Phase::Playing {
            self.run_rampage();
        }
        // Shots need this tick's poses in the history, and the snapshot that goes out needs their damage.
        let made = Made { at: self.ticked_at, stage: self.stage.clone() };
        self.history.insert(self.snapshot(), made.clone());
        let turns = (self.players.len().div_ceil(SETTLED_PER_TICK) as u64).min(self.rate.ticks(LONGEST_TURN));
        for slot in self.slots() {
            self.decide_shots(now, slot);
            if (self.tick.0 + u64::from(slot.0)).is_multiple_of(turns.max(1)) {
                self.settle_records(Some(now.time), slot);
            }
        }
        self.record_poses();
        let snapshot = self.snapshot();
        self.send(now, &snapshot);
        self.history.insert(snapshot, made);
    }

    fn snapshot(&self) -> Snapshot {
        let mut actors: Vec<_> = self.players.values().map(Player::actor).collect();
        if let Scenario::Duel(course) = self.scenario {
            actors.push(board(course, self.tick.0 as f64 / f64::from(self.rate.hertz())));
        }
        actors.extend(self.level.iter().flat_map(Level::actors));
        let level = self.level.as_ref().map(|level| level.state.clone());
        Snapshot { tick: self.tick, round: self.round, actors, level }
    }

    /// The thesis gives each side one fixed spawn.
    fn spawn(&self, slot: Slot) -> Spawn {
        self.rampage_spawn().unwrap_or_else(|| self.map.spawns[usize::from(slot.0) % self.map.spawns.len()])
    }

    pub(crate) fn respawn(&mut self, slot: Slot) {
        let spawn = self.spawn(slot);
        if let Some(player) = self.players.get_mut(&slot) {
            self.last_life.0 += 1;
            player.respawn(self.last_life, &spawn);
        }
    }

    pub(crate) fn publish(&mut self) {
        self.note.names = self.players.values().map(|player| (player.slot, player.name.clone())).collect();
        for player in self.players.values_mut() {
            player.game.publish(&self.note);
        }
    }

    fn send(&mut self, now: Moment, snapshot: &Snapshot) {
        let shots = std::mem::take(&mut self.shots);
        let shots_for = Shots::share(&shots);
        let mut deltas = BTreeMap::new();
        for (&slot, player) in &mut self.players {
            let own = player.own_state();
            let base = player.told.iter().find(|(tick, _)| Some(*tick) == player.snapshot_ack);
            let base = base.and_then(|(tick, own)| Some((&self.history.get(*tick)?.0, own)));
            let shared =
                deltas.entry(base.map(|(base, _)| base.tick)).or_insert_with(|| snapshot.delta(&own, base));
            let message = ServerMessage { delta: shared.for_player(&own, base), shots: shots_for(slot) };
            player.told.truncate(self.rate.ticks(OLDEST_BASE) as usize);
            player.told.push_front((self.tick, own));

            let mut post = |leg, datagrams: Vec<Datagram>| {
                self.outgoing.extend(datagrams.into_iter().map(|datagram| Outgoing { slot, leg, datagram }));
            };
            post(Leg::Game, player.game.send(now.time, &message));
            if player.direct.last_heard().is_some() && self.tick.0.is_multiple_of(BEACON_TICKS) {
                let beacon =
                    Beacon { copies_ack: player.direct_copies.ack(), time: now.world, rate: self.rate };
                post(Leg::Direct, player.direct.send(now.time, &beacon));
            }
        }
    }
}
