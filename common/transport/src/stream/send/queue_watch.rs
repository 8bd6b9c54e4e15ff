//! Tells a queue at the bottleneck from jitter, stalls and a longer path.
//!
//! All four raise the one-way delay. But jitter and stalls let some packets through on time, so only the
//! *floor* counts: the least delay of the last 100 ms. And a longer path raises the floor once, where a
//! queue keeps it moving.

use std::collections::VecDeque;
use std::time::Duration;

use farshot_protocol::time::{Time, micros};

use super::ledger::Arrival;

const FLOOR_WINDOW: Duration = Duration::from_millis(100);
/// Long enough to span the bursts of a cellular link, and short enough to follow its rate.
const RATE_WINDOW: Duration = Duration::from_millis(400);
const MAX_RECENT: usize = 8192;
/// A floor this far above the base stands. It is raised at low frame rates, since the freshest packet
/// after a stall can be a frame period old.
const STANDING: Duration = Duration::from_millis(25);
/// A change in the floor that is more than noise.
const MOVEMENT: Duration = Duration::from_millis(15);
const NOISE_MEMORY: Duration = Duration::from_secs(2);
const MAX_NOISE: Duration = Duration::from_millis(50);
/// The base falls towards a lower floor with this time constant, so that one lucky packet does not set it.
const BASE_FALL: Duration = Duration::from_secs(1);
/// Seconds per second by which the base rises otherwise. It is ten times the drift between poor clocks.
const BASE_RISE: f64 = 0.001;
/// In bit/s. It bounds how long a forecast can skip frames on one poor measurement.
const MIN_CAPACITY: f64 = 50_000.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Queue {
    Absent,
    Growing,
    /// The floor is high, and has neither grown nor drained for this long.
    Level(Duration),
}

struct Episode {
    /// The floor when it last moved, and when that was.
    mark: Duration,
    marked: Time,
    has_moved: bool,
}

#[derive(Default)]
pub(super) struct QueueWatch {
    recent: VecDeque<Arrival>,
    /// The delay of an empty link, in microseconds. It includes the offset between the two clocks.
    base: Option<i64>,
    standing: Duration,
    /// The sum of the floor's recent falls, apart from a queue's draining. Jitter makes many.
    falls: Duration,
    updated: Time,
    episode: Option<Episode>,
}

fn delay(packet: &Arrival) -> i64 {
    packet.arrival.micros_after(packet.departure)
}

impl QueueWatch {
    /// `backed_off` says that the rate has just been lowered, so that a falling floor is to be expected.
    pub(super) fn update(
        &mut self,
        now: Time,
        arrivals: &[Arrival],
        frame_period: Duration,
        backed_off: bool,
    ) -> Queue {
        self.recent.extend(arrivals);
        let within_rate_window = self.latest(RATE_WINDOW).count().min(MAX_RECENT);
        self.recent.drain(..self.recent.len() - within_rate_window);
        let Some(floor) = self.latest(FLOOR_WINDOW).map(delay).min() else { return Queue::Absent };

        let elapsed = now.since(std::mem::replace(&mut self.updated, now)).min(BASE_FALL);
        let base = self.base.get_or_insert(floor);
        *base += match floor - *base {
            below @ ..0 => (below as f64 * elapsed.div_duration_f64(BASE_FALL)) as i64,
            above => above.min(micros(elapsed.mul_f64(BASE_RISE))),
        };
        let standing = self.above_base(floor);
        let fall = std::mem::replace(&mut self.standing, standing).saturating_sub(standing);
        self.falls = self.falls.mul_f64((-elapsed.div_duration_f64(NOISE_MEMORY)).exp());
        if !backed_off && !self.is_queue() {
            self.falls += fall.min(MOVEMENT);
        }
        let noise = self.noise();

        if standing <= STANDING.max(frame_period * 3 / 2) + noise {
            self.episode = None;
            return Queue::Absent;
        }
        let episode = self.episode.get_or_insert(Episode { mark: standing, marked: now, has_moved: false });
        let is_growing = standing > episode.mark + MOVEMENT;
        if standing.abs_diff(episode.mark) > MOVEMENT {
            *episode = Episode { mark: standing, marked: now, has_moved: true };
        }
        if is_growing { Queue::Growing } else { Queue::Level(now.since(episode.marked)) }
    }

    /// Takes the present floor as the delay of an empty link.
    pub(super) fn rebase(&mut self) {
        self.base = self.base.map(|base| base + micros(self.standing));
        (self.standing, self.episode) = (Duration::ZERO, None);
    }

    /// How far the floor may wander without meaning anything.
    pub(super) fn noise(&self) -> Duration {
        (self.falls / 4).min(MAX_NOISE)
    }

    /// The share of the last while in which the bottleneck had a packet to serve.
    pub(super) fn busy_share(&self) -> f64 {
        let served = self.recent.iter().zip(self.recent.iter().skip(1)).map(|(earlier, packet)| {
            packet.arrival.since(earlier.arrival).min(self.above_base(delay(packet)))
        });
        served.sum::<Duration>().div_duration_f64(RATE_WINDOW)
    }

    pub(super) fn standing(&self) -> Duration {
        self.standing
    }

    /// Bits per second that arrived lately.
    pub(super) fn delivered(&self) -> Option<f64> {
        rate(self.latest(RATE_WINDOW))
    }

    /// Bits per second that arrived while the bottleneck was busy, which is all that it can carry.
    pub(super) fn capacity(&self) -> Option<f64> {
        rate(self.latest(RATE_WINDOW).take_while(|packet| self.above_base(delay(packet)) > MOVEMENT))
    }

    /// How long a packet sent `now` would wait, if the bottleneck works through `in_flight` at its
    /// capacity. Feedback alone would report an empty queue a whole round trip late.
    pub(super) fn forecast(&self, now: Time, in_flight: impl Iterator<Item = (Time, usize)>) -> Duration {
        let Some((last, capacity)) = self.recent.back().filter(|_| self.is_queue()).zip(self.capacity())
        else {
            return Duration::ZERO;
        };
        let busy_until = last.departure + self.above_base(delay(last));
        let busy_until = in_flight.fold(busy_until, |busy_until, (departure, bytes)| {
            busy_until.max(departure)
                + Duration::from_secs_f64(8.0 * bytes as f64 / capacity.max(MIN_CAPACITY))
        });
        busy_until.since(now)
    }

    fn is_queue(&self) -> bool {
        self.episode.as_ref().is_some_and(|episode| episode.has_moved)
    }

    fn above_base(&self, delay: i64) -> Duration {
        Time::from_micros(delay).since(Time::from_micros(self.base.unwrap_or(delay)))
    }

    /// The arrivals that span `window`, newest first: those within it and the one before them.
    fn latest(&self, window: Duration) -> impl Iterator<Item = &Arrival> {
        let start = self.recent.back().map_or(Time::ZERO, |newest| newest.arrival - window);
        let within = self.recent.iter().rev().take_while(|packet| packet.arrival > start).count();
        self.recent.iter().rev().take(within + 1)
    }
}

fn rate<'a>(mut newest_first: impl Iterator<Item = &'a Arrival>) -> Option<f64> {
    let newest = newest_first.next()?;
    // The oldest packet only starts the clock.
    let (oldest, bytes) =
        newest_first.fold((newest, 0), |(later, bytes), packet| (packet, bytes + later.bytes));
    let span = newest.arrival.since(oldest.arrival);
    (span >= FLOOR_WINDOW / 2).then(|| 8.0 * bytes as f64 / span.as_secs_f64())
}
