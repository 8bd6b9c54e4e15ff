//! The invariant of `frame`: under the threshold, the verdict is what the picture showed.

use farshot_game_server::{Path, ShotRecord};
use farshot_protocol::variables::CloudRtt;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use strum::VariantArray;

use super::range::Range;
use crate::bots::ShooterKind;

const FAR: &str = "tcCs=50ms; csGs=25ms; tcGs=50ms";

fn assert_as_pictured(shots: &[(ShotRecord, bool)]) {
    assert!(
        shots.iter().any(|(_, seen)| *seen) && shots.iter().any(|(_, seen)| !seen),
        "the run had hits and misses"
    );
    for (record, seen) in shots {
        assert_eq!((record.hit, record.time_error_ms), (*seen, 0.0), "{record:?}");
    }
}

/// Each direction of each leg gets its own delay, jitter (which reorders), loss and duplication.
fn random_links(random: &mut Pcg32) -> String {
    let link = |name| {
        let delay = random.random_range(1..60);
        let (jitter, loss, copies) =
            (random.random_range(0..=delay.min(20)), random.random_range(0..6), random.random_range(0..10));
        format!("{name}=delay {delay}ms {jitter}ms loss {loss}% duplicate {copies}%")
    };
    ["tcCsUp", "tcCsDown", "csGsUp", "csGsDown", "tcGsUp", "tcGsDown"].map(link).join(";")
}

#[test]
fn every_shooter_hits_what_it_saw_on_any_links_while_the_mode_changes() {
    let mut checked = [0; 2];
    for (seed, kind) in (0..100).zip(ShooterKind::VARIANTS.iter().cycle()) {
        let mut random = Pcg32::seed_from_u64(seed);
        let (warp, fps) = (random.random::<bool>(), [30, 60, 60, 144].choose(&mut random).unwrap());
        let links = random_links(&mut random);
        let mut range = Range::new(
            *kind,
            &format!("{links}; seed={seed}; lateWarp={warp}; fps={fps}; rollbackThreshold=500ms"),
        );
        for _ in 0..60 {
            range.run(random.random_range(0.05..0.8));
            let mode =
                if random.random() { CloudRtt::Frame } else { *CloudRtt::ALL.choose(&mut random).unwrap() };
            range.set("cloudRtt", &mode.to_string());
        }
        let shots = range.finish();
        assert_eq!(shots.len(), range.clicks, "seed {seed}: each click is one shot");
        for (record, seen) in
            shots.iter().filter(|(record, _)| record.mode == CloudRtt::Frame && !record.past_threshold)
        {
            assert_eq!(record.hit, *seen, "seed {seed}: {record:?}");
            checked[usize::from(*seen)] += 1;
        }
    }
    assert!(checked.iter().all(|count| *count > 400), "misses and hits checked: {checked:?}");
}

#[test]
fn a_rewind_one_frame_wrong_disagrees_with_the_picture() {
    for bias in ["17ms", "-17ms"] {
        let mut range = Range::new(ShooterKind::Ambush, &format!("{FAR}; rewindBias={bias}"));
        range.run(200.0);
        let shots = range.finish();
        let wrong = shots.iter().filter(|(record, seen)| record.hit != *seen).count();
        assert!(wrong * 100 > shots.len() * 8, "{wrong} of {}", shots.len());
    }
}

#[test]
fn automatic_fire_is_judged_round_by_round() {
    let mut range = Range::new(
        ShooterKind::Ambush,
        "tcCs=delay 40ms 10ms loss 2%; csGs=20ms; tcGs=delay 30ms 10ms loss 2%; rollbackThreshold=1s",
    );
    range.hold_fire(20.0, |_, _| {});
    let shots = range.finish();
    assert!((279..=282).contains(&shots.len()), "14 rounds a second, not {}", shots.len());
    assert_as_pictured(&shots);
}

#[test]
fn a_frozen_picture_is_what_is_judged() {
    let mut range =
        Range::new(ShooterKind::Ambush, "tcCs=10ms; tcGs=10ms; rollbackThreshold=1s; playout=none");
    range.set("tcCsDown", "delay 10ms outage 500ms every 1300ms");
    range.hold_fire(20.0, |_, _| {});
    let shots = range.finish();
    assert!(shots.windows(6).any(|rounds| rounds[0].0.frame == rounds[5].0.frame), "no picture froze");
    assert_as_pictured(&shots);
}

#[test]
fn a_playout_buffer_changes_the_rewind_and_not_the_verdict() {
    for policy in farshot_playout::NAMES {
        let mut range = Range::new(
            ShooterKind::Ambush,
            &format!("tcCs=delay 20ms 8ms; tcGs=10ms; playout={policy}; playoutBuffer=150ms"),
        );
        range.run(40.0);
        let shots = range.finish();
        assert_as_pictured(&shots);
        let buffered = shots[0].0.rewind_applied_ms > 120.0;
        assert_eq!(buffered, !matches!(*policy, "none" | "adaptive"), "{policy}: {:?}", shots[0].0);
    }
}

#[test]
fn blocking_either_path_loses_no_shot() {
    for (blocked, path) in [("tcGs", Path::Relayed), ("tcCsUp", Path::Direct), ("csGsUp", Path::Direct)] {
        let mut range = Range::new(ShooterKind::Ambush, FAR);
        range.set(blocked, "loss 100%");
        range.run(30.0);
        let shots = range.finish();
        assert_eq!(shots.len(), range.clicks, "{blocked}");
        assert!(shots.iter().all(|(record, _)| record.path == path), "{blocked}");
        assert_as_pictured(&shots);
    }
}

#[test]
fn the_shorter_direct_path_decides_sooner_by_the_difference_and_the_queues() {
    let mut range = Range::new(ShooterKind::Ambush, "tcCs=50ms; csGs=25ms; tcGs=20ms");
    range.run(10.0);
    for (record, _) in range.finish() {
        assert!((record.click_to_verdict_ms - 20.0).abs() < 0.1, "{record:?}");
        // Q is the wait for a frame and then for a tick.
        assert!((55.0..55.0 + 2.0 * 16.7).contains(&record.direct_lead_ms.unwrap()), "{record:?}");
    }
}

#[test]
fn shots_follow_the_hand_in_place_of_the_picture_when_asked() {
    let hits = |shot_aim| {
        let mut range = Range::new(ShooterKind::Flick, &format!("{FAR}; lateWarp=off; shotAim={shot_aim}"));
        range.run(30.0);
        range.finish().iter().filter(|(record, _)| record.hit).count()
    };
    assert_eq!(hits("displayed"), 0);
    assert!(hits("hand") > 20);
}
