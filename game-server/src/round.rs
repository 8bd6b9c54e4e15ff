//! The clock of a match: warm-up, timed rounds and the pauses between them.

use std::time::Duration;

use farshot_protocol::snapshot::{Phase, RoundState};
use farshot_protocol::time::Tick;
use farshot_protocol::variables::Rounds;

use crate::actions::Action;
use crate::player::Player;
use crate::record::{Event, Poses, RoundSummary};
use crate::server::Server;

/// Long enough to read the scoreboard.
const PAUSE: Duration = Duration::from_secs(6);

pub(crate) fn before_first(rounds: Rounds) -> RoundState {
    let phase = if rounds == Rounds::Manual { Phase::Paused } else { Phase::WarmUp };
    RoundState { phase, ..RoundState::default() }
}

impl Server {
    /// Begins the phase that is due, if one is. A deathmatch needs two players to start a round, but not to finish it.
    pub(crate) fn run_round(&mut self) {
        let needed = if self.level.is_some() { 1 } else { 2 };
        match self.round.phase {
            Phase::Paused => {}
            Phase::Playing | Phase::Over if self.tick < self.round.until => {}
            Phase::Playing => self.end_round(true),
            _ if self.variables.rounds == Rounds::Count(self.round.number) => {
                self.round.phase = Phase::Paused
            }
            _ if self.players.values().filter(|player| player.seated).count() >= needed => {
                self.start_round(self.tick)
            }
            _ => self.round.phase = Phase::WarmUp,
        }
    }

    pub(crate) fn start_round(&mut self, first: Tick) {
        let (number, length) = (self.round.number + 1, self.rate.ticks(self.variables.round_time));
        self.round = RoundState { phase: Phase::Playing, until: Tick(first.0 + length), number };
        self.events.push(Event::RoundStarted { number, tick: first.0 });
        self.departed.clear();
        self.players.values_mut().for_each(Player::reset_counts);
        for slot in self.slots() {
            if self.level.is_none() {
                self.respawn(slot);
            }
            self.log(slot, Action::NewRoundStarted);
        }
    }

    pub(crate) fn end_round(&mut self, finished: bool) {
        let manual = self.variables.rounds == Rounds::Manual;
        if manual {
            self.slots().into_iter().for_each(|slot| self.settle_records(None, slot));
        }
        self.summarise(finished);
        self.round.phase = if manual { Phase::Paused } else { Phase::Over };
        self.round.until = Tick(self.tick.0 + self.rate.ticks(PAUSE));
    }

    pub(crate) fn summarise(&mut self, finished: bool) {
        if self.round.phase == Phase::Playing {
            self.slots().into_iter().for_each(|slot| self.log_round_score(slot));
        }
        let players = self.players.values().map(Player::summary).chain(self.departed.drain(..)).collect();
        let number = (self.round.phase == Phase::Playing).then_some(self.round.number);
        self.events.push(Event::RoundOver(RoundSummary { number, finished, players }));
    }

    pub(crate) fn record_poses(&mut self) {
        if self.variables.record_poses && self.round.phase == Phase::Playing {
            let players = self.players.values().map(Player::pose).collect();
            self.events.push(Event::Poses(Poses { round: self.round.number, tick: self.tick.0, players }));
        }
    }
}
