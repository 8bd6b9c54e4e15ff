//! A duel through the real stream: rendered, encoded, sent through the relays, decoded and warped. The bot
//! takes the window's place, and reads the pixels that a window would show.

use std::sync::mpsc;
use std::time::Duration;

use anyhow::Result;
use farshot_codec::DecoderChoice;
use farshot_frontend::{App, Event};
use farshot_game_server::{RunningServer, ServerOptions};
use farshot_legs::PRIVATE;
use farshot_protocol::clock;
use farshot_protocol::input::Button;
use farshot_protocol::variables::Settings;

use super::duelist::Duelist;
use super::{Duel, NAME, Observer, StreamFigures, Summary};
use crate::bots::Sighting;
use crate::roles::{Headless, start_cloud_host, validate};

/// For the rewind view to reach the picture and for the encoder to sharpen it, beyond the round trip.
const SCREENSHOT_WAIT: Duration = Duration::from_millis(400);

impl Duel {
    pub fn stream(&self, observer: &mut dyn Observer) -> Result<Summary> {
        let assignments = self.assignments()?;
        let decoder = DecoderChoice::find(&assignments.variables().decoder)?;
        let (event_sender, events) = mpsc::channel();
        let options = ServerOptions { listen: PRIVATE, scenario: self.scenario()?, assignments, validate };
        let server = RunningServer::start(options, move |event| drop(event_sender.send(event)))?;
        let host = start_cloud_host(&server.links.stream, NAME, Settings::default(), PRIVATE)?;

        let (frame_sender, frames) = mpsc::channel();
        let on_frame = Box::new(move |record| drop(frame_sender.send(record)));
        let mut seat = Headless::connect(&host.link, Settings::default(), &decoder, on_frame)?;

        let (mut duelist, start) = (Duelist::new(self)?, clock::now());
        while !duelist.is_done(clock::now().since(start))?
            && !observer.interrupted()
            && !host.running.has_ended()
        {
            if let Some(shown) = seat.step()? {
                let sighting = Sighting::in_pixels(&seat.screen().pixels(), shown.focal);
                for event in duelist.see(&shown, seat.viewer.client(), sighting) {
                    seat.viewer.event(clock::now(), event);
                }
            }
            frames.try_iter().for_each(|record| observer.frame(&record));
            events.try_iter().for_each(|event| duelist.hear(event, observer));
        }
        let (end, received) = (clock::now(), seat.viewer.stats());

        if let Some(path) = &self.screenshot {
            seat.viewer.event(end, Event::ReleaseAll);
            seat.viewer.event(end, Event::Button(Button::RewindView, true));
            while clock::now() < end + self.latency()? + SCREENSHOT_WAIT {
                seat.step()?;
            }
            seat.screen().save_png(path)?;
        }
        drop(seat);
        let sent = host.running.stop()?;
        let legs = server.stop()?;
        legs.iter().chain([&sent.leg]).for_each(|(name, report)| observer.leg(*name, report));
        let figures = StreamFigures::new(&sent, &received, decoder.name(), &legs, end.since(start));
        events.try_iter().for_each(|event| duelist.hear(event, observer));
        Summary::new(self, &duelist, end, end.since(start), Some(figures))
    }
}
