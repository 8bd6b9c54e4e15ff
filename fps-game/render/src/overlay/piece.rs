//! The pieces of the overlay, and where each lies in the visible area.
//!
//! Lengths are in units, which are the pixels of a 640×360 picture. At that size most pieces are four pixels
//! short of a multiple of eight, so that with their guards they fill whole blocks of the strip.

use farshot_protocol::picture::Size;
use farshot_protocol::variables::Perspective;
use farshot_world::scene::Scene;
use glam::{UVec2, Vec2, uvec2, vec2};
use strum::VariantArray;

use super::painter::Painter;
use super::{panels, rampage, sights, weapon};
use crate::drawing::{BLACK, WHITE};

/// Below this many pixels to the unit, text cannot be read.
const SMALLEST_TEXT_SCALE: f32 = 0.75;
const PATCH_SIDE: u32 = 64;
/// From the crosshair to the damage arrow.
const ARROW_ORBIT: f32 = 64.0;

/// From back to front.
#[derive(Clone, Copy, VariantArray)]
pub enum Piece {
    GlowLeft,
    GlowRight,
    Weapon,
    CrosshairAcross,
    CrosshairUpright,
    Marker,
    DamageArrow,
    Score,
    /// In rampage, the power-ups.
    Health,
    Ammunition,
    PointsChange,
    KillFeed,
    Banner,
    Rewind,
    Scoreboard,
    LatencyPatch,
}

/// A piece's place, in pixels.
#[derive(Clone, Copy)]
pub struct Spot {
    pub corner: UVec2,
    pub size: UVec2,
    /// Its size in the strip.
    pub source: UVec2,
    /// Pixels to the unit.
    pub scale: f32,
    pub opaque: bool,
}

impl Piece {
    pub const ALL: [Self; Self::VARIANTS.len()] = *Self::VARIANTS.first_chunk().unwrap();

    /// The piece whose cell in the strip this one uses. Two that share a cell are never shown together.
    pub fn host(self) -> Self {
        match self {
            Self::Scoreboard => Self::Weapon,
            Self::PointsChange => Self::Ammunition,
            Self::KillFeed => Self::Rewind,
            _ => self,
        }
    }

    pub fn spot(self, visible: Size) -> Spot {
        let whole = uvec2(visible.width, visible.height);
        let scale = (whole.as_vec2() / vec2(640.0, 360.0)).min_element();
        let text_scale = scale.max(SMALLEST_TEXT_SCALE);
        // `anchor` is a fraction of both the piece and the picture, and those two points are `offset` apart.
        let place = |size: Vec2, anchor: Vec2, offset: Vec2, scale: f32, opaque| {
            let size = (size * scale / 2.0).round().as_uvec2() * 2;
            let corner = ((whole - size).as_vec2() * anchor + offset * scale).as_uvec2().min(whole - size);
            Spot { corner, size, source: size, scale, opaque }
        };
        let panel = |size, anchor, offset| place(size, anchor, offset, text_scale, true);
        let sight = |size| place(size, Vec2::splat(0.5), Vec2::ZERO, scale.max(1.0), false);
        let glow = |side| {
            let spot = place(vec2(88.0, 2.0), vec2(side, 0.0), Vec2::ZERO, scale, false);
            Spot { size: spot.size.with_y(whole.y), source: uvec2(28, 4), ..spot }
        };
        let (top, bottom) = (vec2(0.5, 0.0), vec2(0.5, 1.0));
        match self {
            Self::GlowLeft => glow(0.0),
            Self::GlowRight => glow(1.0),
            Self::Weapon => place(weapon::SIZE, bottom, vec2(weapon::CENTRE_OFFSET, 0.0), scale, false),
            Self::CrosshairAcross => sight(vec2(108.0, 4.0)),
            Self::CrosshairUpright => sight(vec2(4.0, 108.0)),
            Self::Marker => sight(vec2(28.0, 28.0)),
            Self::DamageArrow => sight(vec2(28.0, 28.0)),
            Self::Score => panel(vec2(116.0, 20.0), top, vec2(0.0, 8.0)),
            Self::Health => panel(vec2(116.0, 20.0), Vec2::Y, vec2(10.0, -10.0)),
            Self::Ammunition => panel(vec2(76.0, 20.0), Vec2::ONE, vec2(-10.0, -10.0)),
            Self::PointsChange => panel(vec2(48.0, 20.0), top, vec2(-86.0, 8.0)),
            Self::KillFeed => panel(vec2(152.0, 36.0), Vec2::X, vec2(-10.0, 8.0)),
            Self::Banner => panel(vec2(220.0, 20.0), top, vec2(0.0, 76.0)),
            Self::Rewind => panel(vec2(236.0, 36.0), top, vec2(0.0, 32.0)),
            Self::Scoreboard => panel(vec2(332.0, 124.0), Vec2::splat(0.5), vec2(0.0, -8.0)),
            Self::LatencyPatch => {
                let size = UVec2::splat(PATCH_SIDE);
                Spot { corner: UVec2::ZERO, size, source: UVec2::splat(12), scale: 1.0, opaque: true }
            }
        }
    }

