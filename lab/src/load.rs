//! What a full match costs the server, and what it sends.
//!
//! Every player is streamed, which costs the most: each trigger sample comes by two paths, and each round is
//! judged again in the other four modes for its record. They all run, turn and hold the trigger in the arena.
//!
//! The match is simulated, and what its server was given is then played to a second one, which is timed. Timing
//! the first would count the caches that 128 simulated machines empty between any two of its steps.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use farshot_frontend::Event;
use farshot_game_server::{Event as ServerEvent, Leg, Server};
use farshot_protocol::input::Button;
use farshot_protocol::messages::Scenario;
use farshot_protocol::variables::Assignments;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::bots::Sight;
use crate::sim::{Call, Simulation};

/// Shots are rewound by about 100 ms. The jitter spreads the players over several bases for their deltas.
const LINKS: [(&str, &str); 3] = [("tcCs", "20ms"), ("csGs", "delay 20ms 5ms"), ("tcGs", "20ms")];
/// For the players to spread out from the two spawns and for the links' estimates to settle.
const WARM_UP: Duration = Duration::from_secs(3);
/// Simulated at a time, which bounds the memory. The one cold tick of each stays above the 99th percentile.
const STRETCH: Duration = Duration::from_secs(4);
/// In radians.
const OVER_HEADS: f32 = 0.3;
const ROUNDS_PER_SECOND: u32 = 14;
/// The hardest turn, in mouse counts a second: 150° at the default sensitivity.
const TURN: f32 = 3000.0;

/// How the crowd fires.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fire {
    /// In step, so that all their rounds fall in one tick, and high, so that few die.
    Volleys,
    /// Each in their own time, and level.
    Free,
}

#[derive(Debug)]
pub struct Load {
    /// The time that the server took over each tick: reading what came since the last, moving, judging and
    /// encoding every snapshot. Handing the packets to QUIC, and its encryption and sockets, are not in it.
    pub ticks: Vec<Duration>,
    /// The mean payload to one game, without the headers of QUIC, UDP and IP.
    pub snapshot_bits_per_second: f64,
    pub rounds_judged: u64,
    pub hits: u64,
}

/// Plays `length` of a deathmatch in virtual time, and times the server's part of it in real time.
pub fn measure(players: usize, tick_hz: u32, fire: Fire, length: Duration) -> Result<Load> {
    ensure!(players > 0 && !length.is_zero(), "A load needs a player and some time");
    let hertz = tick_hz.to_string();
    let rates = [
        ("tickRate", &*hertz),
        ("fps", &hertz),
        ("roundTime", "86400s"),
        ("playout", "none"),
        ("bitrate", "200kbit"),
    ];
    let assignments = Assignments::of(rates.into_iter().chain(LINKS))?;
    let mut simulation = Simulation::new(Scenario::Deathmatch, assignments.clone());
    let server = Server::new(simulation.server.next_due(), Scenario::Deathmatch, assignments);
    let mut replay = Replay { server, since_tick: Duration::ZERO, counts: Counts::default() };
    simulation.tape = Some(Vec::new());
    let mut runners = Vec::new();
    for seed in 0..players {
        simulation.join("runner", true)?;
        let (pitch, wait) = match fire {
            Fire::Volleys => (OVER_HEADS, 0),
            Fire::Free => (0.0, seed as u32 * tick_hz / ROUNDS_PER_SECOND / players as u32),
        };
        runners.push(Runner {
            random: Pcg32::seed_from_u64(seed as u64),
            turn: 0.0,
            pitch,
            wait,
            hertz: tick_hz,
        });
    }
    simulation.run(WARM_UP, |seat, sight| runners[seat].see(sight, false));
    replay.follow(&mut simulation)?;
    let warm_up = std::mem::take(&mut replay.counts);
    while let Some(left) = (WARM_UP + length).checked_sub(simulation.now()).filter(|left| !left.is_zero()) {
        simulation.run(left.min(STRETCH), |seat, sight| runners[seat].see(sight, true));
        replay.follow(&mut simulation)?;
    }
    let Counts { ticks, snapshot_bytes, rounds_judged, hits } = replay.counts;
    let received: usize = simulation.seats.iter().map(|seat| seat.snapshot_bytes).sum();
    ensure!(warm_up.snapshot_bytes + snapshot_bytes == received, "The timed server played another match");
    let snapshot_bits_per_second = 8.0 * snapshot_bytes as f64 / players as f64 / length.as_secs_f64();
    Ok(Load { ticks, snapshot_bits_per_second, rounds_judged, hits })
}

