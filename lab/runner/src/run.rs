//! One run of a plan, from opening its results to the last round.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use farshot_lab::duel::Summary;
use farshot_plan::{Plan, Round};
use farshot_results::{Outcome, Results, Session, Timing};

use crate::conductor::{Conductor, rounds};
use crate::judge::verdict;
use crate::machine::{self, BUILD};
use crate::operator::{HELP, Operator};
use crate::rig::Rig;
use crate::site::Site;
use crate::{duel, simulate};

/// How often a simulation says how far it is, for a log that has no progress bar.
const LOG_PERIOD: Duration = Duration::from_secs(10);

pub struct Run<'a> {
    pub plan: &'a Plan,
    pub folder: &'a Path,
    /// The IDs of the people who play. Bots have none.
    pub participants: &'a [String],
    pub site: &'a Site,
    pub simulate: bool,
    /// Rounds of the participants' session to set aside and play again.
    pub redo: &'a [u32],
}

pub(crate) fn describe(
    results: &mut Results,
    role: &str,
    properties: &[(String, String)],
) -> Result<(), farshot_results::Error> {
    let properties: Vec<_> = properties.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
    results.describe_machine(role, &properties)
}

fn open(plan: &Plan, folder: &Path, timing: Timing) -> Result<Results> {
    let mut results = Results::open(folder, plan, timing, &BUILD)?;
    describe(&mut results, "operator", &machine::properties())?;
    Ok(results)
}

pub(crate) fn is_duel(plan: &Plan) -> bool {
    plan.schedule(0).rounds().any(|round| round.duel.is_some())
}

impl Run<'_> {
    /// Plays what remains of the plan. It is an error if the operator stops it.
    pub fn start(&self, operator: &Operator) -> Result<()> {
        self.check()?;
        let timing = if self.simulate { Timing::Simulated } else { Timing::Real };
        let mut results = open(self.plan, self.folder, timing)?;
        let played = self.play(&mut results, operator);
        let freed = results.free_unused_rows();
        played.and(freed.map_err(Into::into))
    }

    fn play(&self, results: &mut Results, operator: &Operator) -> Result<()> {
        let plan = self.plan;
        if !self.redo.is_empty() {
            self.participants.iter().try_for_each(|id| results.check_known(id))?;
        }
        let sessions = match self.participants {
            [] => results.bot_sessions()?,
            people => vec![results.session(&people.iter().map(String::as_str).collect::<Vec<_>>())?],
        };
        for (session, &round) in
            sessions.iter().flat_map(|session| self.redo.iter().map(move |round| (session, round)))
        {
            results.redo(session, Some(round))?;
        }
        if self.simulate {
            return simulate_all(plan, results, &sessions, operator);
        }
        if is_duel(plan) {
            return stream_duels(plan, results, &sessions, operator, |round, outcome, _| {
                operator.say(format!(
                    "Round {} ({}) is {}",
                    round.number,
                    round.condition.label,
                    verdict(outcome)
                ));
            });
        }
        let mut rig = Rig::new(plan, self.site, operator)?;
        for session in &sessions {
            let members = session.members.join(" and ");
            if results.remaining(session)?.is_empty() {
                operator.say(format!("{members}: nothing is left to play."));
                continue;
            }
            operator.say(format!("{members}: row {} of the order. {HELP}", session.schedule.row + 1));
            Conductor::new(plan, operator, &mut rig, results, session).conduct()?;
        }
        Ok(())
    }

    /// Refuses what cannot work, before a folder is made.
    fn check(&self) -> Result<()> {
        let (people, given) = (self.plan.people(), self.participants.len());
        ensure!(
            people == 0 || !self.simulate,
            "People cannot play in virtual time. Add --bots to put bots in their seats."
        );
        ensure!(people > 0 || given == 0, "Only bots play in this run, so it takes no --participant.");
        ensure!(
            people == given,
            "This plan seats {}. Give {}, or rehearse it with --bots.",
            if people == 1 { "one person" } else { "two people" },
            if people == 1 {
                "their ID, as in --participant P01"
            } else {
                "both IDs, as in --participant P01,P02"
            },
        );
        ensure!(
            self.plan.program.is_none() || !self.simulate,
            "Another program cannot run in virtual time. Leave out --simulate."
        );
        ensure!(
            self.site.is_local() || !(self.simulate || is_duel(self.plan)),
            "Duels and simulated rounds run on this machine alone. Leave out --hosts and --by-hand."
        );
        for variable in ["encoder", "decoder"].into_iter().filter(|_| is_duel(self.plan) && !self.simulate) {
            self.plan.verify(variable, |value| {
                machine::try_codec(variable, value).map_err(|error| format!("{error:#}"))
            })?;
        }
        self.site.check(self.plan)
    }
}

