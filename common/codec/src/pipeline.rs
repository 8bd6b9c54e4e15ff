//! One GStreamer element, called like a function.
//!
//! Buffers go in through a bare pad, not an `appsrc`, which would add a queue and a thread. An element
//! that works synchronously has put its output in the `appsink` by the time the push returns.

use std::cell::Cell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use gstreamer::{self as gst, glib, prelude::*};
use gstreamer_app::AppSink;
use gstreamer_video::VideoMeta;
use parking_lot::Mutex;

use crate::catalogue::Element;

/// Which side of the element carries the compressed stream.
#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Encode,
    Decode,
}

pub struct Pipeline {
    bin: gst::Pipeline,
    element: gst::Element,
    input: gst::Pad,
    output: AppSink,
    last_error: Arc<Mutex<Option<String>>>,
    last_time: Cell<Duration>,
}

pub fn init() -> Result<()> {
    gst::init().context("GStreamer did not start. Reinstall libgstreamer1.0-0")
}

/// Whole access units in Annex B form, in the profile that every WebRTC peer decodes.
pub fn h264_caps() -> gst::Caps {
    gst::Caps::builder("video/x-h264")
        .field("stream-format", "byte-stream")
        .field("alignment", "au")
        .field("profile", "constrained-baseline")
        .build()
}

impl Pipeline {
    /// Builds it without starting it, so that more properties can be set first.
    pub fn new(known: &Element, direction: Direction, output_caps: &gst::Caps) -> Result<Self> {
        let element = gst::ElementFactory::make(known.name).build().map_err(|_| anyhow!(known.remedy()))?;
        let output = gst::ElementFactory::make("appsink").build().ok().and_downcast::<AppSink>();
        let output = output.context("GStreamer has no appsink; install gstreamer1.0-plugins-base")?;
        output.set_caps(Some(output_caps));
        for property in ["sync", "async", "enable-last-sample", "wait-on-eos"] {
            output.set_property(property, false);
        }
        accept_padded_rows(&output)?;

        let mut chain = vec![element.clone(), output.clone().upcast()];
        if known.is_hardware() {
            // Some hardware speaks only length-prefixed H.264, sends its parameter sets only once, or wants
            // the picture's size in its caps. The parser makes up for each without delay.
            let parser = gst::ElementFactory::make("h264parse").property("config-interval", -1).build();
            let parser = parser.context("GStreamer has no h264parse; install gstreamer1.0-plugins-bad")?;
            chain.insert(usize::from(direction == Direction::Encode), parser);
        }
        let bin = gst::Pipeline::new();
        bin.add_many(&chain)?;
        gst::Element::link_many(&chain).context("it does not offer the format that the stream needs")?;
        let input = live_pad();
        input.link(&chain[0].static_pad("sink").context("it has no input")?)?;

        let last_error = keep_last_error(&bin)?;
        let pipeline = Self { bin, element, input, output, last_error, last_time: Cell::default() };
        for (name, value) in known.properties.split_whitespace().filter_map(|pair| pair.split_once('=')) {
            pipeline.set(name, value);
        }
        Ok(pipeline)
    }

    /// Sets a property, unless this version of the element lacks the property or the value.
    pub fn set(&self, name: &str, text: &str) {
        let Some(property) = self.element.find_property(name) else { return };
        let flags = property.flags();
        if flags.contains(glib::ParamFlags::WRITABLE)
            && !flags.contains(glib::ParamFlags::CONSTRUCT_ONLY)
            && let Ok(value) = glib::Value::deserialize_with_pspec(text, &property)
            && in_range(&property, &value)
        {
            self.element.set_property_from_value(name, &value);
        }
    }

    pub fn start(&self, input_caps: &gst::Caps) -> Result<()> {
        self.bin.set_state(gst::State::Playing).map_err(|_| self.failure("it did not start"))?;
        begin_stream(&self.input, input_caps)
    }

    /// An event that is refused shows up as an error on the next frame.
    pub fn send(&self, event: gst::Event) {
        self.input.push_event(event);
    }

