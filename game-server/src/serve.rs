//! Runs a [`Server`] in real time on a thread of its own, over QUIC and behind emulated links.

use std::collections::{BTreeMap, HashMap};
use std::net::SocketAddr;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread::JoinHandle;

use anyhow::{Context, Result};
use farshot_legs::{EmulatedLeg, LegMonitor, LegName, PRIVATE, reachable};
use farshot_netem::Report;
use farshot_protocol::messages::{Hello, Reply, Request, Scenario};
use farshot_protocol::snapshot::Slot;
use farshot_protocol::variables::Assignments;
use farshot_protocol::{clock, wire};
use farshot_transport::quic::{Admission, Listener, ListenerEvent, Peer, PeerId, Refusal};
use farshot_transport::{Identity, JoinLink, Role, Secret};
use serde::Deserialize;

use crate::operator::Validator;
use crate::record::Event;
use crate::server::{Leg, Server};

/// About a second of datagrams from a full match. Past it, they are dropped as a full socket would drop them.
const QUEUE: usize = 8192;
/// Datagrams read between two looks at the clock, so that a flood cannot hold up a tick.
const BATCH: usize = 256;

pub struct ServerOptions {
    /// The operator's port. The cs-gs, tc-gs and lc-gs legs take the next three, or any free ones if it is 0.
    pub listen: SocketAddr,
    pub scenario: Scenario,
    pub assignments: Assignments,
    pub validate: Validator,
}

#[derive(Clone, Debug)]
pub struct Links {
    pub operator: JoinLink,
    /// For a cloud host.
    pub stream: JoinLink,
    /// For a local client.
    pub game: JoinLink,
}

enum Input {
    Admit(Admission, SyncSender<Result<Vec<u8>, Refusal>>),
    Network(ListenerEvent),
    Operate(Request, SyncSender<Reply>),
    Stop,
}

pub struct RunningServer {
    pub links: Links,
    monitors: [LegMonitor; 3],
    inputs: SyncSender<Input>,
    thread: Option<JoinHandle<Vec<(LegName, Report)>>>,
}

impl RunningServer {
    /// `on_event` runs on the server's thread, between ticks.
    pub fn start(options: ServerOptions, on_event: impl FnMut(Event) + Send + 'static) -> Result<Self> {
        let server = Server::new(clock::now(), options.scenario, options.assignments);
        let identity = Identity::generate();
        let (inputs, queue) = mpsc::sync_channel(QUEUE);
        let listener = listen(&identity, &inputs)?;

        let port = |offset: u16| -> Result<SocketAddr> {
            let first = options.listen.port();
            let port = first.checked_add(if first == 0 { 0 } else { offset });
            Ok(SocketAddr::new(
                options.listen.ip(),
                port.context("The server takes four ports. Use one below 65533")?,
            ))
        };
        let operator_secret = Secret::random();
        let desk = listen_for_operator(port(0)?, &identity, operator_secret, inputs.clone())?;
        let leg =
            |name, offset| EmulatedLeg::start(name, port(offset)?, listener.local_addr(), server.variables());
        let legs = [leg(LegName::CsGs, 1)?, leg(LegName::TcGs, 2)?, leg(LegName::LcGs, 3)?];
        let link = |role, address| JoinLink {
            role,
            address,
            secret: Secret::random(),
            fingerprint: identity.fingerprint(),
        };
        let links = Links {
            operator: JoinLink {
                secret: operator_secret,
                ..link(Role::Operator, reachable(desk.local_addr())?)
            },
            stream: link(Role::Stream, legs[0].address()?),
            game: link(Role::Game, legs[2].address()?),
        };
        let monitors = legs.each_ref().map(EmulatedLeg::monitor);
        let driver = Driver {
            server,
            links: links.clone(),
            direct: link(Role::Direct, legs[1].address()?),
            validate: options.validate,
            legs,
            seats: BTreeMap::new(),
            peers: HashMap::new(),
        };
        let run = move || {
            let _desk = desk;
            driver.run(queue, listener, on_event)
        };
        Ok(Self {
            links,
            monitors,
            inputs,
            thread: Some(std::thread::Builder::new().name("server".into()).spawn(run)?),
        })
    }

    /// As an operator's request over the network.
    pub fn operate(&self, request: Request) -> Reply {
        operate(&self.inputs, request)
    }

