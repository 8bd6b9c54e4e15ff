//! The thesis's algorithm 4: tells a game on this machine the tc-cs round trip, so that it can back-date its
//! shots as in the basic approach.

use std::net::{Ipv4Addr, UdpSocket};
use std::time::Duration;

use anyhow::{Context, Result};
use farshot_protocol::time::{Time, millis};

/// The thesis's.
const PERIOD: Duration = Duration::from_millis(150);

#[derive(Default)]
pub(crate) struct LatencyFeed {
    socket: Option<UdpSocket>,
    due: Time,
}

impl LatencyFeed {
    /// Sends one line with the round trip in milliseconds, if one is due and there is both a port and a client.
    pub fn send(&mut self, now: Time, port: Option<u16>, rtt: Option<Duration>) -> Result<()> {
        let Some((port, rtt)) = port.zip(rtt).filter(|_| now >= self.due) else { return Ok(()) };
        self.due = if now.since(self.due) < PERIOD { self.due + PERIOD } else { now + PERIOD };
        let socket = self.socket.take().map_or_else(|| UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)), Ok);
        let socket = self.socket.insert(socket.context("Cannot open a socket for latencyFeed")?);
        // The game may not be listening yet.
        socket.send_to(format!("{:.3}\n", millis(rtt)).as_bytes(), (Ipv4Addr::LOCALHOST, port)).ok();
        Ok(())
    }
}
