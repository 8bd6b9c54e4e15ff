//! The server's thread: it seats those who dial, and carries datagrams between them and the [`Server`].

use std::collections::{BTreeMap, HashMap};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender};
use std::time::Duration;

use farshot_legs::{EmulatedLeg, LegName};
use farshot_netem::Report;
use farshot_protocol::messages::{Hello, Reply, Request};
use farshot_protocol::snapshot::Slot;
use farshot_protocol::time::Time;
use farshot_protocol::{clock, wire};
use farshot_transport::quic::{Admission, Listener, ListenerEvent, Peer, PeerId, Refusal};
use farshot_transport::{JoinLink, Role, Secret};
use serde::Deserialize;

use crate::operator::Validator;
use crate::record::Event;
use crate::serve::Links;
use crate::server::{Leg, Server};

/// Datagrams read between two looks at the clock, so that a flood cannot hold up a tick.
const BATCH: usize = 256;
/// A killed game's connection takes half a minute to time out. After this much silence, a game that asks for
/// its name is taken for the same player, back again.
const ABANDONED: Duration = Duration::from_secs(2);

/// A dialler that waits to be let in.
pub(crate) struct Applicant {
    pub asked: Admission,
    pub since: Time,
    pub reply: SyncSender<Result<Vec<u8>, Refusal>>,
}

pub(crate) enum Input {
    Admit(Applicant),
    Network(ListenerEvent),
    Operate(Request, SyncSender<Reply>),
    Stop,
}

pub(crate) fn read<'a, T: Deserialize<'a>>(hello: &'a [u8]) -> Result<T, Refusal> {
    wire::decode(hello).map_err(|_| {
        Refusal::Other("The server cannot read the request. Run the same build on both ends.".into())
    })
}

/// One player's connections.
struct Seat {
    game: Peer,
    direct: Option<Peer>,
    /// What a streamed player's thin client presents: it, and never an address, says whose shots they are.
    direct_secret: Option<Secret>,
}

pub(crate) struct Driver {
    server: Server,
    links: Links,
    /// Each streamed player gets this with a secret of their own.
    direct: JoinLink,
    validate: Validator,
    legs: [EmulatedLeg; 3],
    seats: BTreeMap<Slot, Seat>,
    peers: HashMap<PeerId, (Slot, Leg)>,
    applicants: Vec<Applicant>,
}

impl Driver {
    pub fn new(
        server: Server,
        links: Links,
        direct: JoinLink,
        validate: Validator,
        legs: [EmulatedLeg; 3],
    ) -> Self {
        let (seats, peers, applicants) = Default::default();
        Self { server, links, direct, validate, legs, seats, peers, applicants }
    }

