//! A host, a link, a real playout buffer and a device, each on a clock of its own, in virtual time.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use farshot_playout::{Buffer, NAMES, Out, Settings};
use farshot_protocol::sound::SoundTime;
use farshot_protocol::time::{Metronome, Time};

use super::reel::Chunk;
use super::schedule::Showing;
use super::soundtrack::{BLOCK, Soundtrack};
use crate::opus::{OPUS_FRAME, SoundEncoder};

const LATENCY: Duration = Duration::from_millis(20);
const LINK: Duration = Duration::from_millis(25);
const DECODING: Duration = Duration::from_millis(3);
/// The host's clock starts five seconds before its count of samples wraps.
const HOST_START: Time = Time::from_micros(89_473_485_333);
/// Each sample says which millisecond it was due in: the remainder on the left, and the rest on the right.
const LAP: i64 = 10_000;

#[derive(Clone, Copy)]
struct Scenario {
    policy: &'static str,
    buffer_ms: u64,
    seconds: i64,
    /// By how many millionths the host's clock runs fast. The device's runs as much slow.
    ppm: f64,
    /// The link holds everything back for this long, every two seconds.
    stall_ms: i64,
    /// Of every 60 frames, this many are not sent. Their sound is.
    dropped: u64,
    /// How many blocks the device asks for at once.
    burst: usize,
}

const CLEAN: Scenario =
    Scenario { policy: "none", buffer_ms: 50, seconds: 12, ppm: 0.0, stall_ms: 0, dropped: 0, burst: 1 };

#[derive(Default)]
struct Run {
    /// When each frame was presented and each audible block ended, with the host's millisecond that it held.
    seen: Vec<(Time, i64)>,
    heard: Vec<(Time, i64)>,
}

fn stamped(samples: Range<i64>) -> Chunk {
    Chunk::Samples(
        samples.flat_map(|at| [(at / 48 % LAP) as i16, (100 * (1 + at / 48 / LAP)) as i16]).collect(),
    )
}

fn run(scenario: Scenario) -> Run {
    let Scenario { policy, buffer_ms, seconds, ppm, stall_ms, dropped, burst } = scenario;
    let frame_period = Duration::from_secs(1) / 60;
    let mut buffer = Buffer::new(&Settings {
        policy: policy.into(),
        frame_period,
        buffer: Duration::from_millis(buffer_ms),
        correction: false,
        monitor_threshold: 600,
        monitor_decay: 2.0,
    });
    let (mut soundtrack, mut run) = (Soundtrack::default(), Run::default());
    let (mut frames, mut frame, mut sent, mut blocks) = (Metronome::new(HOST_START, 60), 0, 0, 0);
    let (mut sounds, mut pictures, mut shown) = (VecDeque::new(), VecDeque::new(), None);
    for now in (0..1000 * seconds).map(|millis| Time::from_micros(1000 * millis)) {
        if let Some(due) =
            frames.take(HOST_START.shifted((now.micros() as f64 * (1.0 + ppm / 1e6)) as i64), 0)
        {
            frame += 1;
            let held = (stall_ms - now.micros() / 1000 % 2000).max(0);
            let arrives = (now + LINK).shifted(1000 * held);
            let whole = 800 * frame as i64 / OPUS_FRAME as i64 * OPUS_FRAME as i64;
            sounds.push_back((arrives, std::mem::replace(&mut sent, whole)..whole));
            pictures.extend((frame % 60 >= dropped).then_some((arrives + DECODING, due)));
        }
        while let Some((_, samples)) = sounds.pop_front_if(|(arrives, _)| *arrives <= now) {
            soundtrack.push(now, SoundTime::from(HOST_START).shifted(samples.start), stamped(samples));
        }
        while let Some((_, captured)) = pictures.pop_front_if(|(ready, _)| *ready <= now) {
            buffer.push(now, captured, captured);
        }
        while let Some(out) = buffer.poll(now) {
            if let Out::Present { frame: captured, .. } = out {
                shown = Some((captured, now));
                run.seen.push((now, captured.micros_after(HOST_START) / 1000));
            }
        }
        if let Some((captured, presented)) = shown {
            soundtrack.follow(Showing { captured, presented, waiting: buffer.next_captured() }, 100);
        }
        let device_time = |blocks: usize| Time::from_micros((blocks as f64 * (5000.0 + ppm / 200.0)) as i64);
        while device_time(blocks / burst * burst) <= now {
            blocks += 1;
            let [left, right] = soundtrack.block(now, LATENCY).unwrap()[BLOCK - 1].map(i64::from);
            // A seam or a change of volume blurs the stamp, and then the right is not a round number.
            if right > 0 && right % 100 == 0 && run.seen.len() > 3 {
                run.heard.push((device_time(blocks) + LATENCY, (right / 100 - 1) * LAP + left));
            }
        }
    }
    run
}

impl Run {
    /// For each frame presented within `seconds` whose sound was heard, how many ms later that was. Sorted.
    fn lags(&self, seconds: Range<i64>) -> Vec<i64> {
        let within = self.seen.iter().filter(|(at, _)| seconds.contains(&(at.micros() / 1_000_000)));
        let lags = within.filter_map(|&(seen, due)| {
            let &(heard, end) = self.heard.get(self.heard.partition_point(|&(_, end)| end < due))?;
            (end - due <= 6).then(|| heard.micros_after(seen) / 1000 - (end - due))
        });
        let mut lags: Vec<i64> = lags.collect();
        lags.sort();
        lags
    }

