//! Saves what a thin client shows while a bot plays through the stream, for the pictures in the manual.
//!
//! `cargo run --release -p farshot-lab --example film -- FOLDER PICTURES EVERY [NAME=VALUE]...` keeps one
//! presented frame in EVERY until it has PICTURES.

use anyhow::{Context, Result, bail};
use farshot_codec::DecoderChoice;
use farshot_lab::roles::{Headless, StreamedBot, start_bot, start_bot_cloud_host, start_server};
use farshot_legs::PRIVATE;
use farshot_protocol::variables::{Assignments, GameMode, Settings};

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [folder, pictures, every, pairs @ ..] = &arguments[..] else {
        bail!("Give FOLDER PICTURES EVERY [NAME=VALUE]...")
    };
    let (pictures, every): (usize, usize) = (pictures.parse()?, every.parse()?);
    let pairs: Option<Vec<_>> = pairs.iter().map(|pair| pair.split_once('=')).collect();
    let assignments = Assignments::of(pairs.context("Write each variable as NAME=VALUE")?)?;
    let variables = assignments.variables();

    let server = start_server(PRIVATE, assignments, drop)?;
    let host = start_bot_cloud_host(&server.links.stream, "far", Settings::default(), PRIVATE)?;
    let _rival = (variables.mode == GameMode::Deathmatch)
        .then(|| start_bot(&server.links.game, "near", Settings::default()))
        .transpose()?;
    let decoder = DecoderChoice::find(&variables.decoder)?;
    let mut bot = StreamedBot(Headless::connect(&host.link, Settings::default(), &decoder, Box::new(drop))?);

    // Writing a PNG takes longer than a frame, so they wait until the play is over.
    let mut kept = Vec::new();
    for frame in 1..=pictures * every {
        while bot.step(|_, _| {})?.and_then(|shown| shown.new_frame).is_none() {}
        kept.extend(frame.is_multiple_of(every).then(|| bot.0.screen().clone()));
    }
    drop((bot, host));
    std::fs::create_dir_all(folder)?;
    kept.iter()
        .enumerate()
        .try_for_each(|(index, canvas)| canvas.save_png(format!("{folder}/{index:04}.png")))
}
