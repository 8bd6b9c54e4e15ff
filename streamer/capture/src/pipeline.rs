//! A live GStreamer source that feeds an `appsink`.

use gstreamer::{self as gst, prelude::*};
use gstreamer_app::AppSink;

use crate::error::{CaptureError, Result};

pub(crate) struct Pipeline {
    name: &'static str,
    bin: gst::Pipeline,
    pub sink: AppSink,
}

impl Pipeline {
    /// `configure` runs before the source is linked. Linking makes `ximagesrc` open a display for good, and
    /// unless it has been named another, that is the user's own.
    pub fn new(name: &'static str, caps: &str, configure: impl Fn(&gst::Element)) -> Result<Self> {
        let build = || -> std::result::Result<Self, Box<dyn std::error::Error>> {
            gst::init()?;
            let source = gst::ElementFactory::make(name).build()?;
            configure(&source);
            let sink = AppSink::builder().caps(&caps.parse()?).sync(false).enable_last_sample(false).build();
            let bin = gst::Pipeline::new();
            bin.add_many([&source, sink.upcast_ref()])?;
            source.link(&sink)?;
            Ok(Self { name, bin, sink })
        };
        build().map_err(|error| CaptureError::Pipeline { element: name, cause: error.to_string() })
    }

    pub fn start(&self) -> Result<()> {
        self.bin.set_state(gst::State::Playing).map(drop).map_err(|_| self.failure("it did not start"))
    }

    /// The error that GStreamer has posted, or else `symptom`.
    pub fn failure(&self, symptom: &str) -> CaptureError {
        let posted = self.bin.bus().and_then(|bus| bus.pop_filtered(&[gst::MessageType::Error]));
        let cause = match posted.as_ref().map(|message| message.view()) {
            Some(gst::MessageView::Error(error)) => error.error().to_string(),
            _ => symptom.to_owned(),
        };
        CaptureError::Pipeline { element: self.name, cause }
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        // An element that cannot stop leaves nothing more to try.
        self.bin.set_state(gst::State::Null).ok();
    }
}
