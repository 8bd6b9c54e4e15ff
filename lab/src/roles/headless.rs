//! A thin client with no window. It composes the pixels that a window would show.

use anyhow::Result;
use farshot_codec::DecoderChoice;
use farshot_frontend::{App, Canvas, Next, Screen, Waker, compose};
use farshot_protocol::clock;
use farshot_protocol::picture::{Layout, Pixels, Warp};
use farshot_protocol::time::Time;
use farshot_protocol::variables::Settings;
use farshot_thin_client::{FrameRecord, Shown, Viewer};
use farshot_transport::JoinLink;

#[derive(Default)]
struct Eyes(Canvas);

impl Screen for Eyes {
    fn present(&mut self, picture: &Pixels, layout: &Layout, warp: Option<Warp>) -> Result<Time> {
        compose(picture, layout, warp, &mut self.0)?;
        Ok(clock::now())
    }
}

/// It must stay on the thread that connected it, which its sockets wake.
pub struct Headless {
    pub viewer: Viewer,
    eyes: Eyes,
}

impl Headless {
    pub fn connect(
        link: &JoinLink,
        settings: Settings,
        decoder: &DecoderChoice,
        on_frame: Box<dyn FnMut(FrameRecord)>,
    ) -> Result<Self> {
        let thread = std::thread::current();
        let mut viewer =
            Viewer::connect(link, settings, decoder, Waker::new(move || thread.unpark()), on_frame)?;
        viewer.set_sink(None);
        Ok(Self { viewer, eyes: Eyes::default() })
    }

    /// Updates the viewer once. Unless that presented something, it sleeps until there is more to do, which
    /// is never longer than a heartbeat.
    pub fn step(&mut self) -> Result<Option<Shown>> {
        let next = self.viewer.update(&mut self.eyes)?;
        let shown = self.viewer.take_shown();
        if let (None, Next::WakeAt(due)) = (&shown, next) {
            std::thread::park_timeout(due.since(clock::now()));
        }
        Ok(shown)
    }

    pub fn screen(&self) -> &Canvas {
        &self.eyes.0
    }
}
