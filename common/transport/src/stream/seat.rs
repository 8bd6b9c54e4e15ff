//! The one place in front of a stream, and the two ways to it. Whoever joins last has it.

use std::net::SocketAddr;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::driver::Shared;
use super::send::Host;
use crate::Secret;
use crate::quic::{Admission, Peer, PeerId, Refusal};

const REPLACED: &str = "Another client has joined this stream. Join again to take it back.";
const REDIALLED: &str = "This client has dialled again.";
/// With a few words of ours, a reason still fits the packet that closes a QUIC connection.
const LONGEST_REASON: usize = 500;

/// A client's hello. The welcome is the SDP answer.
#[derive(Serialize, Deserialize)]
pub(super) struct Join {
    /// Random, and the same for all of one client's dials.
    pub(super) client: u64,
    /// A client that comes back from an outage must not displace one that joined meanwhile.
    pub(super) returning: bool,
    pub(super) offer: String,
}

enum Occupant {
    Client(u64, Peer),
    /// By the name of its session.
    Guest(Secret),
}

pub(super) struct Seat {
    host: Arc<Shared<Host>>,
    /// The latest to be admitted, even if it has left.
    taken: Mutex<Option<Occupant>>,
}

impl Seat {
    pub(super) fn new(host: Arc<Shared<Host>>) -> Arc<Self> {
        Arc::new(Self { host, taken: Mutex::new(None) })
    }

    pub(super) fn admit(&self, asked: Admission) -> Result<Vec<u8>, Refusal> {
        let unusable = |cause: String| {
            Refusal::Other(format!(
                "This link is for a thin client of the same build ({cause}). Join with that."
            ))
        };
        let join: Join = postcard::from_bytes(&asked.hello).map_err(|error| unusable(error.to_string()))?;
        let mut taken = self.taken.lock();
        let is_same_client = matches!(*taken, Some(Occupant::Client(client, _)) if client == join.client);
        if join.returning && !is_same_client {
            return Err(Refusal::Other(REPLACED.to_owned()));
        }
        let answer = self.host.act(|host, now| host.answer(now, &join.offer));
        let answer = answer.map_err(|error| unusable(error.to_string()))?;
        self.host.set_peer(Some(asked.peer.address()));
        let previous = taken.replace(Occupant::Client(join.client, asked.peer));
        tell(previous, if is_same_client { REDIALLED } else { REPLACED });
        Ok(answer.into_bytes())
    }

    pub(super) fn leave(&self, leaver: PeerId) {
        self.end_session_if(|occupant| matches!(occupant, Occupant::Client(_, peer) if peer.id() == leaver));
    }

    pub(super) fn dismiss(&self, reason: &str) {
        tell(self.taken.lock().take(), &reason[..reason.floor_char_boundary(LONGEST_REASON)]);
    }

    fn end_session_if(&self, is_leaver: impl FnOnce(&Occupant) -> bool) -> bool {
        let taken = self.taken.lock();
        let is_seated = taken.as_ref().is_some_and(is_leaver);
        if is_seated {
            self.host.act(|host, _| host.end_session());
        }
        is_seated
    }
}

/// A guest learns that it was replaced when it tries to resume.
fn tell(leaver: Option<Occupant>, reason: &str) {
    if let Some(Occupant::Client(_, peer)) = leaver {
        peer.close(reason);
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DoorError {
    #[error("{REPLACED}")]
    Replaced,
    #[error("The offer cannot be used ({0}). It must ask to receive H.264 in packetization mode 1.")]
    Unusable(String),
}

/// Lets a guest take the seat. It checks no secret: that is for the caller's signalling.
#[derive(Clone)]
pub struct Door(pub(super) Arc<Seat>);

impl Door {
    /// Returns the session's name and the SDP answer, whose only candidate is `address`. An offer that
    /// `resumes` a session is taken only if nobody has joined since.
    pub fn admit(
        &self,
        offer: &str,
        address: SocketAddr,
        resumes: Option<Secret>,
    ) -> Result<(Secret, String), DoorError> {
        let Seat { host, taken } = &*self.0;
        let mut taken = taken.lock();
        if resumes.is_some_and(|session| !taken.as_ref().is_some_and(|occupant| occupant.has(session))) {
            return Err(DoorError::Replaced);
        }
        let answer = host.act(|host, now| host.answer_guest(now, offer, address));
        let answer = answer.map_err(|error| DoorError::Unusable(error.to_string()))?;
        host.set_peer(None);
        // The name is kept, so that a guest whose answer was lost can still resume.
        let session = resumes.unwrap_or_else(Secret::random);
        tell(taken.replace(Occupant::Guest(session)), REPLACED);
        Ok((session, answer))
    }

    /// Returns whether `session` had the seat.
    pub fn leave(&self, session: Secret) -> bool {
        self.0.end_session_if(|occupant| occupant.has(session))
    }
}

impl Occupant {
    fn has(&self, session: Secret) -> bool {
        matches!(self, Self::Guest(own) if *own == session)
    }
}
