//! The packets in flight, in order of departure.

use std::{
    cmp::Ordering,
    collections::{BinaryHeap, VecDeque},
    time::Duration,
};

use super::slot::Slots;

/// Bounds the memory of one direction whatever its `limit`: 1 Gbit/s for two seconds.
const MOST_BYTES: usize = 256 << 20;
/// Charged to each packet for its bookkeeping, so that empty packets are bounded too.
const ENTRY_BYTES: usize = 128;

pub(crate) struct InFlight<P> {
    pub packet: P,
    pub bytes: usize,
    pub sent: Duration,
    pub due: Duration,
    /// Counts the packets accepted, and keeps those due at the same instant in order.
    pub number: u64,
}

pub(super) struct Queue<P> {
    waiting: BinaryHeap<InFlight<P>>,
    /// Packets whose time has come. Only the caller's lateness keeps them here, so `limit` ignores them.
    departed: VecDeque<InFlight<P>>,
    slots: Option<Slots>,
    /// No packet departs before the slots that held it were replaced.
    slots_since: Duration,
    bytes: usize,
}

impl<P> Queue<P> {
    pub fn new(slots: Option<Slots>) -> Queue<P> {
        let (waiting, departed) = Default::default();
        Queue { waiting, departed, slots, slots_since: Duration::ZERO, bytes: 0 }
    }

    pub fn set_slots(&mut self, now: Duration, slots: Option<Slots>) {
        self.advance(now);
        (self.slots, self.slots_since) = (slots, now);
    }

    pub fn len(&self) -> usize {
        self.waiting.len() + self.departed.len()
    }

    pub fn has_room(&mut self, now: Duration, limit: usize, bytes: usize) -> bool {
        self.advance(now);
        self.waiting.len() < limit && self.bytes + bytes + ENTRY_BYTES <= MOST_BYTES
    }

    /// Follows [`Queue::has_room`]. A packet that `overtakes` does not wait for a slot.
    pub fn push(&mut self, entry: InFlight<P>, overtakes: bool) {
        self.bytes += entry.bytes + ENTRY_BYTES;
        let now = entry.sent;
        if entry.due <= now && (overtakes || self.slots.is_none()) {
            self.departed.push_back(entry);
        } else {
            self.waiting.push(entry);
            self.request_slot(now);
        }
    }

    pub fn pop(&mut self, now: Duration) -> Option<InFlight<P>> {
        self.advance(now);
        let entry = self.departed.pop_front_if(|entry| entry.due <= now)?;
        self.bytes -= entry.bytes + ENTRY_BYTES;
        Some(entry)
    }

    pub fn next_due(&self) -> Option<Duration> {
        self.departed.front().map(|entry| entry.due).or_else(|| self.next_departure())
    }

    fn head_due(&self) -> Option<Duration> {
        self.waiting.peek().map(|entry| entry.due.max(self.slots_since))
    }

    fn next_departure(&self) -> Option<Duration> {
        self.head_due().map(|due| self.slots.as_ref().map_or(due, |slots| slots.departure(due)))
    }

    fn request_slot(&mut self, now: Duration) {
        if let (Some(due), Some(slots)) = (self.head_due(), &mut self.slots) {
            slots.request(now, due);
        }
    }

    /// Plays out every departure up to `now` at its own time, so that nothing depends on when it is called.
    fn advance(&mut self, now: Duration) {
        while let Some(departure) = self.next_departure().filter(|&departure| departure <= now)
            && let Some(entry) = self.waiting.pop()
        {
            if let Some(slots) = &mut self.slots {
                slots.spend(entry.due.max(self.slots_since), entry.bytes);
            }
            self.departed.push_back(InFlight { due: departure, ..entry });
            self.request_slot(departure);
        }
    }
}

/// Reversed, so that the heap's greatest entry is the first to leave.
impl<P> Ord for InFlight<P> {
    fn cmp(&self, other: &Self) -> Ordering {
        (other.due, other.number).cmp(&(self.due, self.number))
    }
}

impl<P> PartialOrd for InFlight<P> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<P> PartialEq for InFlight<P> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<P> Eq for InFlight<P> {}
