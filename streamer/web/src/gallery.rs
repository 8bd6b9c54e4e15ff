//! The watchers. They share an encoder that is not the player's, and each has a UDP port beside the emulated
//! link, so nothing that one asks for or loses reaches the player's stream. What they send is never read.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Receiver;

use anyhow::Result;
use farshot_codec::EncoderChoice;
use farshot_frontend::{Canvas, compose};
use farshot_protocol::clock;
use farshot_protocol::time::FrameId;
use farshot_streamer::{Copied, CopiedPicture, Tap, Video};
use farshot_transport::stream::{GuestStream, HostEvent, StreamSender, StreamSettings, VideoFrame};
use farshot_transport::{Bytes, Secret};
use hyper::StatusCode;
use parking_lot::Mutex;

use crate::routes::Refusal;

const MOST_WATCHERS: usize = 8;

#[derive(Default)]
struct Audience {
    /// By session. `None` while no thread serves them.
    watchers: Mutex<Option<Vec<(Secret, GuestStream)>>>,
    key_frame_wanted: Arc<AtomicBool>,
}

pub(crate) struct Gallery {
    audience: Arc<Audience>,
    tap: Tap,
    encoder: EncoderChoice,
}

impl Gallery {
    pub fn new(tap: Tap, encoder: EncoderChoice) -> Self {
        Self { audience: Arc::default(), tap, encoder }
    }

    /// Returns the session's name and the answer, whose candidate is a new port at `ip`.
    pub fn admit(&self, offer: &str, ip: IpAddr) -> Result<(Secret, String), Refusal> {
        let unavailable = |why: String| Refusal(StatusCode::SERVICE_UNAVAILABLE, why);
        let mut watchers = self.audience.watchers.lock();
        if watchers.as_ref().is_some_and(|watchers| watchers.len() >= MOST_WATCHERS) {
            return Err(unavailable(format!(
                "{MOST_WATCHERS} are watching already. Try again when one has left."
            )));
        }
        let wanted = self.audience.key_frame_wanted.clone();
        let on_event = move |event| {
            wanted.fetch_or(event == HostEvent::KeyFrameWanted, Ordering::Relaxed);
        };
        // One encoding serves them all, so it cannot follow any one's link.
        let settings = StreamSettings { rate_control: false, ..StreamSettings::default() };
        let stream = GuestStream::bind(SocketAddr::new(ip, 0), settings, on_event);
        let stream = stream.map_err(|error| unavailable(error.to_string()))?;
        let (session, answer) = stream.door().admit(offer, stream.local_addr(), None)?;

        if watchers.is_none() {
            let (audience, copies) = (self.audience.clone(), self.tap.open(clock::now()));
            let video = Video::new(self.encoder.clone());
            let thread = std::thread::Builder::new().name("gallery".into());
            thread
                .spawn(move || audience.serve(&copies, video))
                .map_err(|error| unavailable(error.to_string()))?;
        }
        watchers.get_or_insert_default().push((session, stream));
        Ok((session, answer))
    }

    /// Returns whether `session` was watching.
    pub fn leave(&self, session: Secret) -> bool {
        let mut watchers = self.audience.watchers.lock();
        watchers
            .as_mut()
            .is_some_and(|watchers| watchers.extract_if(.., |(own, _)| *own == session).count() > 0)
    }
}

impl Drop for Gallery {
    fn drop(&mut self) {
        self.tap.close();
    }
}

impl Audience {
    /// Runs until the last watcher has gone.
    fn serve(&self, copies: &Receiver<Copied>, mut video: Video) {
        let mut canvas = Canvas::default();
        for copy in copies {
            let Some(senders) = self.senders() else { return };
            match copy {
                Copied::Sound(packet) => senders.iter().for_each(|sender| sender.send_sound(&packet)),
                Copied::Picture(picture) => {
                    if let Err(error) = self.show(picture, &mut canvas, &mut video, &senders) {
                        eprintln!("warning: The watchers' stream failed: {error:#}");
                        break;
                    }
                }
            }
        }
        *self.watchers.lock() = None;
    }

    fn senders(&self) -> Option<Vec<StreamSender>> {
        let mut watchers = self.watchers.lock();
        watchers.as_mut()?.retain(|(_, stream)| stream.is_occupied());
        watchers.take_if(|watchers| watchers.is_empty());
        Some(watchers.as_ref()?.iter().map(|(_, stream)| stream.sender()).collect())
    }

    fn show(
        &self,
        mut picture: CopiedPicture,
        canvas: &mut Canvas,
        video: &mut Video,
        to: &[StreamSender],
    ) -> Result<()> {
        let layout = picture.layout.clone();
        compose(&picture.pixels()?, &layout, None, canvas)?;
        let key = self.key_frame_wanted.swap(false, Ordering::Relaxed);
        let encoded = video.encode(&canvas.pixels(), picture.fps, picture.bitrate, key)?;
        // A guest is sent no frame header, which is where an id would go.
        let (id, info) = (FrameId::default(), Bytes::new());
        let frame = VideoFrame { id, captured: picture.captured, key: encoded.key, data: encoded.data, info };
        Ok(to.iter().try_for_each(|sender| sender.send_frame(frame.clone()))?)
    }
}
