//! The match as the HUD tells it: score, clock, banner and scoreboard.

use std::cmp::Reverse;

use farshot_protocol::snapshot::{ActorState, OwnState, Phase, Slot, Snapshot};
use farshot_protocol::time::TickRate;
use farshot_world::scene::{ActivePowerUp, Hud, PowerUp, RampageHud, ScoreRow};
use farshot_world::weapon::{DAMAGE_UP, SPEED_UP};

pub(crate) struct Standings<'a> {
    pub snapshot: &'a Snapshot,
    pub own: &'a ActorState,
    pub state: &'a OwnState,
    pub names: &'a [(Slot, String)],
    pub rate: TickRate,
}

impl Standings<'_> {
    pub fn hud(&self, scores_held: bool) -> Hud {
        let (round, own) = (self.snapshot.round, self.own);
        let rivals = || self.snapshot.actors.iter().filter(|actor| actor.slot != own.slot);
        let rival_kills = rivals().map(|rival| rival.score.kills).max().unwrap_or(0);
        let ticks_left = u32::try_from(round.until.since(self.snapshot.tick)).unwrap_or(u32::MAX);
        let rampage = self.snapshot.level.is_some();
        let banner = match round.phase {
            Phase::Paused => None,
            Phase::Over if rampage => Some("Round over"),
            Phase::Over if own.score.kills > rival_kills => Some("You win"),
            Phase::Over if own.score.kills == rival_kills => Some("Draw"),
            Phase::Over => Some("You lose"),
            _ if !own.is_alive() => Some("Respawning"),
            Phase::WarmUp if !rampage && rivals().next().is_none() => Some("Waiting for an opponent"),
            _ => None,
        };
        Hud {
            health: own.health,
            kills: own.score.kills,
            rival_kills,
            time_left: (round.phase == Phase::Playing).then(|| self.rate.period() * ticks_left),
            banner: banner.map(String::from),
            scoreboard: if scores_held || round.phase == Phase::Over {
                self.scoreboard()
            } else {
                Vec::new()
            },
            rampage: rampage.then(|| self.rampage()),
            ..Hud::default()
        }
    }

    fn rampage(&self) -> RampageHud {
        // Double damage comes first: the speed that it replaces lingers for a round trip.
        let timers = [
            (PowerUp::Damage, self.state.double_damage, DAMAGE_UP),
            (PowerUp::Speed, self.state.momentum.haste.ends_in, SPEED_UP),
        ];
        let active = timers.into_iter().find(|(_, ticks, _)| *ticks > 0).map(|(kind, ticks, total)| {
            ActivePowerUp { kind, left: (self.rate.period() * ticks.into()).min(total), total }
        });
        RampageHud {
            points: self.own.score.points,
            power_ups: active.into_iter().collect(),
            ..RampageHud::default()
        }
    }

    fn scoreboard(&self) -> Vec<ScoreRow> {
        let row = |(slot, name): &(Slot, String)| {
            let score = self.snapshot.actor(*slot)?.score;
            let (kills, deaths, shots, hits) = (score.kills, score.deaths, score.shots, score.hits);
            let points = self.snapshot.level.as_ref().map(|_| score.points);
            Some(ScoreRow {
                name: name.clone(),
                own: *slot == self.own.slot,
                kills,
                deaths,
                points,
                shots,
                hits,
            })
        };
        let mut names: Vec<_> = self.names.iter().collect();
        names.sort_by_key(|(slot, _)| {
            self.snapshot.actor(*slot).map(|actor| (Reverse(actor.score.points), actor.score.deaths))
        });
        names.into_iter().filter_map(row).collect()
    }
}
