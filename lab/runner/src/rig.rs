//! Takes the roles through a round: starts them, sets the condition behind a blank screen, and gathers what
//! they recorded.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use anyhow::Result;
use farshot_frontend::Page;
use farshot_plan::{Client, Plan, Player, Role, Round};
use farshot_protocol::variables::{Assignments, Variables};
use farshot_results::Outcome;
use farshot_transport::JoinLink;

use crate::control::{News, Order, Reply, Source};
use crate::crew::{Crew, Fault, POLL};
use crate::files::{self, PackedFile};
use crate::gathering::Gathering;
use crate::operator::Operator;
use crate::site::{self, Site, role_of};
use crate::{pages, variables};

/// For a picture to flow and every variable to arrive, on the worst link that is still worth playing on.
const READY: Duration = Duration::from_secs(45);
/// How long a round may outlast its time before the server is taken to be stuck.
const OVERTIME: Duration = Duration::from_secs(30);
const HEALTH_PERIOD: Duration = Duration::from_secs(1);

/// The roles as they were started.
struct Started {
    variables: Variables,
    /// For the thin client.
    stream: Option<JoinLink>,
}

/// A round that is ready to begin.
pub struct Prepared<'a> {
    pub gathering: Gathering<'a>,
    given: Assignments,
    length: Duration,
    /// How long the screen has been blank.
    pub blank: Duration,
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

    /// Sets the condition of `round` behind the blank screen, and returns when that has lasted its time.
    pub fn prepare(&mut self, round: &Round) -> Result<Prepared<'a>, Fault> {
        let (played, given) = self.variables(round)?;
        let blanked = Instant::now();
        self.show_all(&Page::default())?;
        self.apply(given.clone())?;
        let stream = self.started.as_ref().and_then(|started| started.stream.clone());
        self.connect(stream.as_ref(), &given, false)?;
        let blank = blanked.elapsed().max(self.plan.blank);
        while blanked.elapsed() < self.plan.blank {
            std::thread::sleep(POLL);
            self.operator.check().map_err(Fault::new).and(self.crew.listen())?;
        }
        let gathering = Gathering::new(self.plan, round, &played, &given);
        Ok(Prepared { gathering, given, length: round.length, blank })
    }

    /// Plays a round to its end, or until a role fails or `is_called_off`, which also hears the participants.
    pub fn play(
        &mut self,
        Prepared { mut gathering, given, length, .. }: Prepared,
        mut is_called_off: impl FnMut(Vec<(Role, News)>) -> bool,
    ) -> Result<Outcome> {
        self.roles.iter().for_each(|&role| self.crew.tell(role, Order::Begin));
        let (start, mut health) = (Instant::now(), Instant::now());
        let ending = loop {
            std::thread::sleep(POLL);
            let mut state = self.crew.listen();
            if health.elapsed() > HEALTH_PERIOD {
                health = Instant::now();
                state = state.and_then(|()| self.show_health(length.saturating_sub(start.elapsed())));
            }
            let called_off = is_called_off(self.sort_inbox(&mut gathering)?);
            let ran_out = start.elapsed() >= length && !self.has(Role::Server);
            match (state, gathering.finished) {
                (Err(fault), _) => break Err(fault),
                _ if called_off => break Ok(false),
                (_, Some(finished)) => break Ok(finished),
                _ if ran_out => break Ok(true),
                _ if start.elapsed() > length + OVERTIME => {
                    break Err(self.crew.fault_of(Role::Server, "It did not end the round."));
                }
                _ => {}
            }
        };
        let played_for = start.elapsed();

        let mut accounts = self.crew.ask_survivors(&Order::End);
        let mut ending = ending.and_then(|complete| self.crew.listen().map(|()| complete));
        let others = self.sort_inbox(&mut gathering)?;
        self.crew.inbox.extend(others);
        for (role, account) in accounts.drain(..) {
            match account {
                Reply::Served(served) => gathering.served(served),
                Reply::Sent(sent) => gathering.sent(sent),
                Reply::Played(recording) if role == Role::ThinClient => {
                    gathering.played(Client::Streamed, *recording)?
                }
                Reply::Played(recording) => gathering.played(Client::Local, *recording)?,
                _ => {}
            }
        }
        if let Err(fault) = &mut ending {
            gathering.outcome.flag("dropped role", std::mem::take(&mut fault.reason));
        }
        // A failure from here on costs the round nothing.
        if ending.is_err() || self.apply(variables::unimpaired(&given)).is_err() {
            self.distrust();
        }
        gathering.finish(ending.unwrap_or(false), played_for)
    }

    /// Gives the server's events to `gathering`, and returns the rest.
    fn sort_inbox(&mut self, gathering: &mut Gathering) -> Result<Vec<(Role, News)>> {
        let mut others = Vec::new();
        for (role, news) in self.crew.inbox.drain(..) {
            match news {
                News::Server(event) => gathering.event(event)?,
                news => others.push((role, news)),
            }
        }
        Ok(others)
    }

    fn show_health(&mut self, left: Duration) -> Result<(), Fault> {
        let seats: Vec<_> = self.plan.seats.iter().map(|seat| role_of(seat.client)).collect();
        let mut line = format!("{} s to go", left.as_secs());
        for (role, reply) in self.crew.ask_each(&seats, |_| Order::Health)? {
            if let Reply::Health(health) = reply {
                line += &format!(" | {} {health}", site::spoken(role));
            }
        }
        self.operator.show_activity(line);
        Ok(())
    }
}