    /// What each leg's emulator has achieved since the last call.
    pub fn take_link_reports(&self) -> Vec<(LegName, Report)> {
        self.monitors.iter().filter_map(LegMonitor::take_report).collect()
    }

    pub fn has_ended(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Emits the remaining records, tells every player, and returns what each leg's emulator achieved.
    /// Dropping the server does the same.
    pub fn stop(mut self) -> Result<Vec<(LegName, Report)>> {
        self.join().context("The server crashed")
    }

    fn join(&mut self) -> Option<Vec<(LegName, Report)>> {
        self.inputs.send(Input::Stop).ok();
        self.thread.take()?.join().ok()
    }
}

impl Drop for RunningServer {
    fn drop(&mut self) {
        self.join();
    }
}

fn operate(inputs: &SyncSender<Input>, request: Request) -> Reply {
    let (reply, answer) = mpsc::sync_channel(1);
    inputs.send(Input::Operate(request, reply)).ok();
    answer.recv().unwrap_or_else(|_| Err("The server has stopped.".into()))
}

fn read<'a, T: Deserialize<'a>>(hello: &'a [u8]) -> Result<T, Refusal> {
    wire::decode(hello).map_err(|_| {
        Refusal::Other("The server cannot read the request. Run the same build on both ends.".into())
    })
}

/// A request is a hello, and its reply the welcome. No player can join here, round the emulated links.
fn listen_for_operator(
    address: SocketAddr,
    identity: &Identity,
    secret: Secret,
    inputs: SyncSender<Input>,
) -> Result<Listener> {
    let admit = move |asked: Admission| {
        if asked.role != Role::Operator || asked.secret != secret {
            return Err(Refusal::WrongLink);
        }
        Ok(wire::encode(&operate(&inputs, read(&asked.hello)?)))
    };
    Ok(Listener::bind(address, identity, admit, drop)?)
}

fn listen(identity: &Identity, inputs: &SyncSender<Input>) -> Result<Listener> {
    let (admissions, events) = (inputs.clone(), inputs.clone());
    let admit = move |admission| {
        let (reply, answer) = mpsc::sync_channel(1);
        admissions.send(Input::Admit(admission, reply)).ok();
        answer.recv().unwrap_or_else(|_| Err(Refusal::Other("The server is shutting down.".into())))
    };
    let forward = move |event| match event {
        ListenerEvent::Datagram(..) => drop(events.try_send(Input::Network(event))),
        ListenerEvent::Closed(_) => drop(events.send(Input::Network(event))),
    };
    Ok(Listener::bind(PRIVATE, identity, admit, forward)?)
}

/// One player's connections.
struct Seat {
    game: Peer,
    direct: Option<Peer>,
    /// What a streamed player's thin client presents: it, and never an address, says whose shots they are.
    direct_secret: Option<Secret>,
}

struct Driver {
    server: Server,
    links: Links,
    /// Each streamed player gets this with a secret of their own.
    direct: JoinLink,
    validate: Validator,
    legs: [EmulatedLeg; 3],
    seats: BTreeMap<Slot, Seat>,
    peers: HashMap<PeerId, (Slot, Leg)>,
}

impl Driver {
    fn run(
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
                    Input::Admit(admission, reply) => drop(reply.send(self.admit(admission))),
                    Input::Network(event) => self.hear(event),
                    Input::Operate(request, reply) => drop(reply.send(self.operate(&request))),
                    Input::Stop => break 'serving,
                }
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
        drop(queue);
        drop(listener);
        self.legs.map(EmulatedLeg::finish).into()
    }

    fn admit(&mut self, asked: Admission) -> Result<Vec<u8>, Refusal> {
        let holds = |link: &JoinLink| asked.role == link.role && asked.secret == link.secret;
        if holds(&self.links.stream) || holds(&self.links.game) {
            self.seat(&read(&asked.hello)?, asked)
        } else {
            self.attach_direct(asked)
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
                let Some((slot, Leg::Game)) = self.peers.remove(&peer) else { return };
                self.server.leave(slot);
                if let Some(direct) = self.seats.remove(&slot).and_then(|seat| seat.direct) {
                    self.peers.remove(&direct.id());
                    direct.close("The player has left the match.");
                }
            }
        }
    }
}
