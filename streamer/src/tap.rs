//! Copies of the pictures and the sound, for watchers. They are made after the player's frame has left, and
//! are dropped if the reader falls behind, so the player never waits for a watcher.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender, TrySendError};

use anyhow::Result;
use farshot_codec::nv12_to_bgrx;
use farshot_protocol::frame::Stamped;
use farshot_protocol::picture::{Image, Layout, Nv12, Pixels, Size};
use farshot_protocol::sound::SoundPacket;
use farshot_protocol::time::{Metronome, Time};
use farshot_transport::stream::StreamSettings;
use parking_lot::Mutex;

/// Enough to follow play, at half the cost of the usual 60.
const FPS: u32 = 30;
/// Two pictures and the sound between them.
const QUEUE: usize = 8;

pub enum Copied {
    Picture(CopiedPicture),
    Sound(SoundPacket),
}

pub struct CopiedPicture {
    pub captured: Time,
    pub layout: Layout,
    pub fps: u32,
    /// Bits per second that give each picture as many as the player's gets on a clear link.
    pub bitrate: u32,
    size: Size,
    stride: usize,
    data: Vec<u8>,
    is_nv12: bool,
}

impl CopiedPicture {
    /// Converts them if need be, which is the reader's work and not the streamer's.
    pub fn pixels(&mut self) -> Result<Pixels<'_>> {
        if self.is_nv12 {
            self.data = nv12_to_bgrx(Nv12 { size: self.size, stride: self.stride, data: &self.data })?;
            (self.stride, self.is_nv12) = (self.size.width as usize * 4, false);
        }
        Ok(Pixels { size: self.size, stride: self.stride, data: &self.data })
    }
}

struct Reader {
    queue: SyncSender<Copied>,
    pictures: Metronome,
}

#[derive(Clone, Default)]
pub struct Tap(Arc<Mutex<Option<Reader>>>);

impl Tap {
    /// Copies flow until the receiver is dropped or another is opened.
    pub fn open(&self, now: Time) -> Receiver<Copied> {
        let (queue, receiver) = mpsc::sync_channel(QUEUE);
        *self.0.lock() = Some(Reader { queue, pictures: Metronome::new(now, FPS) });
        receiver
    }

    pub fn close(&self) {
        *self.0.lock() = None;
    }

    /// Ask once for each frame.
    pub(crate) fn wants_picture(&self, due: Time) -> bool {
        self.0.lock().as_mut().is_some_and(|reader| reader.pictures.take(due, 0).is_some())
    }

    pub(crate) fn copy_picture(&self, captured: Time, drawn: Stamped<Image>, stream: StreamSettings) {
        let (Image::Bgrx(Pixels { size, stride, data }) | Image::Nv12(Nv12 { size, stride, data })) =
            drawn.pixels;
        let (is_nv12, fps) = (matches!(drawn.pixels, Image::Nv12(_)), stream.fps.min(FPS));
        let (layout, bitrate, data) = (drawn.layout, stream.bitrate / stream.fps * fps, data.to_vec());
        self.pass(Copied::Picture(CopiedPicture {
            captured,
            layout,
            fps,
            bitrate,
            size,
            stride,
            data,
            is_nv12,
        }));
    }

    pub(crate) fn pass_sound(&self, packet: SoundPacket) {
        self.pass(Copied::Sound(packet));
    }

    fn pass(&self, copy: Copied) {
        self.0
            .lock()
            .take_if(|reader| matches!(reader.queue.try_send(copy), Err(TrySendError::Disconnected(_))));
    }
}
