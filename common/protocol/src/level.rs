//! The part of a snapshot that only a rampage has: its rooms, and the bolts and power-ups in them.

use std::collections::BTreeMap;

use glam::{IVec3, Vec3};

use crate::delta::{Row, enum_fields, row};
use crate::snapshot::to_metres;
use crate::time::Tick;
use crate::wire::Malformed;

pub const MOST_ROOMS: usize = 4;
pub const MOST_THINGS: usize = 64;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LevelState {
    pub play: Play,
    /// By number, which is the order in which they are walked.
    pub rooms: BTreeMap<u32, RoomState>,
    pub things: BTreeMap<u32, Thing>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Play {
    /// The ticks played so far. It stands still between rounds.
    pub clock: Tick,
    /// The apex angle of the player's aim cone, in degrees. A shot is judged by that of its picture.
    pub aim_cone: u8,
}

row!(Play: clock, aim_cone);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RoomState {
    pub template: u8,
    /// In millimetres.
    pub origin: IVec3,
    pub quarter_turns: u8,
    /// A bit for each doorway.
    pub open: u8,
}

row!(RoomState: open, template, origin.x, origin.z, quarter_turns);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::FromRepr)]
#[repr(u8)]
pub enum ThingKind {
    #[default]
    Bolt,
    SpeedUp,
    DamageUp,
}

enum_fields!(ThingKind);

/// It moves in a straight line or not at all, so it never changes once it has been sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Thing {
    pub kind: ThingKind,
    /// On the clock of [`Play`].
    pub born: Tick,
    /// In millimetres, and millimetres a second.
    pub origin: IVec3,
    pub velocity: IVec3,
}

impl Thing {
    /// Where it is, in metres, `age` seconds of play after its birth.
    pub fn position(&self, age: f32) -> Vec3 {
        to_metres(self.origin) + to_metres(self.velocity) * age
    }
}

row!(Thing: kind, born, origin.x, origin.y, origin.z, velocity.x, velocity.y, velocity.z);

impl Row for LevelState {
    fn write(&self, base: &Self, out: &mut Vec<i64>) {
        self.play.write(&base.play, out);
        write_numbered(&self.rooms, &base.rooms, out);
        write_numbered(&self.things, &base.things, out);
    }

    fn read(base: &Self, input: &mut impl Iterator<Item = i64>) -> Result<Self, Malformed> {
        Ok(Self {
            play: Row::read(&base.play, input)?,
            rooms: read_numbered(&base.rooms, MOST_ROOMS, input)?,
            things: read_numbered(&base.things, MOST_THINGS, input)?,
        })
    }
}

/// A count, then each row after the step from the last one's number to its own.
fn write_numbered<T: Row + Copy + Default>(
    rows: &BTreeMap<u32, T>,
    base: &BTreeMap<u32, T>,
    out: &mut Vec<i64>,
) {
    out.push(rows.len() as i64);
    let mut last = 0;
    for (&number, row) in rows {
        out.push((number - std::mem::replace(&mut last, number)).into());
        row.write(&base.get(&number).copied().unwrap_or_default(), out);
    }
}

fn read_numbered<T: Row + Copy + Default>(
    base: &BTreeMap<u32, T>,
    most: usize,
    input: &mut impl Iterator<Item = i64>,
) -> Result<BTreeMap<u32, T>, Malformed> {
    let count = input.next().filter(|count| (0..=most as i64).contains(count)).ok_or(Malformed)?;
    let mut number = 0_u32;
    let read = |_| {
        number = number.wrapping_add(input.next().ok_or(Malformed)? as u32);
        Ok((number, Row::read(&base.get(&number).copied().unwrap_or_default(), input)?))
    };
    (0..count).map(read).collect()
}
