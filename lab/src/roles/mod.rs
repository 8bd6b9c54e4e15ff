//! Starts the real roles on threads of this process.

mod cloud_host;
mod headless;
mod program_host;
mod streamed_bot;

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;

use anyhow::{Result, anyhow};
use farshot_fps_game::{Game, Joined};
use farshot_game_server::{Event, RunningServer, ServerOptions, scenario};
use farshot_netem::Link;
use farshot_protocol::clock;
use farshot_protocol::frame::Playable;
use farshot_protocol::messages::Hello;
use farshot_protocol::time::Metronome;
use farshot_protocol::variables::{Assignments, Settings, Variable, VariableError};
use farshot_transport::JoinLink;

use crate::bots::{LocalHands, Opponent};
pub use cloud_host::{CloudHost, start_cloud_host, start_source_host};
pub use headless::Headless;
pub use program_host::{program_exit, start_capture_host, start_program_host};
pub use streamed_bot::{StreamedBot, start_bot_cloud_host};

/// Checks a value as far as this machine can, links and policies included.
pub fn validate(variable: &Variable, value: &str) -> Result<(), VariableError> {
    let value = variable.canonical(value)?;
    let problem = match variable.syntax {
        "LINK" if value != variable.default => value.parse::<Link>().err().map(|error| error.to_string()),
        "POLICY" if !farshot_playout::NAMES.contains(&value.as_str()) => {
            Some(format!("use one of {}", farshot_playout::NAMES.join(", ")))
        }
        _ => None,
    };
    problem.map_or(Ok(()), |problem| Err(variable.invalid(&value, problem)))
}

/// A game server for the mode and map that `assignments` name.
pub fn start_server(
    listen: SocketAddr,
    assignments: Assignments,
    on_event: impl FnMut(Event) + Send + 'static,
) -> Result<RunningServer> {
    let scenario = scenario(&assignments.variables())?;
    RunningServer::start(ServerOptions { listen, scenario, assignments, validate }, on_event)
}

/// A role that runs until it is told to stop or fails. Dropping it stops it.
pub struct Running<T> {
    stop: Arc<AtomicBool>,
    thread: Option<JoinHandle<Result<T>>>,
}

impl<T: Send + 'static> Running<T> {
    fn spawn(name: &str, run: impl FnOnce(&AtomicBool) -> Result<T> + Send + 'static) -> Result<Self> {
        let stop = Arc::new(AtomicBool::new(false));
        let flag = stop.clone();
        Ok(Self {
            stop,
            thread: Some(std::thread::Builder::new().name(name.into()).spawn(move || run(&flag))?),
        })
    }
}

impl<T> Running<T> {
    pub fn has_ended(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    pub fn stop(mut self) -> Result<T> {
        self.join()
    }

    fn join(&mut self) -> Result<T> {
        self.stop.store(true, Ordering::Relaxed);
        self.thread
            .take()
            .and_then(|thread| thread.join().ok())
            .unwrap_or_else(|| Err(anyhow!("A role crashed")))
    }
}

impl<T> Drop for Running<T> {
    fn drop(&mut self) {
        if self.thread.is_some() {
            self.join().ok();
        }
    }
}

/// Joins the server of `link` as a local player that a bot plays.
pub fn start_bot(link: &JoinLink, player: impl Into<Hello>, settings: Settings) -> Result<Running<()>> {
    let mut joined = Joined::open(link, player, settings)?;
    Running::spawn("bot", move |stop| {
        let mut frames = Metronome::new(clock::now(), joined.game.settings().variables().tick_rate.into());
        let mut opponent = opponent_for(&mut joined.game);
        let mut hands = LocalHands::default();
        while !stop.load(Ordering::Relaxed) {
            let due = clock::await_beat(&mut frames);
            joined.advance(due)?;
            hands.play(clock::now(), &mut joined.game, &mut |sight| opponent.see(sight));
        }
        Ok(())
    })
}

/// Each seat's bot has a seed of its own, so that two do not mirror each other.
fn opponent_for(game: &mut Game) -> Opponent {
    let seed = game.settings().variables().seed.wrapping_add(game.slot().0.into());
    Opponent::new(game.map(), seed)
}
