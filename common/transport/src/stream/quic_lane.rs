//! Lets QUIC share the stream's socket, so that signalling needs no second port.

use std::io::{self, IoSliceMut};
use std::net::{SocketAddr, UdpSocket};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use parking_lot::Mutex;
use quinn::udp::{RecvMeta, Transmit};
use quinn::{AsyncUdpSocket, UdpPoller};
use tokio::sync::mpsc;

use crate::quic::Carrier;

/// Enough for the largest hello.
const BACKLOG: usize = 128;

type Datagram = (SocketAddr, Vec<u8>);

/// RFC 9443: QUIC sets the second bit of its first byte, and STUN, DTLS and RTP never do.
pub(super) fn is_quic(datagram: &[u8]) -> bool {
    datagram.first().is_some_and(|first| first & 0x40 != 0)
}

pub(super) fn open(socket: Arc<UdpSocket>) -> (Inlet, Carrier) {
    let (inlet, arrivals) = mpsc::channel(BACKLOG);
    (Inlet(inlet), Carrier::Shared(Arc::new(Lane { socket, arrivals: Mutex::new(arrivals) })))
}

pub(super) struct Inlet(mpsc::Sender<Datagram>);

impl Inlet {
    /// Drops the datagram if QUIC has fallen behind, as a full socket would.
    pub(super) fn push(&self, from: SocketAddr, datagram: &[u8]) {
        self.0.try_send((from, datagram.to_vec())).ok();
    }
}

#[derive(Debug)]
struct Lane {
    socket: Arc<UdpSocket>,
    arrivals: Mutex<mpsc::Receiver<Datagram>>,
}

impl AsyncUdpSocket for Lane {
    fn create_io_poller(self: Arc<Self>) -> Pin<Box<dyn UdpPoller>> {
        Box::pin(AlwaysWritable)
    }

    fn try_send(&self, transmit: &Transmit<'_>) -> io::Result<()> {
        // quinn would end the connection on an error, but an unreachable network is only an outage.
        self.socket.send_to(transmit.contents, transmit.destination).ok();
        Ok(())
    }

    fn poll_recv(
        &self,
        context: &mut Context<'_>,
        buffers: &mut [IoSliceMut<'_>],
        metas: &mut [RecvMeta],
    ) -> Poll<io::Result<usize>> {
        self.arrivals.lock().poll_recv(context).map(|arrival| {
            let (addr, datagram) = arrival.ok_or(io::ErrorKind::BrokenPipe)?;
            let len = datagram.len().min(buffers[0].len());
            buffers[0][..len].copy_from_slice(&datagram[..len]);
            metas[0] = RecvMeta { addr, len, stride: len, ecn: None, dst_ip: None };
            Ok(1)
        })
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }
}

#[derive(Debug)]
struct AlwaysWritable;

impl UdpPoller for AlwaysWritable {
    fn poll_writable(self: Pin<&mut Self>, _context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
