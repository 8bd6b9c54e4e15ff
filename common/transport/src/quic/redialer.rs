//! A connection that keeps trying, for a path that may be blocked and that nothing should wait for.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::connection::{ConnectionEvent, dial, report, send};
use super::worker::{Carrier, Reactor, Worker};
use crate::{ConnectError, JoinLink, socket};

const REDIAL_PAUSE: Duration = Duration::from_millis(250);

type Current = Arc<Mutex<Option<quinn::Connection>>>;

pub struct Redialer {
    current: Current,
    _worker: Option<Worker>,
}

impl Redialer {
    /// Dials `link` in the background with an empty hello, and again whenever that fails or closes.
    ///
    /// `Closed` reports each connection that ends, and each failure that differs from the one before. If
    /// this machine can open no socket at all, one `Closed` says so and nothing is dialled.
    pub fn start(link: JoinLink, on_event: impl FnMut(ConnectionEvent) + Send + 'static) -> Self {
        let (address, current) = (link.address, Current::default());
        let on_event = Arc::new(Mutex::new(on_event));
        let worker = socket::bind_towards(address)
            .and_then(|socket| Reactor::dialling(Carrier::Own(socket)))
            .and_then(|reactor| {
                let (endpoint, on_event) = (reactor.endpoint.clone(), on_event.clone());
                reactor.spawn(redial(endpoint, link, current.clone(), move |event| on_event.lock()(event)))
            })
            .map_err(|error| ConnectError::failed(address, error).to_string())
            .map_err(|reason| on_event.lock()(ConnectionEvent::Closed(reason)));
        Self { current, _worker: worker.ok() }
    }

    /// Drops `message` while there is no connection.
    pub fn send(&self, message: &[u8]) {
        if let Some(connection) = &*self.current.lock() {
            send(connection, message);
        }
    }
}

async fn redial(
    endpoint: quinn::Endpoint,
    link: JoinLink,
    current: Current,
    mut on_event: impl FnMut(ConnectionEvent),
) {
    let mut last_failure = None;
    loop {
        match dial(&endpoint, &link, &[]).await {
            Ok((connection, _)) => {
                last_failure = None;
                *current.lock() = Some(connection.clone());
                report(&connection, &mut on_event).await;
                *current.lock() = None;
            }
            Err(failure) if last_failure.as_ref() != Some(&failure) => {
                on_event(ConnectionEvent::Closed(failure.to_string()));
                last_failure = Some(failure);
            }
            Err(_) => {}
        }
        tokio::time::sleep(REDIAL_PAUSE).await;
    }
}
