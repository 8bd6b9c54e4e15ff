//! Starts the real roles on threads of this process.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;

use anyhow::{Result, anyhow};
use farshot_fps_game::{GameSource, Joined};
use farshot_netem::Link;
use farshot_protocol::clock;
use farshot_protocol::frame::Playable;
use farshot_protocol::time::Metronome;
use farshot_protocol::variables::{Settings, Variable, VariableError};
use farshot_streamer::{StreamSummary, Streamer};
use farshot_transport::JoinLink;

use crate::bots::{LocalHands, Opponent};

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

pub struct CloudHost {
    /// For the thin client.
    pub link: JoinLink,
    /// Lines that say what it renders on, at what size, and which encoder it chose and why.
    pub description: String,
    pub running: Running<StreamSummary>,
}

/// Joins the server of `link` as a streamed player, and waits for a thin client on `listen`.
pub fn start_cloud_host(
    link: &JoinLink,
    name: &str,
    settings: Settings,
    listen: SocketAddr,
) -> Result<CloudHost> {
    let source = GameSource::new(Joined::open(link, name, settings)?)?;
    let adapter = source.adapter().name.clone();
    let mut streamer = Streamer::start(source, listen)?;
    let description = format!("Rendering {} on {adapter}\n{}", streamer.resolution(), streamer.encoder());
    Ok(CloudHost {
        link: streamer.link().clone(),
        description,
        running: Running::spawn("streamer", |stop| streamer.run(stop))?,
    })
}

/// Joins the server of `link` as a local player that the deathmatch bot plays.
pub fn start_bot(link: &JoinLink, name: &str) -> Result<Running<()>> {
    let mut joined = Joined::open(link, name, Settings::default())?;
    Running::spawn("bot", move |stop| {
        let variables = joined.game.settings().variables();
        let (seed, mut frames) = (variables.seed, Metronome::new(clock::now(), variables.tick_rate.into()));
        let mut opponent = Opponent::new(joined.game.map(), seed.wrapping_add(joined.game.slot().0.into()));
        let mut hands = LocalHands::default();
        while !stop.load(Ordering::Relaxed) {
            let due = clock::await_beat(&mut frames);
            joined.advance(due)?;
            hands.play(clock::now(), &mut joined.game, &mut |sight| opponent.see(sight));
        }
        Ok(())
    })
}
