//! Tries a plan's heaviest condition on the real machines, and stores nothing.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use farshot_plan::{Plan, Rehearsal, Round};
use farshot_protocol::resolution;
use farshot_results::{Outcome, Timing};

use crate::duel;
use crate::judge::faults;
use crate::operator::Operator;
use crate::rig::Rig;
use crate::site::{Site, spoken};

/// Long enough for a mean frame rate, and for a fan to come on.
const LENGTH: Duration = Duration::from_secs(10);

/// By the pixels drawn each second, then the bits sent, then the round trip, which slows a round's start.
fn weight(round: &Round) -> (u64, u32, Duration) {
    let variables = round.assignments.variables();
    let size = variables.resolution.unwrap_or(resolution::BASE);
    let margin = if variables.late_warp { 2 * variables.warp_margin_pixels(size) } else { 0 };
    let pixels = u64::from(size.width + margin) * u64::from(size.height + margin);
    let links = farshot_legs::parse(&farshot_legs::LegName::TcCs.text(&variables));
    let round_trip = links.map(|links| links.up.base_delay() + links.down.base_delay());
    (pixels * u64::from(variables.fps), variables.bits_per_second(), round_trip.unwrap_or_default())
}

pub(crate) fn heaviest(plan: &Plan) -> Option<Round> {
    let schedules: Vec<_> = (0..plan.groups.len()).map(|row| plan.schedule(row)).collect();
    schedules.iter().flat_map(|schedule| schedule.rounds()).max_by_key(|round| weight(round)).cloned()
}

/// Fails if a round of that condition would be flagged.
pub fn trial(plan: Plan, site: &Site, operator: &Operator) -> Result<()> {
    let plan = plan.rehearse(Rehearsal { round_time: Some(LENGTH), ..Rehearsal::default() })?;
    let round = heaviest(&plan).context("The plan has no round")?;
    operator.say(format!("Trying the heaviest condition of {}: {}", plan.name, round.condition.label));
    let outcome = match &round.duel {
        Some(duel) => {
            ensure!(site.is_local(), "Duels run on this machine alone. Leave out --hosts.");
            duel::play(&plan, &round, duel, Timing::Real, &operator.is_interrupted)?.0
        }
        None => play(&plan, &round, site, operator)?,
    };
    operator.check()?;
    for link in &outcome.links {
        let (leg, way, asked, got) = (&link.leg, &link.direction, link.model_delay_ms, link.delay_ms);
        operator.say(format!(
            "{leg} {way:<4}  {got:.2} ms of {asked:.2}, {} packets lost unasked",
            link.own_drops
        ));
    }
    for (seat, figures) in plan.seats.iter().zip(&outcome.seats) {
        if let Some((fps, interrupts)) = figures.fps.zip(figures.interrupt_ms_per_s) {
            operator.say(format!(
                "The {} seat showed {fps:.1} fps, with interrupts of {interrupts:.1} ms/s",
                seat.client
            ));
        }
    }
    if let Some(faults) = faults(&outcome) {
        bail!("FAIL: {faults}");
    }
    operator.say("PASS: these machines hold the plan's tolerances.");
    Ok(())
}

fn play(plan: &Plan, round: &Round, site: &Site, operator: &Operator) -> Result<Outcome> {
    site.check(plan)?;
    let mut rig = Rig::new(plan, site, operator)?;
    rig.start(round).context("FAIL")?;
    let silences = rig.silent_seats(round);
    for (role, properties) in rig.described.drain(..) {
        for (name, value) in properties {
            operator.say(format!("{:<14}{name:<14}{}", spoken(role), value.replace('\n', ". ")));
        }
    }
    let prepared = rig.prepare(round).context("FAIL")?;
    let (took, blank) = (prepared.set_up.as_secs_f64(), plan.blank.as_secs_f64());
    operator.say(format!("Setting the condition took {took:.1} s, behind a blank screen of {blank} s"));
    let mut outcome = rig.play(prepared, |_| operator.check().is_err())?;
    silences.into_iter().for_each(|detail| outcome.flag("audio", detail));
    if took > blank && plan.people() > 0 {
        outcome.flag("blank", "The plan needs a longer `blank`");
    }
    Ok(outcome)
}
