//! The client's handle: joining, and joining again after a long outage.

use std::sync::Arc;
use std::time::Duration;

use farshot_protocol::clock;
use farshot_protocol::time::Time;
use quinn::{Connection, Endpoint};
use tokio::time::{sleep, timeout};

use super::driver::{Driver, Shared};
use super::receive::Client;
use super::seat::Join;
use super::session::Session;
use super::types::{ClientEvent, ClientStats};
use crate::quic::{Ending, Reactor, Worker, dial, follow};
use crate::{ConnectError, JoinLink, socket};

/// ICE and DTLS take four round trips, and more for each lost flight. They are given this many, and a margin.
const HANDSHAKE_ROUND_TRIPS: u32 = 20;
const HANDSHAKE_MARGIN: Duration = Duration::from_secs(1);
/// Nothing protects DTLS's first flights, so one damaged bit spoils a handshake for good.
const HANDSHAKE_ATTEMPTS: usize = 10;
const HANDSHAKE_CHECK: Duration = Duration::from_millis(1);
const OUTAGE_CHECK: Duration = Duration::from_millis(250);

pub struct StreamClient {
    // QUIC says goodbye through the driver's socket, so it is dropped first.
    _signalling: Worker,
    driver: Driver<Client>,
}

impl StreamClient {
    /// Returns once messages can be sent. Frames may arrive just before that.
    pub fn connect(
        link: &JoinLink,
        on_event: impl FnMut(ClientEvent) + Send + 'static,
    ) -> Result<Self, ConnectError> {
        let failed = |error| ConnectError::failed(link.address, error);
        let socket = socket::bind_towards(link.address).map_err(failed)?;
        let (driver, carrier) = Driver::start(socket, Client::default(), on_event).map_err(failed)?;
        driver.shared.set_peer(Some(link.address));
        let reactor = Reactor::dialling(carrier).map_err(failed)?;
        let signalling = Signalling {
            endpoint: reactor.endpoint.clone(),
            link: link.clone(),
            token: rand::random(),
            client: driver.shared.clone(),
        };
        let connection = reactor.attempt(signalling.join(false))?;
        Ok(Self { _signalling: reactor.spawn(signalling.stay(connection)).map_err(failed)?, driver })
    }

    pub fn send(&self, message: &[u8]) {
        self.driver.shared.act(|client, now| client.send_message(now, message));
    }

    /// For a decoder that has failed. The request is repeated until a key frame comes. Loss on the link
    /// needs no call.
    pub fn request_key_frame(&self) {
        self.driver.shared.act(|client, _| client.request_key_frame());
    }

    pub fn stats(&self) -> ClientStats {
        self.driver.shared.ask(|client, _| client.stats())
    }
}

struct Signalling {
    endpoint: Endpoint,
    link: JoinLink,
    token: u64,
    client: Arc<Shared<Client>>,
}

impl Signalling {
    /// The connection is kept after the SDP exchange, to carry the reason for a close.
    async fn join(&self, returning: bool) -> Result<Connection, ConnectError> {
        for _ in 0..HANDSHAKE_ATTEMPTS {
            if let Some(connection) = self.try_join(returning).await? {
                return Ok(connection);
            }
        }
        Err(ConnectError::failed(self.link.address, "it answers, but the video handshake never completes"))
    }

    /// `None` if the video handshake timed out.
    async fn try_join(&self, returning: bool) -> Result<Option<Connection>, ConnectError> {
        let failed = |cause: &dyn ToString| ConnectError::failed(self.link.address, cause.to_string());
        let (session, offer) = Session::offer(clock::now()).map_err(|error| failed(&error))?;
        let hello = postcard::to_vec(&Join { client: self.token, returning, offer });
        let (connection, answer) =
            dial(&self.endpoint, &self.link, &hello.map_err(|error| failed(&error))?).await?;
        let answer = String::from_utf8_lossy(&answer);
        self.client.act(|client, now| client.start(now, session, &answer)).map_err(|error| failed(&error))?;

        let opened = self.wait_until(HANDSHAKE_CHECK, |client, _| client.is_open());
        let patience = HANDSHAKE_MARGIN + HANDSHAKE_ROUND_TRIPS * connection.rtt();
        tokio::select! {
            opened = timeout(patience, opened) => Ok(opened.is_ok().then(|| connection.clone())),
            ending = follow(&connection, |_, _| {}) => Err(match ending {
                Ending::Told(reason) => ConnectError::Refused(reason),
                Ending::Lost(error) => failed(&error),
            }),
        }
    }

    async fn stay(self, mut connection: Connection) {
        let reason = loop {
            tokio::select! {
                ending = follow(&connection, |_, _| {}) => if let Ending::Told(reason) = ending {
                    break reason;
                },
                () = self.wait_until(OUTAGE_CHECK, Client::needs_new_session) => {}
            }
            drop(connection);
            self.client.act(|client, _| client.end_session());
            match self.rejoin().await {
                Ok(rejoined) => connection = rejoined,
                Err(error) => break error.to_string(),
            }
        };
        self.client.act(|client, _| client.close(reason));
    }

    async fn rejoin(&self) -> Result<Connection, ConnectError> {
        loop {
            match self.join(true).await {
                Err(error) if error.is_transient() => sleep(OUTAGE_CHECK).await,
                outcome => return outcome,
            }
        }
    }

    async fn wait_until(&self, every: Duration, holds: fn(&Client, Time) -> bool) {
        while !self.client.ask(|client, now| holds(client, now)) {
            sleep(every).await;
        }
    }
}
