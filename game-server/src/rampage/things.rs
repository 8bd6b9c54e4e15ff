//! What bolts and power-ups do when they meet a player.

use std::time::Duration;

use farshot_protocol::level::{Thing, ThingKind};
use farshot_protocol::snapshot::{Haste, Slot, to_metres};
use farshot_protocol::time::TickRate;
use farshot_world::pose::{BODY_HEIGHT, BODY_RADIUS};
use farshot_world::weapon::{DAMAGE_UP, SPEED_UP};
use glam::Vec3;

use super::scoring::{BEING_HIT, PICKUP};
use crate::actions::Action;
use crate::player::Player;
use crate::server::Server;

/// Longer than the flight to the end of any robot's range.
const BOLT_LIFETIME: Duration = Duration::from_secs(4);
/// Time to finish the fight that it was dropped in.
const PICKUP_LIFETIME: Duration = Duration::from_secs(20);
/// Metres from a player's axis within which a bolt hits, and a power-up is collected.
const BOLT_REACH: f32 = BODY_RADIUS + 0.05;
const PICKUP_REACH: f32 = 1.1;
/// More than a command waits in the game's and the server's queues.
const QUEUEING: Duration = Duration::from_millis(100);

impl Server {
    pub(super) fn run_things(&mut self) {
        let Some(level) = &mut self.level else { return };
        let (clock, rate) = (level.state.play.clock, self.rate);
        let mut met = Vec::new();
        level.state.things.retain(|_, thing| {
            let (lifetime, reach) = match thing.kind {
                ThingKind::Bolt => (BOLT_LIFETIME, BOLT_REACH),
                ThingKind::SpeedUp | ThingKind::DamageUp => (PICKUP_LIFETIME, PICKUP_REACH),
            };
            let age = clock.since(thing.born);
            let [from, to] =
                [age.saturating_sub(1), age].map(|ticks| thing.position(ticks as f32 / rate.hertz() as f32));
            if from != to && !self.stage.terrain.is_clear(from, to) {
                return false;
            }
            let player = self.players.values().find(|player| passes_within(reach, from, to, player.feet()));
            met.extend(player.map(|player| (player.slot, *thing)));
            player.is_none() && age < rate.ticks(lifetime)
        });
        for (slot, thing) in met {
            self.meet(slot, &thing);
        }
    }

    fn meet(&mut self, slot: Slot, thing: &Thing) {
        let Some(player) = self.players.get_mut(&slot) else { return };
        let (points, action) = match thing.kind {
            ThingKind::Bolt => {
                player.take_hit(to_metres(thing.origin));
                (BEING_HIT, Action::PlayerHit)
            }
            ThingKind::SpeedUp => (PICKUP, Action::CollectedSpeedUp),
            ThingKind::DamageUp => (PICKUP, Action::CollectedDamageUp),
        };
        power_up(player, thing.kind, self.rate);
        player.award(points);
        self.log(slot, action);
    }
}

/// A power-up replaces the one in force. Speed changes only once the game has had time to hear of it: a game that
/// mispredicted its own position would have its shots refused.
fn power_up(player: &mut Player, kind: ThingKind, rate: TickRate) {
    let ticks = |duration| rate.ticks(duration) as u16;
    let notice = ticks(player.game.rtt().unwrap_or_default() + QUEUEING);
    let haste = &mut player.mover.momentum.haste;
    match kind {
        ThingKind::Bolt => {}
        ThingKind::SpeedUp => {
            let starts_in = if haste.ends_in > 0 { haste.starts_in } else { notice };
            (*haste, player.double_damage) = (Haste { starts_in, ends_in: starts_in + ticks(SPEED_UP) }, 0);
        }
        ThingKind::DamageUp => {
            (haste.ends_in, player.double_damage) = (haste.ends_in.min(notice), ticks(DAMAGE_UP))
        }
    }
}

/// Whether the way from `from` to `to` comes within `reach` of the axis of a body at `feet`.
fn passes_within(reach: f32, from: Vec3, to: Vec3, feet: Vec3) -> bool {
    let (direction, length) = (to - from).normalize_and_length();
    let nearest = from + direction * (feet.with_y(from.y) - from).dot(direction).clamp(0.0, length);
    nearest.distance(nearest.clamp(feet, feet + Vec3::Y * (BODY_HEIGHT - BODY_RADIUS))) <= reach
}
