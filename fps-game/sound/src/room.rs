//! From the sum of the voices to samples: a short reverberation, then a limiter.

use crate::voice::Stereo;

/// Samples, from 23 to 47 ms. They are prime, so that their echoes do not coincide.
const DELAYS: [usize; 4] = [1109, 1453, 1847, 2251];
/// What is left of an echo after each pass, which makes it die away in about half a second.
const FEEDBACK: f32 = 0.62;
/// The coefficient of a low-pass filter at about 2.7 kHz: walls return little treble.
const DAMPING: f32 = 0.3;
const WET: f32 = 0.16;
/// Arithmetic on the tiny numbers that an echo ends in is slow, so it ends here.
const FAINTEST: f32 = 1e-9;
/// 2 dB below full scale, which leaves room for a codec's overshoot.
pub(crate) const CEILING: f32 = 0.79;
/// The limiter lets go with a time constant of 0.2 s.
const RECOVERY: f32 = 1e-4;

pub(crate) struct Room {
    /// Each delay line, its place in it, and its filter's output.
    lines: [(Vec<f32>, usize, f32); 4],
    gain: f32,
}

impl Room {
    pub fn new() -> Self {
        Self { lines: DELAYS.map(|delay| (vec![0.0; delay], 0, 0.0)), gain: 1.0 }
    }

    pub fn finish(&mut self, [left, right]: Stereo) -> [i16; 2] {
        let [a, b, c, d] = self.lines.each_mut().map(|(line, at, filtered)| {
            *filtered += DAMPING * (line[*at] - *filtered);
            *filtered = if filtered.abs() < FAINTEST { 0.0 } else { *filtered };
            *filtered
        });
        // A Hadamard matrix passes each echo to every line, and when halved adds no energy.
        let mixed = [a + b + c + d, a - b + c - d, a + b - c - d, a - b - c + d];
        for ((line, at, _), (echo, dry)) in
            self.lines.iter_mut().zip(mixed.into_iter().zip([left, right, left, right]))
        {
            line[*at] = dry + 0.5 * FEEDBACK * echo;
            *at = if *at + 1 == line.len() { 0 } else { *at + 1 };
        }

        let out = [left + WET * (a + c), right + WET * (b + d)];
        let peak = out[0].abs().max(out[1].abs());
        self.gain = (self.gain + RECOVERY * (1.0 - self.gain)).min(CEILING / peak);
        out.map(|sample| (sample * self.gain * f32::from(i16::MAX)) as i16)
    }
}
