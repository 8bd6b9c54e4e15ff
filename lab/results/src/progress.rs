//! What a session has done, and so what remains.

use std::collections::{HashMap, HashSet};

use farshot_plan::{Moment, Plan, Question, Round, Step};
use rusqlite::Connection;

use crate::attempts::AttemptId;
use crate::error::Result;
use crate::sessions::Session;
use crate::store::Results;

#[derive(Clone, Copy, Default)]
struct Tally {
    valid: bool,
    /// Since the operator last asked for the round again.
    flagged: u32,
}

pub(crate) struct History {
    rounds: HashMap<u32, Tally>,
    /// The latest attempt, if it is one that questions follow.
    awaiting_answers: Option<AttemptId>,
    /// Each member and question, for that attempt or for none.
    answered: HashSet<(usize, String)>,
}

impl History {
    pub fn load(database: &Connection, session: &Session) -> Result<Self> {
        let (mut rounds, mut awaiting_answers) = (HashMap::<u32, Tally>::new(), None);
        let mut attempts = database.prepare_cached(
            "SELECT attempt, round, status, complete AND NOT practice FROM attempts WHERE session = ? ORDER BY attempt",
        )?;
        for attempt in attempts.query_map([session.id.0], |row| row.try_into())? {
            let (attempt, round, status, rated): (i64, u32, String, bool) = attempt?;
            let tally = rounds.entry(round).or_default();
            match status.as_str() {
                "valid" => tally.valid = true,
                "flagged" => tally.flagged += 1,
                "redone" => *tally = Tally::default(),
                _ => {}
            }
            // A flagged round is rated too, so that nobody can tell it from the others.
            awaiting_answers = (rated && status != "redone").then_some(AttemptId(attempt));
        }
        let mut answers = database.prepare_cached(
            "SELECT member - 1, question FROM participants JOIN answers USING (participant)
             WHERE session = ? AND (attempt ISNULL OR attempt = ?)",
        )?;
        let keys = (session.id.0, awaiting_answers.map(|attempt| attempt.0));
        let answered = answers.query_map(keys, |row| Ok((row.get::<_, u32>(0)? as usize, row.get(1)?)))?;
        Ok(Self { rounds, awaiting_answers, answered: answered.collect::<Result<_, _>>()? })
    }

    pub fn awaiting_answers(&self) -> Option<AttemptId> {
        self.awaiting_answers
    }

    fn tally(&self, round: &Round) -> Tally {
        self.rounds.get(&round.number).copied().unwrap_or_default()
    }

    fn owed_rounds<'a>(&self, plan: &Plan, session: &'a Session) -> Vec<&'a Round> {
        let owed =
            |round: &&Round| !self.tally(round).valid && self.tally(round).flagged < plan.tolerances.attempts;
        let mut rounds: Vec<_> = session.schedule.rounds().filter(owed).collect();
        rounds.sort_by_key(|round| (round.block, self.tally(round).flagged));
        rounds
    }

    fn owed_questions(&self, plan: &Plan, moment: Moment) -> Vec<Step> {
        let is_owed = moment != Moment::AfterRound || self.awaiting_answers.is_some();
        ask(plan, moment, |member, question| {
            is_owed && !self.answered.contains(&(member, question.id.clone()))
        })
    }
}

fn ask(plan: &Plan, moment: Moment, is_owed: impl Fn(usize, &Question) -> bool) -> Vec<Step> {
    let step = |question: &Question| {
        let members: Vec<_> = plan.members_to_ask().filter(|&member| is_owed(member, question)).collect();
        (!members.is_empty()).then(|| Step::Ask { question: question.clone(), members })
    };
    plan.questions.iter().filter(|question| question.moment == moment).filter_map(step).collect()
}

impl Results {
    /// The steps that `session` has yet to take, in order. Ask again after each commit or redo: a flagged
    /// round returns at the end of its block, until it has used up the plan's attempts.
    pub fn remaining(&self, session: &Session) -> Result<Vec<Step>> {
        let (plan, history) = (&self.plan, History::load(&self.database, session)?);
        let mut steps = history.owed_questions(plan, Moment::Before);
        steps.extend(history.owed_questions(plan, Moment::AfterRound));
        let (practice, rounds): (Vec<_>, Vec<_>) =
            history.owed_rounds(plan, session).into_iter().partition(|round| round.condition.practice);
        steps.extend(practice.into_iter().cloned().map(Step::Play));
        steps.extend(history.owed_questions(plan, Moment::AfterPractice));
        for round in rounds {
            steps.push(Step::Play(round.clone()));
            steps.extend(ask(plan, Moment::AfterRound, |_, _| true));
        }
        steps.extend(history.owed_questions(plan, Moment::End));
        Ok(steps)
    }
}

pub(crate) fn update_status(database: &Connection, plan: &Plan, session: &Session) -> Result<()> {
    let history = History::load(database, session)?;
    let is_finished = history.owed_rounds(plan, session).is_empty()
        && plan.questions.iter().all(|question| history.owed_questions(plan, question.moment).is_empty());
    database.execute(
        "UPDATE sessions SET status = ? WHERE session = ? AND status IN ('open', 'finished')",
        (if is_finished { "finished" } else { "open" }, session.id.0),
    )?;
    Ok(())
}
