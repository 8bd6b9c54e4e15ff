//! The video stream: frame assembly, RTP, feedback and SDP.

use std::time::Duration;

use farshot_protocol::time::{FrameId, Time};
use farshot_transport::Bytes;
use farshot_transport::stream::unsealed::{self, Receiver, Sender};
use farshot_transport::stream::{ClientEvent, MAX_INFO, StreamSettings, VideoFrame};

use super::texts;
use crate::script;

const PERIOD: Duration = Duration::from_millis(16);
const MOST_FRAMES: u64 = 200;

/// A slice of `bytes` that differs from every other frame's.
fn frame(id: u64, now: Time, key: bool, bytes: usize) -> VideoFrame {
    let body = (0..bytes + 2).map(|at| (at as u64 + id) as u8 | 0x10);
    let data = [0, 0, 0, 1, 0x41].into_iter().chain(body).collect();
    let info = (0..bytes % (MAX_INFO + 1)).map(|at| if at % 7 == 0 { id as u8 } else { 0 }).collect();
    VideoFrame { id: FrameId(id), captured: now, key, data, info }
}

#[derive(Default)]
struct Run {
    /// What reached each end.
    down: Vec<Bytes>,
    up: Vec<Bytes>,
    delivered: usize,
}

/// Streams frames whose sizes, and whose packets' fates, are the bytes of `choices`. Each frame that is
/// delivered must be one that was sent, with all that it depends on.
fn run(choices: &[u8], scale: usize) -> Run {
    let (mut sender, mut receiver) = (Sender::new(StreamSettings::default()), Receiver::default());
    let (mut choices, mut now, mut run) = (choices.iter().copied(), Time::ZERO, Run::default());
    let (mut sent, mut next, mut held) = (Vec::new(), 0, Vec::new());
    for id in 1..=MOST_FRAMES {
        let Some(size) = choices.next() else { break };
        now += PERIOD;
        let frame = frame(id, now, id == 1 || size % 32 == 31, scale * usize::from(size));
        sent.extend(sender.send_frame(now, &frame).then_some(frame));
        let mut arriving = Vec::new();
        for packet in sender.transmit(now) {
            match choices.next().unwrap_or(0) % 8 {
                7 => {}
                6 => held.push(packet),
                5 => arriving.extend([packet.clone(), packet]),
                4 => arriving.extend(held.drain(..).rev().chain([packet])),
                _ => arriving.push(packet),
            }
        }
        for event in arriving.iter().flat_map(|packet| receiver.receive(now, packet)) {
            let ClientEvent::Frame(got) = event else { continue };
            let skipped = sent[next..].iter().position(|sent| sent.id == got.id).expect("frames in order");
            let sent = &sent[next + skipped];
            assert!(
                (&got.data, &got.info, got.key) == (&sent.data, &sent.info, sent.key)
                    && (got.key || skipped == 0)
            );
            (next, run.delivered) = (next + skipped + 1, run.delivered + 1);
        }
        run.down.extend(arriving);
        for feedback in receiver.transmit(now) {
            assert!(sender.receive(now, &feedback));
            run.up.push(feedback);
        }
    }
    run
}

fn choices(count: u32) -> Vec<u8> {
    (0..count).map(|step| (step.wrapping_mul(0x9e37_79b9) >> 24) as u8).collect()
}

pub fn frames_seeds() -> Vec<Vec<u8>> {
    vec![choices(400)]
}

pub fn frames(input: &[u8]) -> bool {
    run(input, 24).delivered > 0
}

pub fn rtp_seeds() -> Vec<Vec<u8>> {
    let round_trip = b"\x80\xcf\x00\x05FS\x00\x01\x05\x00\x00\x03FS\x00\x04\0\0\0\0\0\0\0\0";
    [10, 120]
        .map(|count| {
            script::write(
                run(&choices(count), 1).down.iter().map(|packet| &packet[..]).chain([&round_trip[..]]),
            )
        })
        .into()
}

/// No packets make the client send without end.
pub fn rtp(input: &[u8]) -> bool {
    let (mut receiver, mut accepted) = (Receiver::default(), false);
    for (now, packet) in script::read(input) {
        accepted |= receiver.receive(now, packet).iter().any(|event| matches!(event, ClientEvent::Frame(_)));
        assert!(receiver.transmit(now).len() < 100);
    }
    accepted
}

pub fn rtcp_seeds() -> Vec<Vec<u8>> {
    let message = Bytes::from_static(b"\x81\xcc\x00\x03FS\x00\x04FMSGabc\0");
    vec![script::write(run(&choices(200), 8).up.into_iter().chain([message]))]
}

/// No feedback takes the target out of its range, or the loss out of its own.
pub fn rtcp(input: &[u8]) -> bool {
    let (settings, mut accepted) = (StreamSettings::default(), false);
    let mut sender = Sender::new(settings);
    for (id, (now, packet)) in (1..=MOST_FRAMES).zip(script::read(input)) {
        sender.send_frame(now, &frame(id, now, id == 1, 1400));
        sender.transmit(now);
        accepted |= sender.receive(now, packet);
        let stats = sender.stats();
        assert!(
            (200_000..=settings.bitrate).contains(&stats.target_bitrate) && (0.0..=1.0).contains(&stats.loss)
        );
    }
    accepted
}

pub fn sdp_seeds() -> Vec<Vec<u8>> {
    let offer = unsealed::offer().unwrap();
    texts([unsealed::answer(&offer).unwrap(), offer])
}

/// No offer gets an answer that names a way round the relay.
pub fn sdp(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let answer = unsealed::answer(&text);
    let mut candidates =
        answer.iter().flat_map(|answer| answer.lines()).filter(|line| line.starts_with("a=candidate:"));
    assert!(candidates.all(|candidate| candidate.contains(" 127.0.0.1 ")));
    answer.is_some() | unsealed::accepts(&text)
}
