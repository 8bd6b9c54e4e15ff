//! The game server, as an agent holds it.

use std::net::SocketAddr;

use anyhow::{Result, anyhow};
use farshot_game_server::{RunningServer, ServerOptions, scenario};
use farshot_lab::roles::validate;
use farshot_protocol::messages::Request;
use farshot_protocol::variables::{Assignments, TABLE, Variables};
use farshot_results::LinkFigures;

use crate::control::{News, Order, Reply, Served};

pub struct Server {
    running: RunningServer,
    /// The live ones as they were last set.
    variables: Variables,
}

impl Server {
    pub fn start(
        listen: SocketAddr,
        assignments: Assignments,
        tell: impl Fn(News) + Send + 'static,
    ) -> Result<Self> {
        let variables = assignments.variables();
        let options = ServerOptions { listen, scenario: scenario(&variables)?, assignments, validate };
        Ok(Self {
            running: RunningServer::start(options, move |event| tell(News::Server(event)))?,
            variables,
        })
    }

    pub fn serving(&self) -> Reply {
        Reply::Serving { stream: self.running.links.stream.clone(), game: self.running.links.game.clone() }
    }

    pub fn has_ended(&self) -> bool {
        self.running.has_ended()
    }

    fn operate(&self, request: Request) -> Result<String> {
        self.running.operate(request).map_err(|reason| anyhow!(reason))
    }

    pub fn obey(&mut self, order: Order) -> Result<Reply> {
        match order {
            Order::Apply(assignments) => self.apply(assignments.variables())?,
            Order::Begin => {
                self.running.take_link_reports();
                self.operate(Request::StartRound)?;
            }
            Order::End => return self.end().map(Reply::Served),
            _ => {}
        }
        Ok(Reply::Nothing)
    }

    fn apply(&mut self, wanted: Variables) -> Result<()> {
        for variable in TABLE.iter().filter(|variable| variable.live) {
            let value = variable.get(&wanted);
            if value != variable.get(&self.variables) {
                self.operate(Request::Set { name: variable.name.into(), value })?;
            }
        }
        self.variables = wanted;
        Ok(())
    }

    fn end(&self) -> Result<Served> {
        // Refused if the round has run its time.
        self.operate(Request::EndRound).ok();
        let reports = self.running.take_link_reports();
        let get = |name: &str| Ok((name.into(), self.operate(Request::Get { name: Some(name.into()) })?));
        Ok(Served {
            links: reports
                .iter()
                .flat_map(|(leg, report)| LinkFigures::of(&leg.to_string(), report))
                .collect(),
            warnings: reports.iter().flat_map(farshot_legs::warnings).collect(),
            in_force: TABLE.iter().map(|variable| get(variable.name)).collect::<Result<_>>()?,
        })
    }
}
