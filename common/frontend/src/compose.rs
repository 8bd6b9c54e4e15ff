//! From a streamed picture to what the player sees: the world, turned by the late warp, under the sprites.

use anyhow::{Result, ensure};
use farshot_protocol::picture::{Layout, Pixels, Rect, Sprite, Warp};

use crate::canvas::{Canvas, Target, nearest, over};
use crate::warp::Homography;

/// The longest side that the warp's fixed point has room for.
const LONGEST_SIDE: u32 = 16_384;
/// Sprites may cover the visible area this many times over, which bounds the work that a peer can ask for.
const MOST_OVERDRAW: usize = 16;
/// A matte within this of black or white is taken as clear or opaque: H.264 leaves that much noise in it.
const MATTE_NOISE: u8 = 16;

/// Draws the visible area of `picture` on `canvas`, which takes that size.
///
/// A layout that does not fit the picture is an error and leaves the canvas as it was. Sprites are clipped
/// to the visible area.
pub fn compose(picture: &Pixels, layout: &Layout, warp: Option<Warp>, canvas: &mut Canvas) -> Result<()> {
    Composition::new(picture, layout, warp)?.draw(&mut canvas.resized(layout.visible));
    Ok(())
}

/// A picture, layout and warp that are known to fit each other, so drawing them cannot fail.
pub(crate) struct Composition<'a> {
    picture: Pixels<'a>,
    layout: &'a Layout,
    turn: Option<Homography>,
}

impl<'a> Composition<'a> {
    pub fn new(picture: &Pixels<'a>, layout: &'a Layout, warp: Option<Warp>) -> Result<Self> {
        check(picture, layout)?;
        let turn = warp.filter(|warp| warp.rendered != warp.shown).map(|warp| Homography::new(layout, warp));
        Ok(Self { picture: *picture, layout, turn: turn.transpose()? })
    }

    /// `target` must have the visible size.
    pub fn draw(&self, target: &mut Target) {
        match &self.turn {
            Some(turn) => turn.draw(&self.picture, target),
            None => self.crop(target),
        }
        for sprite in &self.layout.sprites {
            self.draw_sprite(sprite, target);
        }
    }

    fn run(&self, x: usize, y: usize, length: usize) -> &[[u8; 4]] {
        self.picture.data[y * self.picture.stride + x * 4..][..length * 4].as_chunks().0
    }

    fn crop(&self, target: &mut Target) {
        let margin = self.layout.margin as usize;
        for y in 0..target.size.height as usize {
            let row = bytemuck::cast_slice_mut(target.row(y));
            row.copy_from_slice(self.run(margin, margin + y, row.len()));
        }
    }

    fn draw_sprite(&self, sprite: &Sprite, target: &mut Target) {
        let [source_x, source_y, source_width, source_height] = parts(sprite.source);
        let [left, top, full_width, full_height] = parts(sprite.target);
        let (width, height) = clipped(sprite.target, self.layout);
        if [width, height, source_width, source_height].contains(&0) {
            return;
        }
        let columns: Option<Vec<_>> = (full_width != source_width)
            .then(|| (0..width).map(|x| nearest(x, full_width, source_width)).collect());
        for y in 0..height {
            let line = nearest(y, full_height, source_height);
            let colours = self.run(source_x, source_y + line, source_width);
            let matte = sprite.matte.map(|(x, y)| self.run(x.into(), usize::from(y) + line, source_width));
            let row = &mut target.row(top + y)[left..][..width];
            match (&columns, matte) {
                (None, None) => bytemuck::cast_slice_mut(row).copy_from_slice(&colours[..width]),
                (None, Some(matte)) => {
                    for ((pixel, colour), matte) in row.iter_mut().zip(colours).zip(matte) {
                        blend(pixel, *colour, *matte);
                    }
                }
                (Some(columns), matte) => {
                    for (pixel, &x) in row.iter_mut().zip(columns) {
                        blend(pixel, colours[x], matte.map_or([u8::MAX; 4], |matte| matte[x]));
                    }
                }
            }
        }
    }
}

/// Opacity is read from green, the channel that stray chroma disturbs least.
fn blend(pixel: &mut u32, colour: [u8; 4], [_, opacity, ..]: [u8; 4]) {
    let colour = u32::from_ne_bytes(colour);
    if opacity >= u8::MAX - MATTE_NOISE {
        *pixel = colour;
    } else if opacity > MATTE_NOISE {
        *pixel = over(colour, opacity, *pixel);
    }
}

fn parts(rect: Rect) -> [usize; 4] {
    [rect.x, rect.y, rect.width, rect.height].map(usize::from)
}

/// The width and height of the part of `target` that is visible.
fn clipped(target: Rect, layout: &Layout) -> (usize, usize) {
    let [x, y, width, height] = parts(target);
    let room = |side: u32, start| (side as usize).saturating_sub(start);
    (width.min(room(layout.visible.width, x)), height.min(room(layout.visible.height, y)))
}

fn check(picture: &Pixels, layout: &Layout) -> Result<()> {
    let (size, Layout { visible, margin, .. }) = (picture.size, layout);
    ensure!(
        [size.width, size.height].iter().all(|side| (1..=LONGEST_SIDE).contains(side)),
        "cannot show {size}"
    );
    let row = size.width as usize * 4;
    let needed = picture.stride.saturating_mul(size.height as usize - 1).saturating_add(row);
    ensure!(
        picture.stride >= row && picture.data.len() >= needed,
        "the picture has too few bytes for {size}"
    );

    let fits = |inner: u32, side: u32| inner > 0 && u64::from(inner) + 2 * u64::from(*margin) <= side.into();
    ensure!(
        fits(visible.width, size.width) && fits(visible.height, size.height),
        "{visible} with a margin of {margin} does not fit a picture of {size}"
    );
    let mut covered = 0;
    for sprite in &layout.sprites {
        let Rect { x, y, width, height } = sprite.source;
        let inside = |(x, y): (u16, u16)| {
            u32::from(x) + u32::from(width) <= size.width && u32::from(y) + u32::from(height) <= size.height
        };
        ensure!(inside((x, y)) && sprite.matte.is_none_or(inside), "a sprite lies outside the picture");
        let (width, height) = clipped(sprite.target, layout);
        covered += width * height;
    }
    ensure!(covered <= MOST_OVERDRAW * visible.width as usize * visible.height as usize, "too many sprites");
    Ok(())
}

#[cfg(test)]
mod tests;