/// Plays a plan of duels through the real stream, and gives `on_result` the summary of each.
pub fn run_duels(
    plan: &Plan,
    folder: &Path,
    operator: &Operator,
    mut on_result: impl FnMut(&Summary),
) -> Result<()> {
    let mut results = open(plan, folder, Timing::Real)?;
    let sessions = results.bot_sessions()?;
    stream_duels(plan, &mut results, &sessions, operator, |_, _, summary| on_result(summary))
}

/// Takes the rounds that bots have yet to play through `play`, and then any that it left flagged.
fn play_owed(
    results: &mut Results,
    sessions: &[Session],
    operator: &Operator,
    mut play: impl FnMut(&mut Results, &[(&Session, Round)], &mut Pace) -> Result<()>,
) -> Result<()> {
    let all = sessions.iter().map(|session| session.schedule.rounds().count()).sum();
    loop {
        let mut owed = Vec::new();
        for session in sessions {
            owed.extend(rounds(&results.remaining(session)?).map(|round| (session, round.clone())));
        }
        if owed.is_empty() {
            return Ok(());
        }
        operator.show_progress(all - owed.len(), all, None);
        let (start, left) = (Instant::now(), owed.len());
        play(results, &owed, &mut Pace { operator, all, left, played: 0, start })?;
    }
}

/// Tells the time left from the rounds so far.
struct Pace<'a> {
    operator: &'a Operator,
    all: usize,
    left: usize,
    played: usize,
    start: Instant,
}

impl Pace<'_> {
    fn count_round(&mut self) {
        (self.played, self.left) = (self.played + 1, self.left - 1);
        let time_left = self.start.elapsed().mul_f64(self.left as f64 / self.played as f64);
        self.operator.show_progress(self.all - self.left, self.all, Some(time_left));
    }
}

fn simulate_all(plan: &Plan, results: &mut Results, sessions: &[Session], operator: &Operator) -> Result<()> {
    let mut logged = Instant::now();
    play_owed(results, sessions, operator, |results, owed, pace| {
        let rounds: Vec<_> = owed.iter().map(|(_, round)| round).collect();
        simulate::in_order(plan, &rounds, operator.is_interrupted, |index, outcome| {
            operator.check()?;
            let (session, round) = &owed[index];
            let attempt = results.begin(session, round)?;
            results.commit(session, attempt, &outcome)?;
            pace.count_round();
            if logged.elapsed() > LOG_PERIOD {
                logged = Instant::now();
                operator.log_progress();
            }
            Ok(())
        })
    })
}

fn stream_duels(
    plan: &Plan,
    results: &mut Results,
    sessions: &[Session],
    operator: &Operator,
    mut on_result: impl FnMut(&Round, &Outcome, &Summary),
) -> Result<()> {
    play_owed(results, sessions, operator, |results, owed, pace| {
        for (session, round) in owed {
            let asked =
                round.duel.as_ref().ok_or_else(|| anyhow::anyhow!("Round {} is not a duel", round.number))?;
            operator.show_activity(&round.condition.label);
            let attempt = results.begin(session, round)?;
            let (outcome, summary) = duel::play(plan, round, asked, Timing::Real, &operator.is_interrupted)?;
            operator.check()?;
            results.commit(session, attempt, &outcome)?;
            on_result(round, &outcome, &summary);
            pace.count_round();
        }
        Ok(())
    })
}
