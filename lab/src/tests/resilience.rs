//! Machines that stop, and clocks that differ.

use farshot_frontend::Event as Input;
use farshot_game_server::ShotRecord;
use farshot_protocol::input::Button;
use farshot_protocol::messages::Scenario;
use farshot_protocol::variables::CloudRtt;

use super::range::Range;
use super::{assignments, seconds, take_shots};
use crate::bots::ShooterKind;
use crate::sim::{Machine, Simulation, Skew};

const FAR: &str = "tcCs=30ms; csGs=15ms; tcGs=30ms";

fn mean(shots: &[(ShotRecord, bool)], value: impl Fn(&ShotRecord) -> f64) -> f64 {
    shots.iter().map(|(record, _)| value(record)).sum::<f64>() / shots.len() as f64
}

#[test]
fn a_machine_that_is_stopped_and_continued_leaves_no_lasting_delay() {
    for machine in [Machine::Server, Machine::Game(0), Machine::ThinClient(0)] {
        for stop in [0.3, 1.5, 10.0] {
            // A relayed shot's rewind holds every queue on the way: snapshots, video, playout, input and commands.
            let mut range = Range::new(ShooterKind::Ambush, &format!("{FAR}; cloudRtt=basic"));
            let delays = |range: &mut Range| {
                range.hold_fire(2.0, |_, _| {});
                let shots = range.finish();
                assert!((28..=29).contains(&shots.len()), "{machine:?} for {stop} s: {}", shots.len());
                [
                    mean(&shots, |shot| shot.click_to_verdict_ms),
                    mean(&shots, |shot| shot.rewind_asked_ms),
                    mean(&shots, |shot| shot.time_error_ms),
                ]
            };
            let before = delays(&mut range);
            range.hold_fire(stop + 2.0, |range, step| {
                range.simulation.stopped = (5..5 + (stop * 10.0) as usize).contains(&step).then_some(machine);
            });
            range.finish();
            let after = delays(&mut range);
            let same = before.iter().zip(after).all(|(before, after)| (before - after).abs() < 1.0);
            assert!(same, "{machine:?} for {stop} s: {before:?}, then {after:?}");
        }
    }
}

fn play(mode: CloudRtt, skew: Skew, duration: f32) -> (Vec<(ShotRecord, bool)>, usize) {
    let mut range = Range::skewed(ShooterKind::Ambush, &format!("{FAR}; cloudRtt={mode}"), skew);
    range.run(duration);
    (range.finish(), range.clicks)
}

#[test]
fn clocks_that_are_years_apart_give_the_very_same_records() {
    const DECADE: i64 = 3650 * 86_400_000_000;
    for mode in CloudRtt::ALL {
        let expected = play(mode, Skew::default(), 15.0);
        assert!(expected.1 > 5);
        for micros in [-DECADE, DECADE] {
            assert_eq!(play(mode, Skew { micros, parts_per_million: 0 }, 15.0), expected, "{mode}");
        }
    }
}

#[test]
fn clocks_that_run_at_other_rates_lose_no_shot_and_move_no_rewind() {
    for mode in CloudRtt::ALL {
        let (expected, _) = play(mode, Skew::default(), 15.0);
        // The thin client and the cloud host drift 160 ms apart. Crystals are within a quarter of this.
        for parts_per_million in [-400, 400] {
            let (shots, clicks) = play(mode, Skew { micros: 0, parts_per_million }, 200.0);
            assert_eq!(shots.len(), clicks, "{mode}");
            let late = &shots[shots.len() / 2..];
            // Drift moves the frames through every phase of the ticks, so a wait may differ by up to one tick.
            let values: [fn(&ShotRecord) -> f64; 3] =
                [|shot| shot.time_error_ms, |shot| shot.rewind_asked_ms, |shot| shot.click_to_verdict_ms];
            for value in values {
                let (skewed, plain) = (mean(late, value), mean(&expected, value));
                assert!((skewed - plain).abs() < 16.7, "{mode}, {parts_per_million}: {skewed} and {plain}");
            }
            if mode == CloudRtt::Frame {
                assert!(shots.iter().all(|(shot, seen)| (shot.hit, shot.time_error_ms) == (*seen, 0.0)));
            }
        }
    }
}

#[test]
fn a_stalled_player_changes_nothing_for_another_and_holds_no_more_memory_with_time() {
    let play = |stopped| {
        let mut simulation = Simulation::new(Scenario::Deathmatch, assignments(FAR));
        let [shooter, _] = ["shooter", "stalled"].map(|name| simulation.join(name, true).unwrap());
        simulation.run(seconds(1.0), |_, _| Vec::new());
        simulation.stopped = stopped;
        let held = [(); 2].map(|()| {
            simulation.run(seconds(10.0), |seat, _| vec![Input::Button(Button::Fire, seat == shooter)]);
            let footprint = simulation.server.footprint().into_iter();
            footprint
                .filter(|(name, _)| !matches!(*name, "events" | "open samples"))
                .map(|(_, size)| size)
                .sum::<usize>()
        });
        assert!(held[1] <= held[0] + 10, "{held:?}");
        take_shots(&mut simulation.server).iter().map(|shot| (shot.sample, shot.tick)).collect::<Vec<_>>()
    };
    let undisturbed = play(None);
    assert!(undisturbed.len() > 100);
    assert_eq!(play(Some(Machine::Game(1))), undisturbed);
}
