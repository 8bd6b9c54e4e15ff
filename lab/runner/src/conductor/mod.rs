//! Walks one session's steps in real time. What remains is always read from the results, so starting, resuming
//! and carrying on after a fault are the same thing.

mod asking;
mod commands;

use std::collections::VecDeque;
use std::time::Duration;

use anyhow::Result;
use farshot_frontend::Page;
use farshot_plan::{Plan, Round, Step, spell_duration};
use farshot_results::{Results, Session};

use crate::crew::Fault;
use crate::judge::verdict;
use crate::operator::{Command, Operator};
use crate::pages;
use crate::rig::Rig;
use commands::{cuts_short, heed, withdrawal};

/// Starts in a row that may fail before the run gives up.
const TRIES: u32 = 4;
/// For a dead role's ports to come free.
const RETRY: Duration = Duration::from_secs(1);
/// For participants to read the last page before the window closes.
const LAST_PAGE: Duration = Duration::from_secs(3);

/// Why a step was left unfinished.
enum Break {
    /// The roles are started afresh.
    Fault(Fault),
    Command(Command),
    /// The run ends.
    Failure(anyhow::Error),
}

impl From<Fault> for Break {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl From<farshot_results::Error> for Break {
    fn from(error: farshot_results::Error) -> Self {
        Self::Failure(error.into())
    }
}

pub struct Conductor<'a, 'r> {
    plan: &'a Plan,
    operator: &'a Operator,
    rig: &'r mut Rig<'a>,
    results: &'r mut Results,
    session: &'r Session,
    /// The member who was last sent to each seat.
    seating: Vec<usize>,
    /// Whether they have shown since then, and since any pause or fault, that they are there.
    is_seated: bool,
    is_paused: bool,
    /// Commands that were typed during a round. They are carried out after it, however it ends.
    deferred: VecDeque<Command>,
    /// Whether the roles have ever run, so that a failure to start them is not simply the set-up's.
    has_started: bool,
    last_page: u64,
}

pub fn rounds(steps: &[Step]) -> impl Iterator<Item = &Round> {
    steps.iter().filter_map(|step| if let Step::Play(round) = step { Some(round) } else { None })
}

impl<'a, 'r> Conductor<'a, 'r> {
    pub fn new(
        plan: &'a Plan,
        operator: &'a Operator,
        rig: &'r mut Rig<'a>,
        results: &'r mut Results,
        session: &'r Session,
    ) -> Self {
        let (is_seated, is_paused, deferred, has_started, last_page) = Default::default();
        let seating = session.schedule.rounds().next().map(|round| round.seating.clone()).unwrap_or_default();
        Self {
            plan,
            operator,
            rig,
            results,
            session,
            seating,
            is_seated,
            is_paused,
            deferred,
            has_started,
            last_page,
        }
    }

    pub fn conduct(mut self) -> Result<()> {
        let ending = self.walk();
        let settled = self.settle();
        let last_page = ending?;
        if self.plan.people() > 0 && self.rig.is_started() && self.rig.show_all(&last_page).is_ok() {
            std::thread::sleep(LAST_PAGE);
        }
        settled
    }

    /// Takes steps until the session is over, and returns the page that says so.
    fn walk(&mut self) -> Result<Page> {
        let mut failures = 0;
        loop {
            let steps = self.results.remaining(self.session)?;
            let outcome = match self.deferred.pop_front() {
                Some(command) => Err(Break::Command(command)),
                None if steps.is_empty() => return Ok(pages::finished()),
                None => self.take(&steps),
            };
            if !matches!(outcome, Err(Break::Command(_))) {
                self.operator.check()?;
            }
            match outcome {
                Ok(()) => failures = 0,
                Err(Break::Failure(error)) => return Err(error),
                Err(Break::Command(command)) => {
                    if self.obey(command)? {
                        return Ok(pages::ended());
                    }
                }
                Err(Break::Fault(fault)) => {
                    failures += 1;
                    if failures == TRIES || !(self.has_started || fault.is_loss) {
                        return Err(fault.into());
                    }
                    self.operator.say(format!("{fault}\nStarting the roles again."));
                    self.rig.distrust();
                    std::thread::sleep(RETRY * (failures - 1));
                }
            }
        }
    }

