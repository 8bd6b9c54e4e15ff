//! Decoded pictures. Each owns plain memory, so a playout buffer full of them never starves a decoder.

use std::sync::Arc;

use anyhow::{Result, ensure};
use farshot_protocol::picture::{Pixels, Size};
use gstreamer::BufferRef;
use gstreamer_video::{VideoFrameExt, VideoFrameRef};
use parking_lot::Mutex;

use crate::colour;

/// The longest side of any picture, which bounds what a peer can make us allocate.
pub const LONGEST_SIDE: u32 = 8192;
/// Enough for a burst of late frames. Fresh memory costs a page fault every thousand pixels.
const SPARE_BUFFERS: usize = 8;

/// Buffers that dropped pictures have handed back.
pub type Spares = Arc<Mutex<Vec<Vec<u8>>>>;

pub struct Picture {
    size: Size,
    data: Vec<u8>,
    spares: Spares,
}

impl Picture {
    pub(crate) fn convert(frame: &VideoFrameRef<&BufferRef>, spares: &Spares) -> Result<Self> {
        let size = Size::new(frame.width(), frame.height());
        ensure!(size.width.max(size.height) <= LONGEST_SIDE, "a picture of {size} is too large");
        let mut data = spares.lock().pop().unwrap_or_default();
        data.resize(size.width as usize * size.height as usize * 4, 0);
        colour::from_video(frame, &mut data)?;
        Ok(Self { size, data, spares: Arc::clone(spares) })
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn pixels(&self) -> Pixels<'_> {
        Pixels { size: self.size, stride: self.size.width as usize * 4, data: &self.data }
    }
}

impl Drop for Picture {
    fn drop(&mut self) {
        let mut spares = self.spares.lock();
        if spares.len() < SPARE_BUFFERS {
            spares.push(std::mem::take(&mut self.data));
        }
    }
}
