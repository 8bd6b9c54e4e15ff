//! The sound that is being played into a PulseAudio sink.

use farshot_protocol::frame::SAMPLE_RATE;
use farshot_protocol::time::Time;
use gstreamer::{self as gst, prelude::*};

use crate::error::Result;
use crate::pipeline::Pipeline;
use crate::reservoir::Reservoir;

/// Microseconds of sound in each buffer: a third of a frame at 60 fps.
const BUFFER_MICROS: i64 = 5000;
/// Longer than the longest frame period. Older sound is dropped, so a stall leaves no lasting delay.
const KEPT_BUFFERS: u32 = 30;

pub(crate) struct Speakers {
    /// `None` is the user's own.
    pub server: Option<String>,
    pub monitor: String,
}

pub(crate) struct Microphone {
    pipeline: Pipeline,
    reservoir: Reservoir,
}

impl Microphone {
    pub fn open(speakers: Speakers) -> Result<Self> {
        let caps = format!("audio/x-raw, format=S16LE, layout=interleaved, channels=2, rate={SAMPLE_RATE}");
        let pipeline = Pipeline::new("pulsesrc", &caps, |source| {
            source.set_property("server", &speakers.server);
            source.set_property("device", &speakers.monitor);
            source.set_property("latency-time", BUFFER_MICROS);
        })?;
        pipeline.sink.set_max_buffers(KEPT_BUFFERS);
        pipeline.sink.set_property("drop", true);
        pipeline.start()?;
        Ok(Self { pipeline, reservoir: Reservoir::default() })
    }

    /// Exactly as much sound as lies between the frame before and the one that is `due`.
    pub fn take(&mut self, due: Time) -> &[i16] {
        while let Some(sample) = self.pipeline.sink.try_pull_sample(gst::ClockTime::ZERO) {
            if let Some(bytes) = sample.buffer().and_then(|buffer| buffer.map_readable().ok()) {
                self.reservoir.fill(bytes.as_chunks().0.iter().copied().map(i16::from_le_bytes));
            }
        }
        self.reservoir.draw(due)
    }
}
