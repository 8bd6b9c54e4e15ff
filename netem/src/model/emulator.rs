//! One direction of a link. A packet meets, in this order: duplication, outages, loss, the queue limit,
//! corruption, stalls, the capacity trace, delay (unless it is reordered), the rate, and slots.

use std::time::Duration;

use super::{
    Distribution, Stats,
    loss::LossState,
    queue::{InFlight, Queue},
    random::{Draws, derive_seed},
    schedule::StallTimes,
    slot::Slots,
};
use crate::{Link, trace::CapacityCursor};

/// tc's default, which counts the packets being delayed as well as those waiting for the rate.
const DEFAULT_LIMIT: usize = 1000;

/// Applies a [`Link`] to packets. Time is a `Duration` since any start. The same seed and the same sends
/// give the same deliveries, however often it is polled.
pub struct Emulator<P> {
    link: Link,
    progress: Progress,
    queue: Queue<P>,
    seed: u64,
    link_changes: u64,
    /// Time zero of traces, stalls and outages.
    started: Option<Duration>,
    latest_send: Duration,
    latest_due: Duration,
    accepted: u64,
    highest_delivered: u64,
    stats: Stats,
}

/// Where a link has got to. Each impairment has random numbers of its own, so that adding one leaves the
/// others' sequences alone.
struct Progress {
    delay: Draws,
    loss: Draws,
    duplicate: Draws,
    corrupt: Draws,
    reorder: Draws,
    loss_state: LossState,
    since_reordered: u64,
    stalls: Option<StallTimes>,
    capacity: CapacityCursor,
    traced_packets: u64,
    asked_loss: f64,
    asked_delay: Duration,
}

impl Progress {
    fn new(link: &Link, seed: u64) -> (Progress, Option<Slots>) {
        let seed = link.seed.unwrap_or(seed);
        let seed = link.direction.map_or(seed, |direction| direction.seed(seed));
        let [delay, loss, duplicate, corrupt, reorder, stalls, slots] =
            std::array::from_fn(|stream| derive_seed(seed, stream as u64));
        let progress = Progress {
            delay: Draws::new(delay),
            loss: Draws::new(loss),
            duplicate: Draws::new(duplicate),
            corrupt: Draws::new(corrupt),
            reorder: Draws::new(reorder),
            loss_state: LossState::Good,
            since_reordered: 0,
            stalls: link.stalls.map(|asked| StallTimes::new(asked, stalls)),
            capacity: CapacityCursor::default(),
            traced_packets: 0,
            asked_loss: link.loss.map_or(0.0, |loss| loss.mean()),
            asked_delay: link.base_delay(),
        };
        (progress, link.slot.clone().map(|slot| Slots::new(slot, slots)))
    }
}

impl<P: AsMut<[u8]> + Clone> Emulator<P> {
    /// A `seed` word in the link wins over `seed`.
    pub fn new(link: Link, seed: u64) -> Emulator<P> {
        let (progress, slots) = Progress::new(&link, seed);
        Emulator {
            link,
            progress,
            queue: Queue::new(slots),
            seed,
            link_changes: 0,
            started: None,
            latest_send: Duration::ZERO,
            latest_due: Duration::ZERO,
            accepted: 0,
            highest_delivered: 0,
            stats: Stats::default(),
        }
    }

    pub fn link(&self) -> &Link {
        &self.link
    }

    /// Starts traces, stalls and outages unless they have started. The first `send` does this too. Call it
    /// on both directions at the first packet of either, so that their outages coincide.
    pub fn start(&mut self, now: Duration) {
        self.started.get_or_insert(now);
    }

    /// Packets in flight keep the times they were given. Traces and schedules start afresh.
    pub fn set_link(&mut self, now: Duration, link: Link) {
        self.link_changes += 1;
        let (progress, slots) = Progress::new(&link, derive_seed(!self.seed, self.link_changes));
        self.queue.set_slots(now, slots);
        (self.link, self.progress) = (link, progress);
        self.started = self.started.and(Some(now));
    }

    /// A time earlier than the last send's counts as that time.
    pub fn send(&mut self, now: Duration, packet: P) {
        let now = now.max(self.latest_send);
        self.latest_send = now;
        self.stats.offered += 1;
        if self.progress.duplicate.happens(self.link.duplicate) {
            self.stats.duplicated += 1;
            self.admit(now, packet.clone());
        }
        self.admit(now, packet);
    }

    /// The next packet that is due by `now`. Call it until it gives `None`.
    pub fn poll(&mut self, now: Duration) -> Option<P> {
        self.poll_with_delay(now).map(|(packet, _)| packet)
    }

