//! The listening side.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use bytes::Bytes;
use farshot_protocol::time::Time;
use parking_lot::Mutex;
use quinn::{Endpoint, Incoming, SendStream, VarInt};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::admission::{Hello, MAX_ENCODED, Refusal, Reply};
use super::config;
use super::connection::{ADMISSION_TIMEOUT, follow, send};
use super::ration::Ration;
use super::worker::{Carrier, Reactor, Worker};
use crate::{BindError, Identity, Role, Secret, socket};

/// Diallers that have not yet been admitted. Further ones are ignored, and try again by themselves.
const MAX_STRANGERS: usize = 64;

/// One connection to one listener. It is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PeerId(pub u64);

#[derive(Clone, Debug)]
pub struct Peer {
    id: PeerId,
    connection: quinn::Connection,
}

impl Peer {
    pub fn id(&self) -> PeerId {
        self.id
    }

    pub fn send(&self, message: &[u8]) {
        send(&self.connection, message);
    }

    /// The dialler's `Closed` event carries `reason`.
    pub fn close(&self, reason: &str) {
        self.connection.close(VarInt::from_u32(0), reason.as_bytes());
    }

    pub(crate) fn address(&self) -> SocketAddr {
        self.connection.remote_address()
    }
}

/// A dialler that asks to be let in. `role` and `secret` are its claims, for `admit` to check.
#[derive(Debug)]
pub struct Admission {
    pub role: Role,
    pub secret: Secret,
    pub hello: Vec<u8>,
    pub peer: Peer,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ListenerEvent {
    Datagram(PeerId, Time, Bytes),
    /// The last event of every admitted peer.
    Closed(PeerId),
}

pub struct Listener {
    local_addr: SocketAddr,
    _worker: Worker,
}

impl Listener {
    /// `admit` returns the welcome or a refusal. It runs on a thread of its own, so it may block without
    /// holding up other peers.
    pub fn bind(
        address: SocketAddr,
        identity: &Identity,
        admit: impl Fn(Admission) -> Result<Vec<u8>, Refusal> + Send + Sync + 'static,
        on_event: impl FnMut(ListenerEvent) + Send + 'static,
    ) -> Result<Self, BindError> {
        socket::bind(address)
            .and_then(|socket| Self::serve(Carrier::Own(socket), identity, admit, on_event))
            .map_err(|error| BindError::new(address, error))
    }

    pub(crate) fn serve(
        carrier: Carrier,
        identity: &Identity,
        admit: impl Fn(Admission) -> Result<Vec<u8>, Refusal> + Send + Sync + 'static,
        on_event: impl FnMut(ListenerEvent) + Send + 'static,
    ) -> io::Result<Self> {
        let reactor = Reactor::new(carrier, Some(config::server(identity)))?;
        let endpoint = reactor.endpoint.clone();
        let local_addr = endpoint.local_addr()?;
        let callbacks = Callbacks { admit: Box::new(admit), on_event: Mutex::new(Box::new(on_event)) };
        Ok(Self { local_addr, _worker: reactor.spawn(accept(endpoint, Arc::new(callbacks)))? })
    }

    pub fn local_addr(&self) -> SocketAddr {
        self.local_addr
    }
}

type Admit = dyn Fn(Admission) -> Result<Vec<u8>, Refusal> + Send + Sync;

struct Callbacks {
    admit: Box<Admit>,
    on_event: Mutex<Box<dyn FnMut(ListenerEvent) + Send>>,
}

/// Raises `Closed` when dropped, however the peer's task ends.
struct Admitted(PeerId, Arc<Callbacks>);

impl Drop for Admitted {
    fn drop(&mut self) {
        self.1.on_event.lock()(ListenerEvent::Closed(self.0));
    }
}

async fn accept(endpoint: Endpoint, callbacks: Arc<Callbacks>) {
    let strangers = Arc::new(Semaphore::new(MAX_STRANGERS));
    let mut last_id = 0;
    while let Some(incoming) = endpoint.accept().await {
        // Past half, a dialler must first prove its address, so forged ones cannot take every place.
        if strangers.available_permits() < MAX_STRANGERS / 2 && !incoming.remote_address_validated() {
            incoming.retry().ok();
        } else if let Ok(place) = strangers.clone().try_acquire_owned() {
            last_id += 1;
            tokio::spawn(attend(incoming, PeerId(last_id), place, callbacks.clone()));
        } else {
            incoming.ignore();
        }
    }
}

async fn attend(incoming: Incoming, id: PeerId, place: OwnedSemaphorePermit, callbacks: Arc<Callbacks>) {
    let Ok(Some((connection, outgoing, hello))) = timeout(ADMISSION_TIMEOUT, greet(incoming)).await else {
        return;
    };
    let peer = Peer { id, connection };
    let (reply, admitted) = match Hello::decode(&hello) {
        Ok(Hello { role, secret, body, .. }) => {
            let admission = Admission { role, secret, hello: body, peer: peer.clone() };
            let callbacks = callbacks.clone();
            let decide = move || {
                let decision = (callbacks.admit)(admission);
                let admitted = decision.is_ok().then(|| Admitted(id, callbacks));
                (Reply::new(decision), admitted)
            };
            let Ok(decided) = tokio::task::spawn_blocking(decide).await else { return };
            decided
        }
        Err(reply) => (reply, None),
    };
    if admitted.is_some() {
        drop(place);
        let mut ration = Ration::new();
        let on_datagram = |at, datagram| {
            if ration.take(at) {
                callbacks.on_event.lock()(ListenerEvent::Datagram(id, at, datagram));
            }
        };
        tokio::join!(answer(outgoing, &reply), follow(&peer.connection, on_datagram));
    } else {
        // Closing at once could overtake the refusal, so the dialler is left to close.
        let refuse = async { tokio::join!(answer(outgoing, &reply), peer.connection.closed()) };
        timeout(ADMISSION_TIMEOUT, refuse).await.ok();
        peer.close("Refused.");
    }
}

async fn greet(incoming: Incoming) -> Option<(quinn::Connection, SendStream, Vec<u8>)> {
    let connection = incoming.await.ok()?;
    let (outgoing, mut incoming) = connection.accept_bi().await.ok()?;
    let hello = incoming.read_to_end(MAX_ENCODED).await.ok()?;
    Some((connection, outgoing, hello))
}

async fn answer(mut outgoing: SendStream, reply: &Reply) -> Option<()> {
    outgoing.write_all(&postcard::to_vec(reply).ok()?).await.ok()?;
    outgoing.finish().ok()
}
