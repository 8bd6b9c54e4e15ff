//! The world at one tick, in the quantised form that both the game draws and the server rewinds to.

use std::f32::consts::TAU;

use glam::{IVec3, Vec3};
use serde::{Deserialize, Serialize};

use crate::delta::{Row, enum_fields, row, wrapped_fields};
use crate::level::LevelState;
use crate::picture::Aim;
use crate::sequence::Ack;
use crate::ticket::Seat;
use crate::time::{CommandId, SampleId, Tick, Time, WorldTime};
use crate::wire::{self, Malformed};

pub const MOST_PLAYERS: usize = 64;

/// A player's place in the match, reused after they leave.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Slot(pub u8);

/// One spawn of one body. No two in a match share a number, and later ones have higher numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Life(pub u32);

wrapped_fields!(Life);

/// The world time that a frame shows, and the two snapshots that it was interpolated between.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct View {
    pub from: Tick,
    pub to: Tick,
    pub time: WorldTime,
}

/// A position in millimetres, or a velocity in millimetres a second.
pub fn to_millimetres(metres: Vec3) -> IVec3 {
    (metres * 1000.0).round().as_ivec3()
}

pub fn to_metres(millimetres: IVec3) -> Vec3 {
    millimetres.as_vec3() / 1000.0
}

/// An aim in 65,536ths of a turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Heading {
    pub yaw: i16,
    pub pitch: i16,
}

const STEPS_PER_RADIAN: f32 = 65_536.0 / TAU;

impl From<Aim> for Heading {
    fn from(aim: Aim) -> Self {
        let steps = |angle: f32| (angle * STEPS_PER_RADIAN).round() as i32 as i16;
        Self { yaw: steps(aim.yaw), pitch: steps(aim.pitch) }
    }
}

impl From<Heading> for Aim {
    fn from(heading: Heading) -> Self {
        Self {
            yaw: f32::from(heading.yaw) / STEPS_PER_RADIAN,
            pitch: f32::from(heading.pitch) / STEPS_PER_RADIAN,
        }
    }
}

/// All that a body's pose depends on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Body {
    pub feet: IVec3,
    pub heading: Heading,
    /// The running cycle, in 256ths.
    pub stride: u8,
    /// Horizontal speed, in 255ths of a sprint.
    pub pace: u8,
}

/// The part of a body's movement that only its own player needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Momentum {
    pub velocity: IVec3,
    pub grounded: bool,
    pub haste: Haste,
}

/// The speed power-up, counted down by each command so that the game predicts it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Haste {
    pub starts_in: u16,
    pub ends_in: u16,
}

/// One player's counts for the round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Score {
    /// The rampage's score. In a deathmatch, a kill is one point.
    pub points: i32,
    pub kills: u32,
    pub deaths: u32,
    pub shots: u32,
    pub hits: u32,
    pub hits_received: u32,
}

impl Score {
    pub fn misses(&self) -> u32 {
        self.shots.saturating_sub(self.hits)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::FromRepr, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[repr(u8)]
pub enum Kind {
    #[default]
    Player,
    /// The duel's target, which never dies.
    #[strum(to_string = "target")]
    Board,
    Turret,
    Runner,
    Brute,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ActorState {
    pub slot: Slot,
    pub body: Body,
    pub life: Life,
    pub health: u8,
    pub kind: Kind,
    pub score: Score,
}

row!(ActorState: body.feet.x, body.feet.z, body.heading.yaw, body.heading.pitch, body.stride, body.pace,
    body.feet.y, score.shots, score.hits, score.hits_received, health, life, score.kills, score.deaths, kind,
    score.points);

impl ActorState {
    pub fn is_alive(&self) -> bool {
        self.health > 0
    }
}

/// A weapon's state after some trigger sample. Its times are on the clock of the client that fires it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WeaponState {
    pub life: Life,
    pub ammunition: u8,
    /// When the cooldown or the reload ends.
    pub ready_at: Time,
    pub reloading: bool,
    pub held: bool,
    /// The cone's apex angle, in thousandths of a degree.
    pub cone: u16,
    /// Rounds fired in all lives.
    pub rounds: u32,
}

/// What only its own player is told.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OwnState {
    /// The last command that was run.
    pub command: CommandId,
    pub momentum: Momentum,
    pub commands_ack: Ack,
    pub relays_ack: Ack,
    /// `weapon` is the state after this sample of this seat.
    pub sample: SampleId,
    pub seat: Seat,
    pub weapon: WeaponState,
    /// Ticks left of double damage.
    pub double_damage: u16,
    /// The yaw of a [`Heading`] towards whatever last hit the player.
    pub attacker_yaw: i16,
}

row!(OwnState: command, commands_ack, momentum.velocity.x, momentum.velocity.z, relays_ack, sample,
    weapon.ammunition, weapon.ready_at, weapon.cone, weapon.rounds, weapon.held, momentum.velocity.y,
    momentum.grounded, weapon.reloading, weapon.life, seat, attacker_yaw, double_damage,
    momentum.haste.starts_in, momentum.haste.ends_in);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::FromRepr)]
