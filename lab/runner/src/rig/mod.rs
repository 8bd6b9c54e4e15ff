//! Starts the roles of a plan and joins them to each other.

mod round;

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use anyhow::Result;
use farshot_frontend::Page;
use farshot_plan::{Client, Plan, Player, Role, Round};
use farshot_protocol::variables::{Assignments, Variables};
use farshot_transport::JoinLink;

use crate::control::{Order, Reply, Source};
use crate::crew::{Crew, Fault};
use crate::files::{self, PackedFile};
use crate::machine::NO_AUDIO;
use crate::operator::Operator;
use crate::site::{self, Site, role_of};
use crate::{pages, variables};

/// For a picture to flow and every variable to arrive, on the worst link that is still worth playing on.
const READY: Duration = Duration::from_secs(45);

/// The roles as they were started.
struct Started {
    variables: Variables,
    /// For the thin client.
    stream: Option<JoinLink>,
}

pub struct Rig<'a> {
    pub crew: Crew<'a>,
    plan: &'a Plan,
    site: &'a Site,
    operator: &'a Operator,
    roles: Vec<Role>,
    files: Vec<PackedFile>,
    /// Each codec variable whose values have yet to be tried, and where.
    untried: Vec<(Role, &'static str)>,
    started: Option<Started>,
    /// Properties of each role's machine that have yet to be stored.
    pub described: Vec<(Role, Vec<(String, String)>)>,
}

impl<'a> Rig<'a> {
    pub fn new(plan: &'a Plan, site: &'a Site, operator: &'a Operator) -> Result<Self> {
        let (crew, roles, files) = (Crew::new(site, operator)?, site::roles(plan), files::pack(&plan.files)?);
        let codecs = [(Role::CloudHost, "encoder"), (Role::ThinClient, "decoder")];
        let untried = codecs.into_iter().filter(|(role, _)| roles.contains(role)).collect();
        Ok(Self { crew, plan, site, operator, roles, files, untried, started: None, described: Vec::new() })
    }

    fn has(&self, role: Role) -> bool {
        self.roles.contains(&role)
    }

    /// The roles at which people sit.
    pub fn windows(&self) -> Vec<Role> {
        let people = self.plan.seats.iter().filter(|seat| seat.player == Player::Person);
        people.map(|seat| role_of(seat.client)).collect()
    }

    pub fn show_all(&mut self, page: &Page) -> Result<(), Fault> {
        self.crew.ask_each(&self.windows(), |_| Order::Show(page.clone())).map(drop)
    }

    pub fn is_started(&self) -> bool {
        self.started.is_some()
    }

    /// After a fault nothing is trusted: the next round starts every role afresh.
    pub fn distrust(&mut self) {
        self.started = None;
    }

    /// The variables of `round`, and the same as agents are given them.
    fn variables(&self, round: &Round) -> Result<(Assignments, Assignments), Fault> {
        let played = variables::of_round(self.plan, round).map_err(Fault::new)?;
        let given = variables::for_agents(self.plan, &played).map_err(Fault::new)?;
        Ok((played, given))
    }

    fn describe(&mut self, replies: impl IntoIterator<Item = (Role, Reply)>) {
        for (role, reply) in replies {
            if let Reply::Described(properties) = reply {
                self.described.push((role, properties));
            }
        }
    }

    /// A line for each newly described seat that will be silent although `round` has sound.
    pub fn silent_seats(&self, round: &Round) -> Vec<String> {
        let silence = |(role, properties): &(Role, Vec<(String, String)>)| {
            let (_, reason) = properties.iter().find(|(name, _)| name == NO_AUDIO)?;
            Some(format!("The {} will be silent. {reason}", self.site.name(*role)))
        };
        self.described.iter().filter(|_| round.assignments.variables().sound).filter_map(silence).collect()
    }

    /// Starts the roles, unless those that run can play `round`, and proves that they reach each other.
    pub fn start(&mut self, round: &Round) -> Result<(), Fault> {
        let assignments = variables::unimpaired(&self.variables(round)?.1);
        let variables = assignments.variables();
        if self
            .started
            .as_ref()
            .is_some_and(|started| variables::can_continue(self.plan, &started.variables, &variables))
        {
            return Ok(());
        }
        self.started = None;
        self.crew.ask_survivors(&Order::Stop);
        // Roles complain as the others stop.
        self.crew.listen().ok();
        let (files, windows) = (&self.files, self.windows());
        let equipment = |role| Order::Equip {
            files: files.clone(),
            window: windows.contains(&role).then(|| assignments.clone()),
        };
        let machines = self.crew.muster(&self.roles, equipment)?;
        self.describe(machines);
        self.try_codecs()?;
        self.show_all(&pages::getting_ready())?;

        let stream = self.start_roles(&assignments)?;
        self.connect(stream.as_ref(), &assignments, true)?;
        if stream.is_some() {
            self.crew.ask(Role::ThinClient, Order::End)?;
        }
        self.started = Some(Started { variables, stream });
        Ok(())
    }

