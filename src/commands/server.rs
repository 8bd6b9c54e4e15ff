use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc;
use std::thread::JoinHandle;

use anyhow::{Result, anyhow, ensure};
use farshot_game_server::{Event, Links, RunningServer, ServerOptions, ShotRecord, scenario};
use farshot_lab::roles::{Running, start_bot, validate};
use farshot_protocol::variables::{Assignments, GameMode, Rounds, Settings};
use farshot_runner::SERVER_PORT;
use tempfile::NamedTempFile;

use crate::action_log::ActionLog;
use crate::flags::{Flags, ServerRole, listen_address};
use crate::logs::{Log, MatchLogFlags};
use crate::{interrupt, operator};

/// Run the game server, and print the links that join it
#[derive(clap::Args)]
pub struct Args {
    /// Where to listen: this UDP port and the next three. Name this machine's address to let others join
    #[arg(long, value_name = "ADDR", default_value_t = ([127, 0, 0, 1], SERVER_PORT).into(), value_parser = |text: &str| listen_address(text, SERVER_PORT))]
    listen: SocketAddr,
    /// Bots to play in the match
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u8).range(..64))]
    bots: u8,
    #[command(flatten)]
    logs: MatchLogFlags,
    #[command(flatten)]
    variables: Flags<ServerRole>,
}

pub fn run(args: Args) -> Result<()> {
    interrupt::catch()?;
    let rounds = args.variables.assignments.variables().rounds;
    let mut hosted = Hosted::start(args.listen, args.variables.assignments, &args.logs)?;
    hosted.add_bots(Some(args.bots))?;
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

/// A server in this process that prints each round's counts, keeps its logs, and that `farshot set` can find.
/// The fields are in the order in which they must stop.
pub struct Hosted {
    bots: Vec<Running<()>>,
    _registration: NamedTempFile,
    server: RunningServer,
    scribe: JoinHandle<Result<()>>,
    shots: Log<ShotRecord>,
    mode: GameMode,
    rounds: Arc<AtomicU32>,
}

impl Hosted {
    pub fn start(listen: SocketAddr, assignments: Assignments, logs: &MatchLogFlags) -> Result<Self> {
        let variables = assignments.variables();
        let (scenario, mode) = (scenario(&variables)?, variables.mode);
        ensure!(
            logs.action_log.is_none() || mode == GameMode::Rampage,
            "Only a rampage has actions to log. Add --mode rampage, or use --shot-log"
        );
        let shots = Log::create(logs.shots.shot_log.as_deref())?;
        let mut actions = ActionLog::create(logs.action_log.as_deref())?;
        let (sender, events) = mpsc::channel();
        let options = ServerOptions { listen, scenario, assignments, validate };
        let server = RunningServer::start(options, move |event| drop(sender.send(event)))?;
        let rounds = Arc::new(AtomicU32::new(0));
        let (mut write_shot, finished) = (shots.sink(), rounds.clone());
        let scribe = std::thread::spawn(move || {
            for event in events {
                match event {
                    Event::Shot(record) => write_shot(record),
                    Event::Action(record) => actions.write(record),
                    Event::RoundOver(summary) => {
                        say!("{summary}");
                        finished.fetch_add(summary.finished.into(), Ordering::Relaxed);
                    }
                    Event::RoundStarted { .. } | Event::Poses(_) => {}
                }
            }
            actions.finish()
        });
        Ok(Self {
            bots: Vec::new(),
            _registration: operator::register(&server.links.operator)?,
            server,
            scribe,
            shots,
            mode,
            rounds,
        })
    }

    pub fn links(&self) -> &Links {
        &self.server.links
    }

    /// `None` adds what one person needs: an opponent in a deathmatch, and nobody in a rampage.
    pub fn add_bots(&mut self, count: Option<u8>) -> Result<()> {
        let count = count.unwrap_or((self.mode == GameMode::Deathmatch).into());
        self.bots = (0..count)
            .map(|_| start_bot(&self.server.links.game, "bot", Settings::default()))
            .collect::<Result<_>>()?;
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        let legs = self.server.stop()?;
        let actions = self.scribe.join().unwrap_or_else(|_| Err(anyhow!("The logs' writer crashed")));
        legs.iter().flat_map(farshot_legs::warnings).for_each(|warning| eprintln!("{warning}"));
        self.shots.finish().and(actions)
    }
}
