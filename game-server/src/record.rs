//! What the server reports: a record of every shot, each round's counts, and where the players were.

use std::collections::BTreeMap;
use std::fmt;

use farshot_protocol::picture::Aim;
use farshot_protocol::snapshot::Score;
use farshot_protocol::variables::CloudRtt;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::actions::ActionRecord;
use crate::checks::Refusal;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// `tick` is the round's first.
    RoundStarted {
        number: u32,
        tick: u64,
    },
    Shot(ShotRecord),
    /// On each tick of a round, while `recordPoses` is on.
    Poses(Poses),
    /// In a rampage.
    Action(ActionRecord),
    /// If the match now waits for the operator, every other event of the round has come before this.
    RoundOver(RoundSummary),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Path {
    /// By way of the game: thin client to cloud host to server.
    Relayed,
    /// Straight from the thin client.
    Direct,
}

/// One round fired. `docs/records.md` defines each field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShotRecord {
    pub round: u32,
    pub tick: u64,
    pub player: String,
    pub streamed: bool,
    pub seat: u32,
    pub sample: u64,
    pub frame: u64,
    pub mode: CloudRtt,
    pub path: Path,
    pub rewind_asked_ms: f64,
    pub rewind_applied_ms: f64,
    pub past_threshold: bool,
    pub time_error_ms: f64,
    pub click_to_verdict_ms: f64,
    pub direct_lead_ms: Option<f64>,
    pub hit: bool,
    pub target: Option<String>,
    pub miss_distance_m: Option<f32>,
    pub damage: u8,
    pub killed: bool,
    pub around_corner: bool,
    pub hit_off: Option<bool>,
    pub hit_basic: Option<bool>,
    pub hit_direct: Option<bool>,
    pub hit_combined: Option<bool>,
    pub hit_frame: Option<bool>,
}

impl ShotRecord {
    /// The verdict that `mode` gave or would have given; `None` if the copy that it needs never came.
    pub fn hit_in(&self, mode: CloudRtt) -> Option<bool> {
        [self.hit_off, self.hit_basic, self.hit_direct, self.hit_combined, self.hit_frame][mode as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Poses {
    pub round: u32,
    pub tick: u64,
    pub players: Vec<PlayerPose>,
}

/// One player as the server had them at the end of a tick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlayerPose {
    pub name: String,
    /// Of the feet, in metres. Y is up.
    pub position: Vec3,
    pub aim: Aim,
    pub health: u8,
    /// The keys of the latest command that was run. These two are −1, 0 or 1.
    pub forward: i8,
    pub right: i8,
    pub jump: bool,
    pub sprint: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlayerSummary {
    pub name: String,
    pub streamed: bool,
    pub score: Score,
    pub damage_dealt: u32,
    pub damage_taken: u32,
    /// Samples with fire held that a check turned down.
    pub refused: BTreeMap<Refusal, u32>,
    pub malformed: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RoundSummary {
    /// `None` for a warm-up.
    pub number: Option<u32>,
    pub finished: bool,
    /// Those who left during the round come last.
    pub players: Vec<PlayerSummary>,
}

impl fmt::Display for RoundSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.number, self.finished) {
            (None, _) => writeln!(f, "Warm-up")?,
            (Some(number), true) => writeln!(f, "Round {number}")?,
            (Some(number), false) => writeln!(f, "Round {number}, cut short")?,
        }
        write!(
            f,
            "player           seat      kills  deaths  shots   hits  misses  received  accuracy  points"
        )?;
        for PlayerSummary { name, streamed, score, .. } in &self.players {
            let seat = if *streamed { "streamed" } else { "local" };
            let Score { kills, deaths, shots, hits, hits_received, points } = *score;
            let accuracy = match shots {
                0 => "-".into(),
                _ => format!("{:.1}%", 100.0 * f64::from(hits) / f64::from(shots)),
            };
            let misses = score.misses();
            write!(f, "\n{name:<16} {seat:<8} {kills:>6} {deaths:>7} {shots:>6} {hits:>6} {misses:>7} ")?;
            write!(f, "{hits_received:>9} {accuracy:>9} {points:>7}")?;
        }
        for PlayerSummary { name, refused, malformed, .. } in &self.players {
            for (refusal, count) in refused {
                write!(f, "\n{name}: {count} trigger samples refused: {refusal}")?;
            }
            if *malformed > 0 {
                write!(f, "\n{name}: {malformed} malformed packets dropped since joining")?;
            }
        }
        Ok(())
    }
}
