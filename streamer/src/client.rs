//! The thin client as the streamer sees it, be it our window or a browser's page.

use farshot_protocol::channel::Datagram;
use farshot_protocol::frame::{FrameStamp, Playable};
use farshot_protocol::input::ClientId;
use farshot_protocol::time::Time;
use farshot_protocol::variables::Settings;

use crate::gate::InputGate;
use crate::page::{self, Page};

const LATE_WARP: &str = "lateWarp";

#[derive(Default)]
pub(crate) struct Client {
    pub gate: InputGate,
    page: Option<Page>,
    /// Whether late warp was turned off for a page's sake.
    warp_withheld: bool,
    malformed: u64,
}

impl Client {
    pub fn window_connected(&mut self, settings: &mut Settings) {
        self.gate.connected();
        self.page = None;
        // The operator's word since then would have removed our pin.
        if std::mem::take(&mut self.warp_withheld) && settings.overrides().contains_key(LATE_WARP) {
            settings.pin(LATE_WARP, "on".into());
        }
    }

    pub fn page_connected(&mut self, now: Time) {
        self.gate.connected();
        self.page = Some(Page::new(ClientId(now.micros() as u32 | 1)));
    }

    /// Call before each drawing. A page cannot warp, so it needs the picture as it is to be seen.
    pub fn limit(&mut self, settings: &mut Settings) {
        if self.page.is_some() && settings.variables().late_warp {
            settings.pin(LATE_WARP, "off".into());
            self.warp_withheld = true;
        }
    }

    pub fn frame_sent(&mut self, captured: Time, stamp: FrameStamp) {
        if let Some(page) = &mut self.page {
            page.remember(captured, stamp);
        }
    }

    pub fn receive(&mut self, arrived: Time, message: &[u8], game: &mut dyn Playable) {
        match self.page.as_mut().map(|page| page.receive(arrived, message)) {
            None => self.gate.receive(arrived, message, game),
            Some(Ok(Some(input))) => self.gate.receive_from_page(arrived, input, game),
            Some(Ok(None)) => {}
            Some(Err(_)) => self.malformed += 1,
        }
    }

    /// Call once a frame. Returns what to send.
    pub fn poll(&mut self, now: Time, game: &mut dyn Playable) -> Vec<Datagram> {
        match &self.page {
            None => self.gate.poll(now, game),
            Some(page) => Vec::from_iter(self.gate.keep_watch(now, game).then(|| page.status(now, game))),
        }
    }

    /// The message that tells a page why the stream ends. A window hears that from its transport.
    pub fn farewell(&self, reason: &str) -> Option<Datagram> {
        self.page.is_some().then(|| page::farewell(reason))
    }

    pub fn malformed(&self) -> u64 {
        self.gate.malformed() + self.malformed
    }
}