    pub fn run(
        mut self,
        queue: Receiver<Input>,
        listener: Listener,
        mut on_event: impl FnMut(Event),
    ) -> Vec<(LegName, Report)> {
        'serving: loop {
            let first = match queue.recv_timeout(self.server.next_due().since(clock::now())) {
                Err(RecvTimeoutError::Disconnected) => break,
                first => first.ok(),
            };
            for input in first.into_iter().chain(queue.try_iter().take(BATCH)) {
                match input {
                    Input::Admit(applicant) => self.applicants.push(applicant),
                    Input::Network(event) => self.hear(event),
                    Input::Operate(request, reply) => drop(reply.send(self.operate(&request))),
                    Input::Stop => break 'serving,
                }
            }
            for applicant in std::mem::take(&mut self.applicants) {
                self.admit(applicant);
            }
            self.server.advance(clock::now());
            for outgoing in self.server.take_outgoing() {
                let peer = self.seats.get(&outgoing.slot).and_then(|seat| match outgoing.leg {
                    Leg::Game => Some(&seat.game),
                    Leg::Direct => seat.direct.as_ref(),
                });
                peer.inspect(|peer| peer.send(&outgoing.datagram));
            }
            self.server.take_events().into_iter().for_each(&mut on_event);
        }
        self.server.finish();
        self.server.take_events().into_iter().for_each(on_event);
        // The listener's threads may be waiting to queue something.
        drop((queue, self.applicants));
        drop(listener);
        self.legs.map(EmulatedLeg::finish).into()
    }

    fn admit(&mut self, applicant: Applicant) {
        let asked = &applicant.asked;
        let holds = |link: &JoinLink| asked.role == link.role && asked.secret == link.secret;
        let answer = match (holds(&self.links.stream) || holds(&self.links.game)).then(|| read(&asked.hello))
        {
            Some(Ok(hello)) if !self.make_way(&hello, &applicant) => return self.applicants.push(applicant),
            Some(hello) => hello.and_then(|hello| self.seat(&hello, applicant.asked)),
            None => self.attach_direct(applicant.asked),
        };
        applicant.reply.send(answer).ok();
    }

    /// Removes an abandoned player of the same name and kind. Returns false until it is known whether they are.
    fn make_way(&mut self, hello: &Hello, applicant: &Applicant) -> bool {
        let namesake = self.server.last_heard(hello.name.trim(), applicant.asked.role == Role::Stream);
        let silent = namesake.filter(|(_, heard)| hello.is_chosen && *heard < applicant.since);
        let Some((slot, _)) = silent else { return true };
        // Counted from the request, since an earlier silence may have been the server's own.
        let abandoned = clock::now().since(applicant.since) >= ABANDONED;
        if abandoned {
            self.unseat(slot, "Another game joined under this player's name while this one was silent.");
        }
        abandoned
    }

    fn unseat(&mut self, slot: Slot, reason: &str) {
        self.server.leave(slot);
        let seat = self.seats.remove(&slot);
        for peer in seat.into_iter().flat_map(|seat| [Some(seat.game), seat.direct]).flatten() {
            self.peers.remove(&peer.id());
            peer.close(reason);
        }
    }

    fn operate(&mut self, request: &Request) -> Reply {
        let reply = self.server.operate(request, self.validate)?;
        let followed = self.legs.iter_mut().try_for_each(|leg| leg.follow(self.server.variables()));
        followed.map(|()| reply).map_err(|error| format!("{error:#}"))
    }

    fn seat(&mut self, hello: &Hello, asked: Admission) -> Result<Vec<u8>, Refusal> {
        let streamed = asked.role == Role::Stream;
        let joined = self.server.join(&hello.name, streamed, rand::random());
        let mut welcome = joined.map_err(|error| Refusal::Other(error.to_string()))?;
        let direct = streamed.then(|| JoinLink { secret: Secret::random(), ..self.direct.clone() });
        welcome.direct_link = direct.as_ref().map(JoinLink::to_string);
        self.peers.insert(asked.peer.id(), (welcome.slot, Leg::Game));
        let seat = Seat { game: asked.peer, direct: None, direct_secret: direct.map(|link| link.secret) };
        self.seats.insert(welcome.slot, seat);
        Ok(wire::encode(&welcome))
    }

    fn attach_direct(&mut self, asked: Admission) -> Result<Vec<u8>, Refusal> {
        let mut seats = self.seats.iter_mut().filter(|_| asked.role == Role::Direct);
        let (&slot, seat) =
            seats.find(|(_, seat)| seat.direct_secret == Some(asked.secret)).ok_or(Refusal::WrongLink)?;
        self.peers.insert(asked.peer.id(), (slot, Leg::Direct));
        if let Some(replaced) = seat.direct.replace(asked.peer) {
            self.peers.remove(&replaced.id());
            replaced.close("A newer connection replaced this one.");
        }
        self.server.direct_connected(slot);
        Ok(Vec::new())
    }

    fn hear(&mut self, event: ListenerEvent) {
        match event {
            ListenerEvent::Datagram(peer, arrived, datagram) => {
                if let Some(&(slot, leg)) = self.peers.get(&peer) {
                    self.server.receive(arrived, slot, leg, &datagram);
                }
            }
            ListenerEvent::Closed(peer) => {
                if let Some((slot, Leg::Game)) = self.peers.remove(&peer) {
                    self.unseat(slot, "The player has left the match.");
                }
            }
        }
    }
}