    /// Also gives the delay that the link meant the packet to have.
    pub(crate) fn poll_with_delay(&mut self, now: Duration) -> Option<(P, Duration)> {
        let entry = self.queue.pop(now)?;
        let delay = entry.due - entry.sent;
        self.stats.delivered += 1;
        self.stats.delivered_bytes += entry.bytes as u64;
        self.stats.delay.add(delay);
        self.stats.reordered += u64::from(entry.number < self.highest_delivered);
        self.highest_delivered = self.highest_delivered.max(entry.number);
        Some((entry.packet, delay))
    }

    /// The earliest time at which `poll` gives a packet, if nothing more is sent.
    pub fn next_due(&self) -> Option<Duration> {
        self.queue.next_due()
    }

    /// Starts the counts afresh, as if the packets in flight had just been offered.
    pub fn reset_stats(&mut self) {
        let in_flight = self.queue.len();
        let asked_delay = self.progress.asked_delay.mul_f64(in_flight as f64);
        self.stats = Stats { offered: in_flight as u64, asked_delay, ..Stats::default() };
    }

    pub fn stats(&self) -> Stats {
        Stats { in_flight: self.queue.len() as u64, ..self.stats }
    }

    fn admit(&mut self, now: Duration, mut packet: P) {
        let started = *self.started.get_or_insert(now);
        let (link, progress, stats) = (&self.link, &mut self.progress, &mut self.stats);
        if link.outages.iter().any(|outage| outage.covers(now.saturating_sub(started))) {
            stats.drops.outage += 1;
            return;
        }
        stats.loss_trials += 1;
        stats.asked_losses += progress.asked_loss;
        if link.loss.is_some_and(|loss| loss.strikes(&mut progress.loss_state, &mut progress.loss)) {
            stats.drops.loss += 1;
            return;
        }
        let payload = packet.as_mut();
        let bytes = payload.len();
        if !self.queue.has_room(now, link.limit.unwrap_or(DEFAULT_LIMIT), bytes) {
            stats.drops.limit += 1;
            return;
        }
        if progress.corrupt.happens(link.corrupt) && bytes > 0 {
            let bit = (progress.corrupt.independent() * (bytes * 8) as f64) as usize;
            payload[bit / 8] ^= 1 << (bit % 8);
            stats.corrupted += 1;
        }
        stats.asked_delay += progress.asked_delay;

        let released = self.pass_bottleneck(now, started, bytes);
        let overtakes = self.overtakes();
        let due = if overtakes { released } else { self.pass_delay(released, started, bytes) };
        self.latest_due = self.latest_due.max(due);
        self.accepted += 1;
        self.queue.push(InFlight { packet, bytes, sent: now, due, number: self.accepted }, overtakes);
    }

    /// When stalls and the capacity trace let the packet go.
    fn pass_bottleneck(&mut self, mut time: Duration, started: Duration, bytes: usize) -> Duration {
        if let Some(stalls) = &mut self.progress.stalls {
            let hold = stalls.hold(time.saturating_sub(started));
            self.stats.stalled += u64::from(!hold.is_zero());
            time += hold;
        }
        if let Some(capacity) = &self.link.capacity {
            time =
                started + capacity.deliver(&mut self.progress.capacity, time.saturating_sub(started), bytes);
        }
        time
    }

    /// Whether `reorder` spares this packet its delay. At least `gap - 1` delayed packets come between two.
    fn overtakes(&mut self) -> bool {
        let progress = &mut self.progress;
        progress.since_reordered += 1;
        let overtakes =
            progress.since_reordered >= self.link.gap && progress.reorder.happens(self.link.reorder);
        if overtakes {
            progress.since_reordered = 0;
        }
        overtakes
    }

    fn pass_delay(&mut self, time: Duration, started: Duration, bytes: usize) -> Duration {
        let (link, progress) = (&self.link, &mut self.progress);
        let mut due = time;
        if let Some(delay) = &link.delay {
            due +=
                delay.draw(link.distribution.as_ref().unwrap_or(&Distribution::Uniform), &mut progress.delay);
        }
        if let Some(trace) = &link.trace {
            due += trace.delay(time.saturating_sub(started), progress.traced_packets);
            progress.traced_packets += 1;
        }
        let rate = link.rate.filter(|rate| rate.bits_per_second > 0.0);
        if link.ordered || link.trace.is_some() || rate.is_some() {
            due = due.max(self.latest_due);
        }
        due + rate.map_or(Duration::ZERO, |rate| rate.serialisation_time(bytes))
    }
}
