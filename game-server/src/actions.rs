//! The action log of Darcy, O'Connor and Zhang's study (section 4.3.2), in its words.

use farshot_protocol::variables::{Difficulty, Perspective, TextureQuality};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[strum(serialize_all = "title_case")]
pub enum Action {
    CollectedDamageUp,
    CollectedSpeedUp,
    NewRoundStarted,
    PlayerHit,
    /// `total` is the sum of the player's points in all rounds so far.
    #[strum(to_string = "Round Score: {total}")]
    RoundScore {
        total: i64,
    },
    ShotFired,
    ShotHit,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ActionRecord {
    pub player: String,
    /// Since the server started, by its ticks.
    pub seconds_since_start: f64,
    pub round_number: u32,
    pub camera: Perspective,
    pub difficulty: Difficulty,
    pub textures: TextureQuality,
    pub action: Action,
}

/// A line of the log: the study's columns and no others.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ActionRow {
    seconds_since_start: f64,
    round_number: u32,
    camera: Perspective,
    difficulty: Difficulty,
    textures: TextureQuality,
    action: String,
}

impl From<ActionRecord> for ActionRow {
    fn from(record: ActionRecord) -> Self {
        let ActionRecord { seconds_since_start, round_number, camera, difficulty, textures, .. } = record;
        let action = record.action.to_string();
        Self { seconds_since_start, round_number, camera, difficulty, textures, action }
    }
}
