//! The match bot as a streamed player, with its two halves on two machines.
//!
//! It cannot find players in video, so it looks at each frame's scene on the cloud host, and its answer rides
//! with that frame as a cue. The thin client acts on the cue only when it presents the frame, through its usual
//! input path. The bot therefore suffers every delay, stall and loss that a person would.

use std::net::SocketAddr;

use anyhow::Result;
use farshot_fps_game::{GameError, GameSource, Joined};
use farshot_frontend::{App, Event};
use farshot_protocol::frame::{Drawn, FrameSource, Playable, Stamped};
use farshot_protocol::input::{Button, Counts, InputState};
use farshot_protocol::messages::Hello;
use farshot_protocol::picture::Image;
use farshot_protocol::time::Time;
use farshot_protocol::variables::Settings;
use farshot_protocol::{clock, resolution};
use farshot_thin_client::Shown;
use farshot_transport::JoinLink;
use strum::IntoEnumIterator;

use super::cloud_host::{CloudHost, start_source_host};
use super::{Headless, opponent_for};
use crate::bots::{Feel, Opponent, Sight};

/// As [`super::start_cloud_host`], for a [`StreamedBot`] to connect to.
pub fn start_bot_cloud_host(
    link: &JoinLink,
    player: impl Into<Hello>,
    settings: Settings,
    listen: SocketAddr,
) -> Result<CloudHost> {
    let mut joined = Joined::open(link, player, settings)?;
    let opponent = opponent_for(&mut joined.game);
    let source = GameSource::new(joined)?;
    let adapter = source.adapter().name.clone();
    start_source_host(Cued { source, opponent, cue: InputState::default() }, &adapter, listen)
}

struct Cued {
    source: GameSource,
    opponent: Opponent,
    cue: InputState,
}

impl Cued {
    fn decide(&mut self) {
        let Some((scene, stamp)) = self.source.game().frame() else { return };
        if stamp.input.client != self.cue.client {
            let before = std::mem::replace(&mut self.cue, stamp.input);
            Button::iter().for_each(|button| _ = self.cue.set(button, before.is_held(button)));
        }
        let aim = stamp.ticket.ticket.aim;
        let unseen = stamp.look.turn(aim, self.cue.mouse.minus(stamp.input.mouse));
        let feel = Feel { now: clock::now(), unseen, look: stamp.look, round_trip: Default::default() };
        for event in
            self.opponent.see(&Sight { feel, scene: &scene, aim, size: resolution::BASE, stream: None })
        {
            match event {
                Event::Mouse { dx, dy } => self.cue.mouse = self.cue.mouse.plus(Counts { x: dx, y: dy }),
                Event::Button(button, down) => _ = self.cue.set(button, down),
                _ => {}
            }
        }
    }
}

impl FrameSource for Cued {
    type Error = GameError;

    fn playable(&mut self) -> &mut dyn Playable {
        self.source.playable()
    }

    fn advance(&mut self, due: Time) -> Result<(), GameError> {
        self.source.advance(due)
    }

    fn sound(&mut self) -> &[i16] {
        self.source.sound()
    }

    fn draw(&mut self) -> Result<Option<Drawn<'_>>, GameError> {
        self.source.draw()
    }

    fn draw_for_encoder(&mut self) -> Result<Option<Stamped<Image<'_>>>, GameError> {
        self.decide();
        let mut drawn = self.source.draw_for_encoder()?;
        drawn.iter_mut().for_each(|drawn| drawn.stamp.cue = Some(self.cue));
        Ok(drawn)
    }
}

/// The thin client's half.
pub struct StreamedBot(pub Headless);

impl StreamedBot {
    /// As [`Headless::step`], and acts on the picture. `heard` gets each input event that it makes.
    pub fn step(&mut self, mut heard: impl FnMut(Time, &Event)) -> Result<Option<Shown>> {
        let shown = self.0.step()?;
        let own = *self.0.viewer.client().input();
        if let Some(cue) = shown.as_ref().and_then(|shown| shown.cue).filter(|cue| cue.client == own.client) {
            let now = clock::now();
            for event in catch_up(&own, &cue) {
                heard(now, &event);
                self.0.viewer.event(now, event);
            }
        }
        Ok(shown)
    }
}

/// The events that bring `own` to `cue`. Cues are cumulative, so a dropped frame loses no turn and no tap.
fn catch_up(own: &InputState, cue: &InputState) -> Vec<Event> {
    let Counts { x: dx, y: dy } = cue.mouse.minus(own.mouse);
    let mut events = Vec::from_iter(((dx, dy) != (0, 0)).then_some(Event::Mouse { dx, dy }));
    let mut own = *own;
    for button in Button::iter() {
        let presses = if own.presses(button) < cue.presses(button) { &[false, true][..] } else { &[] };
        let edges = presses.iter().copied().chain([cue.is_held(button)]);
        events.extend(edges.filter(|down| own.set(button, *down)).map(|down| Event::Button(button, down)));
    }
    events
}
