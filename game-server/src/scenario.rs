//! What a match's variables ask to be played.

use std::fs::File;
use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use farshot_protocol::messages::{Course, Scenario};
use farshot_protocol::variables::{GameMode, RangeTarget, Variables};
use farshot_world::map::{MOST_BYTES, Map, Rooms};

use crate::rampage::Chain;

/// Rooms laid out in advance to see that they fit: over five hours of play at ten seconds each.
const TRIAL_ROOMS: usize = 2000;

/// The scenario of `mode` and `map`. Call it on the server's machine, where the map's file is.
pub fn scenario(variables: &Variables) -> Result<Scenario> {
    let Some(path) = &variables.map else {
        return Ok(match variables.mode {
            GameMode::Deathmatch => Scenario::Deathmatch,
            GameMode::Rampage => Scenario::Rampage,
            GameMode::Range => Scenario::Duel(match variables.range_target {
                RangeTarget::Running => Course::Shuttle { reach: 5.0 },
                RangeTarget::Still => Course::Still,
            }),
        });
    };
    let mut contents = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MOST_BYTES as u64 + 1).read_to_end(&mut contents))
        .with_context(|| format!("Cannot read the map {path}"))?;
    match variables.mode {
        GameMode::Deathmatch => drop(Map::parse(path, &contents)?),
        GameMode::Range => bail!("The range has a map of its own. Leave out --map"),
        GameMode::Rampage => {
            let joined = Chain::new(Rooms::parse(path, &contents)?, variables.seed).take(TRIAL_ROOMS).count();
            ensure!(
                joined == TRIAL_ROOMS,
                "{path}: after {joined} rooms, no other fits without overlap. Give a room doorways in opposite walls"
            );
        }
    }
    Ok(Scenario::Edited(contents))
}
