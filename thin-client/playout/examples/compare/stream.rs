//! When the frames of a video stream are ready after crossing an emulated link. The tests use this too.

use std::collections::VecDeque;
use std::time::Duration;

use farshot_netem::{Emulator, Link};
use farshot_protocol::time::Time;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::replay::Frame;

const MAX_PACKET_BYTES: usize = 1200;

/// Rendering, encoding and scheduling on a real machine, in microseconds: usually, and in a hiccup.
const ENCODE: std::ops::Range<u64> = 1000..4000;
const HICCUP: std::ops::Range<u64> = 20_000..40_000;
const FRAMES_PER_HICCUP: u32 = 600;

/// This is what spaces the frames of a burst.
const DECODE: Duration = Duration::from_micros(1500);

/// A lost packet is sent again after a round trip, this many times.
const REPAIRS: u32 = 3;

/// The sender's clock runs fast by one part in this many, which is 200 ppm.
const DRIFT: u32 = 5000;

#[derive(Clone)]
struct Packet {
    frame: usize,
    repairs: u32,
    payload: Vec<u8>,
}

impl AsMut<[u8]> for Packet {
    fn as_mut(&mut self) -> &mut [u8] {
        &mut self.payload
    }
}

/// A stream at a fixed bitrate, without FEC or congestion control.
pub struct Stream {
    /// Each link and when it takes over, in order.
    pub links: Vec<(Duration, Link)>,
    pub fps: u32,
    /// The bitrate in kbit/s.
    pub kbit: u32,
    pub length: Duration,
    pub seed: u64,
}

impl Stream {
    pub fn period(&self) -> Duration {
        Duration::from_secs(1) / self.fps
    }

    /// The frames that arrive whole, in order.
    pub fn frames(&self) -> Vec<Frame> {
        let captures: Vec<_> =
            (0..).map(|index| self.period() * index).take_while(|at| *at < self.length).collect();
        let bytes = (self.kbit * 1000 / 8 / self.fps) as usize;
        let packets = bytes.div_ceil(MAX_PACKET_BYTES);

        let mut random = Pcg64::seed_from_u64(self.seed);
        let mut sends = VecDeque::new();
        let mut sent = Duration::ZERO;
        for (frame, captured) in captures.iter().enumerate() {
            let work = if random.random_ratio(1, FRAMES_PER_HICCUP) { HICCUP } else { ENCODE };
            sent = sent.max(*captured + Duration::from_micros(random.random_range(work)));
            let packet = Packet { frame, repairs: 0, payload: vec![0; bytes / packets] };
            sends.extend(std::iter::repeat_n((sent, packet), packets));
        }

        let mut deliveries = vec![Vec::new(); captures.len()];
        self.carry(sends, |at, packet| deliveries[packet.frame].push(at));

        let mut ready = Duration::ZERO;
        let decoded = captures.iter().zip(deliveries).filter_map(|(&captured, times)| {
            ready = ready.max(*times.get(packets - 1)?) + DECODE;
            Some(Frame { captured: Time::ZERO + captured + captured / DRIFT, ready: Time::ZERO + ready })
        });
        decoded.collect()
    }

    fn carry(&self, mut sends: VecDeque<(Duration, Packet)>, mut deliver: impl FnMut(Duration, Packet)) {
        let mut emulator = Emulator::new(Link::default(), self.seed);
        let mut links = self.links.iter().peekable();
        loop {
            let due = emulator.next_due();
            if let Some((now, packet)) = sends.pop_front_if(|(at, _)| due.is_none_or(|due| *at < due)) {
                while let Some((_, link)) = links.next_if(|(from, _)| *from <= now) {
                    emulator.set_link(now, link.clone());
                }
                let losses = emulator.stats().drops.loss;
                emulator.send(now, packet.clone());
                if emulator.stats().drops.loss > losses && packet.repairs < REPAIRS {
                    let again = now + 2 * emulator.link().base_delay();
                    let repair = Packet { repairs: packet.repairs + 1, ..packet };
                    sends.insert(sends.partition_point(|(at, _)| *at <= again), (again, repair));
                }
            } else if let Some(due) = due {
                std::iter::from_fn(|| emulator.poll(due)).for_each(|packet| deliver(due, packet));
            } else {
                return;
            }
        }
    }
}
