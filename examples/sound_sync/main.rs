//! Fires through the real stream for some minutes, and compares the start of the run with its end.
//!
//! `sound_sync [MINUTES] [NAME=VALUE]...` takes any variables, such as `playout=fixed tcCs=25ms`.

mod detect;

use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use farshot_codec::{DecoderChoice, Sink};
use farshot_frontend::{App, Canvas, Event, Next, Screen, Waker, compose};
use farshot_game_server::{RunningServer, ServerOptions};
use farshot_lab::roles::{start_cloud_host, validate};
use farshot_legs::PRIVATE;
use farshot_protocol::clock;
use farshot_protocol::frame::SAMPLE_RATE;
use farshot_protocol::input::Button;
use farshot_protocol::median::median;
use farshot_protocol::messages::Scenario;
use farshot_protocol::picture::{Layout, Pixels, Warp};
use farshot_protocol::sound::CHANNELS;
use farshot_protocol::time::Time;
use farshot_protocol::variables::{Assignments, Settings, Variable};
use farshot_thin_client::Viewer;

use self::detect::{Bangs, Flashes};

const DEFAULTS: [&str; 4] = ["resolution=640x360", "music=off", "volume=100", "roundTime=86400s"];
const WARM_UP: Duration = Duration::from_secs(2);
/// How much of each end of the run is measured.
const WINDOW: Duration = Duration::from_secs(20);
const SHOT_INTERVAL: Duration = Duration::from_millis(710);
/// The real speaker's.
const DEVICE_BUFFER: Duration = Duration::from_millis(20);
/// The device's clock is 200 ppm slow, so sound that followed only that would be 120 ms late in ten minutes.
const DEVICE_SAMPLE_MICROS: f64 = 1.0002e6 / SAMPLE_RATE as f64;

/// Stands in for a sound card, and reports when each shot would be heard.
struct Device {
    busy_until: f64,
    bangs: Bangs,
    heard: Sender<Time>,
}

impl Sink for Device {
    fn play(&mut self, samples: &[i16]) -> Result<()> {
        let start = self.busy_until.max(clock::now().micros() as f64);
        let time_of = |sample: usize| start + sample as f64 * DEVICE_SAMPLE_MICROS;
        if let Some(sample) = self.bangs.hear(samples) {
            self.heard.send(Time::from_micros(time_of(sample) as i64)).ok();
        }
        self.busy_until = time_of(samples.len() / CHANNELS);
        std::thread::sleep((Time::from_micros(self.busy_until as i64) - DEVICE_BUFFER).since(clock::now()));
        Ok(())
    }

    fn latency(&self) -> Duration {
        DEVICE_BUFFER
    }
}

#[derive(Default)]
struct Eyes {
    canvas: Canvas,
    flashes: Flashes,
    seen: Vec<Time>,
}

impl Screen for Eyes {
    fn present(&mut self, picture: &Pixels, layout: &Layout, warp: Option<Warp>) -> Result<Time> {
        compose(picture, layout, warp, &mut self.canvas)?;
        let now = clock::now();
        self.seen.extend(self.flashes.see(&self.canvas).then_some(now));
        Ok(now)
    }
}

fn main() -> Result<()> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let minutes: f64 = words.first().map_or(Ok(10.0), |word| word.parse()).context("MINUTES comes first")?;
    let length = Duration::try_from_secs_f64(60.0 * minutes)?;
    let mut assignments = Assignments::default();
    for word in DEFAULTS.into_iter().chain(words.iter().skip(1).map(String::as_str)) {
        let (name, value) = word.split_once('=').context("Write each variable as NAME=VALUE")?;
        assignments.assign(Variable::find(name)?, value)?;
    }

    let settings = Settings::new(&assignments);
    let options = ServerOptions { listen: PRIVATE, scenario: Scenario::Deathmatch, assignments, validate };
    let server = RunningServer::start(options, drop)?;
    let host = start_cloud_host(&server.links.stream, "bench", Settings::default(), PRIVATE)?;
    println!("{}", host.description);
    let (thread, decoder) = (std::thread::current(), DecoderChoice::find("auto")?);
    let waker = Waker::new(move || thread.unpark());
    let mut viewer = Viewer::connect(&host.link, settings, &decoder, waker, Box::new(drop))?;
    let (heard, bangs) = mpsc::channel();
    viewer.set_sink(Some(Box::new(|| {
        Ok(Box::new(Device { busy_until: 0.0, bangs: Bangs::default(), heard }))
    })));

    let (mut eyes, mut frames) = (Eyes::default(), Vec::new());
    let start = clock::now() + WARM_UP;
    let (end, mut next_shot) = (start + length, start);
    while clock::now() < end + WARM_UP {
        if clock::now() >= next_shot {
            next_shot += SHOT_INTERVAL;
            [true, false]
                .into_iter()
                .for_each(|down| viewer.event(clock::now(), Event::Button(Button::Fire, down)));
        }
        let next = viewer.update(&mut eyes)?;
        match (viewer.take_shown(), next) {
            (Some(shown), _) => frames.extend(shown.new_frame.map(|(captured, _)| (captured, shown.at))),
            (None, Next::WakeAt(due)) => std::thread::park_timeout(due.since(clock::now())),
            (None, Next::Exit) => break,
        }
    }

    let bangs: Vec<Time> = bangs.try_iter().collect();
    let window = WINDOW.min(length / 2);
    println!("\nMedians over {window:?} at each end of {minutes} minutes");
    println!("        flashes  heard  sound after flash (ms)  frames/s  capture to present (ms)");
    for (name, span) in [("start", start..start + window), ("end", end - window..end)] {
        let flashes: Vec<&Time> = eyes.seen.iter().filter(|seen| span.contains(seen)).collect();
        let nearest =
            |seen: &&Time| bangs.iter().map(|bang| bang.micros_after(**seen)).min_by_key(|lag| lag.abs());
        let is_same_shot = |lag: &i64| u128::from(lag.unsigned_abs()) < SHOT_INTERVAL.as_micros() / 2;
        let lags: Vec<i64> = flashes.iter().filter_map(nearest).filter(is_same_shot).collect();
        ensure!(!lags.is_empty(), "No shot was both seen and heard at the {name}.");
        let presented = frames.iter().filter(|(_, at)| span.contains(at));
        let delays: Vec<i64> = presented.map(|(captured, at)| at.micros_after(*captured)).collect();
        let (seen, heard, fps) = (flashes.len(), lags.len(), delays.len() as f64 / window.as_secs_f64());
        println!(
            "{name:<6}{seen:>9}{heard:>7}{:>24.1}{fps:>10.1}{:>25.1}",
            median_ms(lags),
            median_ms(delays)
        );
    }
    drop(viewer);
    host.running.stop()?;
    server.stop().map(drop)
}

fn median_ms(micros: Vec<i64>) -> f64 {
    median(micros.into_iter().map(|micros| micros as f64 / 1e3)).unwrap_or(f64::NAN)
}
