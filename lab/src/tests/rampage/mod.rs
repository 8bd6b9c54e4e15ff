//! The rampage, the cameras, and rounds under an operator.

mod cameras;
mod endurance;
mod invariant;
mod rounds;
mod rules;

use farshot_game_server::{Action, ActionRecord, Event, RoundSummary, scenario};
use farshot_protocol::messages::Request;
use farshot_protocol::variables::Perspective;

use super::{assignments, seconds};
use crate::bots::{Opponent, Sight};
use crate::roles::validate;
use crate::sim::Simulation;

const PERSPECTIVES: [Perspective; 3] =
    [Perspective::FirstPerson, Perspective::ThirdPerson, Perspective::Overhead];
/// A streamed player 50 ms from both the cloud and the server.
const FAR: &str = "tcCs=50ms; csGs=20ms; tcGs=50ms";

/// A match with one seat, and a bot to play it.
struct Solo {
    simulation: Simulation,
    bot: Opponent,
}

impl Solo {
    fn new(variables: &str, streamed: bool) -> Self {
        let assignments = assignments(variables);
        let variables = assignments.variables();
        let mut simulation = Simulation::new(scenario(&variables).unwrap(), assignments);
        simulation.join("bot", streamed).unwrap();
        Self { bot: Opponent::new(simulation.seats[0].game.map(), variables.seed), simulation }
    }

    /// The bot plays, and `watch` sees each of its pictures. Returns the server's events.
    fn play(&mut self, duration: f32, mut watch: impl FnMut(&Sight)) -> Vec<Event> {
        self.simulation.run(seconds(duration), |_, sight| {
            watch(sight);
            self.bot.see(sight)
        });
        self.simulation.server.take_events()
    }

    fn ask(&mut self, request: Request) -> Result<String, String> {
        self.simulation.server.operate(&request, validate)
    }
}

fn actions(events: &[Event]) -> impl Iterator<Item = &ActionRecord> {
    events.iter().filter_map(|event| if let Event::Action(record) = event { Some(record) } else { None })
}

fn count(events: &[Event], action: Action) -> i32 {
    actions(events).filter(|record| record.action == action).count() as i32
}

fn summary(events: &[Event]) -> &RoundSummary {
    events
        .iter()
        .find_map(|event| if let Event::RoundOver(summary) = event { Some(summary) } else { None })
        .unwrap()
}