#[repr(u8)]
pub enum Phase {
    /// Untimed play, until there are two players.
    #[default]
    WarmUp,
    Playing,
    /// The pause after a round, in which nobody fires.
    Over,
    /// The wait for the operator to start a round, in which nobody moves or fires.
    Paused,
}

impl Phase {
    pub fn allows_fire(self) -> bool {
        matches!(self, Self::WarmUp | Self::Playing)
    }
}

enum_fields!(Kind, Phase);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RoundState {
    pub phase: Phase,
    /// When the phase ends, if it is a round or the pause after one.
    pub until: Tick,
    /// Counted from 1, and 0 in the first warm-up.
    pub number: u32,
}

row!(RoundState: phase, until, number);

impl RoundState {
    /// Whether nobody moves. A rampage stands still between rounds, to resume in place.
    pub fn is_paused(&self, rampage: bool) -> bool {
        self.phase == Phase::Paused || (rampage && self.phase == Phase::Over)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Snapshot {
    pub tick: Tick,
    pub round: RoundState,
    /// In order of slot.
    pub actors: Vec<ActorState>,
    /// Only in a rampage.
    pub level: Option<LevelState>,
}

/// A snapshot and a player's own state, as changes from a pair that the player has acknowledged.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Delta {
    pub tick: Tick,
    /// How many ticks before `tick` the base is; zero for no base.
    age: u16,
    /// The row of the player's own state.
    own: Vec<i64>,
    /// Encoded [`WorldRows`]. They are the same for all players on one base, so the server encodes them once.
    #[serde(with = "serde_bytes")]
    world: Vec<u8>,
}

/// The actors' slots. Then the rows of the round, of each actor, and of the level if there is one.
type WorldRows = (Vec<Slot>, Vec<i64>);

type Base<'a> = Option<(&'a Snapshot, &'a OwnState)>;

impl Snapshot {
    pub fn actor(&self, slot: Slot) -> Option<&ActorState> {
        // Players mostly fill the first slots without a gap.
        let in_place = self.actors.get(usize::from(slot.0)).filter(|actor| actor.slot == slot);
        in_place
            .or_else(|| Some(&self.actors[self.actors.binary_search_by_key(&slot, |actor| actor.slot).ok()?]))
    }

    pub fn delta(&self, own: &OwnState, base: Base) -> Delta {
        let age = base.and_then(|(base, _)| u16::try_from(self.tick.since(base.tick)).ok()).unwrap_or(0);
        let base = base.filter(|_| age > 0);
        let mut rows = Vec::with_capacity(8 + 10 * self.actors.len());
        self.round.write(&base.map(|(base, _)| base.round).unwrap_or_default(), &mut rows);
        for actor in &self.actors {
            actor.write(&base_actor(base, actor.slot), &mut rows);
        }
        if let Some(level) = &self.level {
            level.write(base_level(base).unwrap_or(&LevelState::default()), &mut rows);
        }
        let world: WorldRows = (self.actors.iter().map(|actor| actor.slot).collect(), rows);
        Delta { tick: self.tick, age, own: own_row(own, base), world: wire::encode(&world) }
    }
}

fn own_row(own: &OwnState, base: Base) -> Vec<i64> {
    let mut row = Vec::with_capacity(16);
    own.write(&base.map(|(_, own)| *own).unwrap_or_default(), &mut row);
    row
}

fn base_actor(base: Base, slot: Slot) -> ActorState {
    base.and_then(|(base, _)| base.actor(slot).copied())
        .unwrap_or(ActorState { slot, ..ActorState::default() })
}

fn base_level(base: Base<'_>) -> Option<&LevelState> {
    base?.0.level.as_ref()
}

impl Delta {
    pub fn base(&self) -> Option<Tick> {
        (self.age > 0).then(|| Tick(self.tick.0.saturating_sub(self.age.into())))
    }

