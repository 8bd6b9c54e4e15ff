//! Pixels to draw on. Each is a `u32` whose bytes in memory are blue, green, red and one that is ignored.

use std::fs::File;
use std::io::{BufWriter, ErrorKind};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use farshot_protocol::picture::{Pixels, Size};

/// An owned picture. It starts empty, and takes the size of whatever is composed onto it.
#[derive(Clone)]
pub struct Canvas {
    size: Size,
    data: Vec<u32>,
}

impl Default for Canvas {
    fn default() -> Self {
        Self { size: Size::new(0, 0), data: Vec::new() }
    }
}

impl Canvas {
    pub fn size(&self) -> Size {
        self.size
    }

    pub fn pixels(&self) -> Pixels<'_> {
        Pixels {
            size: self.size,
            stride: self.size.width as usize * 4,
            data: bytemuck::cast_slice(&self.data),
        }
    }

    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let save = || self.write_png(File::create(path)?);
        save().with_context(|| format!("Cannot write {}", path.display()))
    }

    /// Saves it under the first name of `farshot-0001.png`, `farshot-0002.png`... that `folder` lacks.
    pub(crate) fn save_screenshot(&self, folder: &Path) -> Result<PathBuf> {
        for number in 1..=9999 {
            let path = folder.join(format!("farshot-{number:04}.png"));
            match File::create_new(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                file => return self.write_png(file?).map(|()| path),
            }
        }
        bail!("every name is taken; move some screenshots away")
    }

    fn write_png(&self, file: File) -> Result<()> {
        let rgb = self.data.iter().map(|pixel| pixel.to_le_bytes()).flat_map(|[b, g, r, _]| [r, g, b]);
        let mut encoder = png::Encoder::new(BufWriter::new(file), self.size.width, self.size.height);
        encoder.set_color(png::ColorType::Rgb);
        // A screenshot is taken between two frames of a game.
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&rgb.collect::<Vec<_>>())?;
        Ok(writer.finish()?)
    }

    /// Its pixels, which keep their values only if it has this size already.
    pub(crate) fn resized(&mut self, size: Size) -> Target<'_> {
        self.size = size;
        self.data.resize(size.width as usize * size.height as usize, 0);
        Target { size, data: &mut self.data }
    }

    /// Draws it as large as fits in `target`, between black bars. Taking the nearest pixel keeps full
    /// screen to a fraction of the time that filtering would take.
    pub(crate) fn scale_onto(&self, target: &mut Target) {
        if self.size == target.size {
            return target.data.copy_from_slice(&self.data);
        }
        let area = Area::fitting(self.size, target.size);
        let (width, target_width) = (self.size.width as usize, target.size.width as usize);
        let columns: Vec<_> = (0..area.width).map(|x| nearest(x, area.width, width)).collect();
        target.data[..area.y * target_width].fill(0);
        target.data[area.rows().end * target_width..].fill(0);
        let mut previous = None;
        for y in area.rows() {
            let source_y = nearest(y - area.y, area.height, self.size.height as usize);
            if previous.replace(source_y) == Some(source_y) {
                target.data.copy_within((y - 1) * target_width..y * target_width, y * target_width);
                continue;
            }
            let (source, row) = (&self.data[source_y * width..][..width], target.row(y));
            row[..area.x].fill(0);
            row[area.columns().end..].fill(0);
            row[area.columns()].iter_mut().zip(&columns).for_each(|(pixel, &x)| *pixel = source[x]);
        }
    }
}

/// Borrowed pixels to draw on, with no padding between rows.
pub(crate) struct Target<'a> {
    pub size: Size,
    pub data: &'a mut [u32],
}

impl Target<'_> {
    pub fn row(&mut self, y: usize) -> &mut [u32] {
        let width = self.size.width as usize;
        &mut self.data[y * width..][..width]
    }

    /// Copies `area` from another target of the same size.
    pub fn copy_area(&mut self, from: &mut Target, area: Area) {
        for y in area.rows() {
            self.row(y)[area.columns()].copy_from_slice(&from.row(y)[area.columns()]);
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Area {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
}

impl Area {
    /// The largest area with the shape of `picture` in the middle of `window`.
    pub fn fitting(picture: Size, window: Size) -> Self {
        let [width, height, room_x, room_y] =
            [picture.width, picture.height, window.width, window.height].map(|side| side as usize);
        let fitted_width = room_x.min(room_y * width / height.max(1));
        let fitted_height = room_y.min(room_x * height / width.max(1));
        let (x, y) = ((room_x - fitted_width) / 2, (room_y - fitted_height) / 2);
        Self { x, y, width: fitted_width, height: fitted_height }
    }

    pub fn columns(self) -> Range<usize> {
        self.x..self.x + self.width
    }

    pub fn rows(self) -> Range<usize> {
        self.y..self.y + self.height
    }
}

/// Which of `source` pixels lies under the centre of pixel `index` of `scaled`.
pub(crate) fn nearest(index: usize, scaled: usize, source: usize) -> usize {
    (2 * index + 1) * source / (2 * scaled)
}

/// A premultiplied colour over another. It saturates, since video can leave a colour above its opacity.
pub(crate) fn over(colour: u32, opacity: u8, under: u32) -> u32 {
    const ALTERNATE: u32 = 0x00ff_00ff;
    let clear = 256 - u32::from(opacity) - u32::from(opacity >> 7);
    let pair = |shift: u32| {
        let sum =
            (((((under >> shift) & ALTERNATE) * clear) >> 8) & ALTERNATE) + ((colour >> shift) & ALTERNATE);
        let carry = sum & !ALTERNATE;
        ((sum | (carry - (carry >> 8))) & ALTERNATE) << shift
    };
    pair(0) | pair(8)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn two_by_one() -> Canvas {
        Canvas { size: Size::new(2, 1), data: vec![0x11_2233, 0x44_5566] }
    }

    #[test]
    fn scaling_keeps_the_shape_between_black_bars() {
        let [a, b] = [0x11_2233, 0x44_5566];
        let mut data = [9; 16];
        two_by_one().scale_onto(&mut Target { size: Size::new(4, 4), data: &mut data });
        assert_eq!(data, [0, 0, 0, 0, a, a, b, b, a, a, b, b, 0, 0, 0, 0]);
        two_by_one().scale_onto(&mut Target { size: Size::new(8, 2), data: &mut data });
        assert_eq!(data, [0, 0, a, a, b, b, 0, 0, 0, 0, a, a, b, b, 0, 0]);
    }

    #[test]
    fn screenshots_hold_the_picture_and_never_overwrite() {
        let folder = tempfile::tempdir().unwrap();
        let taken = folder.path().join("farshot-0001.png");
        std::fs::write(&taken, "mine").unwrap();
        let path = two_by_one().save_screenshot(folder.path()).unwrap();
        assert_eq!(std::fs::read(taken).unwrap(), b"mine");
        let mut rgb = [0; 6];
        let file = std::io::BufReader::new(File::open(path).unwrap());
        png::Decoder::new(file).read_info().unwrap().next_frame(&mut rgb).unwrap();
        assert_eq!(rgb, [0x11, 0x22, 0x33, 0x44, 0x55, 0x66]);
    }

    #[test]
    fn blending_is_exact_at_both_ends_and_saturates() {
        assert_eq!(over(0, 0, 0x12_ff56), 0x12_ff56);
        assert_eq!(over(0x65_4321, 255, 0xff_ffff), 0x65_4321);
        assert_eq!(over(0xf0_0010, 128, 0xff_0040), 0xff_002f);
    }
}
