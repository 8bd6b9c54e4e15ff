//! What a match's variables ask to be played.

use anyhow::Result;
use farshot_protocol::messages::Scenario;
use farshot_protocol::variables::{GameMode, Variables};

/// The scenario of `mode` and `map`. Call it on the server's machine, where the map's file is.
pub fn scenario(variables: &Variables) -> Result<Scenario> {
    anyhow::ensure!(
        variables.mode == GameMode::Deathmatch && variables.map.is_none(),
        "This build plays only the built-in deathmatch"
    );
    Ok(Scenario::Deathmatch)
}