    /// Takes the first of `steps`, or all the questions that they start with.
    fn take(&mut self, steps: &[Step]) -> Result<(), Break> {
        let (all, left) = (self.session.schedule.rounds().count(), rounds(steps).count());
        let time_left = rounds(steps).map(|round| round.length + self.plan.blank).sum();
        self.operator.show_progress(all.saturating_sub(left), all, Some(time_left));
        let Some(next) = rounds(steps).next().or(self.session.schedule.rounds().last()) else {
            return Ok(());
        };
        let is_round = matches!(steps.first(), Some(Step::Play(_)));
        // Before any question, so that a fault in the set-up costs nobody their time.
        if is_round || !self.rig.is_started() {
            self.operator.show_activity("starting the roles");
            self.is_seated &= self.rig.is_started();
            self.rig.start(next)?;
            self.has_started = true;
            self.rig.silent_seats(next).iter().for_each(|warning| self.operator.say(warning));
            self.store_machines()?;
        }
        if !is_round {
            return self.ask_questions(steps, next, (all.saturating_sub(left), all));
        }
        self.wait_while_paused()?;
        self.seat(&next.seating)?;
        let (label, time_left) = (&next.condition.label, spell_duration(time_left));
        self.play(next, &format!("Round {} of {all}: {label} ({time_left} of play left)", next.number))
    }

    fn store_machines(&mut self) -> Result<(), Break> {
        for (role, properties) in self.rig.described.drain(..) {
            crate::run::describe(self.results, role.into(), &properties)?;
        }
        Ok(())
    }

    fn wait_while_paused(&mut self) -> Result<(), Break> {
        self.attend()?;
        if self.is_paused {
            self.rig.show_all(&pages::paused())?;
            self.operator.say("Paused. Type resume to carry on.");
            self.operator.show_activity("paused");
            self.is_seated = false;
        }
        while self.is_paused {
            self.attend()?;
        }
        Ok(())
    }

    fn play(&mut self, round: &Round, title: &str) -> Result<(), Break> {
        let (plan, program) = (self.plan, self.plan.program.as_ref());
        let environment = [
            ("FARSHOT_PARTICIPANT", self.session.members.join(",")),
            ("FARSHOT_ROUND", round.number.to_string()),
            ("FARSHOT_CONDITION", round.condition.label.clone()),
        ]
        .map(|(name, value)| (name.to_owned(), value));
        self.rig.shell(program.and_then(|program| program.before_round.as_ref()), &environment)?;
        self.operator.show_activity("blank screen");
        let prepared = self.rig.prepare(round)?;
        if prepared.set_up > plan.blank && plan.people() > 0 {
            let (took, planned) = (prepared.set_up.as_secs_f64(), plan.blank.as_secs_f64());
            self.operator
                .say(format!("The blank screen took {took:.1} s, and the plan gives it {planned} s."));
        }
        // What was typed behind the blank screen is not about a round that has yet to begin.
        let command = heed(self.operator, &mut self.is_paused);
        if command.is_some() || self.is_paused {
            self.rig.call_off(prepared);
            return command.map_or(Ok(()), |command| Err(Break::Command(command)));
        }

        let attempt = self.results.begin(self.session, round)?;
        self.operator.say(title);
        let (operator, session, is_paused) = (self.operator, self.session, &mut self.is_paused);
        let (deferred, mut command) = (&mut self.deferred, None);
        let outcome = self.rig.play(prepared, |news| {
            command = withdrawal(plan, session, &round.seating, &news).or_else(|| heed(operator, is_paused));
            if let Some(later) = command.take_if(|command| !cuts_short(command, session, round)) {
                operator.say("That will be done after this round.");
                deferred.push_back(later);
            }
            command.is_some() || operator.check().is_err()
        });
        let is_stopped = command == Some(Command::Stop);
        self.deferred.extend(command);
        // Left open, the attempt counts as interrupted, which uses up none of the round's tries.
        self.operator.check().map_err(Break::Failure)?;
        if is_stopped {
            return Err(Break::Command(Command::Stop));
        }
        let mut outcome = outcome.map_err(Break::Failure)?;
        if self.rig.is_started()
            && let Err(fault) =
                self.rig.shell(program.and_then(|program| program.after_round.as_ref()), &environment)
        {
            outcome.flag("after round", fault.reason);
            self.rig.distrust();
        }
        self.results.commit(self.session, attempt, &outcome)?;
        self.operator.say(format!("Round {} is {}", round.number, verdict(&outcome)));
        Ok(())
    }
}
