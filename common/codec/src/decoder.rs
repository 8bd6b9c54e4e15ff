//! An access unit in, the same frame's picture out.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use gstreamer as gst;
use gstreamer_video::{VideoCapsBuilder, VideoFrameRef, VideoInfo};

use crate::catalogue::Element;
use crate::choice::DecoderChoice;
use crate::picture::{Picture, Spares};
use crate::pipeline::{Direction, Pipeline, h264_caps};
use crate::{annex_b, colour};

/// Hardware may answer from a thread of its own. Software has answered, or never will, when the push returns.
const HARDWARE_PATIENCE: Duration = Duration::from_millis(100);
/// Decoders want rising timestamps, though nothing here plays by them.
const NOMINAL_PERIOD: gst::ClockTime = gst::ClockTime::from_mseconds(16);

pub struct Decoder {
    known: &'static Element,
    /// `None` after a failure, until a key frame starts it afresh.
    pipeline: Option<Pipeline>,
    /// Whether every frame since the last key frame was decoded, so that the next has its reference.
    intact: bool,
    spares: Spares,
    frames: u64,
}

impl Decoder {
    pub fn open(choice: &DecoderChoice) -> Result<Self> {
        let known = choice.known();
        Self::with(known).with_context(|| format!("Cannot open the decoder {}", known.name))
    }

    pub(crate) fn with(known: &'static Element) -> Result<Self> {
        Ok(Self { known, pipeline: Some(start(known)?), intact: false, spares: Spares::default(), frames: 0 })
    }

    /// Decodes one whole access unit. After an error, every frame is refused until a key frame.
    ///
    /// H.264 has no checksum and decoders conceal what they can, so the caller must not skip a frame or
    /// pass part of one.
    pub fn decode(&mut self, data: Bytes) -> Result<Picture> {
        let key = annex_b::is_key(&data);
        ensure!(key || self.intact, "the decoder is waiting for a key frame");
        if key && self.frames > 0 && !self.known.is_hardware() {
            // libav conceals a damaged frame without a word, and leaves coefficients behind that tint even
            // the next key frame. Key frames are rare, and a software decoder restarts quickly.
            self.pipeline = None;
        }
        let picture = self.run(data);
        self.intact = picture.is_ok();
        picture.with_context(|| format!("{} failed", self.known.name))
    }

    /// How long the element itself took over the last frame, without the conversion of its colours.
    pub fn element_time(&self) -> Duration {
        self.pipeline.as_ref().map_or(Duration::ZERO, Pipeline::last_time)
    }

    fn run(&mut self, data: Bytes) -> Result<Picture> {
        // libav reads an empty packet as the end of the stream.
        ensure!(!data.is_empty(), "the frame is empty");
        let pipeline = self.pipeline.take().map_or_else(|| start(self.known), Ok)?;
        let mut input = gst::Buffer::from_slice(data);
        input.make_mut().set_pts(NOMINAL_PERIOD * self.frames);
        self.frames += 1;
        let patience = if self.known.is_hardware() { HARDWARE_PATIENCE } else { Duration::ZERO };
        let sample = pipeline.process(input, patience)?;
        self.pipeline = Some(pipeline);

        let (output, caps) = sample.buffer().zip(sample.caps()).context("it gave no picture")?;
        ensure!(!output.flags().contains(gst::BufferFlags::CORRUPTED), "the picture is corrupt");
        let frame = VideoFrameRef::from_buffer_ref_readable(output, &VideoInfo::from_caps(caps)?)?;
        Picture::convert(&frame, &self.spares)
    }
}

fn start(known: &Element) -> Result<Pipeline> {
    let output_caps = VideoCapsBuilder::new().format_list(colour::FORMATS).build();
    let pipeline = Pipeline::new(known, Direction::Decode, &output_caps)?;
    pipeline.start(&h264_caps())?;
    Ok(pipeline)
}