    /// Tries every encoder and decoder that the plan names, once, so that none fails in the middle of a session.
    fn try_codecs(&mut self) -> Result<(), Fault> {
        while let Some(&(role, variable)) = self.untried.last() {
            let (crew, fault) = (RefCell::new(&mut self.crew), Cell::new(false));
            let verified = self.plan.verify(variable, |value| {
                let tried = crew
                    .borrow_mut()
                    .ask(role, Order::TryCodec { variable: variable.into(), value: value.into() });
                tried
                    .map(drop)
                    .inspect_err(|failed| fault.set(failed.is_loss))
                    .map_err(|failed| failed.reason)
            });
            verified.map_err(|error| Fault { is_loss: fault.get(), ..Fault::new(error) })?;
            self.untried.pop();
        }
        Ok(())
    }

    /// Returns the thin client's link. Players join in the plan's order, which decides where they spawn.
    fn start_roles(&mut self, assignments: &Assignments) -> Result<Option<JoinLink>, Fault> {
        if let Some(program) = &self.plan.program {
            return self.start_host(Source::Program {
                exec: program.exec.clone(),
                assignments: assignments.clone(),
            });
        }
        let listen = self.site.listen(Role::Server).map_err(Fault::new)?;
        let serving =
            self.crew.ask(Role::Server, Order::Serve { listen, assignments: assignments.clone() })?;
        let Reply::Serving { stream, game } = serving else { return Err(self.no_link(Role::Server)) };
        let mut link = None;
        for seat in &self.plan.seats {
            match seat.client {
                Client::Streamed => {
                    link = self.start_host(Source::Game {
                        link: stream.clone(),
                        for_bot: seat.player == Player::Bot,
                    })?
                }
                Client::Local => self.join(Role::LocalClient, &game, assignments)?,
            }
        }
        Ok(link)
    }

    fn no_link(&self, role: Role) -> Fault {
        self.crew.fault_of(role, "It gave no link to join it by.")
    }

    fn start_host(&mut self, source: Source) -> Result<Option<JoinLink>, Fault> {
        let listen = self.site.listen(Role::CloudHost).map_err(Fault::new)?;
        let Reply::Hosting { link, description } =
            self.crew.ask(Role::CloudHost, Order::Host { listen, source })?
        else {
            return Err(self.no_link(Role::CloudHost));
        };
        self.described.push((Role::CloudHost, vec![("stream".into(), description)]));
        Ok(Some(link))
    }

    fn join(&mut self, role: Role, link: &JoinLink, assignments: &Assignments) -> Result<(), Fault> {
        let reply =
            self.crew.ask(role, Order::Join { link: link.clone(), assignments: assignments.clone() })?;
        self.describe([(role, reply)]);
        Ok(())
    }

    /// Returns once every role holds `assignments` and has a picture.
    fn connect(
        &mut self,
        stream: Option<&JoinLink>,
        assignments: &Assignments,
        needs_direct_leg: bool,
    ) -> Result<(), Fault> {
        let check = Order::Check { assignments: assignments.clone(), needs_direct_leg };
        if let Some(link) = stream {
            // A buffer that saw the link change under it would not start as every other round's does.
            self.await_ready(&[Role::CloudHost], &check)?;
            self.join(Role::ThinClient, link, assignments)?;
        }
        self.await_ready(&self.roles.clone(), &check)
    }

    fn await_ready(&mut self, roles: &[Role], check: &Order) -> Result<(), Fault> {
        let start = Instant::now();
        loop {
            let replies = self.crew.ask_each(roles, |_| check.clone())?;
            match replies.into_iter().find(|(_, reply)| matches!(reply, Reply::Lacking(_))) {
                Some((role, Reply::Lacking(reason))) if start.elapsed() > READY => {
                    return Err(self.crew.fault_of(role, &reason));
                }
                Some(_) => {}
                None => return Ok(()),
            }
        }
    }

    fn apply(&mut self, assignments: Assignments) -> Result<(), Fault> {
        let holder = if self.has(Role::Server) { Role::Server } else { Role::CloudHost };
        self.crew.ask(holder, Order::Apply(assignments)).map(drop)
    }

    /// Runs one of the plan's commands on the cloud host.
    pub fn shell(&mut self, command: Option<&String>, environment: &[(String, String)]) -> Result<(), Fault> {
        let Some(command) = command.cloned() else { return Ok(()) };
        self.crew.ask(Role::CloudHost, Order::Shell { command, environment: environment.into() }).map(drop)
    }
}
