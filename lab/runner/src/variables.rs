//! A round's variables as the roles are given them.

use farshot_plan::{Plan, Round};
use farshot_protocol::variables::{Assignments, TABLE, Variable, VariableError, Variables};

use crate::files;

/// Assigns `value` of each variable, less the defaults, which would only lengthen every role's messages.
fn assign(value: impl Fn(&Variable) -> String) -> Result<Assignments, VariableError> {
    let values: Vec<_> = TABLE.iter().map(|variable| (variable, value(variable))).collect();
    let given = values.iter().filter(|(variable, value)| variable.default != value);
    Assignments::of(given.map(|(variable, value)| (variable.name, value.as_str())))
}

pub fn without_defaults(assignments: &Assignments) -> Result<Assignments, VariableError> {
    let variables = assignments.variables();
    assign(|variable| variable.get(&variables))
}

/// What the plan asks for in `round`, and what an experiment needs of the match.
pub fn of_round(plan: &Plan, round: &Round) -> Result<Assignments, VariableError> {
    let asked = round.assignments.variables();
    assign(|variable| match variable.name {
        "rounds" => "manual".into(),
        "recordPoses" => "on".into(),
        "overlay" if plan.people() > 0 => "off".into(),
        _ => variable.get(&asked),
    })
}

/// `assignments` with the plan's files named as agents know them.
pub fn for_agents(plan: &Plan, assignments: &Assignments) -> Result<Assignments, VariableError> {
    let variables = assignments.variables();
    assign(|variable| files::rename(&variable.get(&variables), &plan.files))
}

/// `assignments` with every link unimpaired. Between rounds that lets the next variables through at once, and
/// it makes each round start its traces and outages from their beginning.
pub fn unimpaired(assignments: &Assignments) -> Assignments {
    let mut assignments = assignments.clone();
    assignments.take(|variable| variable.syntax == "LINK");
    assignments
}

/// Whether roles that were started with `running` can play a round of `wanted`.
///
/// The seed that a schedule gives each round is no reason to start again, which would lose a rampage's place
/// or a program's state. A seed that the plan itself sets is.
pub fn can_continue(plan: &Plan, running: &Variables, wanted: &Variables) -> bool {
    let sets_seed = plan.verify("seed", |_| Err(String::new())).is_err();
    let needs_restart = |variable: &&Variable| match variable.name {
        "seed" => sets_seed,
        // A program's display keeps the size that it was made with.
        "resolution" => plan.program.is_some(),
        // Each round's thin client is new.
        "decoder" => false,
        _ => !variable.live,
    };
    TABLE.iter().filter(needs_restart).all(|variable| variable.get(running) == variable.get(wanted))
}

/// The first live variable that a role has yet to hear of. It may choose for itself what `auto` stands for.
pub fn first_unheard(held: &Variables, wanted: &Variables) -> Option<&'static str> {
    let is_unheard = |variable: &&Variable| {
        let wanted = variable.get(wanted);
        variable.live && wanted != "auto" && wanted != variable.get(held)
    };
    TABLE.iter().find(is_unheard).map(|variable| variable.name)
}
