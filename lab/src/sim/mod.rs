//! A whole match in virtual time: the real server, games, input gates, thin clients and link model, with a
//! delay model in place of video. The same seed gives the same result.

mod clock;
mod seat;
mod video;
mod wire;

use std::time::Duration;

use anyhow::{Result, anyhow};
use farshot_frontend::Event;
use farshot_game_server::{Leg, Server};
use farshot_protocol::channel::Datagram;
use farshot_protocol::input::ClientId;
use farshot_protocol::messages::{Request, Scenario};
use farshot_protocol::snapshot::Slot;
use farshot_protocol::ticket::KeyBytes;
use farshot_protocol::time::Time;
use farshot_protocol::variables::Assignments;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::bots::Sight;
use clock::Clock;
pub use clock::Skew;
pub use seat::Seat;

/// While a machine is stopped, what waits for it is overdue, so time moves on by at least this much.
const STOPPED_STEP: Duration = Duration::from_millis(1);

/// The server, or a machine of the seat with this index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Machine {
    Server,
    /// A cloud host or a local client.
    Game(usize),
    ThinClient(usize),
}

/// What the server was given.
pub(crate) enum Call {
    Join { name: String, streamed: bool, key: KeyBytes },
    Serve(Time, Vec<(Slot, Leg, Datagram)>),
}

pub struct Simulation {
    now: Duration,
    clock: Clock,
    random: Pcg64,
    pub server: Server,
    pub seats: Vec<Seat>,
    /// Applies to the machines that join from now on.
    pub skew: Skew,
    /// This machine does nothing, as a stopped process. Its clock runs on and its datagrams wait for it.
    pub stopped: Option<Machine>,
    /// If set, it is given all that the server is, apart from the operator's requests and new thin clients.
    pub(crate) tape: Option<Vec<Call>>,
}

impl Simulation {
    /// The variable `seed` decides everything that is random.
    pub fn new(scenario: Scenario, assignments: Assignments) -> Self {
        let mut random = Pcg64::seed_from_u64(assignments.variables().seed);
        let clock = Clock::random(&mut random, Skew::default());
        let server = Server::new(clock.read(Duration::ZERO), scenario, assignments);
        Self {
            now: Duration::ZERO,
            clock,
            random,
            server,
            seats: Vec::new(),
            skew: Skew::default(),
            stopped: None,
            tape: None,
        }
    }

    pub fn now(&self) -> Duration {
        self.now
    }

    /// Returns the index of the new seat.
    pub fn join(&mut self, name: &str, streamed: bool) -> Result<usize> {
        let key = self.random.random();
        let welcome = self.server.join(name, streamed, key)?;
        self.tape.iter_mut().for_each(|tape| tape.push(Call::Join { name: name.into(), streamed, key }));
        self.seats.push(Seat::new(self.now, welcome, streamed, self.skew, &mut self.random)?);
        Ok(self.seats.len() - 1)
    }

    /// Restarts a seat's thin client on another machine.
    pub fn replace_thin_client(&mut self, seat: usize) -> Result<()> {
        let id = ClientId(self.random.random_range(2..u32::MAX));
        Ok(self.seats[seat].replace_thin_client(&mut self.server, id, self.skew, &mut self.random)?)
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
        // Only the seats that are due are visited, or a full match would cost the square of its players.
        let mut dues: Vec<_> = self.seats.iter().map(Seat::next_due).collect();
        loop {
            let due = dues.iter().copied().fold(self.clock.when(self.server.next_due()), Duration::min);
            let due = if self.stopped.is_some() { due.max(self.now + STOPPED_STEP) } else { due };
            // Clocks count whole microseconds, and the link model finer.
            self.now = self.now.max(Duration::from_micros(due.as_nanos().div_ceil(1000) as u64)).min(end);
            if due > end {
                return;
            }
            if self.stopped != Some(Machine::Server) {
                self.run_server(&mut dues);
            }
            for (index, seat) in self.seats.iter_mut().enumerate() {
                if dues[index] <= self.now {
                    seat.run(self.now, index, self.stopped, &mut |sight| pilot(index, sight));
                    dues[index] = seat.next_due();
                }
            }
        }
    }

    fn run_server(&mut self, dues: &mut [Duration]) {
        let (time, mut arrivals) = (self.clock.read(self.now), Vec::new());
        for (seat, _) in self.seats.iter_mut().zip(&*dues).filter(|(_, due)| **due <= self.now) {
            seat.deliver(self.now, &mut arrivals);
        }
        if arrivals.is_empty() && time < self.server.next_due() {
            return;
        }
        for (slot, leg, datagram) in &arrivals {
            self.server.receive(time, *slot, *leg, datagram);
        }
        self.server.advance(time);
        if let Some(tape) = &mut self.tape {
            tape.push(Call::Serve(time, arrivals));
        }
        for outgoing in self.server.take_outgoing() {
            if let Some(index) = self.seats.iter().position(|seat| seat.slot == outgoing.slot) {
                self.seats[index].post(self.now, outgoing.leg, outgoing.datagram);
                dues[index] = dues[index].min(self.seats[index].next_due());
            }
        }
    }
}
