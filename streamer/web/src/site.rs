//! The web server: its socket, its thread and its links.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Context, Result};
use farshot_streamer::Entrance;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;

use crate::routes::Routes;
use crate::tls;

/// A connection carries one request, and has this long for all of it.
const PATIENCE: Duration = Duration::from_secs(10);
/// A page opens six. A further one ends the oldest, so stalled ones keep nobody out.
const MOST_CONNECTIONS: usize = 128;
const LONGEST_HEAD: usize = 16 << 10;
/// After a failure to accept, which is most likely a lack of file descriptors.
const RETRY: Duration = Duration::from_millis(100);

/// Serves until it is dropped.
pub struct Site {
    /// For the player. It is also a WHEP endpoint's address and token: see `docs/browser.md`.
    pub play_link: String,
    /// For people who may only watch.
    pub watch_link: String,
    /// Of the certificate, if the site is HTTPS.
    pub fingerprint: Option<String>,
    stop: Option<oneshot::Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

impl Site {
    /// Listens on TCP `listen`. Only loopback is plain HTTP, since the secrets would cross a network in clear.
    pub fn serve(entrance: Entrance, listen: SocketAddr) -> Result<Self> {
        let listener = std::net::TcpListener::bind(listen).with_context(|| {
            format!("Cannot serve browsers on TCP {listen}. Choose another port with --listen")
        })?;
        let address = farshot_legs::reachable(listener.local_addr()?)?;
        let secure = (!listen.ip().is_loopback()).then(|| tls::self_signed(address.ip())).transpose()?;
        let (acceptor, fingerprint) = secure.unzip();
        let routes = Arc::new(Routes::new(entrance, if acceptor.is_some() { "https" } else { "http" }));
        let (play_link, watch_link) = routes.links(address);

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        listener.set_nonblocking(true)?;
        let listener = runtime.block_on(async { TcpListener::from_std(listener) })?;
        let (stop, stopped) = oneshot::channel();
        let serve = async move {
            tokio::select! {
                () = accept(listener, acceptor, routes) => {}
                _ = stopped => {}
            }
        };
        let thread = std::thread::Builder::new().name("web".into()).spawn(move || runtime.block_on(serve))?;
        Ok(Self { play_link, watch_link, fingerprint, stop: Some(stop), thread: Some(thread) })
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.stop = None;
        self.thread.take().map(JoinHandle::join);
    }
}

async fn accept(listener: TcpListener, acceptor: Option<TlsAcceptor>, routes: Arc<Routes>) {
    let mut connections = VecDeque::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            sleep(RETRY).await;
            continue;
        };
        connections
            .push_back(tokio::spawn(timeout(PATIENCE, open(stream, acceptor.clone(), routes.clone()))));
        connections.retain(|connection| !connection.is_finished());
        if connections.len() > MOST_CONNECTIONS {
            connections.pop_front().inspect(|oldest| oldest.abort());
        }
    }
}

async fn open(stream: TcpStream, acceptor: Option<TlsAcceptor>, routes: Arc<Routes>) -> Result<()> {
    let dialled = stream.local_addr()?;
    let dialled = SocketAddr::new(dialled.ip().to_canonical(), dialled.port());
    match acceptor {
        Some(acceptor) => answer(acceptor.accept(stream).await?, dialled, &routes).await,
        None => answer(stream, dialled, &routes).await,
    }
}

async fn answer(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    dialled: SocketAddr,
    routes: &Routes,
) -> Result<()> {
    let service = service_fn(async |request| Ok::<_, Infallible>(routes.respond(request, dialled).await));
    let mut http = http1::Builder::new();
    Ok(http
        .keep_alive(false)
        .max_buf_size(LONGEST_HEAD)
        .serve_connection(TokioIo::new(stream), service)
        .await?)
}
