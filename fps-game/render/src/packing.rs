//! Packs a few rectangles into an area of fixed width, keeping it low.

use std::cmp::Reverse;

use glam::{UVec2, uvec2};

/// The top-left corner of each rectangle, and the height of them all. None may be wider than `width`.
pub fn pack(sizes: &[UVec2], width: u32) -> (Vec<UVec2>, u32) {
    // Upright ones would find no room left, so they go first, and then the largest.
    let mut order: Vec<_> = (0..sizes.len()).collect();
    order.sort_by_key(|&index| Reverse((sizes[index].y > sizes[index].x, sizes[index].element_product())));
    let mut corners = vec![UVec2::ZERO; sizes.len()];
    let mut taken = vec![(UVec2::ZERO, UVec2::ZERO)];
    for index in order {
        let size = sizes[index];
        let is_free =
            |at: &UVec2| taken.iter().all(|&(min, max)| at.cmpge(max).any() || (at + size).cmple(min).any());
        corners[index] = (taken.iter())
            .flat_map(|(_, beside)| taken.iter().map(|(_, below)| uvec2(beside.x, below.y)))
            .filter(|at| at.x + size.x <= width)
            .filter(is_free)
            .min_by_key(|at| (at.y, at.x))
            .expect("no rectangle is wider than the area");
        taken.push((corners[index], corners[index] + size));
    }
    (corners, taken.iter().fold(0, |height, (_, max)| height.max(max.y)))
}
