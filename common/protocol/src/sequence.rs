//! Numbered items that arrive once and in order over datagrams, with no timer: every packet repeats what has
//! not been acknowledged, so a loss costs one packet interval and not a round trip.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::time::Time;

/// Items older than this are given up: a shot or a step that late would do more harm than its loss.
pub const LIFETIME: Duration = Duration::from_secs(2);
/// A batch repeats this many of the oldest items and of the newest: together, 400 ms at 60 Hz.
const REPEATED: usize = 12;
/// The most items that one batch sends for the first time.
const MOST_NEW: usize = 52;
/// More than a lifetime of items at the highest tick rate.
const MOST_HELD: usize = 1024;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Batch<T> {
    /// No item below this number will be sent again.
    floor: u64,
    /// Each item with its number less `floor`.
    items: Vec<(u16, T)>,
}

/// Every item below this number has been delivered or given up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ack(pub u64);

pub struct Outbox<T> {
    floor: u64,
    items: VecDeque<(Time, T)>,
    unsent: usize,
}

impl<T> Default for Outbox<T> {
    fn default() -> Self {
        Self { floor: 0, items: VecDeque::new(), unsent: 0 }
    }
}

impl<T: Clone> Outbox<T> {
    pub fn push(&mut self, now: Time, item: T) {
        self.items.push_back((now, item));
        self.unsent += 1;
        self.drop_while(|outbox| outbox.items.len() > MOST_HELD);
    }

    pub fn acknowledge(&mut self, ack: Ack) {
        self.drop_while(|outbox| outbox.floor < ack.0);
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn batch(&mut self, now: Time) -> Batch<T> {
        self.drop_while(|outbox| now.since(outbox.items[0].0) > LIFETIME);
        let newest =
            self.items.len().saturating_sub(std::mem::take(&mut self.unsent).clamp(REPEATED, MOST_NEW));
        let items =
            (0..).zip(&self.items).filter(|(index, _)| !(REPEATED..newest).contains(&usize::from(*index)));
        Batch { floor: self.floor, items: items.map(|(index, (_, item))| (index, item.clone())).collect() }
    }

    fn drop_while(&mut self, condition: impl Fn(&Self) -> bool) {
        while !self.items.is_empty() && condition(self) {
            self.items.pop_front();
            self.floor += 1;
        }
    }
}

pub struct Inbox<T> {
    next: u64,
    early: BTreeMap<u64, T>,
}

impl<T> Default for Inbox<T> {
    fn default() -> Self {
        Self { next: 0, early: BTreeMap::new() }
    }
}

impl<T> Inbox<T> {
    /// The items that `batch` makes deliverable, in order.
    pub fn accept(&mut self, batch: Batch<T>) -> Vec<T> {
        for (offset, item) in batch.items.into_iter().take(REPEATED + MOST_NEW) {
            let number = batch.floor.saturating_add(offset.into());
            if number >= self.next && usize::from(offset) < MOST_HELD {
                self.early.entry(number).or_insert(item);
            }
        }
        self.next = self.next.max(batch.floor);
        let mut ready = Vec::new();
        while let Some(entry) = self.early.first_entry().filter(|entry| *entry.key() <= self.next) {
            self.next = self.next.max(entry.key().saturating_add(1));
            ready.push(entry.remove());
        }
        ready
    }

    pub fn ack(&self) -> Ack {
        Ack(self.next)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(millis: u64) -> Time {
        Time::ZERO + Duration::from_millis(millis)
    }

    #[test]
    fn items_arrive_once_and_in_order_through_loss_reordering_and_duplication() {
        let (mut outbox, mut inbox) = (Outbox::default(), Inbox::default());
        let (mut delivered, mut held_back) = (Vec::new(), None);
        for step in 0..400 {
            if step < 300 {
                outbox.push(at(step * 16), step);
            }
            let batch = outbox.batch(at(step * 16));
            match step {
                100..=160 => {}
                _ if step % 3 == 0 => held_back = Some(batch),
                _ => {
                    delivered.extend(inbox.accept(batch));
                    delivered.extend(held_back.clone().map(|old| inbox.accept(old)).unwrap_or_default());
                    outbox.acknowledge(inbox.ack());
                }
            }
        }
        assert_eq!(delivered, (0..300).collect::<Vec<_>>());
        assert!(outbox.is_empty());
    }

    #[test]
    fn items_that_outlive_an_outage_are_skipped_and_block_nothing() {
        let (mut outbox, mut inbox) = (Outbox::default(), Inbox::default());
        outbox.push(at(0), "stale");
        outbox.push(at(5000), "fresh");
        assert_eq!(inbox.accept(outbox.batch(at(5000))), ["fresh"]);
    }

    #[test]
    fn a_far_future_number_holds_no_memory_for_the_gap() {
        let mut inbox = Inbox::default();
        assert_eq!(inbox.accept(Batch { floor: u64::MAX - 1, items: vec![(0, 'a'), (9000, 'b')] }), ['a']);
        assert!(inbox.early.is_empty());
    }
}
