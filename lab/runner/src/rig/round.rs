//! Sets a round's condition behind the blank screen, plays it, and gathers what the roles recorded.

use std::time::{Duration, Instant};

use anyhow::Result;
use farshot_plan::{Client, Role, Round};
use farshot_protocol::variables::Assignments;
use farshot_results::Outcome;

use super::Rig;
use crate::control::{News, Order, Reply};
use crate::crew::{Fault, POLL};
use crate::gathering::Gathering;
use crate::site::role_of;
use crate::{pages, variables};

/// How long a round may outlast its time before the server is taken to be stuck.
const OVERTIME: Duration = Duration::from_secs(30);
const HEALTH_PERIOD: Duration = Duration::from_secs(1);

/// A round that is ready to begin.
pub struct Prepared<'a> {
    gathering: Gathering<'a>,
    given: Assignments,
    length: Duration,
    /// How much of the blank screen it took to set the condition.
    pub set_up: Duration,
}

impl<'a> Rig<'a> {
    /// Sets the condition of `round` behind the blank screen, and returns when that has lasted its time.
    pub fn prepare(&mut self, round: &Round) -> Result<Prepared<'a>, Fault> {
        let (played, given) = self.variables(round)?;
        let blanked = Instant::now();
        self.show_all(&pages::before_round(self.plan))?;
        self.apply(given.clone())?;
        let stream = self.started.as_ref().and_then(|started| started.stream.clone());
        self.connect(stream.as_ref(), &given, false)?;
        let set_up = blanked.elapsed();
        while blanked.elapsed() < self.plan.blank {
            std::thread::sleep(POLL);
            self.operator.check().map_err(Fault::new).and(self.crew.listen())?;
        }
        let gathering = Gathering::new(self.plan, round, &played, &given);
        Ok(Prepared { gathering, given, length: round.length, set_up })
    }

    /// Leaves the roles as they are between rounds, without playing.
    pub fn call_off(&mut self, prepared: Prepared) {
        if self.crew.ask_each(&self.seats(), |_| Order::End).is_err()
            || self.apply(variables::unimpaired(&prepared.given)).is_err()
        {
            self.distrust();
        }
    }

    fn seats(&self) -> Vec<Role> {
        self.plan.seats.iter().map(|seat| role_of(seat.client)).collect()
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

        let accounts = self.crew.ask_survivors(&Order::End);
        let ending = ending.and_then(|complete| self.crew.listen().map(|()| complete));
        let others = self.sort_inbox(&mut gathering)?;
        self.crew.inbox.extend(others);
        for (role, account) in accounts {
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
        if let Err(fault) = &ending {
            gathering.outcome.flag("dropped role", &fault.reason);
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
        let mut line = format!("{} s", left.as_secs());
        for (role, reply) in self.crew.ask_each(&self.seats(), |_| Order::Health)? {
            if let Reply::Health(health) = reply {
                line += &format!(" | {} {health}", if role == Role::ThinClient { "thin" } else { "local" });
            }
        }
        self.operator.show_activity(line);
        Ok(())
    }
}
