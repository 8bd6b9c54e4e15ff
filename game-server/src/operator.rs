//! The operator's requests: `set`, `get`, and the start and end of a round.

use farshot_protocol::messages::{Reply, Request};
use farshot_protocol::snapshot::Phase;
use farshot_protocol::variables::{Scope, TABLE, Variable, VariableError};

use crate::player::Player;
use crate::rewind::Rules;
use crate::server::Server;

/// Checks the values that only another crate understands, such as a LINK.
pub type Validator = fn(&Variable, &str) -> Result<(), VariableError>;

impl Server {
    pub fn operate(&mut self, request: &Request, validate: Validator) -> Reply {
        let find = |name: &str| Variable::find(name).map_err(|error| error.to_string());
        match request {
            Request::Set { name, value } => self.set(find(name)?, value, validate),
            Request::Get { name: Some(name) } => Ok(self.in_force(find(name)?)),
            Request::Get { name: None } => {
                let line = |variable: &Variable| format!("{:<20}{}", variable.name, self.in_force(variable));
                Ok(TABLE.iter().map(line).collect::<Vec<_>>().join("\n"))
            }
            Request::StartRound if self.round.phase == Phase::Paused => {
                self.start_round(self.tick.next());
                Ok(format!("Round {} has started", self.round.number))
            }
            Request::StartRound => {
                Err("Only a paused match starts a round. End this one, or use --rounds manual".into())
            }
            Request::EndRound if self.round.phase == Phase::Playing => {
                self.end_round(false);
                Ok(format!("Round {} has been cut short", self.round.number))
            }
            Request::EndRound => Err("No round is being played".into()),
        }
    }

    fn set(&mut self, variable: &Variable, value: &str, validate: Validator) -> Reply {
        if !variable.live {
            return Err(format!(
                "{} cannot change during a match. Start with --{}",
                variable.name,
                variable.flag()
            ));
        }
        let assigned = validate(variable, value).and_then(|()| self.note.assignments.assign(variable, value));
        assigned.map_err(|error| error.to_string())?;
        self.variables = self.note.assignments.variables();
        self.rules = Rules::new(&self.variables, self.rate);
        // Each role drops its own flag for a variable that is set, so `get` need not wait to hear of it.
        for player in self.players.values_mut() {
            player.overrides.remove(variable.name);
        }
        self.publish();
        Ok(format!("{} {}", variable.name, variable.get(&self.variables)))
    }

    /// The bare value, or each player's where their own flags make them differ.
    fn in_force(&self, variable: &Variable) -> String {
        let shared = variable.get(&self.variables);
        let own = |player: &Player| variable.canonical(player.overrides.get(variable.name)?).ok();
        let applies = |player: &&Player| match variable.scope {
            Scope::Server => false,
            Scope::Streamer | Scope::ThinClient => player.streamed,
            // Bots draw nothing and have no flags.
            Scope::Game | Scope::Player | Scope::Window => player.streamed || !player.overrides.is_empty(),
        };
        let players = self.players.values().filter(applies);
        let values: Vec<_> =
            players.map(|player| (&player.name, own(player).unwrap_or(shared.clone()))).collect();
        match values.as_slice() {
            [] => shared,
            [(_, first), rest @ ..] if rest.iter().all(|(_, value)| value == first) => first.clone(),
            _ => values.iter().map(|(name, value)| format!("{name}: {value}")).collect::<Vec<_>>().join(", "),
        }
    }
}
