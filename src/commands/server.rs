use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc;
use std::thread::JoinHandle;

use anyhow::Result;
use farshot_game_server::{Event, Links, RunningServer, ServerOptions, ShotRecord, scenario};
use farshot_lab::roles::{Running, start_bot, validate};
use farshot_protocol::variables::{Assignments, Rounds};
use tempfile::NamedTempFile;

use crate::flags::{Flags, ServerRole, listen_address};
use crate::logs::{Log, ShotLogFlag};
use crate::{interrupt, operator};

const PORT: u16 = 47800;

/// Run the game server, and print the links that join it
#[derive(clap::Args)]
pub struct Args {
    /// Where to listen: this UDP port and the next three. Name this machine's address to let others join
    #[arg(long, value_name = "ADDR", default_value_t = ([127, 0, 0, 1], PORT).into(), value_parser = |text: &str| listen_address(text, PORT))]
    listen: SocketAddr,
    /// Bots to play in the match
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u8).range(..64))]
    bots: u8,
    #[command(flatten)]
    log: ShotLogFlag,
    #[command(flatten)]
    variables: Flags<ServerRole>,
}

pub fn run(args: Args) -> Result<()> {
    interrupt::catch()?;
    let rounds = args.variables.assignments.variables().rounds;
    let mut hosted = Hosted::start(args.listen, args.variables.assignments, &args.log)?;
    hosted.add_bots(args.bots)?;
    let Links { operator, stream, game } = hosted.links();
    say!("Cloud host:    farshot stream {stream}");
    say!("Local client:  farshot game {game}");
    say!("Operator:      farshot get --operator {operator}");
    interrupt::wait(|| {
        hosted.server.has_ended()
            || matches!(rounds, Rounds::Count(last) if hosted.rounds.load(Ordering::Relaxed) >= last)
    });
    hosted.finish()
}

/// A server in this process that prints each round's counts, logs its shots, and that `farshot set` can find.
/// The fields are in the order in which they must stop.
pub struct Hosted {
    bots: Vec<Running<()>>,
    _registration: NamedTempFile,
    server: RunningServer,
    scribe: JoinHandle<()>,
    log: Log<ShotRecord>,
    rounds: Arc<AtomicU32>,
}

impl Hosted {
    pub fn start(listen: SocketAddr, assignments: Assignments, log: &ShotLogFlag) -> Result<Self> {
        let scenario = scenario(&assignments.variables())?;
        let log = Log::create(log.shot_log.as_deref())?;
        let (sender, events) = mpsc::channel();
        let options = ServerOptions { listen, scenario, assignments, validate };
        let server = RunningServer::start(options, move |event| drop(sender.send(event)))?;
        let rounds = Arc::new(AtomicU32::new(0));
        let (mut write, finished) = (log.sink(), rounds.clone());
        let scribe = std::thread::spawn(move || {
            for event in events {
                match event {
                    Event::Shot(record) => write(record),
                    Event::RoundOver(summary) => {
                        say!("{summary}");
                        finished.fetch_add(summary.finished.into(), Ordering::Relaxed);
                    }
                    Event::RoundStarted { .. } | Event::Poses(_) | Event::Action(_) => {}
                }
            }
        });
        Ok(Self {
            bots: Vec::new(),
            _registration: operator::register(&server.links.operator)?,
            server,
            scribe,
            log,
            rounds,
        })
    }

    pub fn links(&self) -> &Links {
        &self.server.links
    }

    pub fn add_bots(&mut self, count: u8) -> Result<()> {
        self.bots = (0..count).map(|_| start_bot(&self.server.links.game, "bot")).collect::<Result<_>>()?;
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        let legs = self.server.stop()?;
        self.scribe.join().ok();
        legs.iter().flat_map(farshot_legs::warnings).for_each(|warning| eprintln!("{warning}"));
        self.log.finish()
    }
}
