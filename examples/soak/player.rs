//! A player with no window, in a process of its own. It prints the trigger sample of each click before it sends it.

use std::time::Duration;

use anyhow::Result;
use farshot_codec::DecoderChoice;
use farshot_fps_game::Joined;
use farshot_frontend::{App, Event};
use farshot_lab::roles::Headless;
use farshot_protocol::clock;
use farshot_protocol::controls::Controls;
use farshot_protocol::frame::Playable;
use farshot_protocol::input::{Button, ClientId, Turn};
use farshot_protocol::time::{Metronome, SampleId, Time};
use farshot_protocol::variables::Settings;
use farshot_transport::{JoinLink, Role};

/// Its first line, at its first picture.
pub const READY: &str = "ready";
/// Well above the rifle's cooldown, so that each click is one round.
pub const CLICK_INTERVAL: Duration = Duration::from_millis(150);
/// For the cloud host to have heard a new client, before which no picture can be fired at.
const SETTLE: Duration = Duration::from_secs(1);

/// Walks to its own place in the lane, where nobody can shoot it, and then nods, hops and clicks.
struct Hand {
    /// Seconds to walk to the right, or to the left if negative.
    walk: f32,
    first_picture: Option<Time>,
    clicked: Time,
    nodded: i32,
}

impl Hand {
    fn see(&mut self, now: Time, next_sample: SampleId) -> Vec<Event> {
        let first_picture = self.first_picture.get_or_insert_with(|| {
            println!("{READY}");
            now
        });
        let age = now.since(*first_picture);
        let walking = age.as_secs_f32() < self.walk.abs();
        let nod = (age.as_secs_f32().sin() * 100.0) as i32;
        let mut events = vec![
            Event::Button(if self.walk < 0.0 { Button::Left } else { Button::Right }, walking),
            Event::Button(Button::Jump, age.as_secs() % 5 == 4),
            Event::Mouse { dx: 0, dy: nod - std::mem::replace(&mut self.nodded, nod) },
        ];
        if !walking && age > SETTLE && now.since(self.clicked) > CLICK_INTERVAL {
            self.clicked = now;
            println!("{}", next_sample.0);
            events.extend([true, false].map(|down| Event::Button(Button::Fire, down)));
        }
        events
    }
}

/// Plays until the process is killed or its connection ends. The link says whether it is a thin client.
pub fn play(link: &JoinLink, name: &str, walk: f32) -> Result<()> {
    let hand = Hand { walk, first_picture: None, clicked: Time::ZERO, nodded: 0 };
    if link.role == Role::Client { thin(link, hand) } else { local(link, name, hand) }
}

fn thin(link: &JoinLink, mut hand: Hand) -> Result<()> {
    let mut seat =
        Headless::connect(link, Settings::default(), &DecoderChoice::find("auto")?, Box::new(drop))?;
    loop {
        if seat.step()?.is_some_and(|shown| shown.new_frame.is_some()) {
            let now = clock::now();
            for event in hand.see(now, seat.viewer.client().last_sample().next()) {
                seat.viewer.event(now, event);
            }
        }
    }
}

fn local(link: &JoinLink, name: &str, mut hand: Hand) -> Result<()> {
    let mut joined = Joined::open(
        link,
        farshot_protocol::messages::Hello::named(Some(name.into()), ""),
        Settings::default(),
    )?;
    let mut frames = Metronome::new(clock::now(), joined.game.settings().variables().fps);
    let mut controls = Controls::new(ClientId(1));
    loop {
        joined.advance(clock::await_beat(&mut frames))?;
        let now = clock::now();
        if let Some((_, stamp)) = joined.game.frame() {
            controls.presented(now, stamp, Turn::default());
            for event in hand.see(now, controls.last_sample().next()) {
                event.apply(now, &mut controls, joined.game.settings());
            }
        }
        joined.game.input(now, controls.take_local(now));
    }
}
