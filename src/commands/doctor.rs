use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use farshot_codec::{
    Decoder, DecoderChoice, Encoder, EncoderChoice, EncoderSettings, SoundDecoder, SoundEncoder, Speaker,
    Status,
};
use farshot_lab::bots::Opponent;
use farshot_lab::sim::Simulation;
use farshot_plan::Plan;
use farshot_protocol::median::median;
use farshot_protocol::messages::Scenario;
use farshot_protocol::picture::Size;
use farshot_protocol::time::millis;
use farshot_protocol::variables::{Assignments, Variables};
use farshot_render::{Framing, Renderer};
use farshot_runner::Operator;
use farshot_world::map::Map;
use farshot_world::scene::Scene;

use super::run::{RehearsalFlags, SiteFlags};
use crate::interrupt;

const SIZES: [Size; 4] =
    [Size::new(640, 360), Size::new(960, 540), Size::new(1280, 720), Size::new(1920, 1080)];
/// Of a match between two bots, whose frames are the load.
const TRIAL: Duration = Duration::from_millis(500);

/// Show what this machine can do and what it lacks, or try a plan on the machines that will run it
#[derive(clap::Args)]
pub struct Args {
    /// Play this plan's heaviest condition on the real encoder, displays and audio, and pass or fail
    #[arg(long)]
    plan: Option<PathBuf>,
    #[command(flatten)]
    site: SiteFlags,
    #[command(flatten)]
    rehearsal: RehearsalFlags,
}

pub fn run(args: Args) -> Result<()> {
    let Some(plan) = args.plan else { return survey() };
    let (plan, site) = (args.rehearsal.apply(Plan::load(&plan)?)?, args.site.load()?);
    interrupt::catch()?;
    farshot_runner::trial(plan, &site, &Operator::new(interrupt::caught))
}

fn survey() -> Result<()> {
    say!("Farshot {} on {} cores", env!("CARGO_PKG_VERSION"), std::thread::available_parallelism()?);
    let display = crate::console::open_window().map(|_| "found".to_owned());
    say!("\nDisplay\n  {}", display.unwrap_or_else(|error| format!("{error:#}")));

    let map = Map::arena();
    let renderer = section("Renderer", || {
        let renderer = Renderer::new(&map)?;
        let adapter = renderer.adapter();
        say!(
            "  {} ({}, {})",
            adapter.name,
            adapter.backend,
            if adapter.is_software { "software" } else { "hardware" }
        );
        Ok(renderer)
    });
    let encoder = section("Encoders", || {
        let settings = encoder_settings(SIZES[0], SIZES[0]);
        list(EncoderChoice::survey(settings)?);
        EncoderChoice::find("auto", settings).inspect(|choice| say!("  {choice}"))
    });
    let decoder = section("Decoders", || {
        list(DecoderChoice::survey()?);
        DecoderChoice::find("auto").inspect(|choice| say!("  {choice}"))
    });
    section("Sound", || {
        SoundEncoder::open().and(SoundDecoder::open())?;
        say!("  Opus: works");
        Speaker::open().map(|_| say!("  Audio device: found")).context("The game will be silent")
    });
    let ((mut renderer, encoder), decoder) = renderer
        .zip(encoder)
        .zip(decoder)
        .context("This machine cannot run every role. The lines above say what to install.")?;

    say!(
        "\nMedian milliseconds for a frame, with late warp. A role holds 60 fps if its stages take under 16.7"
    );
    say!("  size        render  encode  decode");
    let scenes = scenes(&map)?;
    for size in SIZES {
        let [render, encode, decode] = time_stages(&scenes, size, &mut renderer, &encoder, &decoder)?;
        say!("  {:<10}{render:>8.1}{encode:>8.1}{decode:>8.1}", size.to_string());
    }
    Ok(())
}

fn section<T>(title: &str, check: impl FnOnce() -> Result<T>) -> Option<T> {
    say!("\n{title}");
    check().inspect_err(|error| say!("  {error:#}")).ok()
}

fn list(statuses: Vec<Status>) {
    statuses.iter().for_each(|status| say!("  {status}"));
}

fn encoder_settings(visible: Size, picture: Size) -> EncoderSettings {
    let variables = Variables { resolution: Some(visible), ..Variables::default() };
    EncoderSettings { size: picture, fps: variables.fps, bitrate: variables.bits_per_second() }
}

fn scenes(map: &Map) -> Result<Vec<Scene>> {
    let mut simulation = Simulation::new(Scenario::Deathmatch, Assignments::default());
    let mut bots = [simulation.join("bot", false)?, simulation.join("bot", false)?]
        .map(|seat| Opponent::new(map, seat as u64));
    let mut scenes = Vec::new();
    simulation.run(TRIAL, |seat, sight| {
        scenes.extend((seat == 0).then(|| sight.scene.clone()));
        bots[seat].see(sight)
    });
    Ok(scenes)
}

fn time_stages(
    scenes: &[Scene],
    visible: Size,
    renderer: &mut Renderer,
    encoder: &EncoderChoice,
    decoder: &DecoderChoice,
) -> Result<[f64; 3]> {
    let framing = Framing { visible, warp_margin: Some(Variables::default().warp_margin_pixels(visible)) };
    let mut encoder = Encoder::open(encoder, encoder_settings(visible, framing.picture_size()?))?;
    let mut decoder = Decoder::open(decoder)?;
    let mut times: [Vec<f64>; 3] = Default::default();
    for scene in scenes {
        let mut last = Instant::now();
        let mut lap =
            |stage: usize| times[stage].push(millis(std::mem::replace(&mut last, Instant::now()).elapsed()));
        let frame = renderer.render_for_encoder(scene, framing)?;
        lap(0);
        let encoded = encoder.encode(frame.pixels, false)?;
        lap(1);
        let picture = decoder.decode(encoded.data)?;
        lap(2);
        ensure!(picture.size() == frame.pixels.size(), "The decoder returned a picture of another size.");
    }
    Ok(times.map(|times| median(times).unwrap_or(f64::NAN)))
}
