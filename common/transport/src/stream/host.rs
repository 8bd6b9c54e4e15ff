//! The host's handle: who may watch, and the calls that feed the stream.

use std::net::SocketAddr;
use std::sync::Arc;

use farshot_protocol::sound::SoundPacket;

use super::driver::{Driver, Shared};
use super::seat::{Door, Seat};
use super::send::Host;
use super::types::{Budget, HostEvent, HostStats, InfoTooLong, StreamSettings, VideoFrame};
use crate::quic::{Admission, Listener, ListenerEvent, Refusal};
use crate::{BindError, Identity, Role, Secret, socket};

pub struct StreamHost {
    // QUIC says goodbye through the driver's socket, so it is dropped first.
    listener: Listener,
    seat: Arc<Seat>,
    driver: Driver<Host>,
}

impl StreamHost {
    /// Admits whoever presents `secret` in the role [`Role::Client`].
    pub fn bind(
        address: SocketAddr,
        identity: &Identity,
        secret: Secret,
        settings: StreamSettings,
        on_event: impl FnMut(HostEvent) + Send + 'static,
    ) -> Result<Self, BindError> {
        let start = || {
            let (driver, carrier) = Driver::start(socket::bind(address)?, Host::new(settings), on_event)?;
            let seat = Seat::new(driver.shared.clone());
            let (offered, vacated) = (seat.clone(), seat.clone());
            let admit = move |asked: Admission| {
                let holds_link = asked.secret == secret && asked.role == Role::Client;
                if holds_link { offered.admit(asked) } else { Err(Refusal::WrongLink) }
            };
            let on_quic_event = move |event| {
                if let ListenerEvent::Closed(peer) = event {
                    vacated.leave(peer);
                }
            };
            let listener = Listener::serve(carrier, identity, admit, on_quic_event)?;
            Ok(Self { listener, seat, driver })
        };
        start().map_err(|error| BindError::new(address, error))
    }

    pub fn local_addr(&self) -> SocketAddr {
        self.listener.local_addr()
    }

    pub fn door(&self) -> Door {
        Door(self.seat.clone())
    }

    /// Stops, and gives our own client the reason.
    pub fn close(self, reason: &str) {
        self.seat.dismiss(reason);
    }

    pub fn sender(&self) -> StreamSender {
        StreamSender(self.driver.shared.clone())
    }
}

/// A stream that only a guest can join, with no QUIC.
pub struct GuestStream {
    local_addr: SocketAddr,
    seat: Arc<Seat>,
    driver: Driver<Host>,
}

impl GuestStream {
    pub fn bind(
        address: SocketAddr,
        settings: StreamSettings,
        on_event: impl FnMut(HostEvent) + Send + 'static,
    ) -> Result<Self, BindError> {
        let start = || {
            let socket = socket::bind(address)?;
            let local_addr = socket.local_addr()?;
            let (driver, _) = Driver::start(socket, Host::new(settings), on_event)?;
            Ok(Self { local_addr, seat: Seat::new(driver.shared.clone()), driver })
        };
        start().map_err(|error| BindError::new(address, error))
    }

    pub fn local_addr(&self) -> SocketAddr {
        self.local_addr
    }

    pub fn door(&self) -> Door {
        Door(self.seat.clone())
    }

    pub fn sender(&self) -> StreamSender {
        StreamSender(self.driver.shared.clone())
    }

    /// False once the guest has left or has been silent for 30 s.
    pub fn is_occupied(&self) -> bool {
        self.driver.shared.ask(|host, _| host.has_session())
    }
}

/// Feeds the stream from any thread. With no client connected, what is sent is dropped.
#[derive(Clone)]
pub struct StreamSender(Arc<Shared<Host>>);

impl StreamSender {
    /// Packetises, encrypts and sends `frame` before returning, unless the pacer holds part of it.
    pub fn send_frame(&self, frame: VideoFrame) -> Result<(), InfoTooLong> {
        self.0.act(|host, now| host.send_frame(now, &frame))
    }

    /// Call it after the same frame's video, which then waits for nothing.
    pub fn send_sound(&self, sound: &SoundPacket) {
        self.0.act(|host, now| host.send_sound(now, sound));
    }

    pub fn send(&self, message: &[u8]) {
        self.0.act(|host, now| host.send_message(now, message));
    }

    pub fn configure(&self, settings: StreamSettings) {
        self.0.act(|host, _| host.configure(settings));
    }

    /// Ask once before each frame.
    pub fn budget(&self) -> Budget {
        self.0.ask(Host::budget)
    }

    pub fn stats(&self) -> HostStats {
        self.0.ask(|host, _| host.stats())
    }
}
