//! The jitter study's points, and its log of what earned them.

use std::time::Duration;

use farshot_protocol::snapshot::Slot;
use farshot_protocol::variables::Variable;

use crate::actions::{Action, ActionRecord};
use crate::player::Player;
use crate::record::Event;
use crate::server::Server;

const HIT: i32 = 50;
/// On top of the hit that made it.
const KILL: i32 = 100;
pub(super) const PICKUP: i32 = 10;
pub(super) const BEING_HIT: i32 = -50;
/// Paid after [`PATIENCE`] without any of the above, and again each [`IDLE_PERIOD`].
const IDLING: i32 = -10;
const PATIENCE: Duration = Duration::from_secs(5);
const IDLE_PERIOD: Duration = Duration::from_secs(2);

impl Player {
    pub(super) fn award(&mut self, points: i32) {
        self.score.points = self.score.points.saturating_add(points);
        self.idle_ticks = 0;
    }
}

impl Server {
    /// A hit on a robot that had died since the picture earns nothing, and costs nothing either.
    pub(crate) fn score_shot(&mut self, slot: Slot, hit: bool, damage: u8, killed: bool) {
        let Some(player) = self.players.get_mut(&slot) else { return };
        if self.level.is_none() {
            player.score.points += i32::from(killed);
        } else if damage > 0 {
            player.award(if killed { HIT + KILL } else { HIT });
        } else if !hit {
            player.score.points = player.score.points.saturating_sub_unsigned(self.variables.miss_penalty);
        }
        self.log(slot, Action::ShotFired);
        if damage > 0 {
            self.log(slot, Action::ShotHit);
        }
    }

    pub(super) fn charge_idling(&mut self) {
        for player in self.players.values_mut() {
            player.idle_ticks += 1;
            let overdue = player.idle_ticks.checked_sub(self.rate.ticks(PATIENCE));
            if overdue.is_some_and(|ticks| ticks.is_multiple_of(self.rate.ticks(IDLE_PERIOD))) {
                player.score.points = player.score.points.saturating_add(IDLING);
            }
        }
    }

    /// Adds the round's points to a player's total, and logs that.
    pub(crate) fn log_round_score(&mut self, slot: Slot) {
        let Some(player) = self.players.get_mut(&slot) else { return };
        player.total_points += i64::from(player.score.points);
        let total = player.total_points;
        self.log(slot, Action::RoundScore { total });
    }

    /// Only a rampage keeps the log.
    pub(crate) fn log(&mut self, slot: Slot, action: Action) {
        let Some(player) = self.players.get(&slot).filter(|_| self.level.is_some()) else { return };
        let mut in_force = self.variables.clone();
        for name in ["perspective", "textures"] {
            if let (Ok(variable), Some(value)) = (Variable::find(name), player.overrides.get(name)) {
                variable.set(&mut in_force, value).ok();
            }
        }
        self.events.push(Event::Action(ActionRecord {
            player: player.name.clone(),
            seconds_since_start: (self.tick.0 as f64 * 1e3 / f64::from(self.rate.hertz())).round() / 1e3,
            round_number: self.round.number,
            camera: in_force.perspective,
            difficulty: in_force.difficulty,
            textures: in_force.textures,
            action,
        }));
    }
}
