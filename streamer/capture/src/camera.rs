//! Pictures of an X display, each taken at the moment it is asked for.
//!
//! Left to itself `ximagesrc` runs on a clock of its own, and its latest picture is half a period old. Here
//! it is told to run as fast as it can, and its thread is held between pictures.

use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::Duration;

use farshot_protocol::picture::{Pixels, Size};
use gstreamer::{self as gst, prelude::*};
use gstreamer_app::AppSinkCallbacks;
use gstreamer_video::video_frame::Readable;
use gstreamer_video::{VideoFrame, VideoFrameExt, VideoInfo};

use crate::error::Result;
use crate::pipeline::Pipeline;

const CAPS: &str = "video/x-raw, format=BGRx, framerate=10000/1";
/// Only an X server that has hung takes this long.
const PATIENCE: Duration = Duration::from_secs(20);

pub(crate) struct Camera {
    // Dropped first, which frees the thread that the pipeline then waits for.
    shutter: SyncSender<()>,
    pictures: Receiver<gst::Sample>,
    latest: Option<VideoFrame<Readable>>,
    pipeline: Pipeline,
}

impl Camera {
    /// Films the top-left `size` of `display`, or of the default one.
    pub fn open(display: Option<&str>, size: Size) -> Result<Self> {
        let pipeline = Pipeline::new("ximagesrc", CAPS, |source| {
            source.set_property("display-name", display);
            // With damage on it fetches each changed area through the socket, where shared memory takes one request.
            source.set_property("use-damage", false);
            source.set_property("endx", size.width - 1);
            source.set_property("endy", size.height - 1);
        })?;

        let ((shutter, pressed), (taken, pictures)) = (mpsc::sync_channel(1), mpsc::sync_channel(1));
        let hand_over = move |sink: &gstreamer_app::AppSink| {
            let sample = sink.pull_sample().map_err(|_| gst::FlowError::Eos)?;
            taken.send(sample).ok().and_then(|()| pressed.recv().ok()).ok_or(gst::FlowError::Flushing)?;
            Ok(gst::FlowSuccess::Ok)
        };
        pipeline.sink.set_callbacks(AppSinkCallbacks::builder().new_sample(hand_over).build());
        let camera = Self { shutter, pictures, latest: None, pipeline };
        camera.pipeline.start()?;
        camera.next_sample()?;
        Ok(camera)
    }

    pub fn shoot(&mut self) -> Result<Pixels<'_>> {
        // Giving the last buffer back first lets the element use its shared memory again.
        self.latest = None;
        self.shutter.try_send(()).ok();
        let sample = self.next_sample()?;
        let format = sample.caps().and_then(|caps| VideoInfo::from_caps(caps).ok());
        let mapped = sample
            .buffer_owned()
            .zip(format)
            .and_then(|(buffer, format)| VideoFrame::from_buffer_readable(buffer, &format).ok());
        let unreadable = || self.pipeline.failure("its picture cannot be read");
        let frame = self.latest.insert(mapped.ok_or_else(unreadable)?);
        Ok(Pixels {
            size: Size::new(frame.width(), frame.height()),
            stride: frame.plane_stride()[0].unsigned_abs() as usize,
            data: frame.plane_data(0).map_err(|_| unreadable())?,
        })
    }

    fn next_sample(&self) -> Result<gst::Sample> {
        self.pictures.recv_timeout(PATIENCE).map_err(|_| self.pipeline.failure("no picture came"))
    }
}
