//! The rampage's action log. The jitter study's columns name no player, so each player has a file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use farshot_game_server::{ActionRecord, ActionRow};

use crate::logs::Log;

pub struct ActionLog {
    path: Option<PathBuf>,
    /// The file that was named, until the first player takes it.
    first: Option<Log<ActionRow>>,
    players: BTreeMap<String, Result<Log<ActionRow>>>,
}

impl ActionLog {
    pub fn create(path: Option<&Path>) -> Result<Self> {
        Ok(Self { path: path.map(Path::to_owned), first: Some(Log::create(path)?), players: BTreeMap::new() })
    }

    pub fn write(&mut self, record: ActionRecord) {
        let Some(path) = &self.path else { return };
        let log = self.players.entry(record.player.clone()).or_insert_with_key(|player| {
            let path = if self.first.is_some() { path.clone() } else { beside(path, player) };
            let log = self.first.take().map_or_else(|| Log::create(Some(&path)), Ok);
            log.inspect(|_| say!("The actions of {player} go to {}", path.display()))
                .inspect_err(|error| eprintln!("warning: {error:#}"))
        });
        if let Ok(log) = log {
            log.sink()(record.into());
        }
    }

    pub fn finish(self) -> Result<()> {
        self.players.into_values().try_for_each(|log| log?.finish())
    }
}

/// `actions-NAME.csv` for `actions.csv`, with a number if an earlier run left a file of that name. The server
/// admits no name that holds a path.
fn beside(path: &Path, player: &str) -> PathBuf {
    let stem = path.file_stem().unwrap_or_default().display();
    let mut free = path.with_file_name(format!("{stem}-{player}.csv"));
    for number in 2.. {
        if !free.exists() {
            break;
        }
        free.set_file_name(format!("{stem}-{player}-{number}.csv"));
    }
    free
}
