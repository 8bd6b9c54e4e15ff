//! A model of a constant-bitrate H.264 encoder with two slices.

use farshot_protocol::time::{FrameId, Time};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::stream::VideoFrame;

const INFO_BYTES: usize = 200;
/// Counters, the pose, the signature and the timings. The rest of the info is much the same in every frame.
const CHANGING_INFO_BYTES: usize = 60;
const KEY_FRAME_FACTOR: f64 = 4.0;

pub(super) struct Encoder(Pcg64Mcg);

impl Encoder {
    pub(super) fn new(seed: u64) -> Self {
        Self(Pcg64Mcg::seed_from_u64(seed))
    }

    /// An ordinary frame is `mean_bytes` long, give or take a fifth.
    pub(super) fn encode(&mut self, id: FrameId, captured: Time, key: bool, mean_bytes: f64) -> VideoFrame {
        let bytes = mean_bytes * self.0.random_range(0.8..1.2) * if key { KEY_FRAME_FACTOR } else { 1.0 };
        let upper = self.0.random_range(0.35..0.65);
        let slices =
            [upper, 1.0 - upper].map(|share| (if key { 0x65 } else { 0x41 }, (share * bytes) as usize));
        let parameter_sets = [(0x67, 24), (0x68, 9)].into_iter().filter(|_| key);
        let mut data = Vec::new();
        for (kind, length) in parameter_sets.chain(slices) {
            data.extend([0, 0, 0, 1, kind]);
            data.extend((5..length.max(8)).map(|_| self.0.random::<u8>().max(1)));
        }
        let mut info: Vec<u8> = (0..CHANGING_INFO_BYTES).map(|_| self.0.random()).collect();
        info.resize(INFO_BYTES, 9);
        VideoFrame { id, captured, key, data: data.into(), info: info.into() }
    }
}
