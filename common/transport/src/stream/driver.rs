//! Runs one end of the stream in real time.
//!
//! Whichever thread touches the logic also sends what that produced, so a frame or a message leaves from
//! its caller's thread. One thread receives, and one sleeps until the logic's next deadline.

use std::collections::VecDeque;
use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::Duration;

use bytes::BytesMut;
use farshot_protocol::clock;
use farshot_protocol::time::Time;
use parking_lot::{Condvar, Mutex};

use super::quic_lane::{self, Inlet};
use crate::quic::Carrier;
use crate::socket::Thread;

/// How often the receiving thread looks up from a silent socket to see whether it should stop.
const STOP_CHECK: Duration = Duration::from_millis(50);
/// How long a callback on the receiving thread may hold up a deadline.
const TIMER_PATIENCE: Duration = Duration::from_millis(1);
const LONGEST_SLEEP: Duration = Duration::from_secs(1);

/// One end of the stream, with no socket, thread or clock.
pub(super) trait Logic: Send + 'static {
    type Event: Send;

    /// Whether `datagram` proves that its sender is the peer, whose address is not known yet.
    fn recognises(&self, _datagram: &[u8]) -> bool {
        false
    }

    fn handle_datagram(&mut self, now: Time, datagram: &[u8]);
    fn handle_timeout(&mut self, now: Time);
    fn poll_transmit(&mut self, now: Time) -> Option<BytesMut>;
    fn poll_timeout(&mut self) -> Option<Time>;
    fn events(&mut self) -> &mut VecDeque<Self::Event>;
}

struct State<L> {
    logic: L,
    /// `None` once the driver has stopped, which frees the port though handles to the logic remain.
    socket: Option<Arc<UdpSocket>>,
    peer: Option<SocketAddr>,
    alarm: Time,
}

pub(super) struct Shared<L> {
    state: Mutex<State<L>>,
    wake_timer: Condvar,
}

impl<L: Logic> Shared<L> {
    /// Runs `change` on the logic, then sends whatever is ready.
    pub(super) fn act<T>(&self, change: impl FnOnce(&mut L, Time) -> T) -> T {
        let mut state = self.state.lock();
        let result = change(&mut state.logic, clock::now());
        if state.flush() | !state.logic.events().is_empty() {
            self.wake_timer.notify_one();
        }
        result
    }

    /// Runs `query`, which must leave nothing to send or to report.
    pub(super) fn ask<T>(&self, query: impl FnOnce(&mut L, Time) -> T) -> T {
        query(&mut self.state.lock().logic, clock::now())
    }

    /// From now on, all but QUIC goes to `peer` and is taken only from there. With `None`, the peer is the
    /// first sender that the logic recognises.
    pub(super) fn set_peer(&self, peer: Option<SocketAddr>) {
        self.state.lock().peer = peer;
    }

    fn run_receiver(&self, socket: &UdpSocket, quic: &Inlet, on_event: &Mutex<impl FnMut(L::Event)>) {
        let mut buffer = [0; 2048];
        loop {
            // An error is the read timeout, or an echo of an earlier send that found nobody.
            let received = socket.recv_from(&mut buffer).ok().map(|(length, from)| (&buffer[..length], from));
            let arrived = clock::now();
            let mut state = self.state.lock();
            if state.peer.is_none() {
                state.peer =
                    received.filter(|(datagram, _)| state.logic.recognises(datagram)).map(|(_, from)| from);
            }
            match received {
                _ if state.socket.is_none() => return,
                Some((datagram, from)) if quic_lane::is_quic(datagram) => quic.push(from, datagram),
                Some((datagram, from)) if state.peer == Some(from) => {
                    state.logic.handle_datagram(arrived, datagram);
                    let (sooner, has_events) = (state.flush(), !state.logic.events().is_empty());
                    drop(state);
                    if has_events {
                        self.dispatch(on_event, STOP_CHECK);
                    }
                    if sooner {
                        self.wake_timer.notify_one();
                    }
                }
                _ => {}
            }
        }
    }

    fn run_timer(&self, on_event: &Mutex<impl FnMut(L::Event)>) {
        let mut state = self.state.lock();
        while state.socket.is_some() {
            let now = clock::now();
            state.logic.handle_timeout(now);
            state.alarm = now + LONGEST_SLEEP;
            state.flush();
            if state.logic.events().is_empty() {
                let alarm = clock::instant(state.alarm);
                self.wake_timer.wait_until(&mut state, alarm);
            } else {
                parking_lot::MutexGuard::unlocked(&mut state, || self.dispatch(on_event, TIMER_PATIENCE));
            }
        }
    }

    /// The callback's lock keeps events in order between the two threads. No send needs it. Whoever
    /// holds it empties the queue, so the other may give up, as it must if the callback is joining it.
    fn dispatch(&self, on_event: &Mutex<impl FnMut(L::Event)>, patience: Duration) {
        let Some(mut on_event) = on_event.try_lock_for(patience) else { return };
        while let Some(event) = self.next_event() {
            on_event(event);
        }
    }

    fn next_event(&self) -> Option<L::Event> {
        self.state.lock().logic.events().pop_front()
    }
}

impl<L: Logic> State<L> {
    /// Sends what is ready, and tells whether the next deadline has come forward.
    fn flush(&mut self) -> bool {
        while let Some(datagram) = self.logic.poll_transmit(clock::now()) {
            if let (Some(socket), Some(peer)) = (&self.socket, self.peer) {
                // A failed send is a lost packet, which the stream is built to survive.
                socket.send_to(&datagram, peer).ok();
            }
        }
        let sooner = self.logic.poll_timeout().filter(|&due| due < self.alarm);
        self.alarm = sooner.unwrap_or(self.alarm);
        sooner.is_some()
    }
}

pub(super) struct Driver<L> {
    pub(super) shared: Arc<Shared<L>>,
    threads: Vec<Thread>,
}

impl<L: Logic> Driver<L> {
    /// Also returns the part of `socket` that belongs to QUIC.
    pub(super) fn start(
        socket: UdpSocket,
        logic: L,
        on_event: impl FnMut(L::Event) + Send + 'static,
    ) -> io::Result<(Self, Carrier)> {
        socket.set_read_timeout(Some(STOP_CHECK))?;
        let socket = Arc::new(socket);
        let (inlet, carrier) = quic_lane::open(socket.clone());
        let state = State { logic, socket: Some(socket.clone()), peer: None, alarm: Time::ZERO };
        let shared = Arc::new(Shared { state: Mutex::new(state), wake_timer: Condvar::new() });
        let mut driver = Self { shared: shared.clone(), threads: Vec::new() };

        let on_event = Arc::new(Mutex::new(on_event));
        let (timer, on_timer_event) = (shared.clone(), on_event.clone());
        driver.threads.push(Thread::spawn("stream-timer", move || timer.run_timer(&on_timer_event))?);
        driver
            .threads
            .push(Thread::spawn("stream-receive", move || shared.run_receiver(&socket, &inlet, &on_event))?);
        Ok((driver, carrier))
    }
}

impl<L> Drop for Driver<L> {
    fn drop(&mut self) {
        self.shared.state.lock().socket = None;
        self.shared.wake_timer.notify_one();
    }
}