#[derive(Default)]
struct Counts {
    ticks: Vec<Duration>,
    snapshot_bytes: usize,
    rounds_judged: u64,
    hits: u64,
}

struct Replay {
    server: Server,
    /// The time that the server has taken since its last tick.
    since_tick: Duration,
    counts: Counts,
}

impl Replay {
    /// Catches up with `simulation`, and empties it of records.
    fn follow(&mut self, simulation: &mut Simulation) -> Result<()> {
        simulation.server.take_events();
        for client in simulation.seats.iter_mut().filter_map(|seat| seat.thin_client()) {
            client.take_records();
        }
        let tape = simulation.tape.replace(Vec::new()).unwrap_or_default();
        // Like the real server, it has a thread of its own, and with it a heap that the players have not churned.
        let played = std::thread::scope(|scope| {
            scope.spawn(|| tape.iter().try_for_each(|call| self.play(call))).join()
        });
        played.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    fn play(&mut self, call: &Call) -> Result<()> {
        let (now, arrivals) = match call {
            Call::Join { name, streamed, key } => {
                return Ok(self.server.join(name, *streamed, *key).map(drop)?);
            }
            Call::Serve(now, arrivals) => (*now, arrivals),
        };
        let (ticks, started) = (now >= self.server.next_due(), Instant::now());
        for (slot, leg, datagram) in arrivals {
            self.server.receive(now, *slot, *leg, datagram);
        }
        self.server.advance(now);
        let snapshots = self.server.take_outgoing().into_iter().filter(|outgoing| outgoing.leg == Leg::Game);
        self.counts.snapshot_bytes += snapshots.map(|outgoing| outgoing.datagram.len()).sum::<usize>();
        for event in self.server.take_events() {
            if let ServerEvent::Shot(shot) = event {
                self.counts.rounds_judged += 1;
                self.counts.hits += u64::from(shot.hit);
            }
        }
        self.since_tick += started.elapsed();
        if ticks {
            self.counts.ticks.push(std::mem::take(&mut self.since_tick));
        }
        Ok(())
    }
}

/// Runs on curves that change about twice a second, and jumps now and then.
struct Runner {
    random: Pcg32,
    turn: f32,
    pitch: f32,
    /// Frames before the first round.
    wait: u32,
    hertz: u32,
}

impl Runner {
    fn see(&mut self, sight: &Sight, fire: bool) -> Vec<Event> {
        let ready = self.wait == 0;
        self.wait = self.wait.saturating_sub(fire.into());
        let changes = self.random.random_ratio(2, self.hertz);
        if changes {
            self.turn = self.random.random_range(-TURN..TURN) / self.hertz as f32;
        }
        let too_high = sight.aim.pitch + sight.feel.unseen.pitch - self.pitch;
        let dy =
            (too_high / sight.feel.look.radians_per_count / 8.0) as i32 + self.random.random_range(-3..=3);
        vec![
            Event::Mouse { dx: self.turn as i32, dy },
            Event::Button(Button::Forward, true),
            Event::Button(Button::Jump, changes && self.random.random_ratio(1, 8)),
            Event::Button(Button::Fire, fire && ready),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn everyone_fires_and_snapshots_stay_within_their_budget() {
        for (players, budget) in [(2, 40e3), (64, 500e3)] {
            let load = measure(players, 60, Fire::Volleys, Duration::from_millis(1500)).unwrap();
            assert_eq!(load.ticks.len(), 90);
            // The first clip lasts longer than this, at 14 rounds a second.
            assert!(load.rounds_judged >= 18 * players as u64, "{} rounds", load.rounds_judged);
            assert!(load.snapshot_bits_per_second <= budget, "{}", load.snapshot_bits_per_second);
        }
        let level = measure(64, 60, Fire::Free, Duration::from_millis(1500)).unwrap();
        assert!(level.hits > 100 && level.snapshot_bits_per_second <= 500e3, "{} hits", level.hits);
    }
}
