//! Times the report on made-up results.
//!
//! `synthetic PLAN SESSIONS... [--keep FOLDER]` fills a scratch folder for each number of sessions, with 60
//! frames for every second played. Every value is drawn from a formula here, and the report is titled so.
//! Poses and inputs, which the report never reads, are left out.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use farshot_plan::{Answer, Kind, Plan, Question, Round, Step};
use farshot_protocol::variables::CloudRtt;
use farshot_results::{FILE_NAME, LinkFigures, Outcome, Results, SeatFigures, Table, Timing};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde_json::json;

const FLAGGED_SHARE: f64 = 0.01;
/// Interrupts in ms/s, by a word in the link.
const ROUGHNESS: [(&str, f64); 4] =
    [("jitter-high", 330.0), ("jitter-low", 150.0), ("lte", 90.0), ("wifi", 40.0)];
/// Turns the one frame that each round was given into a round's worth, which SQLite does far faster.
const FINISH: &str = "
    WITH RECURSIVE later (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM later WHERE n < (SELECT 60 * max(seconds) FROM attempts))
    INSERT INTO frames (attempt, seat, frame, captured_ms, render_ms, encode_ms, bytes, first_packet_ms, arrived_ms,
                        decoded_ms, presented_ms, waited_ms, queue_depth)
    SELECT attempt, seat, n, n / 0.06, 1.7, 1.9, 6000, n / 0.06, n / 0.06, n / 0.06,
           n / 0.06 + (n * n % 101) * interrupt_ms_per_s / 2000, 0.1, iif(n * n % 101 < interrupt_ms_per_s / 10, 2, 1)
    FROM seats JOIN attempts USING (attempt) CROSS JOIN later WHERE client = 'streamed' AND n < 60 * seconds;
    UPDATE experiment SET name = 'SYNTHETIC DATA in the shape of ' || name, rehearsal = 'made-up numbers and ratings'";

fn main() -> Result<()> {
    let mut arguments: Vec<_> = std::env::args().skip(1).collect();
    let kept =
        arguments.iter().position(|word| word == "--keep").and_then(|at| arguments.split_off(at).pop());
    let (plan, sizes) =
        arguments.split_first().context("Give a plan and numbers of sessions: jitter-study 35 350")?;
    let mut plan = Plan::load(Path::new(plan))?;
    for size in sizes {
        let scratch = tempfile::tempdir()?;
        let folder = kept
            .as_ref()
            .map_or(scratch.path().into(), PathBuf::from)
            .join(format!("synthetic-{}-{size}", plan.name));
        ensure!(!folder.exists(), "{} exists. Name another folder", folder.display());
        plan.sessions = size.parse()?;
        fill(&folder, &plan)?;
        let start = Instant::now();
        let report = farshot_report::write(&folder)?;
        let seconds = start.elapsed().as_secs_f64();
        let megabytes = |path: &Path| path.metadata().map(|file| file.len() as f64 / 1e6);
        let (results, report) = (megabytes(&folder.join(FILE_NAME))?, megabytes(&report)?);
        println!("{size} sessions, {results:.0} MB of results: a report of {report:.1} MB in {seconds:.2} s");
    }
    Ok(())
}

fn fill(folder: &Path, plan: &Plan) -> Result<()> {
    let mut random = Pcg64::seed_from_u64(plan.seed);
    let mut results = Results::open(folder, plan, Timing::Real, "synthetic")?;
    let mut sessions = if plan.people() == 0 { results.bot_sessions()? } else { Vec::new() };
    for row in sessions.len()..plan.sessions {
        let (first, second) = (format!("synthetic-{row}a"), format!("synthetic-{row}b"));
        sessions.push(results.session(&[first.as_str(), &second][..plan.people()])?);
    }
    for session in &sessions {
        let skill = random.random_range(-0.1..0.1);
        let mut quality = 0.5;
        for step in &session.schedule.steps {
            match step {
                Step::Play(round) => {
                    let outcome;
                    (outcome, quality) = play(plan, round, skill, &mut random)?;
                    let attempt = results.begin(session, round)?;
                    results.commit(session, attempt, &outcome)?;
                }
                Step::Ask { question, members } => {
                    for &member in members {
                        let liking = (quality + random.random_range(-0.2..0.2)).clamp(0.0, 1.0);
                        results.answer(session, member, question, &answer(question, liking))?;
                    }
                }
            }
        }
    }
    drop(results);
    Ok(rusqlite::Connection::open(folder.join(FILE_NAME))?.execute_batch(FINISH)?)
}

