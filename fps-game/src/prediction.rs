//! The player's own body and weapon, run ahead of the server and corrected by it.

use std::collections::VecDeque;

use farshot_protocol::messages::Command;
use farshot_protocol::snapshot::{ActorState, Life, OwnState, WeaponState};
use farshot_protocol::ticket::Seat;
use farshot_protocol::time::{TickRate, Time};
use farshot_protocol::trigger::TriggerSample;
use farshot_world::movement::Mover;
use farshot_world::terrain::Terrain;
use farshot_world::weapon::{self, Weapon};

/// Commands or samples kept for replay: their two-second lifetime at the highest tick rate.
const MOST_PENDING: usize = 256;

pub(crate) struct Movement {
    rate: TickRate,
    pub life: Life,
    pub alive: bool,
    paused: bool,
    /// The server's last word, and what each command since is expected to make of it.
    confirmed: Mover,
    pending: VecDeque<(Command, Mover)>,
    /// Before and after the latest command.
    pub previous: Mover,
    pub current: Mover,
    /// How often the server has disagreed, other than by a death, a respawn or a pause.
    pub corrections: u64,
}

impl Movement {
    pub fn new(rate: TickRate) -> Self {
        let mover = Mover::default();
        let pending = VecDeque::new();
        Self {
            rate,
            life: Life(0),
            alive: false,
            paused: false,
            confirmed: mover,
            pending,
            previous: mover,
            current: mover,
            corrections: 0,
        }
    }

    pub fn run(&mut self, terrain: &Terrain, command: Command) {
        self.previous = self.current;
        if self.alive && !self.paused && command.life == self.life {
            self.current = self.current.step(terrain, &command, self.rate);
        }
        if self.pending.len() == MOST_PENDING {
            self.pending.pop_front();
        }
        self.pending.push_back((command, self.current));
    }

    pub fn held(&self) -> usize {
        self.pending.len()
    }

    /// Replays the commands that the server has not run, but only if it disagrees about those that it has.
    pub fn reconcile(&mut self, terrain: &Terrain, actor: &ActorState, own: &OwnState, paused: bool) {
        while let Some((_, expected)) = self.pending.pop_front_if(|(command, _)| command.id <= own.command) {
            self.confirmed = expected;
        }
        let truth = Mover { body: actor.body, momentum: own.momentum };
        let same_life = (self.life, self.alive, self.paused) == (actor.life, actor.is_alive(), paused);
        if same_life && truth == self.confirmed {
            return;
        }
        self.corrections += u64::from(same_life);
        (self.life, self.alive, self.paused) = (actor.life, actor.is_alive(), paused);
        (self.confirmed, self.previous, self.current) = (truth, truth, truth);
        for (command, _) in std::mem::take(&mut self.pending) {
            self.run(terrain, command);
        }
    }
}

pub(crate) struct Gun {
    pub weapon: &'static Weapon,
    pub state: WeaponState,
    pub seat: Seat,
    pub fired_at: Option<Time>,
    confirmed: OwnState,
    pending: VecDeque<TriggerSample>,
}

impl Gun {
    pub fn new(weapon: &'static Weapon) -> Self {
        let (state, confirmed) = Default::default();
        Self { weapon, state, seat: Seat(0), fired_at: None, confirmed, pending: VecDeque::new() }
    }

    /// A new client, whose clock reads `clock`, takes the seat.
    pub fn change_hands(&mut self, clock: Time) {
        self.seat.0 += 1;
        self.pending.clear();
        self.state = weapon::change_hands(&self.state, clock);
    }

    pub fn trigger(&mut self, now: Time, sample: TriggerSample) {
        if self.pending.len() == MOST_PENDING {
            self.pending.pop_front();
        }
        self.pending.push_back(sample);
        self.replay(now);
    }

    pub fn held(&self) -> usize {
        self.pending.len()
    }

    pub fn reconcile(&mut self, now: Time, own: &OwnState) {
        self.confirmed = *own;
        self.replay(now);
    }

    /// The direct path can let the server run ahead of the game. Its rounds then flash on the server's word.
    fn replay(&mut self, now: Time) {
        let mut state = self.confirmed.weapon;
        if self.confirmed.seat == self.seat {
            self.pending.retain(|sample| sample.id > self.confirmed.sample);
        } else {
            state = weapon::change_hands(
                &state,
                self.pending.front().map_or(self.state.ready_at, |first| first.clock),
            );
        }
        for sample in &self.pending {
            self.weapon.trigger(&mut state, sample);
        }
        if state.rounds > self.state.rounds {
            self.fired_at = Some(now);
        }
        self.state = state;
    }
}
