//! Trigger samples: the state of the fire and reload buttons, with the picture that was on screen.

use std::time::Duration;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::input::Turn;
use crate::picture::Aim;
use crate::ticket::{Seat, SignedTicket};
use crate::time::{CommandId, SampleId, Time, WorldTime};

/// Samples per second while fire is held. It bounds every weapon's rate of fire.
pub const HELD_HERTZ: u32 = 60;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TriggerSample {
    pub id: SampleId,
    pub fire: bool,
    pub reload: bool,
    /// The client's clock, which paces the weapon so that network jitter does not.
    pub clock: Time,
    /// Of the frame that had been presented.
    pub ticket: SignedTicket,
    /// The late warp that the frame was shown with.
    pub warp: Turn,
    /// All mouse motion that the frame lacks, shown or not.
    pub hand: Turn,
}

/// A sample on its way straight from the thin client to the server.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct DirectCopy {
    pub sample: TriggerSample,
    /// The server's time last heard plus the time since (the thesis's algorithm 8), once it has been heard.
    pub stamp: Option<WorldTime>,
}

/// A sample passed on by the game, with what the game knew when the sample reached it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RelayedCopy {
    pub sample: TriggerSample,
    pub seat: Seat,
    /// The server takes the sample when it runs this command.
    pub command: CommandId,
    pub eye: Vec3,
    pub aim: Aim,
    /// The world time to rewind to: what the game was showing, less `cloud_rtt` if `backdated`.
    pub view: WorldTime,
    pub backdated: bool,
    pub cloud_rtt: Duration,
}
