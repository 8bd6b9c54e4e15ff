//! The messages of each leg, and of joining.

use std::time::Duration;

use glam::IVec3;
use serde::{Deserialize, Serialize};

use crate::channel::Sender;
use crate::input::InputState;
use crate::sequence::{Ack, Batch};
use crate::snapshot::{Delta, Heading, Life, Slot};
use crate::ticket::KeyBytes;
use crate::time::{CommandId, Tick, TickRate, Time, WorldTime};
use crate::trigger::{DirectCopy, RelayedCopy, TriggerSample};
use crate::variables::{Assignments, CloudRtt, Overrides};
use crate::wire::{self, Malformed};

macro_rules! sender {
    ($message:ty, $note:ty) => {
        impl Sender for $message {
            type Message = Self;
            type Note = $note;
        }
    };
}

/// Thin client to cloud host.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InputMessage {
    pub state: InputState,
    pub samples: Batch<TriggerSample>,
}
sender!(InputMessage, Overrides);

/// Cloud host to thin client.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HostMessage {
    pub samples_ack: Ack,
    pub server_rtt: Option<Duration>,
}
sender!(HostMessage, HostNote);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HostNote {
    pub assignments: Assignments,
    pub fps: u32,
    pub direct_link: Option<String>,
}

/// Thin client to game server.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DirectMessage {
    pub copies: Batch<DirectCopy>,
}
sender!(DirectMessage, ());

/// Game server to thin client: the game time of the thesis's algorithm 7.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Beacon {
    pub copies_ack: Ack,
    pub time: WorldTime,
    pub rate: TickRate,
}
sender!(Beacon, ());

/// One tick of a player's movement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Command {
    pub id: CommandId,
    /// A command from an earlier life moves nothing.
    pub life: Life,
    pub heading: Heading,
    /// Each is −1, 0 or 1.
    pub forward: i8,
    pub right: i8,
    pub jump: bool,
    pub sprint: bool,
    /// The keys move along the world's axes, as the overhead camera shows them, and not along the heading.
    pub screen_relative: bool,
    /// The world time that a relayed shot in this command would be rewound to if back-dated.
    pub view: WorldTime,
}

/// Game to game server.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GameMessage {
    /// The newest snapshot that the game holds, as a base for deltas.
    pub snapshot_ack: Option<Tick>,
    pub commands: Batch<Command>,
    pub relays: Batch<RelayedCopy>,
    /// The clock of the client whose samples are relayed, at the moment of sending.
    pub client_clock: Time,
    /// Whether a client has ever been at this game. A cloud host may join long before its player does.
    pub seated: bool,
    pub cloud_rtt: Duration,
}
sender!(GameMessage, Overrides);

/// Game server to game.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ServerMessage {
    pub delta: Delta,
    /// Sent once, since they only decorate: the counts that matter are in the snapshot.
    pub shots: Shots,
}
sender!(ServerMessage, ServerNote);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ServerNote {
    pub assignments: Assignments,
    pub names: Vec<(Slot, String)>,
}

/// A ray as the server judged it, in millimetres.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct JudgedShot {
    pub shooter: Slot,
    pub origin: IVec3,
    pub end: IVec3,
    pub hit: bool,
    pub killed: Option<Slot>,
    /// Only for the shooter, and only if there was a target.
    #[serde(skip)]
    pub rewind: Option<RewindReport>,
}

/// One tick's shots, as one player is told of them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shots {
    /// The same for all players, so the server encodes them once.
    #[serde(with = "serde_bytes")]
    rays: Vec<u8>,
    /// Of the player's own shots, by their place among the rays.
    rewinds: Vec<(usize, RewindReport)>,
}

impl Shots {
    /// Gives each player's share of `shots`.
    pub fn share(shots: &[JudgedShot]) -> impl Fn(Slot) -> Self {
        let rays = if shots.is_empty() { Vec::new() } else { wire::encode(&shots) };
        move |player| {
            let own = shots.iter().enumerate().filter(|(_, shot)| shot.shooter == player);
            Self {
                rays: rays.clone(),
                rewinds: own.filter_map(|(place, shot)| Some((place, shot.rewind?))).collect(),
            }
        }
    }

    pub fn read(&self) -> Result<Vec<JudgedShot>, Malformed> {
        let mut shots: Vec<JudgedShot> =
            if self.rays.is_empty() { Vec::new() } else { wire::decode(&self.rays)? };
        for &(place, rewind) in &self.rewinds {
            shots.get_mut(place).ok_or(Malformed)?.rewind = Some(rewind);
        }
        Ok(shots)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RewindReport {
    pub mode: CloudRtt,
    pub target: Slot,
    pub shown: WorldTime,
    pub judged: WorldTime,
    pub miss_metres: f32,
}

/// What is being played, which decides the map and the weapon.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Scenario {
    Deathmatch,
    Rampage,
    /// The contents of a map file: a deathmatch on its map, or a rampage through its rooms.
    Edited(Vec<u8>),
    /// One shooter on the range against a board that follows a course.
    Duel(Course),
}

/// How the duel's target moves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Course {
    Still,
    /// Back and forth along a line, `reach` metres to each side.
    Shuttle {
        reach: f32,
    },
    /// Round the shooter.
    Circle,
}

/// A game's first words to the server.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hello {
    pub name: String,
    /// Whether the user chose the name. Only then is a silent namesake taken for the same player.
    pub is_chosen: bool,
}

impl Hello {
    pub fn named(chosen: Option<String>, default: &str) -> Self {
        Self { is_chosen: chosen.is_some(), name: chosen.unwrap_or_else(|| default.into()) }
    }
}

/// A name that others may have too.
impl From<&str> for Hello {
    fn from(name: &str) -> Self {
        Self::named(None, name)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Welcome {
    pub slot: Slot,
    pub key: KeyBytes,
    pub rate: TickRate,
    pub scenario: Scenario,
    pub assignments: Assignments,
    /// For a streamed player's thin client.
    pub direct_link: Option<String>,
}

/// What an operator asks of the server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    Set {
        name: String,
        value: String,
    },
    /// One variable, or all of them.
    Get {
        name: Option<String>,
    },
    /// Begins a round of `roundTime` on the next tick. Only a paused match takes it.
    StartRound,
    /// Cuts the round in play short.
    EndRound,
}

/// The text to show the operator.
pub type Reply = Result<String, String>;
