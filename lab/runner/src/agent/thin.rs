//! A thin client for one round.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use farshot_codec::DecoderChoice;
use farshot_frontend::{App, Event, Next, Screen, Waker};
use farshot_lab::roles::{Headless, StreamedBot};
use farshot_protocol::clock;
use farshot_protocol::time::Time;
use farshot_protocol::variables::{Assignments, Scope, Settings, Variables};
use farshot_thin_client::{FrameRecord, Peer, Viewer};
use farshot_transport::JoinLink;
use farshot_transport::stream::ClientStats;

use crate::recorder::{Received, Recorder};
use crate::variables::first_unheard;

/// From the first picture until the round trips' running medians hold only this round's links.
const SETTLE: Duration = Duration::from_millis(600);
/// The longest wait for a direct leg that the condition may have blocked on purpose.
const DIRECT_WAIT: Duration = Duration::from_secs(2);

enum Player {
    Person(Viewer),
    Bot(StreamedBot),
}

pub struct Thin {
    player: Player,
    decoder: &'static str,
    /// The records of one update.
    frames: Rc<RefCell<Vec<FrameRecord>>>,
    first_picture: Option<Time>,
    before: ClientStats,
}

impl Thin {
    /// A person's has the `waker` of their window.
    pub fn connect(
        link: &JoinLink,
        mut assignments: Assignments,
        decoder: &DecoderChoice,
        waker: Option<Waker>,
    ) -> Result<Self> {
        // Otherwise the window would leave full screen until the cloud host had been heard.
        let own = assignments.take(|variable| matches!(variable.scope, Scope::ThinClient | Scope::Window));
        let frames = Rc::<RefCell<Vec<FrameRecord>>>::default();
        let (settings, kept) = (Settings::new(&own), frames.clone());
        let on_frame = Box::new(move |record| kept.borrow_mut().push(record));
        let player = match waker {
            Some(waker) => Player::Person(Viewer::connect(link, settings, decoder, waker, on_frame)?),
            None => Player::Bot(StreamedBot(Headless::connect(link, settings, decoder, on_frame)?)),
        };
        Ok(Self {
            player,
            decoder: decoder.name(),
            frames,
            first_picture: None,
            before: ClientStats::default(),
        })
    }

    fn viewer(&mut self) -> &mut Viewer {
        match &mut self.player {
            Player::Person(viewer) => viewer,
            Player::Bot(bot) => &mut bot.0.viewer,
        }
    }

    /// Why a round cannot start yet. It hears its variables from the cloud host, so they are there too.
    pub fn lacks(&mut self, wanted: &Variables, needs_direct_leg: bool) -> Option<String> {
        let Some(flowing) = self.first_picture.map(|first| clock::now().since(first)) else {
            return Some("No picture has come from the cloud host.".into());
        };
        let client = self.viewer().client();
        let awaits_server = client.direct_link().is_some() && client.rtt(Peer::Server).is_none();
        if client.rtt(Peer::Host).is_none() || flowing < SETTLE {
            Some("The round trip to the cloud host has not been measured.".into())
        } else if awaits_server && (needs_direct_leg || flowing < DIRECT_WAIT) {
            Some(
                "The game server does not answer it. Check the route, and the firewall on the tc-gs port."
                    .into(),
            )
        } else {
            first_unheard(client.variables(), wanted).map(|name| format!("{name} has not reached it."))
        }
    }

    pub fn begin(&mut self) {
        self.before = self.viewer().stats();
    }

    pub fn received(&mut self) -> Received {
        let after = self.viewer().stats();
        Received::between(&self.before, &after, self.decoder)
    }

    pub fn event(&mut self, now: Time, event: Event) {
        self.viewer().event(now, event);
    }

    pub fn update(&mut self, screen: &mut dyn Screen, mut recorder: Option<&mut Recorder>) -> Result<Time> {
        let woke = clock::now();
        let (next, shown) = match &mut self.player {
            Player::Person(viewer) => (viewer.update(screen)?, viewer.take_shown()),
            // It does its own waiting.
            Player::Bot(bot) => {
                let heard = |now, event: &Event| recorder.iter_mut().for_each(|kept| kept.input(now, event));
                (Next::WakeAt(Time::ZERO), bot.step(heard)?)
            }
        };
        self.first_picture = self.first_picture.or(shown.as_ref().map(|shown| shown.at));
        let frames = self.frames.take();
        if let Some(recorder) = recorder {
            recorder.turn(woke, self.viewer().client().next_due());
            shown.inspect(|shown| recorder.shown(shown, self.viewer().client()));
            frames.into_iter().for_each(|record| recorder.frame(record));
        }
        super::due(next)
    }
}
