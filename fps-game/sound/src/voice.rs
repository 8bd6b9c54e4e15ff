//! The synthesiser: one tone or band of noise that glides in pitch and dies away.

use std::f32::consts::PI;

use farshot_protocol::frame::SAMPLE_RATE;

pub(crate) const RATE: f32 = SAMPLE_RATE as f32;
/// A voice ends at this amplitude, 70 dB below full scale.
const INAUDIBLE: f32 = 3e-4;
/// The width of a band of noise, as a fraction of its centre.
const BANDWIDTH: f32 = 1.1;
/// The noise's filter is stable only up to about here.
const HIGHEST_BAND: f32 = 7000.0;
/// The decay in seconds of a voice that is told to stop: quick, but not a click.
const RELEASE: f32 = 0.05;

pub(crate) type Stereo = [f32; 2];

#[derive(Clone, Copy, PartialEq)]
enum Wave {
    Tone,
    Noise,
}

/// One part of a sound. Times are in seconds, and `glide` and `decay` are time constants.
#[derive(Clone, Copy)]
pub(crate) struct Layer {
    wave: Wave,
    hertz: f32,
    final_hertz: f32,
    glide: f32,
    gain: f32,
    delay: f32,
    attack: f32,
    decay: f32,
}

pub(crate) const fn tone(hertz: f32, gain: f32, decay: f32) -> Layer {
    Layer { wave: Wave::Tone, hertz, final_hertz: hertz, glide: 1.0, gain, delay: 0.0, attack: 0.001, decay }
}

pub(crate) const fn noise(hertz: f32, gain: f32, decay: f32) -> Layer {
    Layer { wave: Wave::Noise, attack: 0.0003, ..tone(hertz, gain, decay) }
}

impl Layer {
    pub const fn gliding(self, final_hertz: f32, glide: f32) -> Self {
        Self { final_hertz, glide, ..self }
    }

    pub const fn swelling(self, attack: f32) -> Self {
        Self { attack, ..self }
    }

    pub const fn after(self, delay: f32) -> Self {
        Self { delay: self.delay + delay, ..self }
    }

    pub fn pitched(self, ratio: f32) -> Self {
        Self { hertz: self.hertz * ratio, final_hertz: self.final_hertz * ratio, ..self }
    }

    /// Quieter the further it lies above `cutoff`, as through a first-order low-pass filter.
    pub fn muffled(self, cutoff: f32) -> Self {
        Self { gain: self.gain / (self.hertz / cutoff).hypot(1.0), ..self }
    }
}

/// The gains of the two ears at constant power. `side` runs from −1 on the left to 1 on the right.
pub(crate) fn panned(side: f32, gain: f32) -> Stereo {
    [1.0 - side, 1.0 + side].map(|share| gain * share.sqrt())
}

pub(crate) struct Voice {
    wave: Wave,
    ears: Stereo,
    wait: usize,
    /// In cycles per sample.
    pitch: f32,
    final_pitch: f32,
    glide: f32,
    /// Rises from 0 to 1, after which `level` falls.
    swell: f32,
    attack: f32,
    level: f32,
    decay: f32,
    phase: f32,
    random: u32,
    /// The two integrators of a state-variable filter.
    low: f32,
    band: f32,
}

fn per_sample(time_constant: f32) -> f32 {
    (-1.0 / (time_constant * RATE)).exp()
}

/// sin(2π × `phase`) for a phase from 0 to 1, within 0.1%, from two parabolas.
fn sine(phase: f32) -> f32 {
    let x = 1.0 - 2.0 * phase;
    let parabola = 4.0 * x * (1.0 - x.abs());
    parabola * (0.775 + 0.225 * parabola.abs())
}

impl Voice {
    pub fn new(layer: Layer, ears: Stereo, seed: u32) -> Self {
        let pitch = |hertz: f32| hertz.min(HIGHEST_BAND) / RATE;
        // A lower band is narrower, and passes less of white noise.
        let make_up = if layer.wave == Wave::Noise { (0.2 / pitch(layer.hertz)).sqrt() } else { 1.0 };
        Self {
            wave: layer.wave,
            ears: ears.map(|ear| ear * make_up),
            wait: (layer.delay * RATE).round() as usize,
            pitch: pitch(layer.hertz),
            final_pitch: pitch(layer.final_hertz),
            glide: per_sample(layer.glide),
            swell: 0.0,
            attack: 1.0 / (layer.attack * RATE),
            level: layer.gain,
            decay: per_sample(layer.decay),
            phase: 0.0,
            random: seed | 1,
            low: 0.0,
            band: 0.0,
        }
    }

    pub fn release(&mut self) {
        (self.attack, self.decay) = (0.0, self.decay.min(per_sample(RELEASE)));
    }

    /// Adds its next samples to `out`, and tells whether it has more.
    pub fn play(&mut self, out: &mut [Stereo]) -> bool {
        let waited = self.wait.min(out.len());
        self.wait -= waited;
        for [left, right] in &mut out[waited..] {
            if self.swell < 1.0 && self.attack > 0.0 {
                self.swell = (self.swell + self.attack).min(1.0);
            } else {
                self.level *= self.decay;
            }
            self.pitch = self.final_pitch + (self.pitch - self.final_pitch) * self.glide;
            let sample = self.oscillate() * self.swell * self.level;
            *left += sample * self.ears[0];
            *right += sample * self.ears[1];
        }
        self.level * (self.ears[0] + self.ears[1]) > INAUDIBLE
    }

    fn oscillate(&mut self) -> f32 {
        match self.wave {
            Wave::Tone => {
                self.phase += self.pitch - if self.phase + self.pitch >= 1.0 { 1.0 } else { 0.0 };
                sine(self.phase)
            }
            Wave::Noise => {
                // Marsaglia's xorshift.
                self.random ^= self.random << 13;
                self.random ^= self.random >> 17;
                self.random ^= self.random << 5;
                let white = self.random.cast_signed() as f32 / i32::MAX as f32;
                let step = 2.0 * PI * self.pitch;
                self.low += step * self.band;
                self.band += step * (white - self.low - BANDWIDTH * self.band);
                self.band
            }
        }
    }
}
