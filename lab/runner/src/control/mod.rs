//! What the runner and its agents say to each other.
//!
//! After each has sent its [`edition`], they take turns: a batch of [`Order`]s, then a batch of [`News`], many
//! times a second. Empty batches are the heartbeat. Every order gets one [`News::Done`], in order.

pub mod door;
mod remote;
mod wire;

use std::net::SocketAddr;
use std::time::Duration;

use data_encoding::HEXLOWER;
use farshot_frontend::{Answer, Page};
use farshot_game_server::Event;
use farshot_protocol::variables::{Assignments, TABLE};
use farshot_results::LinkFigures;
use farshot_transport::{JoinLink, PROTOCOL_VERSION};
use ring::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};

use crate::files::PackedFile;
use crate::recorder::Recording;
pub use remote::Remote;
pub use wire::{Pipes, Wire};

/// After this long unheard, each side takes the other for dead.
pub const SILENCE: Duration = Duration::from_secs(15);
/// Minutes of a round's events, where a batch leaves many times a second.
pub const QUEUE: usize = 1 << 16;

/// The same for two builds that can work together, on any system.
pub fn edition() -> String {
    let variables: String =
        TABLE.iter().flat_map(|variable| [variable.name, variable.syntax, variable.default]).collect();
    let variables = HEXLOWER.encode(&digest(&SHA256, variables.as_bytes()).as_ref()[..4]);
    format!("{} (protocol {PROTOCOL_VERSION}, variables {variables})", env!("CARGO_PKG_VERSION"))
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Order {
    /// Always the first. A person's seat gets a window, as `window`'s variables describe it.
    Equip {
        files: Vec<PackedFile>,
        window: Option<Assignments>,
    },
    /// Whether this machine can encode or decode as a value of that variable asks.
    TryCodec {
        variable: String,
        value: String,
    },
    Serve {
        listen: SocketAddr,
        assignments: Assignments,
    },
    Host {
        listen: SocketAddr,
        source: Source,
    },
    /// The link's role says whether as a thin client or a local one.
    Join {
        link: JoinLink,
        assignments: Assignments,
    },
    /// For the server, or a cloud host that has none.
    Apply(Assignments),
    /// Asks whether the role is ready to play under these variables.
    Check {
        assignments: Assignments,
        needs_direct_leg: bool,
    },
    Show(Page),
    Begin,
    Health,
    End,
    /// Runs one of the plan's commands, with these in its environment.
    Shell {
        command: String,
        environment: Vec<(String, String)>,
    },
    /// Ends the role. The agent and its window stay.
    Stop,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Source {
    Game { link: JoinLink, for_bot: bool },
    Program { exec: String, assignments: Assignments },
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    Nothing,
    /// Properties of the machine, or of what runs on it.
    Described(Vec<(String, String)>),
    Serving {
        stream: JoinLink,
        game: JoinLink,
    },
    Hosting {
        link: JoinLink,
        description: String,
    },
    /// Why the role is not ready.
    Lacking(String),
    Health(String),
    Served(Served),
    Sent(Sent),
    Played(Box<Recording>),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum News {
    Done(Result<Reply, String>),
    Server(Event),
    Answer(Answer),
    Withdraw,
    /// The role has ended by itself, for this reason.
    Failed(String),
}

/// The server's account of a round, apart from its events.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Served {
    pub links: Vec<LinkFigures>,
    pub warnings: Vec<String>,
    /// Every variable's name and value, as `get` gives it.
    pub in_force: Vec<(String, String)>,
}

/// The cloud host's account of a round.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Sent {
    pub links: Vec<LinkFigures>,
    pub warnings: Vec<String>,
    /// As in [`Served`], where there is no server.
    pub in_force: Vec<(String, String)>,
    pub encoder: String,
    pub seconds: f64,
    pub frames: u64,
    pub frames_skipped: u64,
    pub key_frames: u64,
    pub video_bytes: u64,
    pub total_bytes: u64,
}
