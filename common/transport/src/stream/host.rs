//! The host's handle: who may watch, and the calls that feed the stream.

use std::net::SocketAddr;
use std::sync::Arc;

use farshot_protocol::sound::SoundPacket;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::driver::{Driver, Shared};
use super::send::Host;
use super::types::{Budget, HostEvent, HostStats, InfoTooLong, StreamSettings, VideoFrame};
use crate::quic::{Admission, Listener, ListenerEvent, Peer, PeerId, Refusal};
use crate::{BindError, Identity, Role, Secret, socket};

const REPLACED: &str = "Another client has joined this stream. Join again to take it back.";
const REDIALLED: &str = "This client has dialled again.";

/// A client's hello. The welcome is the SDP answer.
#[derive(Serialize, Deserialize)]
pub(super) struct Join {
    /// Random, and the same for all of one client's dials.
    pub(super) client: u64,
    /// A client that comes back from an outage must not displace one that joined meanwhile.
    pub(super) returning: bool,
    pub(super) offer: String,
}

pub struct StreamHost {
    // QUIC says goodbye through the driver's socket, so it is dropped first.
    listener: Listener,
    driver: Driver<Host>,
}

impl StreamHost {
    /// Admits whoever presents `secret` in the role [`Role::Client`].
    pub fn bind(
        address: SocketAddr,
        identity: &Identity,
        secret: Secret,
        settings: StreamSettings,
        on_event: impl FnMut(HostEvent) + Send + 'static,
    ) -> Result<Self, BindError> {
        let start = || {
            let (driver, carrier) = Driver::start(socket::bind(address)?, Host::new(settings), on_event)?;
            let seat = Arc::new(Seat { secret, host: driver.shared.clone(), taken: Mutex::new(None) });
            let vacated = seat.clone();
            let on_quic_event = move |event| {
                if let ListenerEvent::Closed(peer) = event {
                    vacated.leave(peer);
                }
            };
            let listener = Listener::serve(carrier, identity, move |asked| seat.admit(asked), on_quic_event)?;
            Ok(Self { listener, driver })
        };
        start().map_err(|error| BindError::new(address, error))
    }

    pub fn local_addr(&self) -> SocketAddr {
        self.listener.local_addr()
    }

    pub fn sender(&self) -> StreamSender {
        StreamSender(self.driver.shared.clone())
    }
}

/// The one place in front of the stream.
struct Seat {
    secret: Secret,
    host: Arc<Shared<Host>>,
    /// The latest client to be admitted, even if it has left.
    taken: Mutex<Option<(u64, Peer)>>,
}

impl Seat {
    fn admit(&self, asked: Admission) -> Result<Vec<u8>, Refusal> {
        if asked.secret != self.secret || asked.role != Role::Client {
            return Err(Refusal::WrongLink);
        }
        let unusable = |cause: String| {
            Refusal::Other(format!(
                "This link is for a thin client of the same build ({cause}). Join with that."
            ))
        };
        let join: Join = postcard::from_bytes(&asked.hello).map_err(|error| unusable(error.to_string()))?;
        let mut taken = self.taken.lock();
        let is_same_client = taken.as_ref().is_some_and(|(client, _)| *client == join.client);
        if join.returning && !is_same_client {
            return Err(Refusal::Other(REPLACED.to_owned()));
        }
        let answer = self.host.act(|host, now| host.answer(now, &join.offer));
        let answer = answer.map_err(|error| unusable(error.to_string()))?;
        self.host.set_peer(asked.peer.address());
        if let Some((_, previous)) = taken.replace((join.client, asked.peer)) {
            previous.close(if is_same_client { REDIALLED } else { REPLACED });
        }
        Ok(answer.into_bytes())
    }

    fn leave(&self, leaver: PeerId) {
        let taken = self.taken.lock();
        if taken.as_ref().is_some_and(|(_, peer)| peer.id() == leaver) {
            self.host.act(|host, _| host.end_session());
        }
    }
}

/// Feeds the stream from any thread. With no client connected, what is sent is dropped.
#[derive(Clone)]
pub struct StreamSender(Arc<Shared<Host>>);

impl StreamSender {
    /// Packetises, encrypts and sends `frame` before returning, unless the pacer holds part of it.
    pub fn send_frame(&self, frame: VideoFrame) -> Result<(), InfoTooLong> {
        self.0.act(|host, now| host.send_frame(now, &frame))
    }

    /// Call it after the same frame's video, which then waits for nothing.
    pub fn send_sound(&self, sound: &SoundPacket) {
        self.0.act(|host, now| host.send_sound(now, sound));
    }

    pub fn send(&self, message: &[u8]) {
        self.0.act(|host, now| host.send_message(now, message));
    }

    pub fn configure(&self, settings: StreamSettings) {
        self.0.act(|host, _| host.configure(settings));
    }

    /// Ask once before each frame.
    pub fn budget(&self) -> Budget {
        self.0.ask(Host::budget)
    }

    pub fn stats(&self) -> HostStats {
        self.0.ask(|host, _| host.stats())
    }
}
