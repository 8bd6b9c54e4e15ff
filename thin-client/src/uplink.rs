//! The thin client's two legs: input to the cloud host, and shots straight to the game server.

use std::time::Duration;

use farshot_protocol::channel::{Channel, Datagram};
use farshot_protocol::input::InputState;
use farshot_protocol::messages::{Beacon, DirectMessage, HostMessage, HostNote, InputMessage};
use farshot_protocol::sequence::Outbox;
use farshot_protocol::time::Time;
use farshot_protocol::trigger::{DirectCopy, TriggerSample};
use farshot_protocol::variables::Overrides;

/// An idle leg still carries this often, to time its round trip and to show that the client is there.
const HEARTBEAT: Duration = Duration::from_millis(50);
/// Unacknowledged samples and recent input are repeated at 60 Hz.
const REPEAT: Duration = Duration::from_micros(16_667);
/// Input is repeated for this long after it changes. Heartbeats repair any longer run of losses.
const RECENT: Duration = Duration::from_millis(100);
/// A mouse can report 8,000 times a second. Buttons are never held back.
const MOUSE_INTERVAL: Duration = Duration::from_millis(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Peer {
    Host,
    Server,
}

#[derive(Default)]
pub(crate) struct Uplink {
    pub host: Channel<InputMessage, HostMessage>,
    relayed: Outbox<TriggerSample>,
    /// The input last sent, when it was sent and when it last differed.
    sent: Option<(InputState, Time, Time)>,
    pub server_rtt: Option<Duration>,

    pub server: Channel<DirectMessage, Beacon>,
    direct: Outbox<DirectCopy>,
    sent_direct: Option<Time>,
    beacon: Option<(Beacon, Time)>,
}

impl Uplink {
    /// Returns the host's note if it has changed.
    pub fn receive(&mut self, arrived: Time, from: Peer, datagram: &[u8]) -> Option<HostNote> {
        if from == Peer::Server {
            let received = self.server.receive(arrived, datagram).filter(|received| received.newest)?;
            self.direct.acknowledge(received.message.copies_ack);
            self.beacon = Some((received.message, arrived));
            return None;
        }
        let received = self.host.receive(arrived, datagram)?;
        // Until the host has heard this client, its acknowledgement is of the one before.
        if self.host.rtt().is_some() {
            self.relayed.acknowledge(received.message.samples_ack);
        }
        self.server_rtt = received.message.server_rtt;
        received.note
    }

    pub fn send(
        &mut self,
        now: Time,
        state: &InputState,
        samples: Vec<TriggerSample>,
        overrides: impl FnOnce() -> Overrides,
    ) -> Vec<(Peer, Datagram)> {
        let fresh = !samples.is_empty();
        for sample in samples {
            // The thesis's algorithm 8: the game time last heard, plus the time since.
            let since = |(beacon, heard): &(Beacon, Time)| {
                beacon.rate.shift(beacon.time, sample.clock.micros_after(*heard))
            };
            self.direct.push(now, DirectCopy { sample, stamp: self.beacon.as_ref().map(since) });
            self.relayed.push(now, sample);
        }
        let mut outgoing = Vec::new();
        if fresh || now >= self.host_due(state) {
            let changed = self.sent.filter(|(sent, ..)| sent == state).map_or(now, |(.., changed)| changed);
            self.sent = Some((*state, now, changed));
            self.host.publish(&overrides());
            let message = InputMessage { state: *state, samples: self.relayed.batch(now) };
            outgoing.extend(self.host.send(now, &message).into_iter().map(|datagram| (Peer::Host, datagram)));
        }
        if fresh || now >= self.server_due() {
            self.sent_direct = Some(now);
            let message = DirectMessage { copies: self.direct.batch(now) };
            outgoing
                .extend(self.server.send(now, &message).into_iter().map(|datagram| (Peer::Server, datagram)));
        }
        outgoing
    }

    pub fn next_due(&self, state: &InputState) -> Time {
        self.host_due(state).min(self.server_due())
    }

    fn host_due(&self, state: &InputState) -> Time {
        let Some((mut sent, at, changed)) = self.sent else { return AT_ONCE };
        let mouse_moved = std::mem::replace(&mut sent.mouse, state.mouse) != state.mouse;
        if sent != *state {
            at
        } else if mouse_moved {
            at + MOUSE_INTERVAL
        } else if !self.relayed.is_empty() || at.since(changed) < RECENT {
            at + REPEAT
        } else {
            at + HEARTBEAT
        }
    }

    fn server_due(&self) -> Time {
        self.sent_direct.map_or(AT_ONCE, |at| at + if self.direct.is_empty() { HEARTBEAT } else { REPEAT })
    }
}

/// Before any reading of any clock.
const AT_ONCE: Time = Time::from_micros(i64::MIN);