    /// `spot` as it is in this scene, where the arrow has moved and the feed has only the rows that it needs.
    pub fn adjusted(self, spot: Spot, scene: &Scene) -> Spot {
        match self {
            Self::DamageArrow => {
                let offset = sights::damage_direction(scene).unwrap_or_default() * ARROW_ORBIT * spot.scale;
                Spot { corner: spot.corner.saturating_add_signed(offset.round().as_ivec2()), ..spot }
            }
            Self::KillFeed => {
                let rows = panels::recent_kills(&scene.hud).count() as u32;
                let size = spot.size.with_y(spot.size.y * rows / panels::FEED_ROWS as u32);
                Spot { size, source: size, ..spot }
            }
            _ => spot,
        }
    }

    /// Paints nothing if the scene does not show this piece.
    pub fn paint(self, painter: &mut Painter, scene: &Scene, focal: f32) {
        let hud = &scene.hud;
        let perspective = scene.camera.perspective;
        let aiming = scene
            .weapon
            .as_ref()
            .filter(|_| hud.scoreboard.is_empty() && perspective != Perspective::Overhead);
        let held = aiming.filter(|_| perspective == Perspective::FirstPerson);
        match (self, &hud.rampage) {
            (Self::GlowLeft, _) => sights::glow(painter, scene, 0.0),
            (Self::GlowRight, _) => sights::glow(painter, scene, 1.0),
            (Self::Weapon, _) => held.iter().for_each(|held| weapon::paint(painter, held)),
            (Self::CrosshairAcross, _) if aiming.is_some() => sights::crosshair(painter, hud, focal, Vec2::X),
            (Self::CrosshairUpright, _) if aiming.is_some() => {
                sights::crosshair(painter, hud, focal, Vec2::Y)
            }
            (Self::Marker, _) if perspective != Perspective::Overhead => sights::marker(painter, hud),
            (Self::DamageArrow, _) => sights::damage_arrow(painter, scene),
            (Self::Score, None) => panels::score(painter, hud),
            (Self::Score, Some(rampage)) => rampage::points(painter, hud, rampage),
            (Self::Health, None) => panels::health(painter, hud),
            (Self::Health, Some(rampage)) => rampage::power_ups(painter, rampage),
            (Self::Ammunition, None) => {
                scene.weapon.iter().for_each(|held| panels::ammunition(painter, hud, held))
            }
            (Self::PointsChange, Some(rampage)) => rampage::change(painter, rampage),
            (Self::KillFeed, _) if scene.rewind.is_none() => panels::kill_feed(painter, hud),
            (
                Self::CrosshairAcross
                | Self::CrosshairUpright
                | Self::Marker
                | Self::Ammunition
                | Self::PointsChange
                | Self::KillFeed,
                _,
            ) => {}
            (Self::Banner, _) => hud.banner.iter().for_each(|text| panels::banner(painter, text)),
            (Self::Rewind, _) => scene.rewind.iter().for_each(|view| panels::rewind(painter, &view.caption)),
            (Self::Scoreboard, _) => panels::scoreboard(painter, &hud.scoreboard),
            (Self::LatencyPatch, _) => {
                scene
                    .latency_patch
                    .iter()
                    .for_each(|&lit| painter.background(if lit { WHITE } else { BLACK }));
            }
        }
    }
}
