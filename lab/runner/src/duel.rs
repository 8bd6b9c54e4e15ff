//! A round that is a duel. All its roles are threads of this process.

use std::time::Duration;

use anyhow::Result;
use farshot_game_server::ShotRecord;
use farshot_lab::bots::Technique;
use farshot_lab::duel::{Duel, Observer, Summary};
use farshot_legs::LegName;
use farshot_netem::Report;
use farshot_plan::{Plan, Round};
use farshot_protocol::resolution;
use farshot_results::{LinkFigures, Outcome, SeatFigures, Table, Timing};
use farshot_thin_client::FrameRecord;
use serde_json::json;

use crate::judge::Judge;
use crate::recorder::median_decode_ms;

struct Collector<'a> {
    shots: Vec<ShotRecord>,
    frames: Vec<FrameRecord>,
    links: Vec<LinkFigures>,
    is_interrupted: &'a dyn Fn() -> bool,
}

impl Observer for Collector<'_> {
    fn shot(&mut self, record: &ShotRecord) {
        self.shots.push(record.clone());
    }

    fn frame(&mut self, record: &FrameRecord) {
        self.frames.push(record.clone());
    }

    fn leg(&mut self, name: LegName, report: &Report) {
        self.links
            .extend(LinkFigures::of(&name.to_string(), report).into_iter().filter(LinkFigures::was_used));
    }

    fn interrupted(&self) -> bool {
        (self.is_interrupted)()
    }
}

pub fn play(
    plan: &Plan,
    round: &Round,
    asked: &farshot_plan::Duel,
    timing: Timing,
    is_interrupted: &dyn Fn() -> bool,
) -> Result<(Outcome, Summary)> {
    let duel = Duel {
        shooter: asked.shooter.parse()?,
        technique: Technique { sweep: asked.aim_sweep, ..Technique::default() },
        shots: asked.shots,
        assignments: crate::variables::without_defaults(&round.assignments)?,
        screenshot: None,
    };
    let mut seen = Collector { shots: Vec::new(), frames: Vec::new(), links: Vec::new(), is_interrupted };
    let summary = if timing == Timing::Real { duel.stream(&mut seen) } else { duel.simulate(&mut seen) }?;

    let mut outcome = Outcome::default();
    (outcome.complete, outcome.length) =
        (summary.clicks == duel.shots, Duration::from_secs_f64(summary.seconds));
    outcome.links = seen.links;
    seen.shots.iter().try_for_each(|shot| outcome.record(Table::Shots, 0, shot))?;
    seen.frames.iter().try_for_each(|frame| outcome.record(Table::Frames, 0, frame))?;
    outcome.seats[0] = SeatFigures {
        shots: Some(summary.shots.try_into()?),
        hits: Some(summary.hits.try_into()?),
        tc_cs_rtt_ms: summary.rtt_ms,
        fps: Some(summary.fps),
        interrupt_ms_per_s: Some(summary.interrupt_ms_per_s),
        added_delay_ms: Some(summary.added_delay_ms),
        predicted_qoe: Some(summary.predicted_qoe),
        ..SeatFigures::default()
    };
    let variables = duel.assignments.variables();
    let (size, kbit) = (variables.resolution.unwrap_or(resolution::BASE), variables.bits_per_second() / 1000);
    let mut chosen = vec![("resolution", size.to_string())];
    chosen.extend(variables.bitrate.is_none().then(|| ("bitrate", format!("{kbit}kbit"))));
    if let Some(stream) = &summary.stream {
        let rendered_fps = rendered_fps(&seen.frames);
        let mut row =
            json!({ "resolution": size.to_string(), "asked_fps": variables.fps, "asked_kbit": kbit });
        row["rendered_fps"] = rendered_fps.into();
        json!(stream).as_object().into_iter().flatten().for_each(|(name, value)| row[name] = value.clone());
        outcome.record(Table::Streams, 0, &row)?;
        chosen.extend([("encoder", stream.encoder.into()), ("decoder", stream.decoder.into())]);
        let mut judge = Judge { tolerances: plan.tolerances, fps: variables.fps, outcome: &mut outcome };
        judge.frame_rate("cloud host", rendered_fps.unwrap_or_default());
        judge.decoding(median_decode_ms(&seen.frames));
        judge.links();
    }
    outcome.variables.extend(chosen.into_iter().map(|(name, value)| (name.into(), value)));
    Ok((outcome, summary))
}

/// The game numbers every frame that it runs, sent or not.
fn rendered_fps(frames: &[FrameRecord]) -> Option<f64> {
    let captures = || frames.iter().filter_map(|record| Some((record.frame, record.captured_ms?)));
    let (first, last) =
        (captures().min_by_key(|capture| capture.0)?, captures().max_by_key(|capture| capture.0)?);
    (last.1 > first.1).then(|| 1e3 * (last.0 - first.0) as f64 / (last.1 - first.1))
}
