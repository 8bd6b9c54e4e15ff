//! The real stream with every role in this process, while the player turns without pause.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use anyhow::{Result, ensure};
use farshot_codec::DecoderChoice;
use farshot_fps_game::{GameError, GameSource, Joined};
use farshot_frontend::{App, Event};
use farshot_lab::roles::{Headless, start_bot, start_server, start_source_host};
use farshot_legs::PRIVATE;
use farshot_protocol::clock;
use farshot_protocol::frame::{Drawn, FrameSource, Playable, Stamped};
use farshot_protocol::picture::Image;
use farshot_protocol::time::Time;
use farshot_protocol::variables::{Assignments, Settings};
use farshot_thin_client::FrameRecord;

use crate::Options;
use crate::figures::{Figures, median, percentile};
use crate::psnr::Luma;
use crate::replay::{Original, Replay};

/// For the encoder to sharpen its first picture and the rate control to settle.
const WARM_UP: Duration = Duration::from_secs(1);
/// A quarter turn a second.
const RADIANS_PER_SECOND: f32 = std::f32::consts::FRAC_PI_2;
/// The scenes that are kept to be drawn again, and one in how many of them is compared with what was shown.
const REPLAYED: usize = 600;
const COMPARED_EVERY: usize = 20;

/// A game that passes on a copy of its first scenes.
struct Witnessed {
    source: GameSource,
    due: Time,
    wanted_from: Time,
    wanted: usize,
    originals: Sender<(Time, Original)>,
}

impl FrameSource for Witnessed {
    type Error = GameError;

    fn playable(&mut self) -> &mut dyn Playable {
        self.source.playable()
    }

    fn advance(&mut self, due: Time) -> Result<(), GameError> {
        self.due = due;
        self.source.advance(due)
    }

    fn sound(&mut self) -> &[i16] {
        self.source.sound()
    }

    fn draw(&mut self) -> Result<Option<Drawn<'_>>, GameError> {
        self.source.draw()
    }

    fn draw_for_encoder(&mut self) -> Result<Option<Stamped<Image<'_>>>, GameError> {
        if self.wanted > 0
            && self.due >= self.wanted_from
            && let Some((scene, framing, _)) = self.source.frame()
        {
            self.wanted -= 1;
            self.originals.send((self.due, Original { scene, framing, shown: None })).ok();
        }
        self.source.draw_for_encoder()
    }
}

/// One presented frame, in milliseconds.
struct Frame {
    captured: f64,
    render: f64,
    encode: f64,
    arrived: f64,
    decoded: f64,
    presented: f64,
    bytes: usize,
}

impl Frame {
    fn presented(record: FrameRecord) -> Option<Self> {
        Some(Self {
            captured: record.captured_ms?,
            render: record.render_ms?,
            encode: record.encode_ms?,
            arrived: record.arrived_ms?,
            decoded: record.decoded_ms?,
            presented: record.presented_ms?,
            bytes: record.bytes?,
        })
    }

    fn latency(&self) -> f64 {
        self.presented - self.captured
    }

    /// The host's lateness in starting the frame counts too, since no record holds it.
    fn rendered_to_decoded(&self) -> f64 {
        self.decoded - self.captured - self.render
    }
}

fn play(assignments: Assignments, options: &Options) -> Result<(Vec<Frame>, Replay)> {
    let variables = assignments.variables();
    let decoder = DecoderChoice::find(&variables.decoder)?;
    let server = start_server(PRIVATE, assignments, drop)?;
    let source = GameSource::new(Joined::open(&server.links.stream, "bench", Settings::default())?)?;
    let (map, adapter) = (source.game().map().clone(), source.adapter().name.clone());
    let (sender, witnessed) = mpsc::channel();
    let wanted_from = clock::now() + WARM_UP;
    let source = Witnessed { source, due: Time::ZERO, wanted_from, wanted: REPLAYED, originals: sender };
    let host = start_source_host(source, &adapter, PRIVATE)?;
    let _opponent = start_bot(&server.links.game, "bot", Settings::default())?;
    let (sender, records) = mpsc::channel();
    let on_frame = Box::new(move |record| drop(sender.send(record)));
    let mut seat = Headless::connect(&host.link, Settings::default(), &decoder, on_frame)?;

    let start = clock::now() + WARM_UP;
    let (mut frames, mut pictures, mut mouse) = (Vec::new(), Vec::new(), Mouse::default());
    let mut new_frames = 0;
    while clock::now() < start + options.length {
        options.go_on()?;
        mouse.turn(&mut seat);
        let Some(shown) = seat.step()? else { continue };
        mouse.radians_per_count = Some(shown.look.radians_per_count);
        let presented = records.try_iter().filter_map(Frame::presented);
        frames.extend(presented.filter(|_| shown.at >= start));
        if let Some((captured, _)) = shown.new_frame.filter(|_| shown.at >= start) {
            if new_frames < REPLAYED && new_frames % COMPARED_EVERY == 0 && !variables.late_warp {
                pictures.push((captured, Luma::of(&seat.screen().pixels())));
            }
            new_frames += 1;
        }
    }
    ensure!(frames.len() > 1, "The stream showed no frames. Run `farshot doctor`, or measure for longer.");

    let mut originals = BTreeMap::from_iter(witnessed.try_iter());
    for (captured, picture) in pictures {
        originals.entry(captured).and_modify(|original| original.shown = Some(picture));
    }
    let (encoder, bitrate) = (host.entrance.encoder.clone(), host.monitor.encoder_bitrate());
    let originals = originals.into_values().collect();
    Ok((frames, Replay { map, originals, encoder, decoder, fps: variables.fps, bitrate }))
}

