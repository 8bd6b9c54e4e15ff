//! A player's input as cumulative counts, so that any one packet repairs the loss of all before it.

use serde::{Deserialize, Serialize};
use strum::{EnumCount, EnumIter};

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumCount, EnumIter, Serialize, Deserialize)]
pub enum Button {
    Forward,
    Back,
    Left,
    Right,
    Jump,
    Sprint,
    Fire,
    Reload,
    Scores,
    RewindView,
}
