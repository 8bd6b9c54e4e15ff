//! The delay model that stands in for video. A frame takes fixed times to make and to decode, crosses the
//! link as packets, and is decoded in order. A missing packet is sent again after a round trip. There is no
//! FEC and no rate control, so a link slower than the bitrate is not modelled.

use std::collections::VecDeque;
use std::time::Duration;

use farshot_netem::Direction;
use farshot_transport::MAX_DATAGRAM;

use super::wire::{Cargo, Wire};

/// Round figures for 640×360 on two cores without a GPU.
pub(super) const RENDER: Duration = Duration::from_micros(3000);
pub(super) const ENCODE: Duration = Duration::from_micros(2000);
const DECODE: Duration = Duration::from_micros(1000);
/// The wait beyond the round trip before a packet counts as lost, which allows for reordering.
const PATIENCE: Duration = Duration::from_millis(20);
/// A frame still incomplete after this long is given up, as if a key frame had replaced it.
const LIFETIME: Duration = Duration::from_secs(1);

struct InFlight<F> {
    number: u64,
    frame: F,
    made: Duration,
    missing: Vec<bool>,
    send_at: Duration,
    first_packet: Option<Duration>,
    complete: Option<Duration>,
}

pub(super) struct Arrived<F> {
    pub frame: F,
    pub bytes: usize,
    pub first_packet: Duration,
    pub complete: Duration,
}

pub(super) struct Video<F> {
    frames: VecDeque<InFlight<F>>,
    pub sent: u64,
    /// When the decoder was last free.
    decoder_free: Duration,
    last_arrival: Duration,
}

impl<F> Video<F> {
    pub fn new() -> Self {
        Self { frames: VecDeque::new(), sent: 0, decoder_free: Duration::ZERO, last_arrival: Duration::ZERO }
    }

    pub fn push(&mut self, now: Duration, frame: F, bytes: usize) {
        let (missing, send_at) = (vec![true; bytes.div_ceil(MAX_DATAGRAM)], now + RENDER + ENCODE);
        self.frames.push_back(InFlight {
            number: self.sent,
            frame,
            made: now,
            missing,
            send_at,
            first_packet: None,
            complete: None,
        });
        self.sent += 1;
    }

    pub fn transmit(&mut self, now: Duration, wire: &mut Wire) {
        while self
            .frames
            .pop_front_if(|frame| frame.complete.is_none() && now > frame.made + wire.round_trip() + LIFETIME)
            .is_some()
        {}
        for frame in self.frames.iter_mut().filter(|frame| frame.complete.is_none() && frame.send_at <= now) {
            frame.send_at = now + wire.round_trip() + PATIENCE;
            for part in (0..frame.missing.len()).filter(|part| frame.missing[*part]) {
                wire.send(now, Direction::Down, Cargo::Video { frame: frame.number, part }, MAX_DATAGRAM);
            }
        }
    }

    pub fn packet(&mut self, now: Duration, number: u64, part: usize) {
        if let Some(frame) = self.frames.iter_mut().find(|frame| frame.number == number) {
            frame.missing[part] = false;
            frame.first_packet.get_or_insert(now);
            frame.complete = frame.complete.or((!frame.missing.contains(&true)).then_some(now));
        }
    }

    /// The next frame, if it has been decoded by `now`.
    pub fn pop(&mut self, now: Duration) -> Option<Arrived<F>> {
        self.decoded_at().filter(|decoded| *decoded <= now)?;
        let frame = self.frames.pop_front()?;
        self.decoder_free = now;
        // As on the real stream, a frame has arrived only once every frame before it has.
        self.last_arrival = self.last_arrival.max(frame.complete?);
        let bytes = frame.missing.len() * MAX_DATAGRAM;
        Some(Arrived {
            frame: frame.frame,
            bytes,
            first_packet: frame.first_packet?,
            complete: self.last_arrival,
        })
    }

    pub fn next_due(&self) -> Option<Duration> {
        let sends = self.frames.iter().filter(|frame| frame.complete.is_none()).map(|frame| frame.send_at);
        sends.chain(self.decoded_at()).min()
    }

    fn decoded_at(&self) -> Option<Duration> {
        Some(self.frames.front()?.complete?.max(self.decoder_free) + DECODE)
    }
}
