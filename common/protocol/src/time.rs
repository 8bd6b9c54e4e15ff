//! Time on a machine's clock, time in the game world, and the counters that must not be mixed up.

use std::ops::{Add, AddAssign, Sub};
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// A reading of one role's clock, in microseconds from an arbitrary start.
///
/// Readings from different roles compare only through a measured offset. Peers supply readings, so all
/// arithmetic saturates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Time(i64);

impl Time {
    pub const ZERO: Self = Self(0);

    pub const fn from_micros(micros: i64) -> Self {
        Self(micros)
    }

    pub const fn micros(self) -> i64 {
        self.0
    }

    /// How long after `earlier` this is, or zero if it is not after it.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_micros(self.micros_after(earlier).max(0).unsigned_abs())
    }

    pub fn micros_after(self, other: Self) -> i64 {
        self.0.saturating_sub(other.0)
    }

    pub fn shifted(self, micros: i64) -> Self {
        Self(self.0.saturating_add(micros))
    }
}

/// Whole microseconds in `duration`, saturating.
pub fn micros(duration: Duration) -> i64 {
    i64::try_from(duration.as_micros()).unwrap_or(i64::MAX)
}

/// `duration` in milliseconds, the unit of every figure that Farshot reports.
pub fn millis(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1e3
}

impl Add<Duration> for Time {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        self.shifted(micros(duration))
    }
}

impl AddAssign<Duration> for Time {
    fn add_assign(&mut self, duration: Duration) {
        *self = *self + duration;
    }
}

impl Sub<Duration> for Time {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        self.shifted(-micros(duration))
    }
}

macro_rules! counter {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub u64);

        impl $name {
            #[must_use]
            pub fn next(self) -> Self {
                Self(self.0.saturating_add(1))
            }

            /// How many steps after `earlier` this is, or zero if it is not after it.
            pub fn since(self, earlier: Self) -> u64 {
                self.0.saturating_sub(earlier.0)
            }
        }
    };
}

counter!(
    /// One step of the server's simulation. 64 bits never wrap.
    Tick
);
counter!(
    /// One rendered frame of one game, counted from 1.
    FrameId
);
counter!(
    /// One tick's worth of a player's movement, counted from 1.
    CommandId
);
counter!(
    /// One trigger sample of one thin client, counted from 1.
    SampleId
);

/// A moment in the game world: a tick and a fraction of the next, in fixed point so that it stays exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct WorldTime(i64);

impl WorldTime {
    const FRACTION_BITS: u32 = 16;

    pub fn tick(self) -> Tick {
        Tick(self.0.max(0).unsigned_abs() >> Self::FRACTION_BITS)
    }

    /// How far this is from `from` to `to`, from 0 to 1.
    pub fn fraction_between(self, from: Tick, to: Tick) -> f32 {
        let (from, to) = (Self::from(from).0, Self::from(to).0);
        if to <= from {
            return 0.0;
        }
        (self.0.clamp(from, to) - from) as f32 / (to - from) as f32
    }
}

impl From<Tick> for WorldTime {
    fn from(tick: Tick) -> Self {
        Self(i64::try_from(tick.0).unwrap_or(i64::MAX).saturating_mul(1 << Self::FRACTION_BITS))
    }
}

/// Server ticks per second, which converts between world time and durations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TickRate(pub std::num::NonZeroU16);

impl TickRate {
    pub fn hertz(self) -> u32 {
        self.0.get().into()
    }

    pub fn period(self) -> Duration {
        Duration::from_secs(1) / self.hertz()
    }

    /// The nearest whole number of ticks in `duration`.
    pub fn ticks(self, duration: Duration) -> u64 {
        (duration.as_secs_f64() * f64::from(self.hertz())).round() as u64
    }

    fn steps_per_second(self) -> i128 {
        i128::from(self.hertz()) << WorldTime::FRACTION_BITS
    }

    pub fn shift(self, time: WorldTime, micros: i64) -> WorldTime {
        let steps = i128::from(micros) * self.steps_per_second() / 1_000_000;
        WorldTime(saturate(i128::from(time.0) + steps))
    }

    pub fn rewind(self, time: WorldTime, by: Duration) -> WorldTime {
        self.shift(time, -micros(by))
    }

    /// `later` minus `earlier`, in microseconds.
    pub fn micros_between(self, earlier: WorldTime, later: WorldTime) -> i64 {
        saturate((i128::from(later.0) - i128::from(earlier.0)) * 1_000_000 / self.steps_per_second())
    }
}

fn saturate(value: i128) -> i64 {
    value.clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

/// Deadlines at a fixed rate. Each is computed from the start, so rounding and lateness never accumulate.
#[derive(Clone, Copy, Debug)]
pub struct Metronome {
    start: Time,
    hertz: u32,
    beats: u64,
}

impl Metronome {
    /// The first beat is due at `start`.
    pub fn new(start: Time, hertz: u32) -> Self {
        Self { start, hertz: hertz.max(1), beats: 0 }
    }

    /// Takes effect after the next beat.
    pub fn set_hertz(&mut self, hertz: u32) {
        if hertz != self.hertz {
            *self = Self::new(self.due(), hertz);
        }
    }

    pub fn due(&self) -> Time {
        self.start + Duration::from_micros(self.beats * 1_000_000 / u64::from(self.hertz))
    }

    /// Takes the oldest beat that is due and returns its deadline. Beats more than `backlog` periods old
    /// are skipped, so a process that was stopped does not race to catch up.
    pub fn take(&mut self, now: Time, backlog: u64) -> Option<Time> {
        if now < self.due() {
            return None;
        }
        let newest = now.micros_after(self.start).unsigned_abs() * u64::from(self.hertz) / 1_000_000;
        self.beats = self.beats.max(newest.saturating_sub(backlog));
        let deadline = self.due();
        self.beats += 1;
        Some(deadline)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIXTY: TickRate = TickRate(std::num::NonZeroU16::new(60).unwrap());

    #[test]
    fn late_wake_ups_do_not_slow_the_beat() {
        let mut metronome = Metronome::new(Time::ZERO, 60);
        for _ in 0..36_000 {
            metronome.take(metronome.due() + Duration::from_millis(3), 0).unwrap();
        }
        assert_eq!(metronome.due(), Time::ZERO + Duration::from_secs(600));
    }

    #[test]
    fn a_long_stop_leaves_only_the_allowed_backlog() {
        let mut metronome = Metronome::new(Time::ZERO, 60);
        let now = Time::ZERO + Duration::from_secs(5);
        assert_eq!(std::iter::from_fn(|| metronome.take(now, 3)).count(), 4);
    }

    #[test]
    fn world_time_stays_exact_after_a_year() {
        let tick = Tick(60 * 86_400 * 365 * 3);
        let time = SIXTY.shift(tick.into(), 25_000);
        assert_eq!(time.tick(), tick.next());
        assert_eq!(time.fraction_between(tick, Tick(tick.0 + 2)), 0.75);
        assert_eq!(SIXTY.micros_between(tick.into(), time), 25_000);
    }
}
