//! Frame rate, interrupt magnitude, delay and predicted QoE.

use std::time::Duration;

use farshot_protocol::time::{Time, millis};

use crate::drift::{Baseline, Point};

/// The first-person trend lines of Darcy, O'Connor and Zhang, *Latency and Jitter in Cloud Game
/// Streaming*. Adding the two slopes is Farshot's assumption.
const UNIMPAIRED_QOE: f64 = 4.06;
const QOE_PER_MS_OF_DELAY: f64 = 0.009495;
const QOE_PER_MS_PER_S_OF_INTERRUPTS: f64 = 0.005301;

/// The rating, from 1 to 5, that a model predicts. `added_delay` is the links' added round trip plus
/// [`Summary::delay`], and `interrupt_magnitude` is in ms/s.
pub fn predicted_qoe(added_delay: Duration, interrupt_magnitude: f64) -> f64 {
    (UNIMPAIRED_QOE - qoe_lost(millis(added_delay), interrupt_magnitude)).clamp(1.0, 5.0)
}

/// Unlike the rating, this still ranks outcomes that are off the bottom of the scale.
pub(crate) fn qoe_lost(delay_ms: f64, interrupt_magnitude: f64) -> f64 {
    QOE_PER_MS_OF_DELAY * delay_ms + QOE_PER_MS_PER_S_OF_INTERRUPTS * interrupt_magnitude
}

/// The part of a gap between presented frames that counts as an interrupt.
pub(crate) fn interrupt(gap: Duration, frame_period: Duration) -> Duration {
    gap.saturating_sub(frame_period.saturating_mul(2))
}

/// The measures of one stretch of time. All are zero if it has no length.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Summary {
    /// New frames presented.
    pub frames: u64,
    pub fps: f64,
    /// The excess of the gaps between frames over two frame periods, in ms/s.
    pub interrupt_magnitude: f64,
    /// The mean capture-to-present time above its minimum: that of the quickest frame, had it not waited.
    pub delay: Duration,
    /// The mean wait in the buffer, which is part of `delay`.
    pub waited: Duration,
}

impl Summary {
    /// The predicted QoE over links that add `round_trip`.
    pub fn predicted_qoe(&self, round_trip: Duration) -> f64 {
        predicted_qoe(round_trip.saturating_add(self.delay), self.interrupt_magnitude)
    }
}

/// Measures a run of presented frames in constant memory.
#[derive(Clone, Debug)]
pub struct Smoothness {
    frame_period: Duration,
    start: Time,
    last_presented: Time,
    frames: u64,
    interrupts: Duration,
    waited: Duration,
    /// Transits are kept relative to the first, so that the clocks' offset costs no precision.
    first_transit: Option<i64>,
    total: Point,
    baseline: Baseline,
}

impl Smoothness {
    /// Measures from `start`. The wait for the first frame is a gap like any other.
    pub fn new(start: Time, frame_period: Duration) -> Self {
        Self {
            frame_period,
            start,
            last_presented: start,
            frames: 0,
            interrupts: Duration::ZERO,
            waited: Duration::ZERO,
            first_transit: None,
            total: Point { time: 0.0, transit: 0.0 },
            baseline: Baseline::new(),
        }
    }

    /// Counts a new frame. `captured` is on the sender's clock, and `waited` is its time in the buffer.
    ///
    /// Without `waited`, a buffer that held every frame for a second would seem to add no delay.
    pub fn record(&mut self, captured: Time, presented: Time, waited: Duration) {
        self.interrupts = self.interrupts_until(presented);
        self.last_presented = self.last_presented.max(presented);
        self.frames += 1;
        self.waited = self.waited.saturating_add(waited);

        let transit = (presented - waited).micros_after(captured);
        let transit = transit.saturating_sub(*self.first_transit.get_or_insert(transit));
        let point =
            Point { time: self.last_presented.micros_after(self.start) as f64, transit: transit as f64 };
        self.total.time += point.time;
        self.total.transit += point.transit;
        self.baseline.observe(point);
    }

    /// The measures from the start until `end`, including a stall that is still open then.
    pub fn summary(&self, end: Time) -> Summary {
        let seconds = end.since(self.start).as_secs_f64();
        if seconds == 0.0 {
            return Summary::default();
        }
        let frames = self.frames.max(1) as f64;
        let in_transit = self.total.transit / frames - self.baseline.at(self.total.time / frames);
        let waited = Duration::from_micros((self.waited.as_micros() as f64 / frames).round() as u64);
        Summary {
            frames: self.frames,
            fps: self.frames as f64 / seconds,
            interrupt_magnitude: millis(self.interrupts_until(end)) / seconds,
            delay: waited.saturating_add(Duration::from_micros(in_transit.max(0.0).round() as u64)),
            waited,
        }
    }

    fn interrupts_until(&self, time: Time) -> Duration {
        self.interrupts.saturating_add(interrupt(time.since(self.last_presented), self.frame_period))
    }
}
