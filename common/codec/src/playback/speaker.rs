//! The system's default audio device.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use farshot_protocol::time::micros;
use gstreamer::{self as gst, prelude::*};

use super::Sink;
use crate::opus::{raw_buffer, raw_caps};
use crate::pipeline::{self, begin_stream, live_pad};

/// `autoaudiosink` would try JACK and ALSA too, which fill the terminal when they fail. PipeWire serves
/// PulseAudio's clients.
const ELEMENT: &str = if cfg!(target_os = "macos") {
    "osxaudiosink"
} else if cfg!(windows) {
    "wasapisink"
} else {
    "pulsesink"
};
/// Enough to ride out a thread that wakes 10 ms late.
const BUFFER: Duration = Duration::from_millis(20);
const SEGMENT: Duration = Duration::from_millis(5);

pub struct Speaker {
    bin: gst::Pipeline,
    input: gst::Pad,
}

impl Speaker {
    pub fn open() -> Result<Self> {
        pipeline::init()?;
        // Without `sync` the sink plays what it is given in turn, and a push waits for room.
        let sink = gst::ElementFactory::make(ELEMENT)
            .property("sync", false)
            .property("async", false)
            .property("buffer-time", micros(BUFFER))
            .property("latency-time", micros(SEGMENT))
            .build()
            .map_err(|_| anyhow!("GStreamer has no {ELEMENT}. Install gstreamer1.0-plugins-good."))?;
        let speaker = Self { bin: gst::Pipeline::new(), input: live_pad() };
        speaker.bin.add(&sink)?;
        speaker
            .bin
            .bus()
            .context("the pipeline has no bus")?
            .set_sync_handler(|_, _| gst::BusSyncReply::Drop);
        speaker.input.link(&sink.static_pad("sink").context("the audio sink has no input")?)?;
        let started = speaker.bin.set_state(gst::State::Playing);
        started.map_err(|_| anyhow!("No audio device answers. On Linux, start PipeWire or PulseAudio."))?;
        begin_stream(&speaker.input, &raw_caps())?;
        Ok(speaker)
    }
}

impl Sink for Speaker {
    fn play(&mut self, samples: &[i16]) -> Result<()> {
        self.input.push(raw_buffer(samples)).map(drop).map_err(|_| anyhow!("The audio device has gone."))
    }

    fn latency(&self) -> Duration {
        BUFFER
    }
}

impl Drop for Speaker {
    fn drop(&mut self) {
        self.bin.set_state(gst::State::Null).ok();
    }
}
