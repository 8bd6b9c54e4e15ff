//! A person's local client, with a record of each frame.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use farshot_fps_game::{GameError, GameSource, Joined, LocalClient};
use farshot_frontend::{App, Event, Screen};
use farshot_legs::LegName;
use farshot_protocol::clock;
use farshot_protocol::frame::{Drawn, FrameSource, Playable};
use farshot_protocol::input::Button;
use farshot_protocol::time::{Time, millis};
use farshot_protocol::variables::Variables;
use farshot_thin_client::FrameRecord;

use crate::recorder::{Recorder, clock_ms};
use crate::variables::first_unheard;

/// What the game knew at its latest frame.
#[derive(Default)]
struct Latest {
    variables: Variables,
    round_trip: Option<Duration>,
    due: Time,
    /// Behind a page, the game is silent.
    is_seen: bool,
    /// The frame's number and the time to make it, until it is recorded.
    drawn: Option<(u64, Duration)>,
}

struct Watched {
    source: GameSource,
    started: Time,
    latest: Rc<RefCell<Latest>>,
}

impl FrameSource for Watched {
    type Error = GameError;

    fn playable(&mut self) -> &mut dyn Playable {
        self.source.playable()
    }

    fn advance(&mut self, due: Time) -> Result<(), GameError> {
        self.started = clock::now();
        self.source.advance(due)?;
        let (mut latest, game) = (self.latest.borrow_mut(), self.source.playable());
        (latest.due, latest.round_trip) = (due, game.status().server_rtt);
        latest.variables.clone_from(game.settings().variables());
        Ok(())
    }

    fn sound(&mut self) -> &[i16] {
        let sound = self.source.sound();
        if self.latest.borrow().is_seen { sound } else { &[] }
    }

    fn draw(&mut self) -> Result<Option<Drawn<'_>>, GameError> {
        let drawn = self.source.draw()?;
        let took = clock::now().since(self.started);
        self.latest.borrow_mut().drawn =
            drawn.as_ref().map(|drawn| (drawn.stamp.ticket.ticket.frame.0, took));
        Ok(drawn)
    }
}

pub struct Local {
    client: LocalClient<Watched>,
    pub adapter: String,
    latest: Rc<RefCell<Latest>>,
    has_picture: bool,
    /// A press of fire that no frame shows yet.
    click: Option<Time>,
}

impl Local {
    pub fn new(joined: Joined) -> Result<Self> {
        let (source, latest) = (GameSource::new(joined)?, Rc::<RefCell<Latest>>::default());
        let adapter = source.adapter().name.clone();
        let client = LocalClient::new(Watched { source, started: Time::ZERO, latest: latest.clone() })?;
        Ok(Self { client, adapter, latest, has_picture: false, click: None })
    }

    /// Why a round cannot start yet.
    pub fn lacks(&self, wanted: &Variables) -> Option<String> {
        let latest = self.latest.borrow();
        if !self.has_picture || latest.round_trip.is_none() {
            return Some("Nothing has come from the game server.".into());
        }
        first_unheard(&latest.variables, wanted).map(|name| format!("{name} has not reached it."))
    }

    pub fn event(&mut self, now: Time, event: Event) {
        if event == Event::Button(Button::Fire, true) {
            self.click.get_or_insert(now);
        }
        self.client.event(now, event);
    }

    pub fn update(&mut self, screen: &mut dyn Screen, mut recorder: Option<&mut Recorder>) -> Result<Time> {
        self.latest.borrow_mut().is_seen = recorder.is_some();
        let woke = clock::now();
        let due = super::due(self.client.update(screen)?)?;
        recorder.iter_mut().for_each(|recorder| recorder.turn(woke, due));
        let (presented, mut latest) = (clock::now(), self.latest.borrow_mut());
        if let Some((frame, render)) = latest.drawn.take() {
            let click = self.click.take();
            self.has_picture = true;
            if let Some(recorder) = recorder {
                recorder.presented(latest.due, presented, Duration::ZERO);
                recorder.round_trip(LegName::LcGs, latest.round_trip);
                recorder.frame(FrameRecord {
                    frame,
                    captured_ms: Some(clock_ms(latest.due)),
                    render_ms: Some(millis(render)),
                    presented_ms: Some(clock_ms(presented)),
                    click_to_photon_ms: click.map(|click| millis(presented.since(click))),
                    playout: "none",
                    vsync: latest.variables.vsync,
                    refresh_hz: screen.refresh_period().map(|period| 1.0 / period.as_secs_f64()),
                    ..FrameRecord::default()
                });
            }
        }
        Ok(due)
    }
}
