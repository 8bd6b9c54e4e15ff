//! One player's commands on their way to being run.

use std::collections::VecDeque;

use farshot_protocol::messages::Command;
use farshot_protocol::time::TickRate;

/// A spare command that has stood for this many ticks is only delay, and is run off.
const PATIENCE: u32 = 30;
/// A queue longer than this is the burst after a stall, and is run off at once.
const BURST: usize = 6;
const MOST_PER_TICK: usize = 8;
/// Commands that a tick pays for. The surplus lets a game's clock run a little faster than the server's.
const CREDIT_PER_TICK: f32 = 1.01;
/// Seconds of commands that can be queued, and of credit that can be saved up to run them.
const BACKLOG_SECONDS: u32 = 2;

/// Runs one command a tick, so that others see even motion. A tick that finds none leaves the queue one
/// deeper from then on, which sizes it to the link's jitter.
pub(crate) struct CommandQueue {
    queue: VecDeque<Command>,
    limit: usize,
    credit: f32,
    ticks_with_spare: u32,
}

impl CommandQueue {
    pub fn new(rate: TickRate) -> Self {
        let limit = (BACKLOG_SECONDS * rate.hertz()) as usize;
        Self { queue: VecDeque::new(), limit, credit: 0.0, ticks_with_spare: 0 }
    }

    pub fn push(&mut self, command: Command) {
        if self.queue.len() == self.limit {
            self.queue.pop_front();
        }
        self.queue.push_back(command);
    }

    pub fn held(&self) -> usize {
        self.queue.len()
    }

    pub fn pay_for(&mut self, ticks: u64) {
        self.credit = (self.credit + ticks as f32 * CREDIT_PER_TICK).min(self.limit as f32);
    }

    /// The commands to run in this tick.
    pub fn take(&mut self) -> Vec<Command> {
        self.pay_for(1);
        let queued = self.queue.len();
        self.ticks_with_spare = if queued > 1 { self.ticks_with_spare + 1 } else { 0 };
        let wanted = match queued {
            _ if queued > BURST => queued - 1,
            _ if self.ticks_with_spare > PATIENCE => 2,
            _ => queued.min(1),
        };
        let count = wanted.min(MOST_PER_TICK).min(self.credit as usize);
        self.credit -= count as f32;
        self.queue.drain(..count).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many commands run in each tick, given how many arrive before it.
    fn run(arrivals: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut queue = CommandQueue::new(TickRate(60.try_into().unwrap()));
        let tick = |count| {
            (0..count).for_each(|_| queue.push(Command::default()));
            queue.take().len()
        };
        arrivals.map(tick).collect()
    }

    #[test]
    fn commands_that_come_in_pairs_still_run_one_a_tick() {
        assert_eq!(run((0..200).map(|tick| 2 * (tick % 2)))[1..], [1; 199]);
    }

    #[test]
    fn the_burst_after_a_stall_leaves_no_lasting_delay() {
        let arrivals = (0..160).map(|tick| match tick {
            40..100 => 0,
            100 => 61,
            _ => 1,
        });
        assert_eq!(run(arrivals).iter().sum::<usize>(), 160);
    }

    #[test]
    fn sending_commands_twice_as_fast_buys_no_speed() {
        assert!(run(std::iter::repeat_n(2, 600)).iter().sum::<usize>() <= 606);
    }
}