/// The outcome, and how good the round was from 0 to 1.
fn play(plan: &Plan, round: &Round, skill: f64, random: &mut Pcg64) -> Result<(Outcome, f64)> {
    let variables = round.assignments.variables();
    let link = variables.tc_cs_down.clone().unwrap_or(variables.tc_cs.clone());
    let one_way = link.parse::<farshot_netem::Link>()?.base_delay().as_secs_f64() * 1e3;
    let buffer = if variables.playout == "none" { 0.0 } else { variables.playout.len() as f64 * 4.0 };
    let roughness =
        ROUGHNESS.iter().find(|(word, _)| link.contains(word)).map_or(0.0, |(_, roughness)| *roughness);
    let interrupts = (roughness - 4.0 * buffer).max(0.0) + random.random_range(0.0..15.0);
    let delay = 2.0 * one_way + buffer + random.random_range(0.0..5.0);
    let quality = |mode| {
        let rank = CloudRtt::ALL.iter().position(|&known| known == mode).unwrap_or(0) as f64;
        (0.75 + skill - delay / 500.0 * (1.0 - rank / 5.0) - interrupts / 1200.0).clamp(0.0, 1.0)
    };
    let mut outcome = Outcome::default();
    (outcome.complete, outcome.length) =
        (true, if round.duel.is_some() { Duration::from_secs(10) } else { round.length });
    let shots = round.duel.as_ref().map_or(2 * round.length.as_secs() as u32, |duel| duel.shots as u32);
    for seat in 0..plan.seats.len() {
        let is_streamed = plan.seats[seat].client == farshot_plan::Client::Streamed;
        let mut hits = 0;
        for _ in 0..shots {
            let luck: f64 = random.random();
            let hit = luck < if is_streamed { quality(variables.cloud_rtt) } else { 0.7 };
            let mut shot =
                json!({ "streamed": is_streamed, "hit": hit, "around_corner": hit && luck < delay / 5000.0 });
            CloudRtt::ALL
                .iter()
                .for_each(|&mode| shot[format!("hit_{mode}")] = (luck < quality(mode)).into());
            outcome.record(Table::Shots, seat, &shot)?;
            hits += u32::from(hit);
        }
        outcome.seats[seat] = SeatFigures {
            shots: Some(shots),
            hits: Some(hits),
            score: Some(i64::from(hits) * 50),
            damage_dealt: Some(hits * 5),
            damage_taken: Some(random.random_range(0..60)),
            tc_cs_rtt_ms: Some(2.0 * one_way),
            fps: Some(60.0 - interrupts / 20.0),
            interrupt_ms_per_s: Some(interrupts),
            added_delay_ms: Some(delay),
            predicted_qoe: Some(1.0 + 4.0 * quality(CloudRtt::Off)),
            ..SeatFigures::default()
        };
        let frame = json!({
            "render_ms": 1.7, "encode_ms": 1.9, "first_packet_ms": -1.5 - buffer, "arrived_ms": -1.2 - buffer,
            "decoded_ms": -0.4 - buffer, "waited_ms": buffer, "presented_ms": 0, "click_to_photon_ms": delay + 14.0,
        });
        outcome.record(Table::Frames, seat, &frame)?;
    }
    let (leg, direction) = ("tc-cs".into(), "down".into());
    let (asked_delay_ms, model_delay_ms, delay_ms) = (one_way, one_way, one_way + 0.1);
    outcome.links.push(LinkFigures {
        leg,
        direction,
        link,
        asked_delay_ms,
        model_delay_ms,
        delay_ms,
        kept_up: true,
        ..LinkFigures::default()
    });
    if random.random_bool(FLAGGED_SHARE) {
        outcome.flag("frame rate", "Made up");
    }
    Ok((outcome, quality(variables.cloud_rtt)))
}

fn answer(question: &Question, liking: f64) -> Answer {
    match &question.kind {
        Kind::Instructions => Answer::Read,
        Kind::Consent => Answer::YesNo(true),
        Kind::YesNo => Answer::YesNo(liking > 0.5),
        Kind::Choice { options } => Answer::Choice((liking * (options.len() - 1) as f64).round() as usize),
        Kind::Scale { min, max, step, .. } => {
            Answer::Number(min + (liking * (max - min) / step).round() * step)
        }
        Kind::Number { min, max } => Answer::Number(min + liking * (max - min)),
        Kind::Text => Answer::Text("Made up".into()),
        Kind::Reaction { clicks } => Answer::Reaction(vec![200.0 + 100.0 * liking; *clicks]),
    }
}
