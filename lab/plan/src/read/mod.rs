//! Checks a whole plan file and makes a [`Plan`] of it.

mod design;
mod effects;
mod maps;
mod questions;
mod setting;

use std::time::Duration;

use farshot_netem::LARGEST_TRACE;

use crate::document::{Document, Field, Result, Table, digest, read_start};
use crate::order::Order;
use crate::plan::{Client, Plan, Player, Program, Seat, Tolerances};
use crate::question::Moment;
pub(crate) use effects::check_for_program;
pub(crate) use maps::check_maps;
pub(crate) use setting::Setting;

const KEYS: [&str; 20] = [
    "name",
    "description",
    "seed",
    "order",
    "repeats",
    "sessions",
    "swap_seats",
    "blank",
    "exec",
    "before_round",
    "after_round",
    "seats",
    "tolerances",
    "variables",
    "duel",
    "between",
    "factors",
    "conditions",
    "practice",
    "questions",
];
/// What changes how a condition feels, and would otherwise depend on Farshot's version or the machine.
const STATED_FOR_PEOPLE: [&str; 7] =
    ["cloudRtt", "lateWarp", "playout", "fec", "rateControl", "encoder", "resolution"];
const MOST_SESSIONS: usize = 1000;
const MOST_ROUNDS: usize = 2000;
/// Bots' schedules are all held at once.
const MOST_BOT_ROUNDS: usize = 20_000;
/// Seven hours of answering. A schedule holds a copy of a question for each time that it is asked.
const MOST_ASKED: usize = 5000;
/// A round's records are held in memory until it ends.
const LONGEST_ROUND: Duration = Duration::from_secs(3600);
const DUEL_SHOTS: &str = "50";
/// Long enough for a stream to start and settle behind it.
const BLANK: Duration = Duration::from_secs(3);

pub(crate) fn plan(document: Document) -> Result<Plan> {
    let root = document.root()?;
    refuse_loose_variables(&root)?;
    let table = root.with_keys("a key of a plan", &KEYS)?;
    let design = design::design(&document, &table)?;
    let is_duel = table.get("duel").is_some()
        || design.mentions.iter().any(|mention| Setting::OF_DUEL.map(Setting::name).contains(&mention.name));
    let seats = match table.get("seats") {
        Some(field) => seats(field)?,
        None if is_duel => vec![Seat { client: Client::Streamed, player: Player::Bot }],
        None => {
            return Err(document.error("The plan has no [[seats]]. Add one, with its `client` and `player`"));
        }
    };
    let are_alike = seats.len() == 2 && seats[0].player == seats[1].player;
    let swap_seats = table.read("swap_seats", |field| match setting::switch(field)? {
        true if !are_alike => Err(field.error("Only two people, or two bots, can swap seats")),
        swap => Ok(swap),
    })?;
    let mut plan = Plan {
        name: table.read("name", Field::line)?.unwrap_or(document.stem()),
        description: table.read("description", Field::text)?.unwrap_or_default().trim().into(),
        seed: table.read("seed", |seed| seed.whole(0..=i64::MAX.cast_unsigned()))?.unwrap_or(1),
        order: table.read("order", Field::word)?.unwrap_or(Order::Latin),
        repeats: table.read("repeats", |repeats| repeats.whole(1..=MOST_ROUNDS as u32))?.unwrap_or(1),
        sessions: table
            .read("sessions", |sessions| sessions.whole(1..=MOST_SESSIONS))?
            .unwrap_or(design.groups.len()),
        swap_seats: swap_seats.unwrap_or(are_alike && seats[0].player == Player::Person),
        seats,
        blank: table.read("blank", setting::seconds)?.unwrap_or(BLANK),
        tolerances: table.read("tolerances", tolerances)?.unwrap_or_default(),
        program: program(&table)?,
        factors: design.factors,
        groups: design.groups,
        conditions: design.conditions,
        questions: table.read("questions", questions::questions)?.unwrap_or_default(),
        files: design.files,
        is_duel,
        rehearsal: None,
        document: document.clone(),
        mentions: design.mentions,
        essence: root.essence(),
    };
    check_maps(&plan)?;
    for path in &plan.files {
        plan.essence += &digest(&read_start(path, LARGEST_TRACE).map_err(|reason| document.error(reason))?);
    }
    check_players(&plan, &table)?;
    check_size(&plan)?;
    effects::check_factors(&plan)?;
    if is_duel {
        complete_duel(&mut plan)?;
    }
    if plan.people() > 0 {
        complete_for_people(&mut plan)?;
    }
    if plan.program.is_some() {
        effects::complete_for_program(&mut plan)?;
    }
    Ok(plan)
}

fn refuse_loose_variables(root: &Field) -> Result<()> {
    let is_key = |entry: &Field| KEYS.iter().any(|key| crate::document::same(key, &entry.key));
    match root.entries()?.iter().find(|entry| {
        !is_key(entry) && Setting::find(&entry.key).is_ok_and(|setting| setting.name() != "rounds")
    }) {
        Some(entry) => {
            Err(entry.error(format!("`{}` is a variable. Put it under [variables] or [factors]", entry.key)))
        }
        None => Ok(()),
    }
}

fn seats(field: &Field) -> Result<Vec<Seat>> {
    let mut seats: Vec<Seat> = Vec::new();
    for entry in field.list()? {
        let table = entry.with_keys("a key of a seat", &["client", "player"])?;
        let seat = Seat { client: table.need("client")?.word()?, player: table.need("player")?.word()? };
        if seats.iter().any(|other| other.client == seat.client) {
            return Err(entry.error("A plan has at most one streamed seat and one local seat"));
        }
        seats.push(seat);
    }
    Ok(seats)
}

