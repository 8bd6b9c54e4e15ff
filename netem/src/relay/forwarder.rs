//! The relay's loop: wait, receive into the emulators, send what is due.

use std::{
    io::{self, ErrorKind, IoSlice},
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::{Mutex, MutexGuard};

use super::{
    Report, bind,
    clients::Clients,
    meter::Meter,
    system::{self, Inbox, Socket, Waiter},
};
use crate::{Direction, Emulator, LinkPair};

/// How often silent clients are looked for. With no client, the thread never wakes by itself.
const SWEEP_PERIOD: Duration = Duration::from_secs(30);
/// Packets sent one way before the sockets get their turn again.
const MOST_SENDS: usize = 256;

/// The way between one client and the server.
struct Route {
    client: SocketAddr,
    /// Replies must come from the address that the client dialled, or it would not know them.
    dialled: Option<IpAddr>,
    to_server: Socket,
}

#[derive(Clone)]
struct Packet {
    payload: Vec<u8>,
    route: Arc<Route>,
    arrived: Duration,
}

impl AsMut<[u8]> for Packet {
    fn as_mut(&mut self) -> &mut [u8] {
        &mut self.payload
    }
}

struct Lane {
    emulator: Emulator<Packet>,
    meter: Meter,
}

pub(super) struct Forwarder {
    listener: Arc<Socket>,
    listen: SocketAddr,
    to: SocketAddr,
    seed: u64,
    epoch: Instant,
    counting_since: Instant,
    up: Lane,
    down: Lane,
    clients: Clients<Route>,
    /// The least mean time between one client's packets.
    pub ration: Option<Duration>,
    next_sweep: Duration,
    server_refusals: u64,
    failure: Option<String>,
    stopping: bool,
}

/// Holds the lock except while it waits, so that the relay's owner can change links and take reports.
pub(super) fn run(shared: &Mutex<Forwarder>, mut waiter: Waiter) {
    #[cfg(target_os = "linux")]
    super::system::favour_this_thread();
    let mut inbox = Inbox::new();
    let mut forwarder = shared.lock();
    let listener = Arc::clone(&forwarder.listener);
    while !forwarder.stopping {
        let routes: Vec<_> = forwarder.clients.routes().cloned().collect();
        let sockets = [&*listener].into_iter().chain(routes.iter().map(|route| &route.to_server));
        let deadline = forwarder.deadline();
        let readable = match MutexGuard::unlocked(&mut forwarder, || waiter.wait(sockets, deadline)) {
            Ok(readable) => readable,
            Err(error) => {
                forwarder.failure = Some(error.to_string());
                return;
            }
        };
        for (route, _) in routes.into_iter().zip(&readable[1..]).filter(|(_, readable)| **readable) {
            forwarder.receive_from_server(&route, &mut inbox);
        }
        if readable[0] {
            forwarder.receive_from_clients(&mut inbox);
        }
        forwarder.send_due(Direction::Up);
        forwarder.send_due(Direction::Down);
        forwarder.sweep();
    }
}

impl Forwarder {
    pub fn new(
        listener: Socket,
        listen: SocketAddr,
        to: SocketAddr,
        links: LinkPair,
        seed: u64,
    ) -> Forwarder {
        let lane = |link| Lane { emulator: Emulator::new(link, seed), meter: Meter::new() };
        Forwarder {
            listener: Arc::new(listener),
            listen,
            to,
            seed,
            epoch: Instant::now(),
            counting_since: Instant::now(),
            up: lane(links.up.facing(Direction::Up)),
            down: lane(links.down.facing(Direction::Down)),
            clients: Clients::new(),
            ration: None,
            next_sweep: SWEEP_PERIOD,
            server_refusals: 0,
            failure: None,
            stopping: false,
        }
    }

    pub fn set_links(&mut self, links: LinkPair) {
        let now = self.epoch.elapsed();
        self.up.emulator.set_link(now, links.up.facing(Direction::Up));
        self.down.emulator.set_link(now, links.down.facing(Direction::Down));
    }

    pub fn stop(&mut self) {
        self.stopping = true;
    }

    pub fn report(&self) -> Report {
        let [up, down] =
            [&self.up, &self.down].map(|lane| lane.meter.report(lane.emulator.link(), lane.emulator.stats()));
        Report {
            listen: self.listen,
            to: self.to,
            seed: self.seed,
            seconds: self.counting_since.elapsed().as_secs_f64(),
            clients: self.clients.len(),
            server_refusals: self.server_refusals,
            kept_up: up.kept_up && down.kept_up && self.failure.is_none(),
            failure: self.failure.clone(),
            up,
            down,
        }
    }

    pub fn take_report(&mut self) -> Report {
        let report = self.report();
        for lane in [&mut self.up, &mut self.down] {
            lane.meter = Meter::new();
            lane.emulator.reset_stats();
        }
        (self.counting_since, self.server_refusals) = (Instant::now(), 0);
        report
    }

    fn deadline(&self) -> Option<Instant> {
        let sweep = (self.clients.len() > 0).then_some(self.next_sweep);
        let times = [self.up.emulator.next_due(), self.down.emulator.next_due(), sweep];
        times.into_iter().flatten().min().map(|time| self.epoch + time)
    }

    fn sweep(&mut self) {
        let now = self.epoch.elapsed();
        if now >= self.next_sweep {
            self.clients.expire(now);
            self.next_sweep = now + SWEEP_PERIOD;
        }
    }

    fn receive_from_clients(&mut self, inbox: &mut Inbox) {
        // An unconnected socket has no error to give but that nothing is waiting.
        _ = self.listener.receive(inbox, |received| {
            let arrived = received.arrived.saturating_duration_since(self.epoch);
            self.up.meter.own_drops.receive_buffer += u64::from(received.overflowed);
            let open = || {
                let to_server = connect(self.to).ok()?;
                Some(Route { client: received.from, dialled: received.dialled, to_server })
            };
            let Some(route) = self.clients.heard(arrived, received.from, open) else {
                self.up.meter.own_drops.no_route += 1;
                return;
            };
            if self.ration.is_some_and(|interval| !self.clients.charge(arrived, received.from, interval)) {
                self.up.meter.own_drops.over_ration += 1;
                return;
            }
            self.down.emulator.start(arrived);
            self.up.emulator.send(arrived, Packet { payload: received.payload.to_vec(), route, arrived });
        });
    }

    fn receive_from_server(&mut self, route: &Arc<Route>, inbox: &mut Inbox) {
        let result = route.to_server.receive(inbox, |received| {
            let arrived = received.arrived.saturating_duration_since(self.epoch);
            self.down.meter.own_drops.receive_buffer += u64::from(received.overflowed);
            self.clients.answered(arrived, route.client);
            let packet = Packet { payload: received.payload.to_vec(), route: Arc::clone(route), arrived };
            self.down.emulator.send(arrived, packet);
        });
        self.server_refusals +=
            u64::from(result.is_err_and(|error| error.kind() == ErrorKind::ConnectionRefused));
    }

    fn lane(&mut self, direction: Direction) -> &mut Lane {
        match direction {
            Direction::Up => &mut self.up,
            Direction::Down => &mut self.down,
        }
    }

    fn send_due(&mut self, direction: Direction) {
        let now = self.epoch.elapsed();
        let emulator = &mut self.lane(direction).emulator;
        let due: Vec<_> = std::iter::from_fn(|| emulator.poll_with_delay(now)).take(MOST_SENDS).collect();
        let alike = |(a, _): &(Packet, _), (b, _): &(Packet, _)| {
            Arc::ptr_eq(&a.route, &b.route) && a.payload.len() == b.payload.len()
        };
        for run in due.chunk_by(alike) {
            for burst in run.chunks(system::burst_length(run[0].0.payload.len())) {
                // A burst fails whole where one packet would pass: over the path's MTU, or on an error that
                // an earlier packet left on the socket.
                if self.send(direction, burst).is_err() {
                    for single in burst.chunks(1) {
                        let failed = self.send(direction, single).is_err();
                        self.lane(direction).meter.own_drops.send_failed += u64::from(failed);
                    }
                }
            }
        }
    }

    /// Sends packets of one route and size, each paired with the delay that it was meant to have.
    fn send(&mut self, direction: Direction, burst: &[(Packet, Duration)]) -> io::Result<()> {
        let route = &burst[0].0.route;
        let payloads: Vec<_> = burst.iter().map(|(packet, _)| IoSlice::new(&packet.payload)).collect();
        let now = self.epoch.elapsed();
        match direction {
            Direction::Up => route.to_server.send(&payloads, None, None),
            Direction::Down => self.listener.send(&payloads, Some(route.client), route.dialled),
        }
        .inspect_err(|error| {
            self.server_refusals += u64::from(error.kind() == ErrorKind::ConnectionRefused)
        })?;
        for (packet, meant) in burst {
            self.lane(direction).meter.record(packet.arrived, now, *meant, packet.payload.len());
        }
        Ok(())
    }
}

/// A connected socket hears only the server, so nobody else can inject replies.
fn connect(server: SocketAddr) -> io::Result<Socket> {
    let ip: IpAddr =
        if server.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
    let socket = bind((ip, 0).into())?;
    socket.connect(server)?;
    // While the server is down, the system may hand out its very port.
    if socket.local_addr()? == server {
        return Err(ErrorKind::AddrInUse.into());
    }
    Socket::new(socket)
}
