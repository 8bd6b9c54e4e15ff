//! Stands in for a browser's hands. The page sends keys, counts and the RTP timestamp of the frame on screen, as
//! JSON; this plays them through [`Controls`] on the page's clock, with that frame's ticket, and so makes the
//! same input and trigger samples as our own client. `web/page/uplink.js` is the other end.

use std::collections::VecDeque;
use std::time::Duration;

use farshot_protocol::controls::Controls;
use farshot_protocol::frame::{FrameStamp, Playable};
use farshot_protocol::input::{Button, ClientId, Counts, InputState, Turn};
use farshot_protocol::keys::BUTTON_LEFT;
use farshot_protocol::median::RunningMedian;
use farshot_protocol::time::{Time, micros};
use farshot_protocol::trigger::TriggerSample;
use farshot_protocol::wire::Malformed;
use farshot_transport::stream::rtp_timestamp;
use serde::Deserialize;
use serde_json::json;

/// Twice the longest message that the page writes.
const LONGEST_MESSAGE: usize = 4096;
/// Over two seconds of frames at the highest rate. A shot at an older one is past any threshold.
const KEPT_FRAMES: usize = 512;
/// A longer echo comes from before an outage.
const LONGEST_RTT: Duration = Duration::from_secs(10);
/// Microseconds: 35 years, far from overflowing any sum of times.
const LATEST_CLOCK: i64 = 1 << 50;

/// Our game's keys by their Linux codes: WASD or the arrows, space, either shift, R, tab and V.
const BINDINGS: [(Button, &[u16]); 10] = [
    (Button::Forward, &[17, 103]),
    (Button::Back, &[31, 108]),
    (Button::Left, &[30, 105]),
    (Button::Right, &[32, 106]),
    (Button::Jump, &[57]),
    (Button::Sprint, &[42, 54]),
    (Button::Fire, &[BUTTON_LEFT]),
    (Button::Reload, &[19]),
    (Button::Scores, &[15]),
    (Button::RewindView, &[47]),
];

/// The page's clock, the mouse's total counts, and the presented frame with when it was presented.
#[derive(Clone, Copy, Deserialize)]
struct Moment(Time, i32, i32, Option<(u32, Time)>);

#[derive(Deserialize)]
struct Message {
    now: Moment,
    /// Our last `sent`, advanced by how long the page held it.
    echo: Option<Time>,
    /// The number of the first of `edges`, which are all that we have not acknowledged.
    first: u32,
    edges: Vec<(u16, bool, Moment)>,
    held: Vec<u16>,
    wheel: i32,
}

/// What our own client would have sent.
pub(crate) struct PageInput {
    /// On the page's clock.
    pub sent: Time,
    pub state: InputState,
    pub samples: Vec<TriggerSample>,
    pub rtt: Option<Duration>,
}

pub(crate) struct Page {
    controls: Controls,
    frames: VecDeque<(u32, FrameStamp)>,
    newest: Option<Time>,
    edges_taken: u64,
    round_trips: RunningMedian<Duration>,
    click_to_photon: Option<Duration>,
}

impl Page {
    pub fn new(client: ClientId) -> Self {
        Self {
            controls: Controls::new(client),
            frames: VecDeque::new(),
            newest: None,
            edges_taken: 0,
            round_trips: RunningMedian::default(),
            click_to_photon: None,
        }
    }

    pub fn remember(&mut self, captured: Time, stamp: FrameStamp) {
        self.frames.truncate(KEPT_FRAMES - 1);
        self.frames.push_front((rtp_timestamp(captured), stamp));
    }

    /// `None` for a message that a later one overtook, which has said all that it had to say.
    pub fn receive(&mut self, arrived: Time, bytes: &[u8]) -> Result<Option<PageInput>, Malformed> {
        let message = read(bytes).ok_or(Malformed)?;
        let round_trip = message.echo.filter(|echo| *echo <= arrived).map(|echo| arrived.since(echo));
        round_trip
            .filter(|time| *time <= LONGEST_RTT)
            .into_iter()
            .for_each(|time| self.round_trips.push(time));
        // A browser coarsens its clock, so two messages may share a time.
        let sent = message.now.0;
        let end = u64::from(message.first) + message.edges.len() as u64;
        if Some(sent) < self.newest || end < self.edges_taken {
            return Ok(None);
        }
        for (number, (code, down, moment)) in (u64::from(message.first)..).zip(message.edges) {
            if number >= self.edges_taken {
                self.go_to(moment);
                self.set_key(moment.0, code, down);
            }
        }
        (self.newest, self.edges_taken) = (Some(sent), end);

        self.go_to(message.now);
        // This changes something only if more edges were lost than a message repeats.
        let stale: Vec<_> =
            self.controls.state().keys.held().filter(|code| !message.held.contains(code)).collect();
        stale.into_iter().for_each(|code| self.set_key(sent, code, false));
        message.held.into_iter().for_each(|code| self.set_key(sent, code, true));
        self.controls.scroll(message.wheel.wrapping_sub(self.controls.state().keys.wheel));
        let (state, samples) = (*self.controls.state(), self.controls.take_samples(sent));
        Ok(Some(PageInput { sent, state, samples, rtt: self.round_trips.get() }))
    }

    pub fn status(&self, now: Time, game: &mut dyn Playable) -> Vec<u8> {
        let server_rtt = game.status().server_rtt;
        let variables = game.settings().variables();
        let status = json!({
            "sent": now,
            "ack": self.edges_taken,
            "rtt": self.round_trips.get().map(micros),
            "serverRtt": server_rtt.map(micros),
            "clickToPhoton": self.click_to_photon.map(micros),
            "cloudRtt": server_rtt.map(|_| variables.cloud_rtt.to_string()),
            "overlay": variables.overlay,
            "volume": variables.volume,
        });
        status.to_string().into()
    }

    fn go_to(&mut self, Moment(_, x, y, shown): Moment) {
        self.controls.move_mouse(Counts { x, y }.minus(self.controls.state().mouse));
        if let Some((timestamp, at)) = shown
            && let Some((_, stamp)) = self.frames.iter().find(|(sent, _)| *sent == timestamp)
        {
            self.click_to_photon =
                self.controls.presented(at, *stamp, Turn::default()).or(self.click_to_photon);
        }
    }

    fn set_key(&mut self, at: Time, code: u16, down: bool) {
        self.controls.set_key(code, down);
        if let Some((button, codes)) = BINDINGS.iter().find(|(_, codes)| codes.contains(&code)) {
            let held = codes.iter().any(|&code| self.controls.state().keys.is_held(code));
            self.controls.set_button(at, *button, held);
        }
    }
}

fn read(bytes: &[u8]) -> Option<Message> {
    let message: Message = serde_json::from_slice(bytes.get(..LONGEST_MESSAGE).unwrap_or(bytes)).ok()?;
    let is_sane = |moment: &Moment| (0..LATEST_CLOCK).contains(&moment.0.micros());
    (is_sane(&message.now) && message.edges.iter().all(|(.., moment)| is_sane(moment))).then_some(message)
}

pub(crate) fn farewell(reason: &str) -> Vec<u8> {
    json!({ "ended": reason }).to_string().into()
}
