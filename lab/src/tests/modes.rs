//! The thesis's modes, the threshold, and changing either in mid-match.

use farshot_game_server::Path;
use farshot_protocol::variables::CloudRtt;

use super::assignments;
use super::range::Range;
use crate::bots::{ShooterKind, Technique};
use crate::duel::{Duel, Summary};

const FAR: &str = "tcCs=50ms; csGs=25ms; tcGs=50ms";
const PAST_THRESHOLD: &str = "tcCs=70ms; csGs=70ms; tcGs=60ms";

fn duel(shooter: ShooterKind, variables: &str) -> Duel {
    Duel {
        shooter,
        technique: Technique::default(),
        shots: 20,
        assignments: assignments(variables),
        screenshot: None,
    }
}

fn ambush(variables: &str) -> Summary {
    duel(ShooterKind::Ambush, variables).simulate(&mut ()).unwrap()
}

#[track_caller]
fn assert_near(value: Option<f64>, expected: f64, tolerance: f64) {
    assert!((value.unwrap() - expected).abs() <= tolerance, "{value:?} is not {expected}");
}

#[test]
fn which_mode_hits_depends_on_how_the_shooter_aims() {
    use ShooterKind::*;
    // off, basic, direct and frame without late warp, and then frame with it.
    for (shooter, expected) in [
        (Ambush, [false, true, true, true, true]),
        (Track, [true, false, true, true, true]),
        (StrafePast, [false, false, true, true, true]),
        (StrafeWith, [true, false, true, true, true]),
        (Flick, [true, true, false, false, true]),
    ] {
        let columns =
            [("off", "off"), ("basic", "off"), ("direct", "off"), ("frame", "off"), ("frame", "on")];
        let hits = columns.map(|(mode, warp)| {
            let variables = format!("tcCs=50ms; csGs=50ms; tcGs=50ms; cloudRtt={mode}; lateWarp={warp}");
            duel(shooter, &variables).simulate(&mut ()).unwrap().hits
        });
        assert_eq!(hits, expected.map(|hit| if hit { 20 } else { 0 }), "{shooter}");
    }
}

#[test]
fn each_mode_rewinds_as_far_as_it_should() {
    // Q is up to two ticks, and the pipeline up to one frame.
    for (mode, rewind, error) in [("off", 50.0 + 17.0, 100.0), ("basic", 150.0 + 17.0, 0.0)] {
        let summary = ambush(&format!("{FAR}; cloudRtt={mode}"));
        assert_near(summary.rewind_applied_ms, rewind, 34.0);
        assert_near(summary.time_error_ms, error, 17.0);
        assert_near(summary.rtt_ms, 100.0, 0.01);
    }
    assert_near(ambush(&format!("{FAR}; cloudRtt=direct")).rewind_applied_ms, 125.0, 0.1);
    assert_near(ambush("tcCs=50ms; csGs=25ms; tcGs=20ms; cloudRtt=direct").rewind_applied_ms, 95.0, 0.1);
}

#[test]
fn the_stamp_as_printed_rewinds_only_the_direct_round_trip() {
    let summary = ambush("tcCs=50ms; csGs=50ms; tcGs=10ms; cloudRtt=direct; directStamp=printed");
    assert_near(summary.rewind_applied_ms, 20.0, 0.1);
    assert_eq!(summary.hits, 0);
}

#[test]
fn past_the_threshold_basic_is_denied_or_clamped_and_combined_goes_direct() {
    let denied = ambush(&format!("{PAST_THRESHOLD}; cloudRtt=basic; pastThreshold=none"));
    assert_eq!((denied.hits, denied.past_threshold, denied.rewind_applied_ms), (0, 20, Some(0.0)));
    assert_near(ambush(&format!("{PAST_THRESHOLD}; cloudRtt=basic")).rewind_applied_ms, 250.0, 0.1);
    let combined = ambush(&format!("{PAST_THRESHOLD}; cloudRtt=combined; pastThreshold=none"));
    assert_eq!((combined.hits, combined.direct), (20, 20));
    assert_eq!(ambush(&format!("{FAR}; cloudRtt=combined")).direct, 0);
}

#[test]
fn combined_leaves_no_gap_around_the_threshold() {
    for delay in 45..70 {
        let summary = ambush(&format!(
            "tcCs={delay}ms; csGs={delay}ms; tcGs=50ms; cloudRtt=combined; pastThreshold=none; seed={delay}"
        ));
        assert_eq!((summary.hits, summary.past_threshold), (20, 0), "{delay} ms");
    }
}

