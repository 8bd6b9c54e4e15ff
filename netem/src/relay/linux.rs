//! Sockets and waiting on Linux: batched calls, the kernel's own receive times, and a timer without slack.

use std::{
    io::{self, IoSlice, IoSliceMut, Read, Write},
    net::{IpAddr, Ipv4Addr, SocketAddr, UdpSocket},
    os::{
        fd::{AsFd, AsRawFd},
        unix::net::UnixStream,
    },
    sync::atomic::{AtomicU32, Ordering},
    time::{Duration, Instant, SystemTime},
};

use nix::{
    cmsg_space,
    errno::Errno,
    libc,
    libc::{in_addr, in_pktinfo, in6_addr, in6_pktinfo},
    poll::{PollFd, PollFlags, PollTimeout, poll},
    sys::{
        socket::{
            ControlMessage, ControlMessageOwned, MsgFlags, MultiHeaders, SockaddrStorage, recvmmsg, sendmsg,
            setsockopt, sockopt,
        },
        time::TimeSpec,
        timerfd::{ClockId, Expiration, TimerFd, TimerFlags, TimerSetTimeFlags},
    },
};

use super::{LARGEST_DATAGRAM, Received};

/// Datagrams read in one call. More would keep due packets waiting.
const BATCH: usize = 32;

/// How many datagrams of this size one call can send: the kernel's segmentation takes 64, in one IP packet.
pub(super) fn burst_length(payload: usize) -> usize {
    65_000_usize.checked_div(payload).unwrap_or(1).clamp(1, 64)
}

/// Room for one batch.
pub(super) struct Inbox(Vec<u8>);

impl Inbox {
    pub fn new() -> Inbox {
        Inbox(vec![0; BATCH * LARGEST_DATAGRAM])
    }
}

pub(super) struct Socket {
    socket: UdpSocket,
    /// The kernel's running count of overflows, as last seen.
    overflows: AtomicU32,
}

impl Socket {
    pub fn new(socket: UdpSocket) -> io::Result<Socket> {
        setsockopt(&socket, sockopt::ReceiveTimestampns, &true)?;
        setsockopt(&socket, sockopt::RxqOvfl, &1)?;
        match socket.local_addr()?.ip() {
            ip if !ip.is_unspecified() => {}
            IpAddr::V4(_) => setsockopt(&socket, sockopt::Ipv4PacketInfo, &true)?,
            IpAddr::V6(_) => setsockopt(&socket, sockopt::Ipv6RecvPacketInfo, &true)?,
        }
        Ok(Socket { socket, overflows: AtomicU32::new(0) })
    }

    /// Reads one batch. Delays count from the kernel's receive time, so time taken to wake costs nothing.
    pub fn receive(&self, inbox: &mut Inbox, mut each: impl FnMut(Received)) -> io::Result<()> {
        // The kernel shrinks the control lengths in these headers, so they cannot be used twice.
        let control = cmsg_space!(TimeSpec, u32, in6_pktinfo);
        let mut headers = MultiHeaders::<SockaddrStorage>::preallocate(BATCH, Some(control));
        let mut buffers: Vec<_> =
            inbox.0.chunks_mut(LARGEST_DATAGRAM).map(|room| [IoSliceMut::new(room)]).collect();
        let messages =
            recvmmsg(self.socket.as_raw_fd(), &mut headers, &mut buffers, MsgFlags::empty(), None)?;
        // The stamps are on the wall clock, which can be set, so only their age is used.
        let (wall_now, now) = (SystemTime::now(), Instant::now());
        for message in messages {
            let Some(from) = message.address.as_ref().and_then(socket_address) else { continue };
            let payload = message.iovs().next().unwrap_or_default();
            let mut received = Received { payload, from, dialled: None, arrived: now, overflowed: 0 };
            for control in message.cmsgs().into_iter().flatten() {
                match control {
                    ControlMessageOwned::ScmTimestampns(stamp) => {
                        let age = wall_now.duration_since(SystemTime::UNIX_EPOCH + Duration::from(stamp));
                        received.arrived = now.checked_sub(age.unwrap_or_default()).unwrap_or(now);
                    }
                    ControlMessageOwned::RxqOvfl(total) => {
                        received.overflowed =
                            total.wrapping_sub(self.overflows.swap(total, Ordering::Relaxed));
                    }
                    ControlMessageOwned::Ipv4PacketInfo(info) => {
                        received.dialled =
                            Some(Ipv4Addr::from(info.ipi_spec_dst.s_addr.to_ne_bytes()).into());
                    }
                    ControlMessageOwned::Ipv6PacketInfo(info) => {
                        received.dialled = Some(info.ipi6_addr.s6_addr.into())
                    }
                    _ => {}
                }
            }
            each(received);
        }
        Ok(())
    }

