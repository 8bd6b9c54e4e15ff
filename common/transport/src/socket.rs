//! UDP sockets, and the threads that serve them.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::thread::{self, JoinHandle};

use socket2::{Domain, Socket, Type};

/// Room for a large key frame while a thread is descheduled. The system may grant less.
const BUFFER_BYTES: usize = 4 << 20;

pub(crate) fn bind(address: SocketAddr) -> io::Result<UdpSocket> {
    let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
    socket.set_recv_buffer_size(BUFFER_BYTES)?;
    socket.set_send_buffer_size(BUFFER_BYTES)?;
    socket.bind(&address.into())?;
    Ok(socket.into())
}

/// A socket from which to dial `remote`. It stays on loopback if `remote` is there.
pub(crate) fn bind_towards(remote: SocketAddr) -> io::Result<UdpSocket> {
    let local: IpAddr = match (remote.is_ipv4(), remote.ip().is_loopback()) {
        (true, true) => Ipv4Addr::LOCALHOST.into(),
        (true, false) => Ipv4Addr::UNSPECIFIED.into(),
        (false, true) => Ipv6Addr::LOCALHOST.into(),
        (false, false) => Ipv6Addr::UNSPECIFIED.into(),
    };
    bind(SocketAddr::new(local, 0))
}

/// A thread that is joined when this is dropped.
pub(crate) struct Thread(Option<JoinHandle<()>>);

impl Thread {
    pub(crate) fn spawn(name: &str, body: impl FnOnce() + Send + 'static) -> io::Result<Self> {
        Ok(Self(Some(thread::Builder::new().name(name.to_owned()).spawn(body)?)))
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        // A callback may drop the last handle, and a thread cannot wait for itself.
        if let Some(handle) = self.0.take().filter(|handle| handle.thread().id() != thread::current().id()) {
            // A panic in the thread has been printed already.
            handle.join().ok();
        }
    }
}
