//! The cloud host's end of the tc-cs leg, apart from the video.

use std::time::Duration;

use farshot_protocol::channel::{Channel, Datagram};
use farshot_protocol::frame::{Playable, PlayerInput};
use farshot_protocol::input::InputState;
use farshot_protocol::median::RunningMedian;
use farshot_protocol::messages::{HostMessage, HostNote, InputMessage};
use farshot_protocol::sequence::Inbox;
use farshot_protocol::time::Time;
use farshot_protocol::trigger::TriggerSample;
use farshot_protocol::variables::{Overrides, Scope, Settings, Variable};

use crate::page::PageInput;

/// Ten heartbeats. After this long unheard, the player's keys are let go until they are heard again.
const SILENCE: Duration = Duration::from_millis(500);
/// Often enough to acknowledge samples and time the round trip, and it rounds to three frames at 60 fps.
const STATUS_PERIOD: Duration = Duration::from_millis(45);

#[derive(Default)]
pub struct InputGate {
    channel: Channel<HostMessage, InputMessage>,
    samples: Inbox<TriggerSample>,
    state: InputState,
    /// The client's clock less ours, in microseconds.
    clock_offsets: RunningMedian<i64>,
    /// When the client was last heard, unless its keys have been let go since.
    heard: Option<Time>,
    rtt: Option<Duration>,
    last_status: Option<Time>,
    /// The thin client's flags.
    pub client_overrides: Overrides,
}

impl InputGate {
    /// Call for each new connection, be it a new client or the old one after an outage.
    pub fn connected(&mut self) {
        self.channel.forget_peer();
        self.rtt = None;
    }

    /// The measured tc-cs round trip, while the client is being heard.
    pub fn rtt(&self) -> Option<Duration> {
        self.heard.and(self.rtt)
    }

    pub fn malformed(&self) -> u64 {
        self.channel.malformed()
    }

    pub fn receive(&mut self, arrived: Time, datagram: &[u8], game: &mut dyn Playable) {
        let Some(received) = self.channel.receive(arrived, datagram) else { return };
        if let Some(overrides) = received.note {
            self.take_overrides(overrides, game.settings());
        }
        let InputMessage { state, samples } = received.message;
        if state.client != self.state.client {
            self.samples = Inbox::default();
        }
        self.rtt = self.channel.rtt();
        if received.newest {
            self.take_state(arrived, received.sent, state);
        }
        let samples = self.samples.accept(samples);
        self.feed(arrived, samples, game);
    }

    /// As [`Self::receive`], for a browser's message.
    pub(crate) fn receive_from_page(&mut self, arrived: Time, input: PageInput, game: &mut dyn Playable) {
        self.client_overrides.clear();
        self.rtt = input.rtt;
        self.take_state(arrived, input.sent, input.state);
        self.feed(arrived, input.samples, game);
    }

    fn take_state(&mut self, arrived: Time, sent: Time, state: InputState) {
        if state.client != self.state.client {
            self.clock_offsets = RunningMedian::default();
        }
        (self.state, self.heard) = (state, Some(arrived));
        self.clock_offsets.push((sent + self.rtt.unwrap_or_default() / 2).micros_after(arrived));
    }

    /// Lets go of a silent player's keys, and tells whether a status should be sent to the client.
    pub(crate) fn keep_watch(&mut self, now: Time, game: &mut dyn Playable) -> bool {
        if self.heard.take_if(|heard| now.since(*heard) > SILENCE).is_some() {
            self.state.release_all();
            self.feed(now, Vec::new(), game);
        }
        let is_due = self.last_status.is_none_or(|last| now.since(last) >= STATUS_PERIOD);
        self.last_status = is_due.then_some(now).or(self.last_status);
        is_due
    }

    /// Call once a frame. Returns what to send to the thin client.
    pub fn poll(&mut self, now: Time, game: &mut dyn Playable) -> Vec<Datagram> {
        if !self.keep_watch(now, game) {
            return Vec::new();
        }
        let status = game.status();
        let settings = game.settings();
        let (assignments, fps) = (settings.shared(), settings.variables().fps);
        self.channel.publish(&HostNote { assignments, fps, direct_link: status.direct_link });
        self.channel
            .send(now, &HostMessage { samples_ack: self.samples.ack(), server_rtt: status.server_rtt })
    }

    /// A thin client may choose only what is its own or its player's.
    fn take_overrides(&mut self, overrides: Overrides, settings: &mut Settings) {
        let before = std::mem::take(&mut self.client_overrides);
        for (name, value) in overrides {
            let Ok(variable) = Variable::find(&name) else { continue };
            let Ok(value) = variable.canonical(&value) else { continue };
            match variable.scope {
                Scope::Player if before.get(variable.name) != Some(&value) => {
                    settings.pin(variable.name, value.clone())
                }
                Scope::Player | Scope::ThinClient | Scope::Window => {}
                Scope::Server | Scope::Game | Scope::Streamer => continue,
            }
            self.client_overrides.insert(variable.name.into(), value);
        }
    }

    fn feed(&self, at: Time, samples: Vec<TriggerSample>, game: &mut dyn Playable) {
        let cloud_rtt = self.rtt.unwrap_or_default();
        game.input(
            at,
            PlayerInput {
                state: self.state,
                samples,
                client_clock: at.shifted(self.clock_offsets.get().unwrap_or(0)),
                cloud_rtt,
            },
        );
    }
}