    /// Sends up to [`burst_length`] datagrams of one size, all or none.
    pub fn send(&self, payloads: &[IoSlice], to: Option<SocketAddr>, from: Option<IpAddr>) -> io::Result<()> {
        let segment = payloads[0].len() as u16;
        let (source4, source6);
        let mut controls = Vec::new();
        if payloads.len() > 1 {
            controls.push(ControlMessage::UdpGsoSegments(&segment));
        }
        match from {
            Some(IpAddr::V4(ip)) => {
                let ipi_spec_dst = in_addr { s_addr: u32::from_ne_bytes(ip.octets()) };
                source4 = in_pktinfo { ipi_ifindex: 0, ipi_spec_dst, ipi_addr: in_addr { s_addr: 0 } };
                controls.push(ControlMessage::Ipv4PacketInfo(&source4));
            }
            Some(IpAddr::V6(ip)) => {
                source6 = in6_pktinfo { ipi6_ifindex: 0, ipi6_addr: in6_addr { s6_addr: ip.octets() } };
                controls.push(ControlMessage::Ipv6PacketInfo(&source6));
            }
            None => {}
        }
        let to = to.map(SockaddrStorage::from);
        sendmsg(self.socket.as_raw_fd(), payloads, &controls, MsgFlags::empty(), to.as_ref())?;
        Ok(())
    }
}

fn socket_address(address: &SockaddrStorage) -> Option<SocketAddr> {
    address.as_sockaddr_in().map(|&v4| v4.into()).or_else(|| address.as_sockaddr_in6().map(|&v6| v6.into()))
}

/// Sleeps until a socket is readable, a deadline comes or its [`Waker`] is used.
pub(super) struct Waiter {
    /// The timeout of `poll` itself would be allowed to run late by a thousandth of its length.
    timer: TimerFd,
    armed_for: Option<Instant>,
    wakes: UnixStream,
}

pub(super) struct Waker(UnixStream);

/// Asks the scheduler to let this thread cut in when it wakes. A thread with a shorter time slice does, from
/// Linux 6.12 on and without privileges; earlier kernels ignore the request. Otherwise a packet can wait
/// milliseconds behind a software renderer.
#[expect(unsafe_code, reason = "no library wraps sched_setattr")]
pub(super) fn favour_this_thread() {
    const SHORTEST_SLICE_NANOS: u64 = 100_000;
    // SAFETY: `sched_attr` holds only integers, and the kernel reads and writes no more of it than its size.
    unsafe {
        let mut attributes: libc::sched_attr = std::mem::zeroed();
        let read =
            libc::syscall(libc::SYS_sched_getattr, 0, &raw mut attributes, size_of_val(&attributes), 0);
        if read == 0 && attributes.sched_policy == libc::SCHED_OTHER as u32 {
            attributes.sched_runtime = SHORTEST_SLICE_NANOS;
            libc::syscall(libc::SYS_sched_setattr, 0, &raw const attributes, 0);
        }
    }
}

pub(super) fn waiter() -> io::Result<(Waiter, Waker)> {
    let timer = TimerFd::new(ClockId::CLOCK_MONOTONIC, TimerFlags::TFD_CLOEXEC)?;
    let (wakes, waker) = UnixStream::pair()?;
    waker.set_nonblocking(true)?;
    Ok((Waiter { timer, armed_for: None, wakes }, Waker(waker)))
}

impl Waker {
    pub fn wake(&self) {
        // The write fails only when wakes are already waiting, or the thread has ended.
        _ = (&self.0).write(&[0]);
    }
}

impl Waiter {
    /// Tells for each socket whether it has something to read.
    pub fn wait<'a>(
        &mut self,
        sockets: impl Iterator<Item = &'a Socket>,
        deadline: Option<Instant>,
    ) -> io::Result<Vec<bool>> {
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let overdue = left == Some(Duration::ZERO);
        // Setting the timer also clears its last expiry.
        if !overdue && deadline != self.armed_for {
            match left {
                Some(left) => self.timer.set(Expiration::OneShot(left.into()), TimerSetTimeFlags::empty())?,
                None => self.timer.unset()?,
            }
            self.armed_for = deadline;
        }
        let mut watched = vec![self.wakes.as_fd(), self.timer.as_fd()];
        for socket in sockets {
            watched.push(socket.socket.as_fd());
        }
        let mut watched: Vec<_> = watched.into_iter().map(|fd| PollFd::new(fd, PollFlags::POLLIN)).collect();
        match poll(&mut watched, if overdue { PollTimeout::ZERO } else { PollTimeout::NONE }) {
            Ok(_) | Err(Errno::EINTR) => {}
            Err(error) => return Err(error.into()),
        }
        let is_ready = |fd: &PollFd| fd.any().unwrap_or(true);
        if is_ready(&watched[0]) {
            _ = (&self.wakes).read(&mut [0; 64])?;
        }
        Ok(watched[2..].iter().map(is_ready).collect())
    }
}
