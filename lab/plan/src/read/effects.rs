//! Refuses factors and values that could have no effect, and would give a null result that looks real.

use farshot_protocol::variables::{Scope, TABLE, Variable};

use crate::document::Result;
use crate::plan::{Client, Condition, Plan};

/// The server's variables that the runner acts on where there is no server.
const KEPT_WITH_A_PROGRAM: [&str; 2] = ["roundTime", "seed"];

pub(super) fn check_factors(plan: &Plan) -> Result<()> {
    for variable in TABLE.iter().filter(|variable| plan.varies(variable.name)) {
        let name = variable.name;
        let mention = plan.mentions.iter().rfind(|mention| mention.name == name);
        if let Some((mention, reason)) = mention.zip(why_idle(plan, variable)) {
            let message = format!("Varying `{name}` would have no effect, because {reason}");
            return Err(plan.document.error_at(mention.offset, message));
        }
    }
    Ok(())
}

fn why_idle(plan: &Plan, Variable { name, scope, syntax, .. }: &Variable) -> Option<String> {
    let lacks = |client| plan.seats.iter().all(|seat| seat.client != client);
    let is_local = name.starts_with("lcGs");
    let is_streamed =
        !is_local && (*syntax == "LINK" || matches!(scope, Scope::Streamer | Scope::ThinClient));
    let is_replaced = |condition: &Condition| {
        let value = |way| condition.values.get(format!("{name}{way}").as_str());
        ["Up", "Down"].into_iter().all(|way| value(way).is_some_and(|link| link != "same"))
    };
    if plan.program.is_some() && *scope == Scope::Server && !KEPT_WITH_A_PROGRAM.contains(name) {
        Some("a plan with `exec` has no game server".into())
    } else if is_local && lacks(Client::Local) {
        Some("the plan has no local seat".into())
    } else if is_streamed && lacks(Client::Streamed) {
        Some("the plan has no streamed seat".into())
    } else if plan.measured().all(is_replaced) {
        Some(format!("`{name}Up` and `{name}Down` replace it in both directions"))
    } else {
        None
    }
}

pub(crate) fn check_for_program(name: &str, value: &str) -> Result<(), String> {
    match (name, value) {
        ("lateWarp", "on") => {
            Err("Late warp cannot turn the picture of an `exec` program. Set it off".into())
        }
        _ => Ok(()),
    }
}

pub(super) fn complete_for_program(plan: &mut Plan) -> Result<()> {
    plan.verify("lateWarp", |value| check_for_program("lateWarp", value))?;
    for condition in &mut plan.conditions {
        condition.values.insert("lateWarp", "off".into());
    }
    Ok(())
}
