//! Routes over a map's floor.

use std::collections::VecDeque;

use farshot_world::map::Block;
use farshot_world::pose::{BODY_HEIGHT, BODY_RADIUS};
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

/// Metres, a third of the narrowest passage.
const CELL: f32 = 0.5;
/// Room beyond the body's own, so that a route does not graze corners.
const CLEARANCE: f32 = BODY_RADIUS + 0.2;
/// Anything lower is walked over.
const KERB: f32 = 0.3;
const NEIGHBOURS: [IVec2; 8] = [
    IVec2::X,
    IVec2::NEG_X,
    IVec2::Y,
    IVec2::NEG_Y,
    IVec2::ONE,
    IVec2::NEG_ONE,
    IVec2::new(1, -1),
    IVec2::new(-1, 1),
];

pub(super) struct Floor {
    corner: Vec2,
    size: IVec2,
    open: Vec<bool>,
}

impl Floor {
    /// The floor between the corners `min` and `max`.
    pub fn new(blocks: impl Iterator<Item = Block>, min: Vec2, max: Vec2) -> Self {
        let size = ((max - min) / CELL).as_ivec2();
        let mut floor = Self { corner: min, size, open: vec![true; size.element_product() as usize] };
        for block in blocks.filter(|block| block.max.y > KERB && block.min.y < BODY_HEIGHT) {
            let first = ((block.min.xz() - CLEARANCE - min) / CELL - 0.5).ceil().as_ivec2();
            let last = ((block.max.xz() + CLEARANCE - min) / CELL - 0.5).floor().as_ivec2();
            for cell in (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| IVec2::new(x, z))) {
                if let Some(index) = floor.index(cell) {
                    floor.open[index] = false;
                }
            }
        }
        floor
    }

    /// The way to the nearest spot that is `wanted`, with the next waypoint last. Empty if there is none.
    pub fn route(&self, from: Vec3, wanted: impl Fn(Vec3) -> bool) -> Vec<Vec3> {
        let start = ((from.xz() - self.corner) / CELL).as_ivec2().clamp(IVec2::ZERO, self.size - 1);
        let Some(start) = self.index(start) else { return Vec::new() };
        let mut came_from = vec![None; self.open.len()];
        came_from[start] = Some(start);
        let mut frontier = VecDeque::from([start]);
        while let Some(here) = frontier.pop_front() {
            if self.open[here] && wanted(self.spot(here)) {
                let back = |index: &usize| came_from[*index].filter(|previous| *previous != start);
                let cells = std::iter::successors(Some(here), back).filter(|index| self.open[*index]);
                return cells.map(|index| self.spot(index)).collect();
            }
            for next in NEIGHBOURS.iter().filter_map(|step| self.index(self.cell(here) + step)) {
                // A body on a crate or against a wall starts outside the open floor, and crosses what it must.
                if (self.open[next] || !self.open[here]) && came_from[next].is_none() {
                    came_from[next] = Some(here);
                    if self.open[next] || self.spot(next).distance(from.with_y(0.0)) < 2.0 * CELL {
                        frontier.push_back(next);
                    }
                }
            }
        }
        Vec::new()
    }

    fn index(&self, cell: IVec2) -> Option<usize> {
        (cell.cmpge(IVec2::ZERO).all() && cell.cmplt(self.size).all())
            .then(|| (cell.y * self.size.x + cell.x) as usize)
    }

    fn cell(&self, index: usize) -> IVec2 {
        IVec2::new(index as i32 % self.size.x, index as i32 / self.size.x)
    }

    fn spot(&self, index: usize) -> Vec3 {
        let spot = self.corner + (self.cell(index).as_vec2() + 0.5) * CELL;
        Vec3::new(spot.x, 0.0, spot.y)
    }
}
