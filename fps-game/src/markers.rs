//! What has lately happened to the player, for the HUD. The markers follow the counts in snapshots, so a lost
//! packet delays one and never loses it.

use std::collections::VecDeque;
use std::time::Duration;

use farshot_protocol::picture::Aim;
use farshot_protocol::snapshot::{Heading, OwnState, Slot, Snapshot};
use farshot_protocol::time::Time;
use farshot_world::scene::{Hud, Kill, RampageHud};

/// More than the renderer shows at once.
const MOST_KILLS: usize = 6;

#[derive(Default)]
pub(crate) struct Markers {
    hit: Option<Time>,
    killed: Option<Time>,
    pub damaged: Option<Time>,
    attacker: Heading,
    collected: Option<Time>,
    points: Option<(i32, Time)>,
    kills: VecDeque<(Time, Kill)>,
}

impl Markers {
    pub fn compare(
        &mut self,
        now: Time,
        slot: Slot,
        before: (&Snapshot, &OwnState),
        after: (&Snapshot, &OwnState),
    ) {
        let (Some(was), Some(is)) = (before.0.actor(slot), after.0.actor(slot)) else { return };
        let mark = |marker: &mut Option<Time>, happened: bool| *marker = happened.then_some(now).or(*marker);
        mark(&mut self.hit, is.score.hits > was.score.hits);
        mark(&mut self.killed, is.score.kills > was.score.kills);
        let bolted = after.0.level.is_some() && is.score.hits_received > was.score.hits_received;
        mark(&mut self.damaged, is.health < was.health || bolted);
        self.attacker.yaw = after.1.attacker_yaw;
        let longer = |timer: fn(&OwnState) -> u16| timer(after.1) > timer(before.1);
        mark(
            &mut self.collected,
            longer(|own| own.double_damage) || longer(|own| own.momentum.haste.ends_in),
        );
        if before.0.round.number != after.0.round.number {
            self.points = None;
            self.kills.clear();
        } else if is.score.points != was.score.points {
            self.points = Some((is.score.points.saturating_sub(was.score.points), now));
        }
    }

    pub fn add_kill(&mut self, now: Time, killer: String, victim: String, own: bool) {
        self.kills.truncate(MOST_KILLS - 1);
        self.kills.push_front((now, Kill { killer, victim, own, age: Duration::ZERO }));
    }

    pub fn held(&self) -> usize {
        self.kills.len()
    }

    pub fn added_to(&self, hud: Hud, now: Time) -> Hud {
        let since = |time: Option<Time>| time.map(|time| now.since(time));
        let aged = |(at, kill): &(Time, Kill)| Kill { age: now.since(*at), ..kill.clone() };
        Hud {
            since_hit: since(self.hit),
            since_kill: since(self.killed),
            since_damaged: since(self.damaged),
            damage_yaw: self.damaged.map(|_| Aim::from(self.attacker).yaw),
            kill_feed: self.kills.iter().rev().map(aged).collect(),
            rampage: hud.rampage.map(|rampage| RampageHud {
                change: self.points.map(|(points, at)| (points, now.since(at))),
                since_pickup: since(self.collected),
                ..rampage
            }),
            ..hud
        }
    }
}
