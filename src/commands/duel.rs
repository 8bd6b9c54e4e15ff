use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use farshot_game_server::ShotRecord;
use farshot_lab::bots::{ShooterKind, Technique};
use farshot_lab::duel::{Duel, Observer};
use farshot_thin_client::FrameRecord;
use strum::VariantNames;

use crate::flags::{EveryRole, Flags};
use crate::interrupt;
use crate::logs::{FrameLogFlag, Log, ShotLogFlag};

/// Let one bot shoot at one target, and count its hits
#[derive(clap::Args)]
pub struct Args {
    /// How the bot aims
    #[arg(long, default_value = "ambush", value_parser = PossibleValuesParser::new(ShooterKind::VARIANTS).try_map(|name| name.parse::<ShooterKind>()))]
    shooter: ShooterKind,
    /// How many single rounds it fires
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    shots: u32,
    /// Spread the aim over one target width to each side of the centre
    #[arg(long)]
    aim_sweep: bool,
    /// Milliseconds from the picture that prompts a click to the click
    #[arg(long, value_name = "MS", default_value = "0", value_parser = |text: &str| bounded(text.trim_end_matches("ms"), 2000.0))]
    reaction: f32,
    /// The standard deviation of a sideways error in each shot's aim
    #[arg(long, value_name = "DEGREES", default_value = "0", value_parser = |text: &str| bounded(text, 2.0))]
    aim_noise: f32,
    /// Run in virtual time, with a delay model in place of video
    #[arg(long)]
    simulate: bool,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    /// Save the thin client's picture of the last shot's rewind view to this new PNG file
    #[arg(long, value_name = "FILE", conflicts_with = "simulate")]
    screenshot: Option<PathBuf>,
    #[command(flatten)]
    shot_log: ShotLogFlag,
    #[command(flatten)]
    frame_log: FrameLogFlag,
    #[command(flatten)]
    variables: Flags<EveryRole>,
}

fn bounded(text: &str, most: f32) -> Result<f32, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|value| (0.0..=most).contains(value))
        .ok_or(format!("use a number from 0 to {most}"))
}

pub fn run(args: Args) -> Result<()> {
    if let Some(path) = &args.screenshot {
        let folder = std::path::absolute(path)?.parent().is_some_and(std::path::Path::is_dir);
        ensure!(
            folder && !path.exists(),
            "Cannot create {}. Name a new file in a folder that exists.",
            path.display()
        );
    }
    let duel = Duel {
        shooter: args.shooter,
        technique: Technique {
            sweep: args.aim_sweep,
            reaction: Duration::from_secs_f32(args.reaction / 1e3),
            noise: args.aim_noise.to_radians(),
        },
        shots: args.shots as usize,
        assignments: args.variables.assignments,
        screenshot: args.screenshot,
    };
    let (shots, frames) =
        (Log::create(args.shot_log.shot_log.as_deref())?, Log::create(args.frame_log.frame_log.as_deref())?);
    interrupt::catch()?;
    let summary = {
        let progress = (!args.simulate && std::io::stderr().is_terminal()).then_some((0, duel.shots));
        let mut watch = Watch { shots: Box::new(shots.sink()), frames: Box::new(frames.sink()), progress };
        if args.simulate { duel.simulate(&mut watch) } else { duel.stream(&mut watch) }?
    };
    say!("{}", if args.json { serde_json::to_string(&summary)? } else { summary.to_string() });
    shots.finish().and(frames.finish())?;
    ensure!(!interrupt::caught(), "Interrupted after {} of {} shots.", summary.shots, duel.shots);
    ensure!(
        summary.shots > 0,
        "The server fired none of the {} clicks. {}",
        summary.clicks,
        summary.refusals()
    );
    Ok(())
}

/// Passes records on, and shows progress on a terminal.
struct Watch {
    shots: Box<dyn FnMut(ShotRecord)>,
    frames: Box<dyn FnMut(FrameRecord)>,
    /// Shots so far and in all.
    progress: Option<(usize, usize)>,
}

impl Observer for Watch {
    fn shot(&mut self, record: &ShotRecord) {
        (self.shots)(record.clone());
        if let Some((done, all)) = &mut self.progress {
            *done += 1;
            eprint!("\rshot {done} of {all}");
        }
    }

    fn frame(&mut self, record: &FrameRecord) {
        (self.frames)(record.clone());
    }

    fn interrupted(&self) -> bool {
        interrupt::caught()
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.progress.inspect(|_| eprint!("\r\x1b[K"));
    }
}
