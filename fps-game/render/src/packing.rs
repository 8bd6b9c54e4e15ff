//! Packs rectangles into an area of fixed width, keeping it low.

use std::cmp::Reverse;

use glam::{UVec2, uvec2};

/// Corners lie on the grid of H.264's transform blocks, so that no block spans two rectangles.
pub const GRID: u32 = 8;

/// The top-left corner of each rectangle, and the height of them all. None may be wider than `width`.
pub fn pack(sizes: &[UVec2], width: u32) -> (Vec<UVec2>, u32) {
    let mut order: Vec<_> = (0..sizes.len()).collect();
    order.sort_by_key(|&index| Reverse(sizes[index].max_element()));
    let mut skyline = vec![0; (width / GRID) as usize];
    let mut corners = vec![UVec2::ZERO; sizes.len()];
    for index in order {
        let span = sizes[index].x.div_ceil(GRID) as usize;
        let (top, column) = (skyline.windows(span).zip(0..))
            .map(|(columns, first)| (columns.iter().copied().fold(0, u32::max), first))
            .min()
            .expect("no rectangle is wider than the area");
        skyline[column..column + span].fill(top + sizes[index].y.next_multiple_of(GRID));
        corners[index] = uvec2(column as u32 * GRID, top);
    }
    (corners, skyline.into_iter().fold(0, u32::max))
}
