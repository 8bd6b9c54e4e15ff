//! Draws a stream's scenes again and puts them through the codecs alone, with nothing else running.

use anyhow::{Context, Result, ensure};
use farshot_codec::{Decoder, DecoderChoice, Encoder, EncoderChoice, EncoderSettings};
use farshot_protocol::clock;
use farshot_protocol::time::{Metronome, millis};
use farshot_render::{Framing, Renderer};
use farshot_world::map::Map;
use farshot_world::scene::Scene;

use crate::Options;
use crate::figures::median;
use crate::psnr::{Luma, decibels};

pub struct Original {
    pub scene: Scene,
    pub framing: Framing,
    /// What the thin client showed of it.
    pub shown: Option<Luma>,
}

pub struct Replay {
    pub map: Map,
    pub originals: Vec<Original>,
    pub encoder: EncoderChoice,
    pub decoder: DecoderChoice,
    pub fps: u32,
    pub bitrate: u32,
}

pub struct Bare {
    /// The median time inside the encoder and the decoder.
    pub codecs_ms: f64,
    /// Of what was shown against what was rendered.
    pub psnr_db: f64,
}

impl Replay {
    pub fn run(self, options: &Options) -> Result<Bare> {
        let size = self.originals.first().context("The game drew nothing.")?.framing.picture_size()?;
        let mut renderer = Renderer::new(&self.map)?;
        let mut encoder =
            Encoder::open(&self.encoder, EncoderSettings { size, fps: self.fps, bitrate: self.bitrate })?;
        let mut decoder = Decoder::open(&self.decoder)?;
        let (mut times, mut errors) = (Vec::new(), Vec::new());
        // At the stream's pace, since a processor that has been idle is slower.
        let mut frames = Metronome::new(clock::now(), self.fps);
        for Original { scene, framing, shown } in &self.originals {
            options.go_on()?;
            clock::await_beat(&mut frames);
            let pixels = renderer.render(scene, *framing)?.pixels;
            decoder.decode(encoder.encode(&pixels, false)?.data)?;
            times.push(millis(encoder.element_time() + decoder.element_time()));
            errors.extend(shown.as_ref().map(|shown| shown.mean_squared_error(&Luma::of(&pixels))));
        }
        ensure!(!errors.is_empty(), "No picture was shown that can be compared. Measure for longer.");
        Ok(Bare { codecs_ms: median(times), psnr_db: decibels(&errors) })
    }
}
