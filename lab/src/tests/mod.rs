//! Whole matches in virtual time.

mod checks;
mod deathmatch;
mod frame;
mod modes;
mod rampage;
mod range;
mod resilience;
mod sockets;

use std::time::Duration;

use farshot_game_server::{Event, Server, ShotRecord};
use farshot_protocol::variables::Assignments;

/// Reads `name=value` pairs with semicolons between them.
fn assignments(text: &str) -> Assignments {
    let pairs = text.split(';').map(str::trim).filter(|pair| !pair.is_empty());
    Assignments::of(pairs.map(|pair| pair.split_once('=').unwrap())).unwrap()
}

fn seconds(seconds: f32) -> Duration {
    Duration::from_secs_f32(seconds)
}

fn take_shots(server: &mut Server) -> Vec<ShotRecord> {
    let shot = |event| if let Event::Shot(record) = event { Some(record) } else { None };
    server.take_events().into_iter().filter_map(shot).collect()
}