    /// The share of the frames presented within `seconds` whose sound was heard within 40 ms of them.
    fn in_step(&self, seconds: Range<i64>) -> f64 {
        let seen = self.seen.iter().filter(|(at, _)| seconds.contains(&(at.micros() / 1_000_000))).count();
        self.lags(seconds).iter().filter(|lag| lag.abs() <= 40).count() as f64 / seen as f64
    }

    fn median_lag(&self, seconds: Range<i64>) -> i64 {
        let lags = self.lags(seconds);
        lags[lags.len() / 2]
    }
}

#[test]
fn on_a_clean_link_frames_are_heard_within_forty_milliseconds_under_every_policy() {
    for (&policy, buffer_ms) in NAMES.iter().flat_map(|policy| [(policy, 50), (policy, 800)]) {
        let run = run(Scenario { policy, buffer_ms, ..CLEAN });
        println!("{policy}, {buffer_ms} ms: sound lags by {} ms", run.median_lag(2..11));
        assert!(run.lags(2..11).iter().all(|lag| lag.abs() <= 40), "{policy}, {buffer_ms} ms");
        // Where a policy drops a frame to shorten its queue, as much sound is cut.
        assert!(run.in_step(2..11) > 0.99, "{policy}, {buffer_ms} ms");
    }
}

#[test]
fn sound_keeps_step_through_stalls_and_never_repeats() {
    for (&policy, stall_ms) in NAMES.iter().flat_map(|policy| [(policy, 60), (policy, 300), (policy, 900)]) {
        let run = run(Scenario { policy, stall_ms, seconds: 22, ..CLEAN });
        let (share, lags) = (run.in_step(1..21), run.lags(1..21));
        let (least, most) = (lags[0], lags[lags.len() - 1]);
        println!("{policy}, {stall_ms} ms stalls: {share:.3} in step, lag {least} to {most} ms");
        assert!(least > -40 && lags[lags.len() * 9 / 10] <= 40 && most < 50, "{policy}, {stall_ms} ms");
        // The rest is cut where the policy drops frames to catch up, as queue-monitor does with half of them.
        assert!(share > 0.6, "{policy}, {stall_ms} ms");
        assert!(run.heard.windows(2).all(|pair| pair[0].1 < pair[1].1), "{policy}, {stall_ms} ms");
    }
}

#[test]
fn sound_plays_on_through_dropped_frames() {
    for policy in ["none", "fixed"] {
        let run = run(Scenario { policy, dropped: 12, ..CLEAN });
        assert!(run.in_step(2..11) == 1.0 && run.heard.len() > 11 * 200, "{policy}");
    }
}

#[test]
fn sound_follows_a_policy_that_takes_dropped_frames_for_a_stall() {
    for &policy in NAMES.iter() {
        let run = run(Scenario { policy, dropped: 12, ..CLEAN });
        assert!(run.median_lag(2..11).abs() <= 40 && run.in_step(2..11) > 0.6, "{policy}");
    }
}

#[test]
fn a_device_that_asks_in_bursts_gets_unbroken_sound() {
    let run = run(Scenario { policy: "fixed", burst: 4, ..CLEAN });
    assert_eq!(run.in_step(2..11), 1.0);
}

#[test]
fn ten_minutes_on_clocks_200_ppm_apart_leave_the_lag_as_it_was() {
    for (policy, ppm) in [("none", 200.0), ("adaptive", -200.0), ("fixed", 200.0)] {
        let run = run(Scenario { policy, ppm, seconds: 602, ..CLEAN });
        let (start, end) = (run.median_lag(1..11), run.median_lag(591..601));
        println!("{policy}, {ppm} ppm: sound lags by {start} ms, then {end} ms");
        assert!(start.abs_diff(end) <= 3 && run.in_step(1..601) > 0.999, "{policy}");
    }
}

/// Two seconds of a tone through Opus, less the packets that `arrives` rejects. Returns the left channel.
fn tone(volume: u32, arrives: fn(usize) -> bool) -> Vec<i16> {
    let (mut encoder, mut soundtrack) = (SoundEncoder::open().unwrap(), Soundtrack::default());
    let mut left = Vec::new();
    for frame in 0..100 {
        let due = Time::from_micros(20_000 * frame as i64);
        let wave =
            (960 * frame..960 * (frame + 1)).flat_map(|at| [(8000.0 * (at as f32 / 20.0).sin()) as i16; 2]);
        for packet in encoder.encode(&wave.collect::<Vec<_>>(), due.shifted(20_000).into()).unwrap() {
            if arrives(frame) {
                soundtrack.push(due, packet.start, Chunk::Opus(packet.data));
            }
        }
        soundtrack.follow(Showing { captured: due, presented: due, waiting: None }, volume);
        for block in 0..4 {
            left.extend(soundtrack.block(due.shifted(5000 * block), LATENCY).unwrap().map(|[left, _]| left));
        }
    }
    left.split_off(9600)
}

fn peak(samples: &[i16]) -> u16 {
    samples.iter().map(|sample| sample.unsigned_abs()).max().unwrap()
}

#[test]
fn lost_packets_leave_neither_a_hole_nor_a_click() {
    let left = tone(100, |frame| frame % 10 != 5);
    assert!(left.chunks(BLOCK).all(|block| peak(block) > 2000));
    assert!(left.windows(2).all(|pair| pair[0].abs_diff(pair[1]) < 1500));
}

#[test]
fn sound_that_stops_coming_fades_to_silence() {
    assert_eq!(peak(&tone(100, |frame| frame < 50)[48_000..]), 0);
}

#[test]
fn half_volume_is_a_quarter_of_the_amplitude() {
    let [full, half, off] = [100, 50, 0].map(|volume| peak(&tone(volume, |_| true)));
    assert!(full > 7000 && (full / 4).abs_diff(half) <= 1 && off == 0);
}
