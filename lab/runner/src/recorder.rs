//! What one seat showed and did in a round, the same in real and virtual time.

use std::time::Duration;

use farshot_frontend::Event;
use farshot_legs::LegName;
use farshot_playout::Smoothness;
use farshot_protocol::median::median;
use farshot_protocol::time::{Time, millis};
use farshot_thin_client::{FrameRecord, Peer, Shown, ThinClient};
use farshot_transport::stream::ClientStats;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Over an hour and a half at 60 fps, which still fits one message.
const MOST_FRAMES: usize = 350_000;
/// A 1000 Hz mouse that moves for a quarter of an hour.
const MOST_INPUTS: usize = 1_000_000;
/// The longest that a seat's loop sleeps, whatever its client asks.
pub const LONGEST_SLEEP: Duration = Duration::from_millis(100);
/// A turn of the loop may run this late without having stalled: it may have drawn, and waited for a refresh.
const SLACK: Duration = Duration::from_millis(50);

/// A row of `inputs`.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub time_ms: f64,
    pub frame: Option<u64>,
    pub input: String,
    pub down: Option<bool>,
    pub dx: Option<i32>,
    pub dy: Option<i32>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Recording {
    /// Rows of `frames`.
    pub frames: Vec<Value>,
    pub inputs: Vec<Input>,
    /// Whether there were more of either than are kept.
    pub overflowed: bool,
    pub fps: f64,
    pub interrupt_ms_per_s: f64,
    /// The mean capture-to-present time above its minimum.
    pub delay: Duration,
    /// The median, which the burst that follows a link's stall does not move.
    pub decode_ms: Option<f64>,
    /// The share of the round for which the seat's own loop was overdue.
    pub stall_percent: f64,
    /// The mean measured round trip of each leg, in the order of [`LegName`].
    pub round_trips_ms: [Option<f64>; 4],
    pub received: Option<Received>,
}

/// What only a real stream has.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Received {
    pub decoder: String,
    pub packet_loss_percent: f64,
    pub repaired_by_fec: u64,
    pub repaired_by_nack: u64,
    pub frames_lost: u64,
}

impl Received {
    pub fn between(before: &ClientStats, after: &ClientStats, decoder: &str) -> Self {
        let (packets, lost) = (after.packets - before.packets, after.lost - before.lost);
        Self {
            decoder: decoder.into(),
            packet_loss_percent: 100.0 * ClientStats { packets, lost, ..*after }.loss(),
            repaired_by_fec: after.repaired_by_fec - before.repaired_by_fec,
            repaired_by_nack: after.repaired_by_nack - before.repaired_by_nack,
            frames_lost: after.frames_lost - before.frames_lost,
        }
    }
}

pub fn clock_ms(time: Time) -> f64 {
    millis(time.since(Time::ZERO))
}

pub fn median_decode_ms(frames: &[FrameRecord]) -> Option<f64> {
    median(frames.iter().filter_map(|frame| Some(frame.decoded_ms? - frame.arrived_ms?)))
}

pub struct Recorder {
    smoothness: Smoothness,
    frames: Vec<FrameRecord>,
    inputs: Vec<Input>,
    overflowed: bool,
    /// Each leg's sum and count.
    round_trips: [(Duration, u32); 4],
    start: Time,
    /// When the seat's loop means to take its next turn. In virtual time there is no loop.
    deadline: Option<Time>,
    stalled: Duration,
}

impl Recorder {
    pub fn new(start: Time, frame_period: Duration) -> Self {
        let (frames, inputs, overflowed, round_trips, deadline, stalled) = Default::default();
        let smoothness = Smoothness::new(start, frame_period);
        Self { smoothness, frames, inputs, overflowed, round_trips, start, deadline, stalled }
    }

    /// The seat's loop took a turn `at` this time, and wants the next by `due`. It sets these deadlines itself, so
    /// a silent link never makes it late.
    pub fn turn(&mut self, at: Time, due: Time) {
        let late =
            self.deadline.replace(due.clamp(at, at + LONGEST_SLEEP)).map(|deadline| at.since(deadline));
        self.stalled += late.filter(|late| *late > SLACK).unwrap_or_default();
    }

    pub fn input(&mut self, now: Time, event: &Event) {
        let (input, down, dx, dy) = match *event {
            Event::Mouse { dx, dy } => ("Mouse".into(), None, Some(dx), Some(dy)),
            Event::Button(button, down) => (format!("{button:?}"), Some(down), None, None),
            Event::Key(code, down) => (format!("Key {code}"), Some(down), None, None),
            Event::Wheel(steps) => ("Wheel".into(), None, None, Some(steps.saturating_neg())),
            Event::ReleaseAll => ("All".into(), Some(false), None, None),
            _ => return,
        };
        let input = Input { time_ms: clock_ms(now), frame: None, input, down, dx, dy };
        self.overflowed |= !keep(&mut self.inputs, input, MOST_INPUTS);
    }

    pub fn frame(&mut self, record: FrameRecord) {
        self.overflowed |= !keep(&mut self.frames, record, MOST_FRAMES);
    }

    pub fn presented(&mut self, captured: Time, at: Time, waited: Duration) {
        self.smoothness.record(captured, at, waited);
    }

    pub fn round_trip(&mut self, leg: LegName, measured: Option<Duration>) {
        let (sum, count) = &mut self.round_trips[leg as usize];
        (*sum, *count) = (*sum + measured.unwrap_or_default(), *count + u32::from(measured.is_some()));
    }

    /// A thin client has presented a picture.
    pub fn shown<P>(&mut self, shown: &Shown, client: &ThinClient<P>) {
        if let Some((captured, waited)) = shown.new_frame {
            self.presented(captured, shown.at, waited);
            self.round_trip(LegName::TcCs, client.rtt(Peer::Host));
            self.round_trip(LegName::CsGs, client.host_to_server_rtt());
            self.round_trip(LegName::TcGs, client.rtt(Peer::Server));
        }
    }

    /// The round so far, in a few words.
    pub fn health(&self, now: Time) -> String {
        let picture = self.smoothness.summary(now);
        format!("{:.0} fps, {:.0} ms/s", picture.fps, picture.interrupt_magnitude)
    }

    pub fn finish(mut self, end: Time) -> Recording {
        self.turn(end, end);
        let length = end.since(self.start).max(SLACK);
        let presented: Vec<_> =
            self.frames.iter().filter_map(|record| Some((record.presented_ms?, record.frame))).collect();
        for input in &mut self.inputs {
            let so_far = presented.partition_point(|(at, _)| *at <= input.time_ms);
            input.frame = presented[..so_far].last().map(|(_, frame)| *frame);
        }
        let picture = self.smoothness.summary(end);
        Recording {
            frames: self.frames.iter().filter_map(|record| serde_json::to_value(record).ok()).collect(),
            inputs: self.inputs,
            overflowed: self.overflowed,
            fps: picture.fps,
            interrupt_ms_per_s: picture.interrupt_magnitude,
            delay: picture.delay,
            decode_ms: median_decode_ms(&self.frames),
            stall_percent: 100.0 * self.stalled.div_duration_f64(length),
            round_trips_ms: self.round_trips.map(|(sum, count)| sum.checked_div(count).map(millis)),
            received: None,
        }
    }
}

/// Returns whether there was room.
fn keep<T>(kept: &mut Vec<T>, item: T, most: usize) -> bool {
    let has_room = kept.len() < most;
    kept.extend(has_room.then_some(item));
    has_room
}
