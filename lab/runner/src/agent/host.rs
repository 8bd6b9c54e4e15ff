//! The cloud host, as an agent holds it.

use std::net::SocketAddr;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use farshot_lab::roles::{CloudHost, start_bot_cloud_host, start_cloud_host, start_program_host};
use farshot_legs::LegName;
use farshot_plan::Client;
use farshot_protocol::messages::{self, Request};
use farshot_protocol::variables::{Settings, Variables};
use farshot_protocol::wire;
use farshot_results::LinkFigures;
use farshot_transport::quic::Connection;
use farshot_transport::stream::HostStats;

use super::board;
use crate::control::{Order, Reply, Sent, Source};

pub struct Host {
    host: CloudHost,
    /// A program's, as they were last set.
    variables: Variables,
    /// The counts when the round began, and when that was.
    before: (HostStats, Instant),
}

fn operate(host: &CloudHost, request: Request) -> Result<String> {
    let link = host.operator.as_ref().context("The server holds this cloud host's variables.")?;
    let (_connection, reply) = Connection::open(link, &wire::encode(&request), drop)?;
    wire::decode::<messages::Reply>(&reply)?.map_err(|reason| anyhow!(reason))
}

impl Host {
    /// A program is started in `home`.
    pub fn start(listen: SocketAddr, source: Source, home: &Path) -> Result<Self> {
        let (host, variables) = match source {
            Source::Game { link, for_bot } => {
                let name = Client::Streamed.to_string();
                let start = if for_bot { start_bot_cloud_host } else { start_cloud_host };
                (start(&link, name.as_str(), Settings::default(), listen)?, Variables::default())
            }
            Source::Program { exec, assignments } => {
                // Our own output is the runner's wire.
                let command =
                    format!("exec >&2; cd {} || exit\n{exec}", shell_words::quote(&home.to_string_lossy()));
                (start_program_host(&command, Settings::new(&assignments), listen)?, assignments.variables())
            }
        };
        Ok(Self { before: (host.monitor.stats(), Instant::now()), host, variables })
    }

    pub fn hosting(&self) -> Reply {
        Reply::Hosting { link: self.host.link.clone(), description: self.host.description.clone() }
    }

    pub fn has_ended(&self) -> bool {
        self.host.running.has_ended()
    }

    pub fn cause_of_end(self) -> anyhow::Error {
        self.host.running.stop().err().unwrap_or_else(|| anyhow!("The stream ended."))
    }

    pub fn obey(&mut self, order: Order) -> Result<Reply> {
        match order {
            Order::Check { assignments, .. } if !self.emulates(&assignments.variables())? => {
                return Ok(Reply::Lacking("The tc-cs link has not reached it from the server.".into()));
            }
            Order::Apply(assignments) => {
                board::apply(&mut self.variables, assignments.variables(), |request| {
                    operate(&self.host, request)
                })?
            }
            Order::Begin => {
                self.host.monitor.leg.take_report();
                self.before = (self.host.monitor.stats(), Instant::now());
            }
            Order::End => return self.sent().map(Reply::Sent),
            _ => {}
        }
        Ok(Reply::Nothing)
    }

    fn emulates(&self, variables: &Variables) -> Result<bool> {
        let wanted = farshot_legs::parse(&LegName::TcCs.text(variables))?;
        let (_, report) = self.host.monitor.leg.take_report().context("The stream ended.")?;
        Ok((report.up.link, report.down.link) == (wanted.up.to_string(), wanted.down.to_string()))
    }

    fn sent(&self) -> Result<Sent> {
        let (monitor, (before, began)) = (&self.host.monitor, self.before);
        let (after, leg) = (monitor.stats(), monitor.leg.take_report());
        let seconds = began.elapsed().as_secs_f64();
        let in_force =
            self.host.operator.as_ref().map(|_| board::in_force(|request| operate(&self.host, request)));
        Ok(Sent {
            in_force: in_force.transpose()?.unwrap_or_default(),
            links: leg.iter().flat_map(|(leg, report)| LinkFigures::of(&leg.to_string(), report)).collect(),
            warnings: leg.iter().flat_map(farshot_legs::warnings).collect(),
            encoder: monitor.encoder.into(),
            seconds,
            frames: after.frames - before.frames,
            frames_skipped: after.frames_skipped - before.frames_skipped,
            key_frames: after.key_frames - before.key_frames,
            video_bytes: after.video_bytes - before.video_bytes,
            total_bytes: after.total_bytes - before.total_bytes,
        })
    }
}
