//! Pixels in, the same frame's access unit out.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use bytes::Bytes;
use farshot_protocol::picture::{Image, Size};
use gstreamer as gst;
use gstreamer_video::{DownstreamForceKeyUnitEvent, VideoFrameRef, VideoInfo};

use crate::catalogue::EncoderElement;
use crate::choice::EncoderChoice;
use crate::picture::LONGEST_SIDE;
use crate::pipeline::{Direction, Pipeline, h264_caps};
use crate::{annex_b, colour};

/// Far longer than any real-time encoder takes, so only one that waits for more input runs it out.
const PATIENCE: Duration = Duration::from_millis(250);
/// x264 takes about 2 ms over this many pixels. A thread with less to do saves little on an idle machine,
/// and on a busy one the whole frame waits for it to get a core.
const PIXELS_PER_THREAD: usize = 400_000;
/// In bit/s. Every element takes this range, and x264's rate buffer rounds to nothing below it.
const LOWEST_BITRATE: u32 = 100_000;
const HIGHEST_BITRATE: u32 = 2_000_000_000;
/// One macroblock.
const SHORTEST_SIDE: u32 = 16;
const HIGHEST_FPS: u32 = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EncoderSettings {
    /// Both sides must be even.
    pub size: Size,
    pub fps: u32,
    /// Bits per second.
    pub bitrate: u32,
}

impl EncoderSettings {
    pub(crate) fn check(self) -> Result<()> {
        let Self { size, fps, .. } = self;
        let fits = |side: u32| side.is_multiple_of(2) && (SHORTEST_SIDE..=LONGEST_SIDE).contains(&side);
        ensure!(
            fits(size.width) && fits(size.height),
            "Cannot encode {size}. Use even sides from {SHORTEST_SIDE} to {LONGEST_SIDE} pixels."
        );
        ensure!(
            (1..=HIGHEST_FPS).contains(&fps),
            "Cannot encode {fps} frames a second. Use 1 to {HIGHEST_FPS}."
        );
        Ok(())
    }
}

#[derive(Clone, Debug)]
pub struct Encoded {
    /// One Annex B access unit in the constrained baseline profile.
    pub data: Bytes,
    /// Whether it is an IDR picture with its parameter sets, where a decoder can start.
    pub key: bool,
}

pub struct Encoder {
    known: &'static EncoderElement,
    settings: EncoderSettings,
    format: VideoInfo,
    /// `None` after a failure, until the next frame starts it afresh.
    pipeline: Option<Pipeline>,
    /// Written over for each frame. GStreamer copies it first if the element still holds it.
    input: gst::Buffer,
    frames: u64,
}

impl Encoder {
    pub fn open(choice: &EncoderChoice, settings: EncoderSettings) -> Result<Self> {
        let known = choice.known();
        Self::with(known, settings).with_context(|| format!("Cannot open the encoder {}", known.element.name))
    }

    pub(crate) fn with(known: &'static EncoderElement, settings: EncoderSettings) -> Result<Self> {
        settings.check()?;
        let format = VideoInfo::builder(known.input, settings.size.width, settings.size.height)
            .fps((i32::try_from(settings.fps)?, 1))
            .colorimetry(&colour::COLORIMETRY.parse()?)
            .build()?;
        let input = gst::Buffer::with_size(format.size())?;
        let mut encoder = Self { known, settings, format, pipeline: None, input, frames: 0 };
        encoder.pipeline = Some(encoder.start()?);
        Ok(encoder)
    }

    /// Encodes `image`, as a key frame if `key` is set. The first frame is always one, and so is the first
    /// after the element has failed.
    pub fn encode<'a>(&mut self, image: impl Into<Image<'a>>, key: bool) -> Result<Encoded> {
        self.fill_input(image.into())?;
        let pipeline = self.pipeline.take().map_or_else(|| self.start(), Ok)?;
        if key {
            pipeline.send(DownstreamForceKeyUnitEvent::builder().all_headers(true).build());
        }
        let sample = pipeline.process(self.input.clone(), PATIENCE);
        let sample = sample.with_context(|| format!("{} failed", self.known.element.name))?;
        self.pipeline = Some(pipeline);

        let output = sample.buffer_owned().context("the encoder gave no data")?;
        let output =
            output.into_mapped_buffer_readable().map_err(|_| anyhow!("cannot read the encoded frame"))?;
        Ok(Encoded { key: annex_b::is_key(&output), data: Bytes::from_owner(output) })
    }

    /// How long the element itself took over the last frame, without the conversion of its colours.
    pub fn element_time(&self) -> Duration {
        self.pipeline.as_ref().map_or(Duration::ZERO, Pipeline::last_time)
    }

    /// Takes effect from the next frame, without a key frame except at OpenH264's first change. `bitrate`
    /// is in bit/s.
    pub fn set_bitrate(&mut self, bitrate: u32) {
        if std::mem::replace(&mut self.settings.bitrate, bitrate) != bitrate
            && let Some(pipeline) = &self.pipeline
        {
            self.apply_bitrate(pipeline);
        }
    }

    fn start(&self) -> Result<Pipeline> {
        let pipeline = Pipeline::new(&self.known.element, Direction::Encode, &h264_caps())?;
        self.apply_bitrate(&pipeline);
        pipeline.set("threads", &slice_threads(self.settings.size).to_string());
        pipeline.start(&self.format.to_caps()?)?;
        Ok(pipeline)
    }

    fn apply_bitrate(&self, pipeline: &Pipeline) {
        let bitrate = self.settings.bitrate.clamp(LOWEST_BITRATE, HIGHEST_BITRATE);
        pipeline.set("bitrate", &(bitrate / self.known.bitrate_unit).to_string());
        if let Some(property) = self.known.buffer_property {
            pipeline.set(property, &(bitrate / self.settings.fps).div_ceil(1000).to_string());
        }
    }

    fn fill_input(&mut self, image: Image) -> Result<()> {
        let EncoderSettings { size, fps, .. } = self.settings;
        ensure!(image.size() == size, "the encoder was opened for {size}, not {}", image.size());
        let period = gst::ClockTime::SECOND / u64::from(fps);
        let input = self.input.make_mut();
        input.set_pts(period * self.frames);
        input.set_duration(period);
        self.frames += 1;
        colour::to_video(image, &mut VideoFrameRef::from_buffer_ref_writable(input, &self.format)?)
    }
}

fn slice_threads(size: Size) -> usize {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    (size.width as usize * size.height as usize / PIXELS_PER_THREAD).clamp(1, cores)
}
