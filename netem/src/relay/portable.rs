//! Sockets and waiting from the standard library alone, for systems other than Linux. It looks at the
//! sockets on a short period, so it is less exact, never idle, and blind to buffer overflows.

use std::{
    io::{self, IoSlice},
    net::{IpAddr, SocketAddr, UdpSocket},
    thread,
    time::{Duration, Instant},
};

use super::{LARGEST_DATAGRAM, Received};

/// A quarter of what counts as late.
const POLL_PERIOD: Duration = Duration::from_micros(250);
/// Datagrams read in one turn, which allows 1 Gbit/s at that period.
const BATCH: usize = 64;

pub(super) fn burst_length(_payload: usize) -> usize {
    1
}

pub(super) struct Inbox(Vec<u8>);

impl Inbox {
    pub fn new() -> Inbox {
        Inbox(vec![0; LARGEST_DATAGRAM])
    }
}

pub(super) struct Socket(UdpSocket);

impl Socket {
    pub fn new(socket: UdpSocket) -> io::Result<Socket> {
        Ok(Socket(socket))
    }

    pub fn receive(&self, inbox: &mut Inbox, mut each: impl FnMut(Received)) -> io::Result<()> {
        for _ in 0..BATCH {
            let (length, from) = self.0.recv_from(&mut inbox.0)?;
            each(Received {
                payload: &inbox.0[..length],
                from,
                dialled: None,
                arrived: Instant::now(),
                overflowed: 0,
            });
        }
        Ok(())
    }

    pub fn send(
        &self,
        payloads: &[IoSlice],
        to: Option<SocketAddr>,
        _from: Option<IpAddr>,
    ) -> io::Result<()> {
        to.map_or_else(|| self.0.send(&payloads[0]), |to| self.0.send_to(&payloads[0], to)).map(drop)
    }
}

pub(super) struct Waiter;

pub(super) struct Waker;

pub(super) fn waiter() -> io::Result<(Waiter, Waker)> {
    Ok((Waiter, Waker))
}

impl Waker {
    /// The waiter never sleeps long enough to need waking.
    pub fn wake(&self) {}
}

impl Waiter {
    /// Says that every socket may have something to read.
    pub fn wait<'a>(
        &mut self,
        sockets: impl Iterator<Item = &'a Socket>,
        deadline: Option<Instant>,
    ) -> io::Result<Vec<bool>> {
        let left =
            deadline.map_or(POLL_PERIOD, |deadline| deadline.saturating_duration_since(Instant::now()));
        thread::sleep(left.min(POLL_PERIOD));
        Ok(sockets.map(|_| true).collect())
    }
}