    /// Puts one frame in and takes it out. After an error, drop the pipeline: the frame may yet come out,
    /// and would be taken for the next.
    pub fn process(&self, frame: gst::Buffer, patience: Duration) -> Result<gst::Sample> {
        let start = Instant::now();
        self.input.push(frame).map_err(|flow| self.failure(&format!("it refused the frame ({flow})")))?;
        self.pull(patience).inspect(|_| self.last_time.set(start.elapsed()))
    }

    pub fn last_time(&self) -> Duration {
        self.last_time.get()
    }

    pub fn pull(&self, patience: Duration) -> Result<gst::Sample> {
        let sample = self.output.try_pull_sample(gst::ClockTime::try_from(patience)?);
        sample.ok_or_else(|| self.failure(&format!("no frame came out within {} ms", patience.as_millis())))
    }

    fn failure(&self, what: &str) -> anyhow::Error {
        match self.last_error.lock().take() {
            Some(detail) => anyhow!("{what}: {detail}"),
            None => anyhow!("{what}"),
        }
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        // An element that cannot stop leaves nothing more to try.
        let _ = self.bin.set_state(gst::State::Null);
    }
}

/// GLib's bindings panic on a number outside a property's range.
fn in_range(property: &glib::ParamSpec, value: &glib::Value) -> bool {
    if let (Some(range), Ok(value)) = (property.downcast_ref::<glib::ParamSpecUInt>(), value.get::<u32>()) {
        return (range.minimum()..=range.maximum()).contains(&value);
    }
    if let (Some(range), Ok(value)) = (property.downcast_ref::<glib::ParamSpecInt>(), value.get::<i32>()) {
        return (range.minimum()..=range.maximum()).contains(&value);
    }
    true
}

/// The events that must come before the first buffer.
pub fn begin_stream(input: &gst::Pad, caps: &gst::Caps) -> Result<()> {
    input.set_active(true)?;
    input.push_event(gst::event::StreamStart::new("media"));
    input.push_event(gst::event::Caps::new(caps));
    input.push_event(gst::event::Segment::new(&gst::FormattedSegment::<gst::ClockTime>::new()));
    Ok(())
}

/// Elements ask whether their source is live, and hold frames back for throughput if it is not.
pub fn live_pad() -> gst::Pad {
    gst::Pad::builder(gst::PadDirection::Src)
        .query_function(|pad, parent, query| match query.view_mut() {
            gst::QueryViewMut::Latency(latency) => {
                latency.set(true, gst::ClockTime::ZERO, gst::ClockTime::NONE);
                true
            }
            _ => gst::Pad::query_default(pad, parent, query),
        })
        .build()
}

/// Unless it is told that any stride will do, a decoder copies each picture to remove its padding.
fn accept_padded_rows(output: &AppSink) -> Result<()> {
    let pad = output.static_pad("sink").context("appsink has no input")?;
    pad.add_probe(gst::PadProbeType::QUERY_DOWNSTREAM, |_, probe| {
        match probe.query_mut().map(gst::QueryRef::view_mut) {
            Some(gst::QueryViewMut::Allocation(allocation)) => {
                allocation.add_allocation_meta::<VideoMeta>(None);
                gst::PadProbeReturn::Handled
            }
            _ => gst::PadProbeReturn::Ok,
        }
    });
    Ok(())
}

/// Nothing reads the bus, so messages are dropped as they are posted and only the last error is kept.
fn keep_last_error(bin: &gst::Pipeline) -> Result<Arc<Mutex<Option<String>>>> {
    let last_error = Arc::new(Mutex::new(None));
    let slot = Arc::clone(&last_error);
    bin.bus().context("the pipeline has no bus")?.set_sync_handler(move |_, message| {
        if let gst::MessageView::Error(error) = message.view() {
            *slot.lock() = Some(error.error().to_string());
        }
        gst::BusSyncReply::Drop
    });
    Ok(last_error)
}
