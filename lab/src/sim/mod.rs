//! A whole match in virtual time: the real server, games, input gates, thin clients and link model, with a
//! delay model in place of video. The same seed gives the same result.

mod seat;
mod video;
mod wire;

use std::time::Duration;

use anyhow::{Result, anyhow};
use farshot_frontend::Event;
use farshot_game_server::Server;
use farshot_protocol::input::ClientId;
use farshot_protocol::messages::{Request, Scenario};
use farshot_protocol::variables::Assignments;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::bots::Sight;
use seat::Clock;
pub use seat::Seat;

pub struct Simulation {
    now: Duration,
    clock: Clock,
    random: Pcg64,
    pub server: Server,
    pub seats: Vec<Seat>,
}

impl Simulation {
    /// The variable `seed` decides everything that is random.
    pub fn new(scenario: Scenario, assignments: Assignments) -> Self {
        let mut random = Pcg64::seed_from_u64(assignments.variables().seed);
        let clock = Clock::random(&mut random);
        let server = Server::new(clock.read(Duration::ZERO), scenario, assignments);
        Self { now: Duration::ZERO, clock, random, server, seats: Vec::new() }
    }

    pub fn now(&self) -> Duration {
        self.now
    }

    /// Returns the index of the new seat.
    pub fn join(&mut self, name: &str, streamed: bool) -> Result<usize> {
        let welcome = self.server.join(name, streamed, self.random.random())?;
        self.seats.push(Seat::new(self.now, welcome, streamed, &mut self.random)?);
        Ok(self.seats.len() - 1)
    }

    /// Restarts a seat's thin client on another machine.
    pub fn replace_thin_client(&mut self, seat: usize) -> Result<()> {
        let id = ClientId(self.random.random_range(2..u32::MAX));
        Ok(self.seats[seat].replace_thin_client(&mut self.server, id, &mut self.random)?)
    }

    /// As `farshot set` does.
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let request = Request::Set { name: name.into(), value: value.into() };
        self.server.operate(&request, crate::roles::validate).map_err(|reason| anyhow!(reason))?;
        Ok(self.seats.iter_mut().try_for_each(|seat| seat.follow(self.now, self.server.variables()))?)
    }

    /// Runs for `duration`. `pilot` answers each picture that a seat presents, given the seat's index.
    pub fn run(&mut self, duration: Duration, mut pilot: impl FnMut(usize, &Sight) -> Vec<Event>) {
        let end = self.now + duration;
        loop {
            let due = self
                .seats
                .iter()
                .map(Seat::next_due)
                .fold(self.clock.when(self.server.next_due()), Duration::min);
            // Clocks count whole microseconds, and the link model finer.
            self.now = self.now.max(Duration::from_micros(due.as_nanos().div_ceil(1000) as u64)).min(end);
            if due > end {
                return;
            }
            let time = self.clock.read(self.now);
            for seat in &mut self.seats {
                seat.deliver(self.now, time, &mut self.server);
            }
            self.server.advance(time);
            for outgoing in self.server.take_outgoing() {
                if let Some(seat) = self.seats.iter_mut().find(|seat| seat.slot == outgoing.slot) {
                    seat.post(self.now, outgoing.leg, outgoing.datagram);
                }
            }
            for (index, seat) in self.seats.iter_mut().enumerate() {
                seat.run(self.now, &mut |sight| pilot(index, sight));
            }
        }
    }
}