fn tolerances(field: &Field) -> Result<Tolerances> {
    let keys = ["frame_rate_percent", "stall_percent", "link_delay", "link_drops_percent", "attempts"];
    let (table, usual) = (field.with_keys("a tolerance", &keys)?, Tolerances::default());
    let percent = |key| table.read(key, |field| field.number(0.0..=100.0));
    Ok(Tolerances {
        frame_rate_percent: percent("frame_rate_percent")?.unwrap_or(usual.frame_rate_percent),
        stall_percent: percent("stall_percent")?.unwrap_or(usual.stall_percent),
        link_delay: table.read("link_delay", setting::milliseconds)?.unwrap_or(usual.link_delay),
        link_drops_percent: percent("link_drops_percent")?.unwrap_or(usual.link_drops_percent),
        attempts: table.read("attempts", |attempts| attempts.whole(1..=20))?.unwrap_or(usual.attempts),
    })
}

fn program(table: &Table) -> Result<Option<Program>> {
    let Some(exec) = table.read("exec", Field::line)? else {
        return match table.get("before_round").or(table.get("after_round")) {
            Some(command) => {
                Err(command.error(format!("`{}` is a command for a plan with `exec`", command.key)))
            }
            None => Ok(None),
        };
    };
    let command = |key| table.read(key, Field::line);
    Ok(Some(Program { exec, before_round: command("before_round")?, after_round: command("after_round")? }))
}

fn check_players(plan: &Plan, table: &Table) -> Result<()> {
    let is_lone_stream = matches!(plan.seats[..], [Seat { client: Client::Streamed, .. }]);
    let has_practice = table.get("practice").is_some();
    let (key, fault) = if plan.is_duel && (!is_lone_stream || plan.people() > 0) {
        ("seats", "A duel has one seat, a streamed bot's. Leave [[seats]] out")
    } else if plan.is_duel && plan.program.is_some() {
        ("exec", "A duel is played in Farshot's own game, so it takes no `exec`")
    } else if plan.program.is_some() && !is_lone_stream {
        ("seats", "A plan with `exec` has one seat, a streamed one")
    } else if plan.people() == 0 && !plan.questions.is_empty() {
        ("questions", "Bots never answer questions. Seat a person, or leave [[questions]] out")
    } else if !has_practice && plan.questions.iter().any(|question| question.moment == Moment::AfterPractice)
    {
        ("questions", "A question is asked `after_practice`, but the plan has no [[practice]]")
    } else {
        return Ok(());
    };
    Err(table.need(key)?.error(fault))
}

fn check_size(plan: &Plan) -> Result<()> {
    let passes = plan.repeats as usize * (1 + usize::from(plan.swap_seats));
    let first_group = plan.conditions.iter().filter(|condition| condition.group == 0);
    let rounds: usize = first_group.map(|condition| if condition.practice { 1 } else { passes }).sum();
    if rounds > MOST_ROUNDS {
        return Err(plan
            .document
            .error(format!("Each session has {rounds} rounds. The most is {MOST_ROUNDS}")));
    }
    if plan.people() == 0 && rounds * plan.sessions > MOST_BOT_ROUNDS {
        let rounds = rounds * plan.sessions;
        return Err(plan
            .document
            .error(format!("The bots have {rounds} rounds in all. The most is {MOST_BOT_ROUNDS}")));
    }
    let asked =
        rounds * plan.questions.iter().filter(|question| question.moment == Moment::AfterRound).count();
    if asked > MOST_ASKED {
        let fault = format!("Each session asks {asked} questions after its rounds. The most is {MOST_ASKED}");
        return Err(plan.document.error(fault));
    }
    plan.verify("roundTime", |time| match time.trim_end_matches('s').parse::<f64>() {
        Ok(seconds) if seconds <= LONGEST_ROUND.as_secs_f64() => Ok(()),
        _ => Err(format!("A round in a plan lasts at most {} s", LONGEST_ROUND.as_secs())),
    })
}

fn complete_duel(plan: &mut Plan) -> Result<()> {
    for condition in &mut plan.conditions {
        if !condition.values.contains_key("shooter") {
            return Err(plan
                .document
                .error("A duel needs a `shooter` in every condition. Give one under [duel]"));
        }
        condition.values.entry("shots").or_insert(DUEL_SHOTS.into());
    }
    Ok(())
}

pub(crate) fn check_for_people(name: &str, value: &str) -> Result<(), String> {
    match (name, value) {
        ("overlay", "on") => {
            Err("The overlay would show people their condition. Leave it out, or set it off".into())
        }
        (_, "auto") if STATED_FOR_PEOPLE.contains(&name) => {
            Err(format!("A plan for people must state `{name}`, and `auto` leaves it to the machine"))
        }
        _ => Ok(()),
    }
}

fn complete_for_people(plan: &mut Plan) -> Result<()> {
    for mention in &plan.mentions {
        check_for_people(mention.name, &mention.value)
            .map_err(|reason| plan.document.error_at(mention.offset, reason))?;
    }
    for condition in &mut plan.conditions {
        let missing: Vec<_> =
            STATED_FOR_PEOPLE.into_iter().filter(|name| !condition.values.contains_key(name)).collect();
        if !missing.is_empty() {
            return Err(plan.document.error(format!(
                "A plan for people must state {}, so that no default slips into a condition. \
                 The first condition without is `{}`. Add a value under [variables]",
                missing.join(", "),
                condition.label
            )));
        }
        condition.values.insert("overlay", "off".into());
    }
    Ok(())
}