    /// The same delta for another player, whose pair for [`Self::base`] is `base`.
    pub fn for_player(&self, own: &OwnState, base: Base) -> Self {
        Self { own: own_row(own, base.filter(|_| self.age > 0)), world: self.world.clone(), ..*self }
    }

    /// `base` is the pair for [`Self::base`].
    pub fn apply(&self, base: Base) -> Result<(Snapshot, OwnState), Malformed> {
        let (slots, rows): WorldRows = wire::decode(&self.world)?;
        if !slots.is_sorted_by(|first, second| first < second) {
            return Err(Malformed);
        }
        let rows = &mut rows.into_iter();
        let round = Row::read(&base.map(|(base, _)| base.round).unwrap_or_default(), rows)?;
        let own = Row::read(&base.map(|(_, own)| *own).unwrap_or_default(), &mut self.own.iter().copied())?;
        let actors = slots.iter().map(|slot| Row::read(&base_actor(base, *slot), rows));
        let actors = actors.collect::<Result<_, _>>()?;
        let level =
            (rows.len() > 0).then(|| Row::read(base_level(base).unwrap_or(&LevelState::default()), rows));
        Ok((Snapshot { tick: self.tick, round, actors, level: level.transpose()? }, own))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::level::{Play, RoomState, Thing, ThingKind};

    /// No field is left at its default, so one that a row forgets to list shows up as a difference.
    fn busy(tick: u64, slots: &[u8]) -> (Snapshot, OwnState) {
        let n = tick as u8;
        let actor = |slot: &u8| ActorState {
            slot: Slot(*slot),
            body: Body {
                feet: IVec3::new(-9000, 20, 400) * i32::from(n),
                heading: Heading { yaw: i16::MAX.wrapping_add(n.into()), pitch: -i16::from(n) },
                stride: n,
                pace: n,
            },
            life: Life(n.into()),
            health: n,
            kind: Kind::Brute,
            score: Score { points: -50, kills: 1, deaths: 2, shots: n.into(), hits: 3, hits_received: 4 },
        };
        let own = OwnState {
            command: CommandId(tick),
            momentum: Momentum {
                velocity: IVec3::new(1, -2, 3),
                grounded: true,
                haste: Haste { starts_in: 12, ends_in: 13 },
            },
            commands_ack: Ack(tick),
            relays_ack: Ack(5),
            sample: SampleId(6),
            seat: Seat(7),
            double_damage: 14,
            attacker_yaw: -15,
            weapon: WeaponState {
                life: Life(8),
                ammunition: n,
                ready_at: Time::from_micros(-9),
                reloading: true,
                held: true,
                cone: 10,
                rounds: 11,
            },
        };
        let round = RoundState { phase: Phase::Over, until: Tick(99), number: 2 };
        let origin = IVec3::new(-4, 0, n.into());
        let room = RoomState { template: 1, origin, quarter_turns: 2, open: n };
        let thing =
            Thing { kind: ThingKind::DamageUp, born: Tick(1), origin: origin + 1, velocity: origin - 1 };
        let level = LevelState {
            play: Play { clock: Tick(tick), aim_cone: 6 },
            rooms: [(tick as u32, room), (70, room)].into(),
            things: [(2, thing), (tick as u32, thing)].into(),
        };
        (
            Snapshot {
                tick: Tick(tick),
                round,
                actors: slots.iter().map(actor).collect(),
                level: Some(level),
            },
            own,
        )
    }

    #[test]
    fn a_delta_rebuilds_the_snapshot_with_or_without_a_base_as_players_come_and_go() {
        let (old, new) = (busy(3, &[0, 1, 5]), busy(9, &[1, 2, 5]));
        for base in [None, Some((&old.0, &old.1))] {
            let delta: Delta = wire::decode(&wire::encode(&new.0.delta(&new.1, base))).unwrap();
            assert_eq!(delta.base(), base.map(|_| Tick(3)));
            assert_eq!(delta.apply(base), Ok(new.clone()));
            assert_eq!(delta.for_player(&old.1, base).apply(base), Ok((new.0.clone(), old.1)));
        }
    }

    #[test]
    fn an_unchanged_player_costs_two_bytes() {
        let size = |slots: &[u8]| {
            let (old, own) = busy(3, slots);
            wire::encode(&Snapshot { tick: Tick(4), ..old.clone() }.delta(&own, Some((&old, &own)))).len()
        };
        assert_eq!(size(&[0, 1, 2]) - size(&[0, 1]), 2);
    }
}
