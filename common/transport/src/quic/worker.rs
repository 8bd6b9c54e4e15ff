//! The thread behind each handle, which keeps tokio out of the callers' sight.

use std::io;
use std::net::UdpSocket;
use std::sync::Arc;
use std::time::Duration;

use quinn::{AsyncUdpSocket, Endpoint, ServerConfig, TokioRuntime, VarInt};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::oneshot;

use super::config;
use crate::socket::Thread;

/// How long a closing endpoint stays to send its goodbye, and to repeat it if the peer is still talking.
const LINGER: Duration = Duration::from_millis(100);
const GOODBYE: &str = "The other end has shut down.";

/// Where an endpoint's datagrams come from.
pub(crate) enum Carrier {
    Own(UdpSocket),
    Shared(Arc<dyn AsyncUdpSocket>),
}

/// An endpoint and the runtime that drives it, before they move to a thread of their own.
pub(crate) struct Reactor {
    pub(crate) endpoint: Endpoint,
    runtime: Runtime,
}

impl Reactor {
    pub(crate) fn dialling(carrier: Carrier) -> io::Result<Self> {
        Self::new(carrier, None)
    }

    pub(super) fn new(carrier: Carrier, server: Option<ServerConfig>) -> io::Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let context = runtime.enter();
        let (config, tokio) = (config::endpoint(), Arc::new(TokioRuntime));
        let endpoint = match carrier {
            Carrier::Own(socket) => Endpoint::new(config, server, socket, tokio),
            Carrier::Shared(socket) => Endpoint::new_with_abstract_socket(config, server, socket, tokio),
        }?;
        drop(context);
        Ok(Self { endpoint, runtime })
    }

    /// Runs `attempt` on the caller's thread. If it fails, the peer is told before the error returns.
    pub(crate) fn attempt<T, E>(&self, attempt: impl Future<Output = Result<T, E>>) -> Result<T, E> {
        self.runtime.block_on(attempt).inspect_err(|_| self.close())
    }

    /// Runs `task` on a new thread until it ends or the worker is dropped, then closes every connection.
    pub(crate) fn spawn(self, task: impl Future<Output = ()> + Send + 'static) -> io::Result<Worker> {
        let (stop, stopped) = oneshot::channel();
        let thread = Thread::spawn("quic", move || {
            self.runtime.block_on(async {
                tokio::select! {
                    () = task => {}
                    _ = stopped => {}
                }
            });
            self.close();
            // An `admit` may be waiting for the very thread that is dropping the worker.
            self.runtime.shutdown_timeout(LINGER);
        })?;
        Ok(Worker { _stop: stop, _thread: thread })
    }

    fn close(&self) {
        self.endpoint.close(VarInt::from_u32(0), GOODBYE.as_bytes());
        self.runtime.block_on(async { tokio::time::timeout(LINGER, self.endpoint.wait_idle()).await.ok() });
    }
}

/// Fields drop in order: the first stops the thread and the second joins it.
pub(crate) struct Worker {
    _stop: oneshot::Sender<()>,
    _thread: Thread,
}
