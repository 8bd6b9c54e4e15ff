//! Runs a [`Server`] in real time on a thread of its own, over QUIC and behind emulated links.

use std::net::SocketAddr;
use std::sync::mpsc::{self, SyncSender};
use std::thread::JoinHandle;

use anyhow::{Context, Result};
use farshot_legs::{EmulatedLeg, LegMonitor, LegName, PRIVATE, reachable};
use farshot_netem::Report;
use farshot_protocol::messages::{Reply, Request, Scenario};
use farshot_protocol::variables::Assignments;
use farshot_protocol::{clock, wire};
use farshot_transport::quic::{Admission, Listener, ListenerEvent, Refusal};
use farshot_transport::{Identity, JoinLink, Role, Secret};

use crate::driver::{Applicant, Driver, Input, read};
use crate::operator::Validator;
use crate::record::Event;
use crate::server::Server;

/// About a second of datagrams from a full match. Past it, they are dropped as a full socket would drop them.
const QUEUE: usize = 8192;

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
        let direct = link(Role::Direct, legs[1].address()?);
        let driver = Driver::new(server, links.clone(), direct, options.validate, legs);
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
    let admit = move |asked| {
        let (reply, answer) = mpsc::sync_channel(1);
        admissions.send(Input::Admit(Applicant { asked, since: clock::now(), reply })).ok();
        answer.recv().unwrap_or_else(|_| Err(Refusal::Other("The server is shutting down.".into())))
    };
    let forward = move |event| match event {
        ListenerEvent::Datagram(..) => drop(events.try_send(Input::Network(event))),
        ListenerEvent::Closed(_) => drop(events.send(Input::Network(event))),
    };
    Ok(Listener::bind(PRIVATE, identity, admit, forward)?)
}
