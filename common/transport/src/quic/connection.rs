//! The dialling side.

use std::time::Duration;

use bytes::Bytes;
use farshot_protocol::clock;
use farshot_protocol::time::Time;
use quinn::{ConnectionError, Endpoint};
use tokio::time::timeout;

use super::admission::{Hello, MAX_ENCODED, MAX_GREETING, Reply};
use super::config::{self, Pin};
use super::worker::{Carrier, Reactor, Worker};
use crate::{ConnectError, JoinLink, MAX_MESSAGE, PROTOCOL_VERSION, socket};

const ANSWER_TIMEOUT: Duration = Duration::from_secs(5);
/// From the first answer to the welcome. It allows several losses in a row on a slow link.
pub(super) const ADMISSION_TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ConnectionEvent {
    Datagram(Time, Bytes),
    /// The peer closed the connection or fell silent. Dropping the handle raises no event.
    Closed(String),
}

pub struct Connection {
    connection: quinn::Connection,
    _worker: Worker,
}

impl Connection {
    /// Dials `link` and returns once the listener has answered `hello` with its welcome.
    pub fn open(
        link: &JoinLink,
        hello: &[u8],
        mut on_event: impl FnMut(ConnectionEvent) + Send + 'static,
    ) -> Result<(Self, Vec<u8>), ConnectError> {
        let failed = |error| ConnectError::failed(link.address, error);
        let socket = socket::bind_towards(link.address).map_err(failed)?;
        let reactor = Reactor::dialling(Carrier::Own(socket)).map_err(failed)?;
        let (connection, welcome) = reactor.attempt(dial(&reactor.endpoint, link, hello))?;
        let followed = connection.clone();
        let worker = reactor.spawn(async move { report(&followed, &mut on_event).await }).map_err(failed)?;
        Ok((Self { connection, _worker: worker }, welcome))
    }

    pub fn send(&self, message: &[u8]) {
        send(&self.connection, message);
    }
}

pub(super) fn send(connection: &quinn::Connection, message: &[u8]) {
    if message.len() <= MAX_MESSAGE {
        // This fails only once the connection has closed, which an event reports.
        connection.send_datagram(Bytes::copy_from_slice(message)).ok();
    }
}

pub(crate) async fn dial(
    endpoint: &Endpoint,
    link: &JoinLink,
    body: &[u8],
) -> Result<(quinn::Connection, Vec<u8>), ConnectError> {
    if body.len() > MAX_GREETING {
        return Err(ConnectError::Refused(format!("The request is over {MAX_GREETING} bytes. Shorten it.")));
    }
    let hello =
        Hello { version: PROTOCOL_VERSION, role: link.role, secret: link.secret, body: body.to_vec() };
    present(endpoint, link, &hello).await
}

pub(super) async fn present(
    endpoint: &Endpoint,
    link: &JoinLink,
    hello: &Hello,
) -> Result<(quinn::Connection, Vec<u8>), ConnectError> {
    let address = link.address;
    let pin = Pin::new(link.fingerprint);
    let mut connecting = endpoint
        .connect_with(config::client(pin.clone()), address, "farshot")
        .map_err(|error| ConnectError::failed(address, error))?;
    // If the answer is an error, awaiting the handshake gives it again.
    if timeout(ANSWER_TIMEOUT, connecting.handshake_data()).await.is_err() {
        return Err(ConnectError::NoAnswer(address));
    }
    let exchange = async {
        // The handshake completes only with the pinned certificate, so the secret goes to nobody else.
        let connection = connecting.await?;
        let (mut outgoing, mut incoming) = connection.open_bi().await?;
        outgoing.write_all(&postcard::to_vec(hello)?).await?;
        outgoing.finish()?;
        let reply: Reply = postcard::from_bytes(&incoming.read_to_end(MAX_ENCODED).await?)?;
        Ok::<_, Box<dyn std::error::Error + Send + Sync>>((connection, reply))
    };
    match timeout(ADMISSION_TIMEOUT, exchange).await {
        Ok(Ok((connection, reply))) => Ok((connection, reply.into_welcome()?)),
        Ok(Err(_)) if pin.saw_another() => Err(ConnectError::StaleLink(address)),
        Ok(Err(error)) => Err(ConnectError::failed(address, error)),
        Err(_) => Err(ConnectError::failed(address, "it answered, then fell silent")),
    }
}

pub(crate) enum Ending {
    /// The peer closed the connection, for this reason.
    Told(String),
    Lost(ConnectionError),
}

/// Hands over each datagram with its time of arrival, until the connection ends.
pub(crate) async fn follow(
    connection: &quinn::Connection,
    mut on_datagram: impl FnMut(Time, Bytes),
) -> Ending {
    loop {
        match connection.read_datagram().await {
            Ok(datagram) => on_datagram(clock::now(), datagram),
            Err(ConnectionError::ApplicationClosed(close)) => {
                return Ending::Told(String::from_utf8_lossy(&close.reason).into_owned());
            }
            Err(error) => return Ending::Lost(error),
        }
    }
}

pub(super) async fn report(connection: &quinn::Connection, on_event: &mut impl FnMut(ConnectionEvent)) {
    let reason = match follow(connection, |at, datagram| on_event(ConnectionEvent::Datagram(at, datagram)))
        .await
    {
        Ending::Told(reason) => reason,
        Ending::Lost(error) => format!(
            "The connection to {} was lost ({error}). Check the network and that the other end is running.",
            connection.remote_address()
        ),
    };
    on_event(ConnectionEvent::Closed(reason));
}
