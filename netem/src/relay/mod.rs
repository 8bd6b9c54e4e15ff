//! A UDP relay: one thread that runs an emulator for each direction between real sockets.
//!
//! Clients dial the relay, and each gets a socket of its own towards the server, as behind a NAT. They
//! share the two emulators, as they would share a tc qdisc.

mod clients;
mod forwarder;
mod meter;
mod report;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod system;

use std::{
    io::ErrorKind,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket},
    sync::Arc,
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use parking_lot::Mutex;

use crate::LinkPair;
use forwarder::Forwarder;
pub use report::{DirectionReport, Lateness, OwnDrops, Report};
use system::{Socket, Waker};

/// Rides out tens of milliseconds without the processor at 1 Gbit/s. The system may grant less.
const SOCKET_BUFFER_BYTES: usize = 8 << 20;
/// Room for the largest UDP payload.
const LARGEST_DATAGRAM: usize = 1 << 16;

/// A datagram as it came from a socket.
struct Received<'a> {
    payload: &'a [u8],
    from: SocketAddr,
    /// The address of ours that it was sent to, where the socket listens on several.
    dialled: Option<IpAddr>,
    arrived: Instant,
    /// Datagrams that the socket's buffer dropped since the one before.
    overflowed: u32,
}

/// Forwards UDP through a pair of links until it is dropped.
pub struct Relay {
    local_addr: SocketAddr,
    forwarder: Arc<Mutex<Forwarder>>,
    waker: Waker,
    thread: Option<JoinHandle<()>>,
}

impl Relay {
    /// Listens on `listen`, where port 0 picks a free port. A wildcard address in `to` means loopback.
    pub fn start(listen: SocketAddr, to: SocketAddr, links: LinkPair, seed: u64) -> Result<Relay> {
        ensure!(to.port() != 0, "Cannot relay to {to}. Give the port that the server listens on");
        let to = reachable(to);
        // Before binding, since this says more than a port in use would; and after, for port 0.
        refuse_loop(listen, to)?;
        let listener = bind(listen).map_err(|error| {
            let remedy = match error.kind() {
                ErrorKind::AddrInUse => {
                    "the port is in use. Stop the program that has it, or choose another port"
                }
                ErrorKind::AddrNotAvailable => {
                    "this machine has no such address. Use one of its own, or 0.0.0.0"
                }
                ErrorKind::PermissionDenied => "permission is denied. Choose a port from 1024 up",
                _ => return anyhow!("Cannot listen on {listen}: {error}"),
            };
            anyhow!("Cannot listen on {listen}: {remedy}")
        })?;
        let local_addr = listener.local_addr()?;
        refuse_loop(local_addr, to)?;
        let (waiter, waker) = system::waiter().context("Cannot make the relay's timer")?;
        let forwarder =
            Arc::new(Mutex::new(Forwarder::new(Socket::new(listener)?, local_addr, to, links, seed)));
        let shared = Arc::clone(&forwarder);
        let thread =
            thread::Builder::new().name("netem".into()).spawn(move || forwarder::run(&shared, waiter));
        Ok(Relay { local_addr, forwarder, waker, thread: Some(thread.context("Cannot start the relay")?) })
    }

    pub fn local_addr(&self) -> SocketAddr {
        self.local_addr
    }

    /// Takes effect before it returns. Traces and schedules start afresh in both directions.
    pub fn set_links(&self, links: LinkPair) {
        self.forwarder.lock().set_links(links);
        self.waker.wake();
    }

    /// Drops what a client sends beyond one packet each `interval`, so that no flood fills the shared link.
    pub fn ration_clients(&self, interval: Duration) {
        self.forwarder.lock().ration = Some(interval);
    }

    /// What the relay has done since it started, or since its report was last taken.
    pub fn report(&self) -> Report {
        self.forwarder.lock().report()
    }

    /// As [`Self::report`], and starts counting afresh.
    pub fn take_report(&self) -> Report {
        self.forwarder.lock().take_report()
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.forwarder.lock().stop();
        self.waker.wake();
        if let Some(thread) = self.thread.take() {
            // A panic there has already been printed, and a second one here would abort.
            _ = thread.join();
        }
    }
}

fn bind(address: SocketAddr) -> std::io::Result<UdpSocket> {
    let socket = UdpSocket::bind(address)?;
    socket.set_nonblocking(true)?;
    let options = socket2::SockRef::from(&socket);
    options.set_recv_buffer_size(SOCKET_BUFFER_BYTES)?;
    options.set_send_buffer_size(SOCKET_BUFFER_BYTES)?;
    Ok(socket)
}

/// The plain form of an address to send to.
fn reachable(mut address: SocketAddr) -> SocketAddr {
    address.set_ip(match address.ip().to_canonical() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
        ip => ip,
    });
    address
}

/// Fails if a datagram sent to `to` would arrive at a socket bound to `listen`.
fn refuse_loop(listen: SocketAddr, to: SocketAddr) -> Result<()> {
    let on_every_address = listen.ip().is_unspecified() && (listen.is_ipv6() || to.is_ipv4());
    let is_ours = || UdpSocket::bind((to.ip(), 0)).is_ok();
    if to.port() == listen.port()
        && (to.ip() == listen.ip().to_canonical() || (on_every_address && is_ours()))
    {
        bail!(
            "A relay from {listen} to {to} would forward to itself. Listen on a port other than the server's"
        );
    }
    Ok(())
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_relay_that_is_starved_counts_every_overflow_and_says_that_it_fell_behind() {
        const FLOOD: u64 = 600;
        let [server, client] = [(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
        let listen = (Ipv4Addr::LOCALHOST, 0).into();
        let relay = Relay::start(listen, server.local_addr().unwrap(), LinkPair::default(), 1).unwrap();
        client.connect(relay.local_addr()).unwrap();

        let starvation = relay.forwarder.lock();
        (0..FLOOD).for_each(|_| _ = client.send(&[0; 60_000]).unwrap());
        drop(starvation);

        // Only a later packet brings news of an overflow, and the kernel takes a moment to start stamping.
        let mut sent = FLOOD;
        let report = loop {
            thread::sleep(Duration::from_millis(10));
            let report = relay.report();
            let counted = report.up.forwarded + report.up.own_drops.receive_buffer;
            if counted == sent && report.up.lateness.max_ms >= 20.0 {
                break report;
            }
            assert!(sent < FLOOD + 500, "{report}");
            let _starvation = relay.forwarder.lock();
            client.send(&[]).unwrap();
            thread::sleep(Duration::from_millis(21));
            sent += 1;
        };
        assert!(!report.kept_up, "{report}");
        assert!(report.to_string().contains("its receive buffer dropped"), "{report}");
        assert!(report.warnings(Some(&report)).is_empty());
    }
}
