//! Hears and carries out what the operator types, and a participant's wish to leave.

use anyhow::{Result, anyhow};
use farshot_plan::{Plan, Role, Round};
use farshot_results::Session;

use super::{Break, Conductor};
use crate::control::News;
use crate::crew::POLL;
use crate::operator::{Command, Operator, STOPPED};
use crate::site::role_of;

impl Conductor<'_, '_> {
    /// Waits a moment, and hears the roles and the operator. Returns what the seats have said.
    pub(super) fn attend(&mut self) -> Result<Vec<(Role, News)>, Break> {
        std::thread::sleep(POLL);
        self.operator.check().map_err(Break::Failure)?;
        if let Some(command) = heed(self.operator, &mut self.is_paused) {
            return Err(Break::Command(command));
        }
        // What a seat said before another role failed still counts.
        if self.rig.crew.inbox.is_empty() {
            self.rig.crew.listen()?;
        }
        let news: Vec<_> = self.rig.crew.inbox.drain(..).collect();
        match withdrawal(self.plan, self.session, &self.seating, &news) {
            // While a pair changes seats, it could be either, and the wrong one's data would be gone for good.
            Some(_) if !self.is_seated && self.plan.people() > 1 => {
                self.operator.say("One of the pair asks to withdraw. Ask which, and type: withdraw ID");
                Ok(news)
            }
            Some(command) => Err(Break::Command(command)),
            None => Ok(news),
        }
    }

    /// Carries out every command that is still waiting as the session ends, even after one of them fails.
    pub(super) fn settle(&mut self) -> Result<()> {
        let mut settled = Ok(());
        while let Some(command) = self.deferred.pop_front().or_else(|| self.operator.command()) {
            if command != Command::Stop
                && let Err(error) = self.obey(command)
            {
                self.operator.say(format!("A command was not carried out. {error:#}"));
                settled = Err(error);
            }
        }
        settled
    }

    /// Returns whether the session is over.
    pub(super) fn obey(&mut self, command: Command) -> Result<bool> {
        let (done, leaver) = match &command {
            Command::Stop => return Err(anyhow!(STOPPED)),
            Command::Pause | Command::Resume => return Ok(false),
            Command::Redo(round) => (
                self.results
                    .redo(self.session, *round)
                    .map(|round| format!("Round {round} is queued again.")),
                None,
            ),
            Command::Withdraw(id) => (
                self.results.withdraw(id).map(|_| format!("{id} has withdrawn, and their data is deleted.")),
                Some(id),
            ),
            Command::Drop(id) => (
                self.results.drop_out(id).map(|()| format!("{id} has dropped out. Their data is kept.")),
                Some(id),
            ),
        };
        match done {
            Ok(line) => self.operator.say(line),
            Err(farshot_results::Error::Refused(reason)) => {
                self.operator.say(reason);
                return Ok(false);
            }
            Err(error) => return Err(error.into()),
        }
        Ok(leaver.is_some_and(|id| is_member(self.session, id)))
    }
}

fn is_member(session: &Session, id: &str) -> bool {
    session.members.iter().any(|member| member.eq_ignore_ascii_case(id))
}

/// A mistyped ID, or word of another round or participant, must not cost the round in play.
pub fn cuts_short(command: &Command, session: &Session, round: &Round) -> bool {
    match command {
        Command::Redo(number) => number.is_none_or(|number| number == round.number),
        Command::Withdraw(id) | Command::Drop(id) => is_member(session, id),
        Command::Pause | Command::Resume | Command::Stop => true,
    }
}

/// The operator's next command, unless it is one that can wait.
pub fn heed(operator: &Operator, is_paused: &mut bool) -> Option<Command> {
    loop {
        match operator.command()? {
            Command::Pause => {
                operator.say("The session will pause before the next round.");
                *is_paused = true;
            }
            Command::Resume => *is_paused = false,
            command => return Some(command),
        }
    }
}

/// The command for a participant who has asked to leave.
pub fn withdrawal(
    plan: &Plan,
    session: &Session,
    seating: &[usize],
    news: &[(Role, News)],
) -> Option<Command> {
    let (role, _) = news.iter().find(|(_, news)| matches!(news, News::Withdraw))?;
    let seat = plan.seats.iter().position(|seat| role_of(seat.client) == *role)?;
    Some(Command::Withdraw(session.members[*seating.get(seat)?].clone()))
}
