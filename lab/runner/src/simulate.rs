//! Bots' rounds in virtual time, on every core.

use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use farshot_game_server::scenario;
use farshot_lab::bots::Opponent;
use farshot_lab::roles::validate;
use farshot_lab::sim::Simulation;
use farshot_plan::{Client, Plan, Round};
use farshot_protocol::messages::Request;
use farshot_protocol::time::Time;
use farshot_results::{Outcome, Timing};

use crate::gathering::Gathering;
use crate::recorder::Recorder;
use crate::{duel, variables};

/// For every round trip to be measured before the round, as the blank screen allows in real time.
const WARM_UP: Duration = Duration::from_secs(2);
/// Virtual time between two looks at the server's events.
const STEP: Duration = Duration::from_millis(20);
/// Outcomes that a core may run ahead by, so that one long round does not idle the others.
const AHEAD: usize = 4;

/// Hands `take` the index and outcome of each of `rounds`, in their order whatever the number of cores.
pub fn in_order(
    plan: &Plan,
    rounds: &[&Round],
    is_interrupted: fn() -> bool,
    mut take: impl FnMut(usize, Outcome) -> Result<()>,
) -> Result<()> {
    let cores = std::thread::available_parallelism()?.get();
    std::thread::scope(|scope| {
        let work = |core| {
            let (done, outcomes) = mpsc::sync_channel(AHEAD);
            let mut share = rounds.iter().skip(core).step_by(cores);
            scope.spawn(move || share.all(|round| done.send(play(plan, round, is_interrupted)).is_ok()));
            outcomes
        };
        let outcomes: Vec<_> = (0..cores).map(work).collect();
        (0..rounds.len()).try_for_each(|index| take(index, outcomes[index % cores].recv()??))
    })
}

fn play(plan: &Plan, round: &Round, is_interrupted: fn() -> bool) -> Result<Outcome> {
    let outcome = match &round.duel {
        Some(duel) => {
            duel::play(plan, round, duel, Timing::Simulated, &is_interrupted).map(|played| played.0)
        }
        None => play_match(plan, round, is_interrupted),
    };
    outcome.map_err(|error| error.context(format!("In round {} ({})", round.number, round.condition.label)))
}

fn play_match(plan: &Plan, round: &Round, is_interrupted: fn() -> bool) -> Result<Outcome> {
    let assignments = variables::of_round(plan, round)?;
    let (variables, mut gathering) =
        (assignments.variables(), Gathering::new(plan, round, &assignments, &assignments));
    let mut simulation = Simulation::new(scenario(&variables)?, assignments);
    let mut bots = Vec::new();
    for seat in &plan.seats {
        let index = simulation.join(&seat.client.to_string(), seat.client == Client::Streamed)?;
        bots.push(Opponent::new(
            simulation.seats[index].game.map(),
            variables.seed.wrapping_add(index as u64),
        ));
    }
    simulation.run(WARM_UP, |_, _| Vec::new());
    let take_frames = |simulation: &mut Simulation| -> Vec<_> {
        simulation
            .seats
            .iter_mut()
            .filter_map(|seat| seat.thin_client())
            .flat_map(|thin| thin.take_records())
            .collect()
    };
    take_frames(&mut simulation);

    simulation.server.operate(&Request::StartRound, validate).map_err(|reason| anyhow!(reason))?;
    // The thin client's clock is known only from the pictures that it presents.
    let (start, mut recorder, mut last_picture) = (simulation.now(), None, Time::ZERO);
    while gathering.finished.is_none() && !is_interrupted() {
        simulation.run(STEP, |seat, sight| {
            let events = bots[seat].see(sight);
            if let Some((shown, client)) = sight.stream {
                recorder.iter_mut().for_each(|recorder: &mut Recorder| recorder.shown(shown, client));
                let recorder = recorder.get_or_insert_with(|| Recorder::new(shown.at, client.frame_period()));
                events.iter().for_each(|event| recorder.input(shown.at, event));
                last_picture = shown.at;
            }
            events
        });
        simulation.server.take_events().into_iter().try_for_each(|event| gathering.event(event))?;
    }
    if let Some(mut recorder) = recorder {
        take_frames(&mut simulation).into_iter().for_each(|record| recorder.frame(record));
        gathering.played(Client::Streamed, recorder.finish(last_picture))?;
    }
    let complete = gathering.finished == Some(true);
    gathering.finish(complete, round.length.min(simulation.now() - start))
}
