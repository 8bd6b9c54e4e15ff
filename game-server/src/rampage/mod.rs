//! The game of Darcy, O'Connor and Zhang's study: players go through a `chain` of rooms, and each `robot` in them
//! is a body in the snapshots, rewound as a player is.

mod chain;
mod level;
mod robot;
mod scoring;
mod things;

use farshot_protocol::snapshot::Slot;
use farshot_world::ballistics::CHEST;
use farshot_world::map::Spawn;
use farshot_world::stage;
use farshot_world::timeline::Target;

pub(crate) use chain::Chain;
pub(crate) use level::{ABYSS, Level};

use crate::server::Server;

/// Rooms that stand behind the leading player's. The rest stand ahead, so that none is seen to appear.
const BEHIND: usize = 1;

impl Server {
    /// Plays one tick, after the players have moved.
    pub(crate) fn run_rampage(&mut self) {
        let Some(level) = &mut self.level else { return };
        let chests: Vec<_> = self.players.values().map(|player| player.feet() + CHEST).collect();
        level.run_robots(self.rate, &self.stage.terrain, &chests, self.variables.difficulty);
        for player in self.players.values_mut() {
            player.double_damage = player.double_damage.saturating_sub(1);
        }
        self.charge_idling();
        self.run_things();
        self.follow_leader();
    }

    /// A player who is left behind in a dropped room rejoins the leader.
    fn follow_leader(&mut self) {
        let Some(level) = self.level.as_mut() else { return };
        let mut ahead = self.stage.rooms.iter().skip(BEHIND + 1);
        if !ahead.any(|room| self.players.values().any(|player| stage::is_within(room, player.feet(), 0.0))) {
            return;
        }
        level.add_room(&mut self.last_life);
        self.stage = self.stage.following(&self.map, Some(&level.state));
        for slot in self.slots() {
            if !level::holds(&self.stage.rooms, self.players[&slot].feet()) {
                self.respawn(slot);
            }
        }
    }

    /// The start of the leading player's room, or of the oldest. `None` in a deathmatch.
    pub(crate) fn rampage_spawn(&self) -> Option<Spawn> {
        let mut rooms = self.stage.rooms.iter().rev();
        let led =
            rooms.find(|room| self.players.values().any(|player| stage::is_within(room, player.feet(), 0.0)));
        Some(led.or(self.stage.rooms.first())?.start())
    }

    /// The damage that `shooter`'s hit does to a robot, and whether it kills.
    pub(crate) fn strike_robot(&mut self, shooter: Slot, target: &Target) -> Option<(u8, bool)> {
        let player = self.players.get(&shooter)?;
        let damage = self.weapon.damage * if player.double_damage > 0 { 2 } else { 1 };
        Some(self.level.as_mut()?.strike(target, damage, player.feet() + CHEST))
    }
}
