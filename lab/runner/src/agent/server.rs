//! The game server, as an agent holds it.

use std::net::SocketAddr;

use anyhow::{Result, anyhow};
use farshot_game_server::RunningServer;
use farshot_lab::roles::start_server;
use farshot_protocol::messages::Request;
use farshot_protocol::variables::{Assignments, Variables};
use farshot_results::LinkFigures;

use super::board;
use crate::control::{News, Order, Reply, Served};

pub struct Server {
    running: RunningServer,
    /// The live ones as they were last set.
    variables: Variables,
}

fn operate(server: &RunningServer, request: Request) -> Result<String> {
    server.operate(request).map_err(|reason| anyhow!(reason))
}

impl Server {
    pub fn start(
        listen: SocketAddr,
        assignments: Assignments,
        tell: impl Fn(News) + Send + 'static,
    ) -> Result<Self> {
        let variables = assignments.variables();
        Ok(Self {
            running: start_server(listen, assignments, move |event| tell(News::Server(event)))?,
            variables,
        })
    }

    pub fn serving(&self) -> Reply {
        Reply::Serving { stream: self.running.links.stream.clone(), game: self.running.links.game.clone() }
    }

    pub fn has_ended(&self) -> bool {
        self.running.has_ended()
    }

    pub fn obey(&mut self, order: Order) -> Result<Reply> {
        match order {
            Order::Apply(assignments) => {
                board::apply(&mut self.variables, assignments.variables(), |request| {
                    operate(&self.running, request)
                })?
            }
            Order::Begin => {
                self.running.take_link_reports();
                operate(&self.running, Request::StartRound)?;
            }
            Order::End => return self.end().map(Reply::Served),
            _ => {}
        }
        Ok(Reply::Nothing)
    }

    fn end(&self) -> Result<Served> {
        // Refused if the round has run its time.
        operate(&self.running, Request::EndRound).ok();
        let reports = self.running.take_link_reports();
        Ok(Served {
            links: reports
                .iter()
                .flat_map(|(leg, report)| LinkFigures::of(&leg.to_string(), report))
                .collect(),
            warnings: reports.iter().flat_map(farshot_legs::warnings).collect(),
            in_force: board::in_force(|request| operate(&self.running, request))?,
        })
    }
}
