//! From the built-in plans through real results files.

use std::path::Path;

use farshot_plan::{Answer, Kind, Plan, Round, Step};
use farshot_protocol::variables::CloudRtt;
use farshot_results::{Outcome, Results, Table, Timing};
use serde_json::json;
use tempfile::TempDir;

use super::assert_close;
use crate::analysis::{Analysis, Cells};
use crate::study::{FactorKind, Rounds, Study, Topic, UnitKind};

const TYPED: &str = "<img src=x onerror=alert(1)> '); DROP TABLE seats; --";

/// Plays the plan's sessions. Each seat fires 100 shots, and `hits` says how many of the streamed seat's hit.
fn run(plan: &str, sessions: usize, hits: impl Fn(usize, &Round) -> u32) -> TempDir {
    let mut plan = Plan::load(Path::new(plan)).unwrap();
    plan.sessions = sessions;
    let folder = tempfile::tempdir().unwrap();
    let timing = if plan.people() == 0 { Timing::Simulated } else { Timing::Real };
    let mut results = Results::open(folder.path(), &plan, timing, "build-1").unwrap();
    for row in 0..sessions {
        let session = match plan.people() {
            0 => results.bot_sessions().unwrap().remove(row),
            people => results.session(&[format!("A{row}").as_str(), &format!("B{row}")][..people]).unwrap(),
        };
        for step in &session.schedule.steps {
            match step {
                Step::Play(round) => {
                    let attempt = results.begin(&session, round).unwrap();
                    results.commit(&session, attempt, &outcome(plan.seats.len(), hits(row, round))).unwrap();
                }
                Step::Ask { question, members } => {
                    let answer = match question.kind {
                        Kind::Scale { .. } => Answer::Number(4.0),
                        Kind::YesNo => Answer::YesNo(row == 0),
                        Kind::Text => Answer::Text(TYPED.into()),
                        Kind::Reaction { clicks } => {
                            Answer::Reaction(vec![200.0 + 100.0 * row as f64; clicks])
                        }
                        _ => continue,
                    };
                    members
                        .iter()
                        .for_each(|&member| results.answer(&session, member, question, &answer).unwrap());
                }
            }
        }
    }
    folder
}

/// Flagged if nothing hit.
fn outcome(seats: usize, hits: u32) -> Outcome {
    let mut outcome = Outcome::default();
    outcome.complete = true;
    for (figures, hits) in outcome.seats.iter_mut().zip([hits, 50]).take(seats) {
        (figures.shots, figures.hits, figures.interrupt_ms_per_s) =
            (Some(100), Some(hits), Some(hits.into()));
    }
    for (frame, presented) in [1000, 1016, 1066].into_iter().enumerate() {
        let shot = json!({ "streamed": true, "hit_off": frame == 0, "hit_frame": true });
        outcome.record(Table::Shots, 0, &shot).unwrap();
        outcome
            .record(Table::Frames, 0, &json!({ "presented_ms": presented, "queue_depth": 1, "render_ms": 2 }))
            .unwrap();
    }
    if hits == 0 {
        outcome.flag("frame rate", "20 fps");
    }
    outcome
}

fn load(folder: &TempDir) -> Study {
    crate::load::study(&farshot_results::read(folder.path()).unwrap()).unwrap()
}

fn mean_in_first_condition(study: &Study, name: &str) -> f64 {
    let measure = study.measures.iter().find(|measure| measure.name == name).unwrap();
    Cells::new(study, measure, Rounds::Valid).estimate(&[0]).unwrap().value
}

#[test]
fn a_pair_that_swaps_seats_is_one_unit_and_modes_are_compared_at_each_latency() {
    let gain = |row, round: &Round| {
        if round.assignments.variables().cloud_rtt == CloudRtt::Off { 0 } else { 30 + row as u32 }
    };
    let study = load(&run("thesis", 3, |row, round| 20 + 2 * round.block + gain(row, round)));
    assert_eq!(study.unit, UnitKind::Pair);
    let means = [
        "Accuracy, streamed player",
        "Accuracy, streamed less local",
        "Rating “quality”, local player",
        "off",
    ];
    assert_close(means.map(|name| mean_in_first_condition(&study, name)), [23.0, -27.0, 4.0, 100.0 / 3.0]);
    let analysis = Analysis::new(&study);
    let accuracy =
        analysis.outcomes.iter().find(|outcome| outcome.measure.topic == Topic::Performance).unwrap();
    let families: Vec<_> = accuracy.families.iter().map(|family| (family.factor, family.within)).collect();
    assert_eq!(families, [(0, None), (0, Some(1)), (1, None)]);
    let difference = accuracy.families[0].comparisons[0].difference;
    assert_eq!((difference.value, difference.units), (31.0, 3));
}

#[test]
fn the_jitter_studys_report_has_its_ratings_and_exclusions_and_no_practice() {
    let folder = run("jitter-study", 2, |row, round| {
        if round.condition.practice || (row, round.number) == (1, 9) { 0 } else { 40 }
    });
    let study = load(&folder);
    assert_eq!(
        study.factors.iter().map(|factor| factor.kind).collect::<Vec<_>>(),
        [FactorKind::Network, FactorKind::Other]
    );
    assert_close([mean_in_first_condition(&study, "Yes to “acceptable”")], [50.0]);
    assert_eq!(study.timelines.len(), 6);
    assert_eq!(study.timelines[0].frame_ms, [(0.016, 16.0), (0.066, 50.0)]);
    let page = std::fs::read_to_string(crate::write(folder.path()).unwrap()).unwrap();
    for expected in [
        "83 valid rounds from 2 participants, in 42 conditions.",
        "1 of 84 attempts was excluded.",
        "frame rate (×1)",
        "mean 250.0 ms, from 200.0 to 300.0",
        "&lt;img src=x onerror=alert(1)&gt; '); DROP TABLE seats; --",
        "build-1",
    ] {
        assert!(page.contains(expected), "{expected}");
    }
    assert!(!page.contains("<img") && !page.contains("bots'"));
}

#[test]
fn policies_are_compared_by_the_streams_own_measures() {
    let study = load(&run("buffers", 2, |row, round| round.condition.number + row as u32));
    assert!(study.unit == UnitKind::Repeat && study.simulated);
    let analysis = Analysis::new(&study);
    let interrupts =
        analysis.outcomes.iter().find(|outcome| outcome.measure.name == "Interrupt magnitude").unwrap();
    assert_eq!(
        interrupts.families.iter().map(|family| family.comparisons.len()).collect::<Vec<_>>(),
        [15, 75]
    );
    let networks = study
        .timelines
        .iter()
        .map(|timeline| study.conditions[study.rounds[timeline.round].condition].levels[1]);
    assert_eq!(networks.collect::<Vec<_>>(), [4; 6]);
}

#[test]
fn results_without_a_round_give_a_report_and_a_folder_without_results_an_error() {
    let page = std::fs::read_to_string(crate::write(run("compare", 0, |_, _| 1).path()).unwrap()).unwrap();
    assert!(page.contains("No valid round has been played yet"));
    let error = crate::write(tempfile::tempdir().unwrap().path()).unwrap_err();
    assert!(error.to_string().contains("holds no results"));
}