#[derive(Default)]
struct Mouse {
    radians_per_count: Option<f32>,
    moved: Option<i64>,
}

impl Mouse {
    fn turn(&mut self, seat: &mut Headless) {
        let Some(radians_per_count) = self.radians_per_count else { return };
        let now = clock::now();
        let counts =
            (now.since(Time::ZERO).as_secs_f64() * f64::from(RADIANS_PER_SECOND / radians_per_count)) as i64;
        if let Some(before) = self.moved.replace(counts).filter(|before| *before != counts) {
            seat.viewer.event(now, Event::Mouse { dx: (counts - before) as i32, dy: 0 });
        }
    }
}

fn frame_rate(frames: &[Frame]) -> f64 {
    (frames.len() - 1) as f64 * 1e3 / (frames[frames.len() - 1].presented - frames[0].presented)
}

fn middle(frames: &[Frame], of: fn(&Frame) -> f64) -> f64 {
    median(frames.iter().map(of))
}

fn stages(frames: &[Frame]) -> Figures {
    let mut figures = Figures::default();
    figures.add("render_ms", middle(frames, |frame| frame.render));
    figures.add("encode_ms", middle(frames, |frame| frame.encode));
    figures.add(
        "transport_ms",
        middle(frames, |frame| frame.arrived - frame.captured - frame.render - frame.encode),
    );
    figures.add("decode_ms", middle(frames, |frame| frame.decoded - frame.arrived));
    figures.add("present_ms", middle(frames, |frame| frame.presented - frame.decoded));
    figures.add("latency_p50_ms", middle(frames, Frame::latency));
    figures.add("latency_p99_ms", percentile(frames.iter().map(Frame::latency), 99));
    figures.add("presented_fps", frame_rate(frames));
    figures
}

/// Late warp is off, so that each picture shown can be compared with the one that was rendered.
pub fn pipeline(options: &Options) -> Result<Figures> {
    let (frames, replay) = play(options.with(&[("lateWarp", "off")])?, options)?;
    let bare = replay.run(options)?;
    let mut figures = stages(&frames);
    let tenth = frames.len().div_ceil(10);
    let (first, last) = (&frames[..tenth], &frames[frames.len() - tenth..]);
    figures.add("latency_growth_ms", middle(last, Frame::latency) - middle(first, Frame::latency));
    let through = middle(&frames[..frames.len().min(REPLAYED)], Frame::rendered_to_decoded);
    figures.add("rendered_to_decoded_ms", through);
    figures.add("bare_codecs_ms", bare.codecs_ms);
    figures.add("beyond_codecs_ms", through - bare.codecs_ms);
    let bytes = frames.iter().map(|frame| frame.bytes).sum::<usize>() as f64 / frames.len() as f64;
    figures.add("video_kbit", bytes * 8e-3 * frame_rate(&frames));
    figures.add("psnr_db", bare.psnr_db);
    Ok(figures)
}

pub fn warp(options: &Options) -> Result<Figures> {
    let mut figures = Figures::default();
    let mut latency = |warp| {
        let (frames, _) = play(options.with(&[("lateWarp", warp)])?, options)?;
        figures.add_all(&format!("{warp}_"), stages(&frames));
        anyhow::Ok(middle(&frames, Frame::latency))
    };
    let (off, on) = (latency("off")?, latency("on")?);
    figures.add("added_ms", on - off);
    Ok(figures)
}
