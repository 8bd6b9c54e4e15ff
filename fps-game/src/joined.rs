//! A [`Game`] connected to its server in real time.

use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, OnceLock};

use farshot_protocol::messages::Hello;
use farshot_protocol::time::Time;
use farshot_protocol::variables::Settings;
use farshot_protocol::{clock, wire};
use farshot_transport::quic::{Connection, ConnectionEvent};
use farshot_transport::{Bytes, ConnectError, JoinLink, Role};

use crate::game::Game;

/// Seconds of snapshots. Any more that come while the game is held up would be stale before they were read.
const QUEUE: usize = 512;

#[derive(Debug, thiserror::Error)]
pub enum GameError {
    #[error(transparent)]
    Connect(#[from] ConnectError),
    #[error("The server's welcome cannot be read. Run the same build on both ends.")]
    Welcome,
    #[error("The connection to the server ended: {0}")]
    Closed(String),
    #[error(transparent)]
    Render(#[from] farshot_render::Error),
}

pub struct Joined {
    pub game: Game,
    connection: Connection,
    datagrams: Receiver<(Time, Bytes)>,
    closed: Arc<OnceLock<String>>,
}

impl Joined {
    /// The link's role says whether the player is streamed.
    pub fn open(link: &JoinLink, player: impl Into<Hello>, settings: Settings) -> Result<Self, GameError> {
        let (queue, datagrams) = mpsc::sync_channel(QUEUE);
        let closed = Arc::new(OnceLock::new());
        let reason = closed.clone();
        let hear = move |event| match event {
            ConnectionEvent::Datagram(arrived, datagram) => drop(queue.try_send((arrived, datagram))),
            ConnectionEvent::Closed(why) => drop(reason.set(why)),
        };
        let (connection, welcome) = Connection::open(link, &wire::encode(&player.into()), hear)?;
        let welcome = wire::decode(&welcome).map_err(|_| GameError::Welcome)?;
        Ok(Self {
            game: Game::new(welcome, link.role == Role::Stream, settings).map_err(|_| GameError::Welcome)?,
            connection,
            datagrams,
            closed,
        })
    }

    pub fn advance(&mut self, due: Time) -> Result<(), GameError> {
        if let Some(reason) = self.closed.get() {
            return Err(GameError::Closed(reason.clone()));
        }
        for (arrived, datagram) in self.datagrams.try_iter() {
            self.game.receive(arrived, &datagram);
        }
        for datagram in self.game.advance(due, clock::now()) {
            self.connection.send(&datagram);
        }
        Ok(())
    }
}
