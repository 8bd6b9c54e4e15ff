//! Where a body can go: whether it can leave a map, and whether it can cross a room.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles, ivec2, vec2, vec3};

use super::Block;
use crate::pose::{BODY_HEIGHT, BODY_RADIUS};

/// The most that the probes for a hole lie apart, which is less than a body's width.
const PROBE_SPACING: f32 = 0.5;
/// Above a jump and a step.
const FENCE_HEIGHT: f32 = 1.5;
const CELL: f32 = 0.25;
/// A body steps over anything lower.
const KERB: f32 = 0.3;

/// A place within `half_size` that has no block beneath or above it.
pub fn hole(half_size: Vec2, blocks: &[Block]) -> Option<Vec2> {
    let mut places = probes(half_size.x).flat_map(|x| probes(half_size.y).map(move |z| vec2(x, z)));
    places.find(|&at| !blocks.iter().any(|block| at == at.clamp(block.min.xz(), block.max.xz())))
}

/// A place on the edge of `half_size` where no wall stands.
pub fn breach(half_size: Vec2, blocks: &[Block]) -> Option<Vec2> {
    let across = probes(half_size.x).map(|x| vec2(x, half_size.y));
    let along = probes(half_size.y).map(|z| vec2(half_size.x, z));
    across.chain(along).flat_map(|at| [at, -at]).find(|at| {
        let point = vec3(at.x, FENCE_HEIGHT, at.y);
        !blocks.iter().any(|block| point == point.clamp(block.min, block.max))
    })
}

fn probes(half: f32) -> impl Iterator<Item = f32> {
    let count = (2.0 * half / PROBE_SPACING).ceil();
    (0..count as u32).map(move |index| half * ((2 * index + 1) as f32 / count - 1.0))
}

/// The part of a room's floor that a body can walk to.
pub struct Reach {
    half_size: Vec2,
    size: IVec2,
    reached: Vec<bool>,
}

impl Reach {
    pub fn new(half_size: Vec2, blocks: &[Block], from: Vec3) -> Self {
        let size = (2.0 * half_size / CELL).as_ivec2() + 1;
        let mut reach = Self { half_size, size, reached: vec![false; size.element_product() as usize] };
        let mut frontier: Vec<_> = reach.cells_round(from).collect();
        while let Some(cell) = frontier.pop() {
            let Some(index) = reach.index(cell).filter(|index| !reach.reached[*index]) else { continue };
            let at = cell.as_vec2() * CELL - half_size;
            let (min, max) = (at - BODY_RADIUS, at + BODY_RADIUS);
            if !blocks
                .iter()
                .any(|block| block.overlaps(vec3(min.x, KERB, min.y), vec3(max.x, BODY_HEIGHT, max.y)))
            {
                reach.reached[index] = true;
                frontier.extend([IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|step| cell + step));
            }
        }
        reach
    }

    pub fn includes(&self, feet: Vec3) -> bool {
        feet.y <= KERB
            && self.cells_round(feet).filter_map(|cell| self.index(cell)).any(|index| self.reached[index])
    }

    fn cells_round(&self, point: Vec3) -> impl Iterator<Item = IVec2> + use<> {
        let first = ((point.xz() + self.half_size) / CELL).as_ivec2();
        [ivec2(0, 0), ivec2(1, 0), ivec2(0, 1), ivec2(1, 1)].into_iter().map(move |step| first + step)
    }

    fn index(&self, cell: IVec2) -> Option<usize> {
        (cell.cmpge(IVec2::ZERO).all() && cell.cmplt(self.size).all())
            .then(|| (cell.y * self.size.x + cell.x) as usize)
    }
}
