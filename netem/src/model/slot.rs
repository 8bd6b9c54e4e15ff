//! Delivery in bursts, as on Wi-Fi or DOCSIS, by the rules of Linux's `netem_dequeue`.

use std::time::Duration;

use super::{Delay, Distribution, random::Draws, rate::FRAME_HEADER_BYTES};

#[derive(Clone)]
pub(crate) struct Slot {
    pub spacing: Delay,
    pub distribution: Distribution,
    pub packets: u64,
    pub bytes: u64,
}

/// A slot is an instant at which packets that are due may leave. `due` is always the head of the queue's.
pub(super) struct Slots {
    slot: Slot,
    draws: Draws,
    opens: Option<Duration>,
    /// Drawn ahead, so that a departure can be foretold without changing anything.
    next_spacing: Duration,
    packets_left: u64,
    bytes_left: u64,
}

impl Slots {
    pub fn new(slot: Slot, seed: u64) -> Slots {
        let mut draws = Draws::new(seed);
        let next_spacing = slot.spacing.draw(&slot.distribution, &mut draws);
        Slots { slot, draws, opens: None, next_spacing, packets_left: 0, bytes_left: 0 }
    }

    pub fn departure(&self, due: Duration) -> Duration {
        self.opens.filter(|&opens| opens >= due).unwrap_or(due + self.next_spacing)
    }

    /// Asks for a new slot if the present one comes too early for the head of the queue.
    pub fn request(&mut self, now: Duration, due: Duration) {
        if self.opens.is_none_or(|opens| opens < due) {
            self.renew(now);
        }
    }

    /// Charges a departing packet to its slot. The last packet of a slot may exceed the bytes left.
    pub fn spend(&mut self, due: Duration, payload: usize) {
        let departure = self.departure(due);
        self.request(due, due);
        self.packets_left -= 1;
        self.bytes_left = self.bytes_left.saturating_sub((payload + FRAME_HEADER_BYTES) as u64);
        if self.packets_left == 0 || self.bytes_left == 0 {
            self.renew(departure);
        }
    }

    fn renew(&mut self, now: Duration) {
        self.opens = Some(now + self.next_spacing);
        self.next_spacing = self.slot.spacing.draw(&self.slot.distribution, &mut self.draws);
        (self.packets_left, self.bytes_left) = (self.slot.packets, self.slot.bytes);
    }
}
