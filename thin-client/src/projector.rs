//! What is on screen: decoded frames through the playout buffer, and the late warp of the current one.

use std::time::Duration;

use farshot_playout::{Buffer, Out};
use farshot_protocol::frame::FrameInfo;
use farshot_protocol::input::Turn;
use farshot_protocol::picture::Layout;
use farshot_protocol::time::{FrameId, Time, millis};

use crate::record::FrameRecord;

/// Assumed where the system does not give the display's refresh period.
const USUAL_REFRESH: Duration = Duration::from_micros(16_667);
/// The warp stops with the crosshair this far towards the picture's edge. Beyond the edge nothing is known,
/// and a shot there would be at something that was never shown.
const WARP_REACH: f32 = 0.9;
/// Ten minutes at 60 fps. A longer gap in the frames is recorded only this far.
const LONGEST_GAP: u64 = 36_000;

/// A frame that is ready to be shown. `P` is its picture.
pub struct Decoded<P> {
    pub info: FrameInfo,
    pub picture: P,
    pub bytes: usize,
    pub key: bool,
    pub first_packet: Time,
    pub arrived: Time,
    pub decoded: Time,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Display {
    pub vsync: bool,
    pub refresh_period: Option<Duration>,
}

pub(crate) struct Current<P> {
    pub frame: Decoded<P>,
    pub warp: Turn,
    /// When it was first presented, and when most recently.
    pub first: Time,
    pub last: Time,
}

pub(crate) struct Projector<P> {
    pub buffer: Buffer<Decoded<P>>,
    pub display: Display,
    pub frame_period: Duration,
    pub current: Option<Current<P>>,
    /// The id of the last frame recorded, and how many had been sent before it.
    recorded: Option<(FrameId, u64)>,
    pub records: Vec<FrameRecord>,
}

impl<P> Projector<P> {
    pub fn new(settings: &farshot_playout::Settings) -> Self {
        Self {
            buffer: Buffer::new(settings),
            display: Display::default(),
            frame_period: settings.frame_period,
            current: None,
            recorded: None,
            records: Vec::new(),
        }
    }

    pub fn push(&mut self, frame: Decoded<P>) {
        if let Some(Out::Drop { frame, cause }) = self.buffer.push(frame.decoded, frame.info.captured, frame)
        {
            self.record(&frame).dropped = Some(cause.to_string());
        }
    }

    /// The next frame to present and how long it waited, if one is due.
    pub fn pop(&mut self, now: Time) -> Option<(Decoded<P>, Duration)> {
        loop {
            match self.buffer.poll(now)? {
                Out::Present { frame, waited, .. } => return Some((frame, waited)),
                Out::Drop { frame, cause } => self.record(&frame).dropped = Some(cause.to_string()),
            }
        }
    }

    /// When the current picture should be shown again with `warp`. That is at the display's rate, but not
    /// just ahead of a new frame, which would have to wait for it.
    pub fn rewarp_due(&self, warp: Turn) -> Option<Time> {
        let current = self.current.as_ref().filter(|current| current.warp != warp)?;
        let refresh = self.display.refresh_period.unwrap_or(USUAL_REFRESH);
        let (due, next_frame) = (current.last + refresh, current.first + self.frame_period);
        let crowds = (next_frame - refresh / 2..next_frame + refresh / 2).contains(&due);
        Some(if crowds { next_frame + refresh / 2 } else { due })
    }

    /// Records `frame`, after the frames before it that never came.
    pub fn record(&mut self, frame: &Decoded<P>) -> &mut FrameRecord {
        let (id, info) = (frame.info.stamp.ticket.ticket.frame, &frame.info);
        let blank = FrameRecord {
            queue_depth: self.buffer.len(),
            playout: self.buffer.policy(),
            vsync: self.display.vsync,
            refresh_hz: self.display.refresh_period.map(|period| (1e3 / period.as_secs_f64()).round() / 1e3),
            ..FrameRecord::default()
        };
        if let Some((previous, sent_before)) = self.recorded.replace((id, info.sent_before)) {
            let missing = id.since(previous.next());
            let cause = match info.sent_before.saturating_sub(sent_before.saturating_add(1)) {
                0 => "skipped",
                lost if lost == missing => "lost",
                _ => "lost or skipped",
            };
            let absent = |frame| FrameRecord { frame, dropped: Some(cause.into()), ..blank.clone() };
            self.records.extend((id.0 - missing.min(LONGEST_GAP)..id.0).map(absent));
        }
        self.records.push_mut(FrameRecord {
            frame: id.0,
            captured_ms: Some(clock_millis(info.captured)),
            render_ms: Some(millis(info.render)),
            encode_ms: Some(millis(info.encode)),
            bytes: Some(frame.bytes),
            key: Some(frame.key),
            first_packet_ms: Some(clock_millis(frame.first_packet)),
            arrived_ms: Some(clock_millis(frame.arrived)),
            decoded_ms: Some(clock_millis(frame.decoded)),
            ..blank
        })
    }
}

pub(crate) fn clock_millis(time: Time) -> f64 {
    time.micros() as f64 / 1e3
}

/// As much of `turn` as a picture with `layout` can show.
pub(crate) fn showable(turn: Turn, layout: &Layout) -> Turn {
    let limit = |angle: f32, side: u32| {
        let reach = (side as f32 / 2.0 * WARP_REACH / layout.focal).atan();
        angle.min(reach).max(-reach)
    };
    Turn { yaw: limit(turn.yaw, layout.visible.width), pitch: limit(turn.pitch, layout.visible.height) }
}
