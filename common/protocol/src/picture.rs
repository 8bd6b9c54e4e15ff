//! Pictures, and how a streamed picture is laid out so that the thin client can warp it.

use std::fmt;
use std::str::FromStr;

use glam::{EulerRot, Quat, Vec3};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

impl Size {
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

impl FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (width, height) = text.split_once(['x', 'X', '×']).ok_or("expected WIDTHxHEIGHT")?;
        let side = |text: &str| text.trim().parse().map_err(|_| "expected whole numbers of pixels");
        Ok(Self::new(side(width)?, side(height)?))
    }
}

/// Borrowed pixels, top row first, four bytes each: blue, green, red and one that is ignored.
#[derive(Clone, Copy)]
pub struct Pixels<'a> {
    pub size: Size,
    /// Bytes from one row to the next, which may include padding.
    pub stride: usize,
    pub data: &'a [u8],
}

/// A picture as encoders take it, in BT.709 limited range: rows of luma, then half as many rows of paired chroma.
#[derive(Clone, Copy)]
pub struct Nv12<'a> {
    pub size: Size,
    /// Bytes from one row to the next, in both planes.
    pub stride: usize,
    pub data: &'a [u8],
}

/// A picture on its way to an encoder.
#[derive(Clone, Copy)]
pub enum Image<'a> {
    Bgrx(Pixels<'a>),
    Nv12(Nv12<'a>),
}

impl Image<'_> {
    pub fn size(&self) -> Size {
        match self {
            Self::Bgrx(Pixels { size, .. }) | Self::Nv12(Nv12 { size, .. }) => *size,
        }
    }
}

impl<'a> From<&Pixels<'a>> for Image<'a> {
    fn from(pixels: &Pixels<'a>) -> Self {
        Self::Bgrx(*pixels)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rect {
    pub x: u16,
    pub y: u16,
    pub width: u16,
    pub height: u16,
}

/// Where the world and the parts that must not move with it lie in a picture.
///
/// ```text
/// ┌───────────────────┐
/// │ margin            │   The world fills the top of the picture. With late warp off there is no
/// │   ┌───────────┐   │   margin and no strip, and the picture is exactly what the player sees.
/// │   │  visible  │   │
/// │   └───────────┘   │
/// ├───────────────────┤
/// │ strip of sprites  │
/// └───────────────────┘
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub visible: Size,
    /// Pixels of world beyond each side of the visible area.
    pub margin: u32,
    /// The camera's focal length in pixels. Its axis passes through the centre of the visible area. Zero
    /// marks another program's picture, whose camera is not known.
    pub focal: f32,
    /// Drawn over the world in this order.
    pub sprites: Vec<Sprite>,
}

/// A piece of HUD, weapon or latency patch that travels in the strip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sprite {
    /// Its colours in the picture, premultiplied by its opacity.
    pub source: Rect,
    /// The top-left corner of a grey area as large as `source` that holds its opacity. `None` is opaque.
    pub matte: Option<(u16, u16)>,
    /// Where it goes in the visible area. It is scaled if the sizes differ.
    pub target: Rect,
}

/// A view direction in radians. Y is up; zero looks along −Z; yaw turns left and pitch looks up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Aim {
    pub yaw: f32,
    pub pitch: f32,
}

impl Aim {
    /// From camera space (X right, Y up, looking along −Z) to the world.
    pub fn rotation(self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.yaw, self.pitch, 0.0)
    }

    pub fn direction(self) -> Vec3 {
        self.rotation() * Vec3::NEG_Z
    }

    /// The aim that looks along `direction`.
    pub fn along(direction: Vec3) -> Self {
        Self {
            yaw: (-direction.x).atan2(-direction.z),
            pitch: direction.y.atan2(direction.x.hypot(direction.z)),
        }
    }

    pub fn is_finite(self) -> bool {
        self.yaw.is_finite() && self.pitch.is_finite()
    }
}

/// `angle` brought into −π to π.
pub fn wrap_angle(angle: f32) -> f32 {
    angle - (angle / std::f32::consts::TAU).round() * std::f32::consts::TAU
}

/// A late warp: the picture was rendered looking along `rendered` and is to be shown looking along `shown`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Warp {
    pub rendered: Aim,
    pub shown: Aim,
}
