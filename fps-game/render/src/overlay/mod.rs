//! The weapon and the HUD. Each piece is painted in its own rectangle, then placed: over the world, or in a
//! cell of the strip, once for its colours and once more for its matte.

mod glyphs;
mod painter;
mod panels;
mod piece;
mod rampage;
mod sights;
mod weapon;

use farshot_protocol::picture::{Rect, Size, Sprite};
use farshot_world::scene::Scene;
use glam::{Mat4, UVec2, Vec2, Vec3, uvec2, vec2, vec3};

pub use self::glyphs::{GLYPH_ATLAS_SIDE, Glyphs, NewGlyph};
use self::painter::Painter;
use self::piece::{Piece, Spot};
use crate::Framing;
use crate::drawing::{BLACK, Drawing, FlatVertex, Placement, Side, Style, push_quad};
use crate::packing::pack;

/// A sprite's painting carries on this far around it, so that chroma and filters pick up nothing foreign.
const GUARD: u32 = 2;
/// Cells lie on the grid of H.264's transform blocks, so that no block spans two of them.
const GRID: u32 = 8;

/// Where every piece goes in pictures of one framing, whether or not a scene shows it.
pub struct Arrangement {
    pub framing: Framing,
    pub picture: Size,
    spots: [Spot; Piece::ALL.len()],
    /// The corner of each piece's cell in the picture. Empty without a strip.
    cells: Vec<UVec2>,
}

impl Arrangement {
    pub fn new(framing: Framing) -> Self {
        let spots = Piece::ALL.map(|piece| piece.spot(framing.visible));
        let mut picture = framing.world();
        let mut cells = Vec::new();
        if framing.warp_margin.is_some() {
            let mut sizes = [UVec2::ZERO; Piece::ALL.len()];
            for (piece, spot) in Piece::ALL.into_iter().zip(&spots) {
                let size = &mut sizes[piece.host() as usize];
                *size = size.max(cell_size(spot) * uvec2(if spot.opaque { 1 } else { 2 }, 1));
            }
            let (corners, height) = pack(&sizes, picture.width);
            let top = picture.height.next_multiple_of(GRID);
            cells.extend(Piece::ALL.map(|piece| corners[piece.host() as usize] + uvec2(0, top)));
            picture.height = top + height;
        }
        Self { framing, picture, spots, cells }
    }

    /// The tip of the player's rifle, in pixels right of and below the centre of the visible area.
    pub fn muzzle(&self, scene: &Scene) -> Option<Vec2> {
        let (spot, visible) = (&self.spots[Piece::Weapon as usize], self.framing.visible);
        let centre = uvec2(visible.width, visible.height).as_vec2() / 2.0;
        Some(spot.corner.as_vec2() + weapon::muzzle(scene.weapon.as_ref()?) * spot.scale - centre)
    }

    pub fn draw(&self, scene: &Scene, focal: f32, glyphs: &mut Glyphs, drawing: &mut Drawing) -> Vec<Sprite> {
        if !self.cells.is_empty() && drawing.background != BLACK {
            self.blacken_strip(drawing);
        }
        let mut sprites = Vec::new();
        for (index, (piece, spot)) in Piece::ALL.into_iter().zip(&self.spots).enumerate() {
            let spot = &piece.adjusted(*spot, scene);
            let vertices =
                drawing.record(|out| piece.paint(&mut Painter::new(out, glyphs, spot), scene, focal));
            if vertices.is_empty() {
                continue;
            }
            // Only opaque pieces have text, and the others are spared the cost of its mask.
            let style = if spot.opaque { Style::Text } else { Style::Solid };
            let target = rect(spot.corner, spot.size);
            let Some(&cell) = self.cells.get(index) else {
                let placement = Placement::colour(self.to_clip(index, spot, spot.corner, spot.size));
                drawing.draw(style, vertices, placement, Some(target));
                continue;
            };
            let mut draw_in = |cell: UVec2, placement: fn(Mat4) -> Placement| {
                let placement = placement(self.to_clip(index, spot, cell + GUARD, spot.source));
                drawing.draw(style, vertices.clone(), placement, Some(rect(cell, cell_size(spot))));
                rect(cell + GUARD, spot.source)
            };
            let source = draw_in(cell, Placement::colour);
            let matte = (!spot.opaque).then(|| draw_in(cell + uvec2(cell_size(spot).x, 0), Placement::matte));
            sprites.push(Sprite { source, matte: matte.map(|matte| (matte.x, matte.y)), target });
        }
        sprites
    }

    /// Colours and mattes are premultiplied, so they must be drawn on black.
    fn blacken_strip(&self, drawing: &mut Drawing) {
        let corners = Side::CORNERS.map(|at| FlatVertex::new((at * 2.0 - 1.0).extend(0.0), BLACK));
        let vertices = drawing.record(|out| push_quad(out, corners));
        let top = self.framing.world().height;
        let strip = rect(uvec2(0, top), uvec2(self.picture.width, self.picture.height - top));
        drawing.draw(Style::Opaque, vertices, Placement::colour(Mat4::IDENTITY), Some(strip));
    }

    /// From a piece's own pixels to a rectangle of the picture. Its depths lie in front of earlier pieces'.
    fn to_clip(&self, index: usize, spot: &Spot, corner: UVec2, size: UVec2) -> Mat4 {
        let per_pixel = vec2(2.0 / self.picture.width as f32, -2.0 / self.picture.height as f32);
        let stretch = size.as_vec2() / spot.size.as_vec2();
        let band = 1.0 / (Piece::ALL.len() + 2) as f32;
        let origin: Vec3 =
            (corner.as_vec2() * per_pixel).extend((index + 1) as f32 * band) + vec3(-1.0, 1.0, 0.0);
        Mat4::from_translation(origin) * Mat4::from_scale((stretch * per_pixel).extend(band))
    }
}

fn cell_size(spot: &Spot) -> UVec2 {
    (spot.source + 2 * GUARD).map(|side| side.next_multiple_of(GRID))
}

fn rect(corner: UVec2, size: UVec2) -> Rect {
    Rect { x: corner.x as u16, y: corner.y as u16, width: size.x as u16, height: size.y as u16 }
}