#[test]
fn only_the_modes_that_use_the_direct_path_fall_back_from_it() {
    let relayed = ambush("tcCs=50ms; csGs=25ms; tcGs=loss 100%; cloudRtt=direct");
    assert_eq!((relayed.shots, relayed.direct), (20, 0));
    assert_eq!(ambush("tcCs=50ms; csGs=25ms; tcGs=loss 100%; cloudRtt=direct; pastThreshold=none").hits, 20);
    assert_near(relayed.click_to_verdict_ms, 75.0 + 100.0 + 25.0, 25.0);

    let mut range = Range::new(ShooterKind::Ambush, &format!("{FAR}; cloudRtt=off"));
    range.set("tcCsUp", "delay 50ms outage 600ms every 1s");
    range.run(20.0);
    let shots = range.finish();
    assert_eq!(shots.len(), range.clicks);
    assert!(shots.iter().all(|(record, _)| record.path == Path::Relayed));
}

#[test]
fn toggling_in_the_middle_of_a_burst_loses_no_shot_and_doubles_none() {
    for links in [FAR, PAST_THRESHOLD, "tcCs=delay 5ms loss 5%; tcGs=delay 150ms 20ms loss 5%"] {
        let burst = |toggle: bool| {
            let mut range = Range::new(ShooterKind::Ambush, links);
            // A stride of 1 to 4 through the five modes makes every change from one to another.
            let mut mode = 0;
            range.hold_fire(8.0, |range, step| {
                mode = (mode + 1 + step / 20) % 5;
                range.set("cloudRtt", &CloudRtt::ALL[if toggle { mode } else { 0 }].to_string());
            });
            range.finish().iter().map(|(record, _)| record.sample).collect::<Vec<_>>()
        };
        let steady = burst(false);
        assert!(steady.len() >= 110, "{}", steady.len());
        assert_eq!(burst(true), steady, "{links}");
    }
}

#[test]
fn a_record_holds_the_verdict_that_each_other_mode_gives() {
    for shooter in [ShooterKind::Ambush, ShooterKind::Track] {
        let run = |mode: CloudRtt| {
            let mut range = Range::new(shooter, &format!("tcCs=20ms; csGs=10ms; tcGs=25ms; cloudRtt={mode}"));
            range.run(30.0);
            range.finish()
        };
        let runs = CloudRtt::ALL.map(run);
        for (mode, own) in CloudRtt::ALL.into_iter().zip(&runs) {
            let verdicts: Vec<_> = own.iter().map(|(record, _)| Some(record.hit)).collect();
            for other in &runs {
                assert_eq!(
                    other.iter().map(|(record, _)| record.hit_in(mode)).collect::<Vec<_>>(),
                    verdicts,
                    "{shooter} in {mode}"
                );
            }
        }
    }
}

#[test]
fn the_same_seed_gives_the_same_duel_and_another_seed_another() {
    let run = |seed| {
        let technique = Technique { sweep: true, noise: 0.01, ..Technique::default() };
        Duel { technique, ..duel(ShooterKind::Track, &format!("tcCs=delay 40ms 15ms loss 3%; seed={seed}")) }
            .simulate(&mut ())
            .unwrap()
    };
    assert_eq!(run(7), run(7));
    assert_ne!(Summary { seed: 7, ..run(8) }, run(7));
}

#[test]
fn click_to_verdict_counts_a_stall_and_ignores_the_leg_that_was_not_used() {
    let off =
        |direct_leg| ambush(&format!("tcCs=50ms; csGs=25ms; cloudRtt=off; {direct_leg}")).click_to_verdict_ms;
    assert_near(off("tcGsUp=60ms"), off("tcGs=50ms").unwrap(), 0.1);

    let mut range = Range::new(ShooterKind::Track, "tcCs=100ms; tcGsUp=stall 50ms 90ms 3/s");
    range.run(60.0);
    let slowest = range.finish().iter().map(|(record, _)| record.click_to_verdict_ms).fold(0.0, f64::max);
    assert!((50.0..95.0).contains(&slowest), "{slowest}");
}

#[test]
fn a_duel_says_why_clicks_were_refused() {
    let summary =
        duel(ShooterKind::Track, "tcCs=800ms; csGs=800ms; cloudRtt=basic").simulate(&mut ()).unwrap();
    assert_eq!((summary.shots, summary.refused.values().sum::<u32>()), (0, 20));
}

#[test]
fn a_slow_reaction_spoils_an_ambush() {
    let technique = Technique { reaction: std::time::Duration::from_millis(200), ..Technique::default() };
    let summary = Duel { technique, ..duel(ShooterKind::Ambush, FAR) }.simulate(&mut ()).unwrap();
    assert_eq!((summary.hits, summary.agree), (0, 20));
}
