//! Matches the clicks that each client says it made with the shots in the server's log.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use farshot_game_server::ShotRecord;
use farshot_protocol::sequence::LIFETIME;

use crate::player::CLICK_INTERVAL;

/// One process that clicked.
pub struct Client {
    pub player: &'static str,
    /// The rows that the log had when this client's game joined. Later rows of its player are that game's.
    pub first_row: usize,
    pub seat: u32,
    pub output: PathBuf,
}

#[derive(Debug, Default)]
pub struct Tally {
    pub clicks: usize,
    pub shots: usize,
    /// A client's last clicks, which it had no time to get through before it was killed.
    pub cut_off: usize,
    pub lost: usize,
    /// Shots beyond one for each click.
    pub doubled: usize,
}

pub fn tally(clients: &[Client], log: &Path) -> Result<Tally> {
    let (mut tally, mut shots) = (Tally::default(), BTreeMap::<_, usize>::new());
    for (row, record) in csv::Reader::from_path(log)?.deserialize().enumerate() {
        let ShotRecord { player, seat, sample, .. } = record?;
        let fired =
            |client: &Client| client.player == player && client.seat == seat && client.first_row <= row;
        *shots.entry((clients.iter().rposition(fired), sample)).or_default() += 1;
        tally.shots += 1;
    }
    let most_in_flight = LIFETIME.div_duration_f32(CLICK_INTERVAL) as usize;
    for (index, client) in clients.iter().enumerate() {
        let output = fs::read_to_string(&client.output)?;
        let clicks: Vec<u64> = output.lines().skip(1).map(str::parse).collect::<Result<_, _>>()?;
        let is_missing = |sample: &&u64| !shots.contains_key(&(Some(index), **sample));
        let cut_off = clicks.iter().rev().take(most_in_flight).take_while(is_missing).count();
        let lost: Vec<_> = clicks[..clicks.len() - cut_off].iter().filter(is_missing).collect();
        if !lost.is_empty() {
            println!("{} lost samples {lost:?}", client.output.display());
        }
        tally.clicks += clicks.len();
        tally.cut_off += cut_off;
        tally.lost += lost.len();
    }
    tally.doubled = tally.shots - (tally.clicks - tally.cut_off - tally.lost);
    Ok(tally)
}
