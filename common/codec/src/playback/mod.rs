//! Plays sound in step with a picture.
//!
//! ```text
//! sound, pictures ─▶ Player ═ thread ═▶ Soundtrack ─ 5 ms blocks ─▶ Sink
//!                                       ├ schedule: which sample is wanted now
//!                                       └ reel: the samples, in order, with their gaps filled
//! ```
//!
//! The soundtrack owns no clock or device. [`Player`] runs it at the pace of a [`Sink`], such as the [`Speaker`].

mod reel;
mod schedule;
mod soundtrack;
mod speaker;
#[cfg(test)]
mod tests;

use std::sync::mpsc::{self, Receiver, SyncSender, TryRecvError, TrySendError};
use std::time::Duration;

use anyhow::Result;
use farshot_protocol::clock;
use farshot_protocol::sound::{CHANNELS, SoundPacket, SoundTime};
use farshot_protocol::time::Time;

use self::reel::Chunk;
pub use self::schedule::Showing;
use self::soundtrack::Soundtrack;
pub use self::speaker::Speaker;

/// Seconds of news, which may wait while the device opens.
const QUEUE: usize = 512;

/// Where samples go.
pub trait Sink {
    /// Takes interleaved stereo samples, and returns once it has room for more.
    fn play(&mut self, samples: &[i16]) -> Result<()>;

    /// From a call of `play` until its first sample is heard.
    fn latency(&self) -> Duration;
}

/// Runs on the player's thread when the first sound comes, so that nothing waits for a device.
pub type OpenSink = Box<dyn FnOnce() -> Result<Box<dyn Sink>> + Send>;

enum News {
    Sound(Time, SoundTime, Chunk),
    Picture(Showing, u32),
    Sink(Option<OpenSink>),
}

/// No call blocks. The thread ends with the last clone, or as soon as there is nothing to play on.
#[derive(Clone)]
pub struct Player(SyncSender<News>);

impl Player {
    /// It is silent until it is shown a picture. Without a device it says so in one line, and does no more.
    pub fn start() -> Result<Self> {
        let (sender, news) = mpsc::sync_channel(QUEUE);
        std::thread::Builder::new().name("sound".into()).spawn(move || {
            if let Err(error) = run(&news) {
                eprintln!("Playing without sound. {error:#}");
            }
        })?;
        Ok(Self(sender))
    }

    /// Replaces the [`Speaker`], or with `None` stops for good. Call it before the first picture.
    pub fn set_sink(&self, open: Option<OpenSink>) {
        self.0.send(News::Sink(open)).ok();
    }

    pub fn opus(&self, arrived: Time, packet: SoundPacket) {
        self.tell(News::Sound(arrived, packet.start, Chunk::Opus(packet.data)));
    }

    /// Takes interleaved samples that last until `end`.
    pub fn samples(&self, arrived: Time, samples: &[i16], end: SoundTime) {
        if !samples.is_empty() {
            let start = end.shifted(-((samples.len() / CHANNELS) as i64));
            self.tell(News::Sound(arrived, start, Chunk::Samples(samples.to_vec())));
        }
    }

    /// Call whenever `showing` changes. `volume` is a percentage. Returns whether sound is still wanted.
    pub fn follow(&self, showing: Showing, volume: u32) -> bool {
        self.tell(News::Picture(showing, volume))
    }

    fn tell(&self, news: News) -> bool {
        !matches!(self.0.try_send(news), Err(TrySendError::Disconnected(_)))
    }
}

fn run(news: &Receiver<News>) -> Result<()> {
    let mut open: OpenSink = Box::new(|| Ok(Box::new(Speaker::open()?)));
    let mut soundtrack = Soundtrack::default();
    while !soundtrack.has_begun() {
        match news.recv() {
            Ok(News::Sound(arrived, start, chunk)) => soundtrack.push(arrived, start, chunk),
            Ok(News::Picture(showing, volume)) => soundtrack.follow(showing, volume),
            Ok(News::Sink(Some(other))) => open = other,
            Ok(News::Sink(None)) | Err(_) => return Ok(()),
        }
    }
    let mut sink = open()?;
    let latency = sink.latency();
    loop {
        match news.try_recv() {
            Ok(News::Sound(arrived, start, chunk)) => soundtrack.push(arrived, start, chunk),
            Ok(News::Picture(showing, volume)) => soundtrack.follow(showing, volume),
            Ok(News::Sink(_)) => {}
            Err(TryRecvError::Empty) => sink.play(soundtrack.block(clock::now(), latency)?.as_flattened())?,
            Err(TryRecvError::Disconnected) => return Ok(()),
        }
    }
}
