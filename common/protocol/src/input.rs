//! A player's input as cumulative counts, so that any one packet repairs the loss of all before it.

use serde::{Deserialize, Serialize};
use strum::{EnumCount, EnumIter, IntoEnumIterator};

use crate::keys::Keys;
use crate::picture::Aim;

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

/// Raw mouse counts, right and down positive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub x: i32,
    pub y: i32,
}

impl Counts {
    #[must_use]
    pub fn plus(self, other: Self) -> Self {
        Self { x: self.x.wrapping_add(other.x), y: self.y.wrapping_add(other.y) }
    }

    #[must_use]
    pub fn minus(self, other: Self) -> Self {
        Self { x: self.x.wrapping_sub(other.x), y: self.y.wrapping_sub(other.y) }
    }
}

/// Tells one run of a client from the next, whose counts start again from zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClientId(pub u32);

/// Everything that a player has done since the client started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct InputState {
    pub client: ClientId,
    pub mouse: Counts,
    /// Presses plus releases of each button. An odd count is a held button, and a tap whose packets were all
    /// lost still shows as a count that grew.
    edges: [u32; Button::COUNT],
    pub keys: Keys,
}

impl InputState {
    pub fn new(client: ClientId) -> Self {
        Self { client, ..Self::default() }
    }

    pub fn is_held(&self, button: Button) -> bool {
        self.edges[button as usize] % 2 == 1
    }

    pub fn presses(&self, button: Button) -> u32 {
        self.edges[button as usize].div_ceil(2)
    }

    /// Returns whether this changed the button.
    pub fn set(&mut self, button: Button, down: bool) -> bool {
        let changed = self.is_held(button) != down;
        let edges = &mut self.edges[button as usize];
        *edges = edges.wrapping_add(changed.into());
        changed
    }

    pub fn release_all(&mut self) {
        for button in Button::iter() {
            self.set(button, false);
        }
        self.keys.release_all();
    }
}

/// A change of aim in radians, with the signs of [`Aim`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub yaw: f32,
    pub pitch: f32,
}

impl Turn {
    pub fn applied_to(self, aim: Aim) -> Aim {
        Aim { yaw: aim.yaw + self.yaw, pitch: aim.pitch + self.pitch }
    }
}

/// How mouse counts turn the camera. Frames carry it, so the thin client can turn as the game will.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Look {
    pub radians_per_count: f32,
    pub inverted: bool,
    pub pitch_limit: f32,
}

impl Look {
    pub fn turn(self, from: Aim, counts: Counts) -> Turn {
        let wanted =
            counts.y as f32 * if self.inverted { self.radians_per_count } else { -self.radians_per_count };
        let pitch = wanted.min(self.pitch_limit - from.pitch).max(-self.pitch_limit - from.pitch);
        Turn { yaw: -(counts.x as f32) * self.radians_per_count, pitch }
    }
}
