//! The study's numbers, as a player meets them.

use std::collections::BTreeSet;

use farshot_frontend::Event as Input;
use farshot_game_server::{Action, Event};
use farshot_protocol::frame::Playable;
use farshot_protocol::input::Button;
use farshot_protocol::variables::{Difficulty, Perspective, TextureQuality};
use farshot_world::scene::PowerUp;
use glam::Vec3Swizzles;

use super::{FAR, Solo, actions, count, summary};
use crate::tests::seconds;

#[test]
fn a_round_scores_what_its_logs_add_up_to() {
    let mut solo =
        Solo::new(&format!("mode=rampage; roundTime=120s; missPenalty=7; difficulty=hard; {FAR}"), true);
    let events = solo.play(125.0, |_| {});
    let score = summary(&events).players[0].score;
    let [fired, hits, bolts, speed, damage] = [
        Action::ShotFired,
        Action::ShotHit,
        Action::PlayerHit,
        Action::CollectedSpeedUp,
        Action::CollectedDamageUp,
    ]
    .map(|action| count(&events, action));
    assert!([hits, bolts, speed, damage, score.misses() as i32].iter().all(|count| *count > 0), "{score:?}");
    assert_eq!((fired, bolts), (score.shots as i32, score.hits_received as i32));

    let moments = actions(&events).filter(|record| record.action != Action::ShotFired);
    let moments: Vec<_> = moments.map(|record| record.seconds_since_start).collect();
    let idled: i32 = moments.windows(2).map(|pair| ((pair[1] - pair[0] - 3.0) / 2.0).max(0.0) as i32).sum();
    let earned = 50 * hits + 100 * score.kills as i32 + 10 * (speed + damage);
    assert_eq!(score.points, earned - 50 * bolts - 10 * idled - 7 * score.misses() as i32);
    assert_eq!(actions(&events).next().unwrap().action, Action::NewRoundStarted);
    assert_eq!(actions(&events).last().unwrap().action, Action::RoundScore { total: score.points.into() });
}

#[test]
fn power_ups_double_the_damage_or_add_four_metres_a_second_one_at_a_time_and_are_never_mispredicted() {
    let mut solo = Solo::new("mode=rampage; roundTime=10min; lcGs=110ms; rollbackThreshold=400ms", false);
    let (mut last, mut fastest, mut longest) = (None, [0.0_f32; 2], [0.0_f32; 2]);
    let mut events = solo.play(240.0, |sight| {
        let active = &sight.scene.hud.rampage.as_ref().unwrap().power_ups;
        assert!(active.len() <= 1);
        let eye = sight.scene.camera.eye.xz();
        let speed = last.replace(eye).map_or(0.0, |last| eye.distance(last) * 60.0);
        let kind = active.first().map(|active| (usize::from(active.kind == PowerUp::Speed), active.left));
        let (index, left) = kind.unwrap_or_default();
        longest[index] = longest[index].max(left.as_secs_f32());
        // The speed that double damage replaces lasts a round trip longer.
        if index == 1 || left < seconds(6.0) {
            fastest[index] = fastest[index].max(speed);
        }
    });
    assert_eq!((fastest.map(f32::round), longest.map(f32::round)), ([6.0, 10.0], [7.0, 10.0]));
    let damage = |event: &Event| if let Event::Shot(shot) = event { Some(shot.damage) } else { None };
    assert_eq!(events.iter().filter_map(damage).collect::<BTreeSet<_>>(), [0, 5, 10].into());
    solo.simulation.server.finish();
    events = solo.simulation.server.take_events();
    assert!(summary(&events).players[0].refused.is_empty());
}

#[test]
fn a_harder_difficulty_makes_the_robots_that_come_later_more_accurate() {
    let share_that_hit = |difficulty| {
        let mut solo = Solo::new("mode=rampage; roundTime=10min; difficulty=medium", false);
        solo.simulation.set("difficulty", difficulty).unwrap();
        solo.play(60.0, |_| {});
        // The bot walks on until it is fired at, and then stands still.
        let mut fired_at = false;
        while !fired_at {
            solo.play(0.1, |sight| fired_at |= !sight.scene.projectiles.is_empty());
        }
        let mut bolts = BTreeSet::new();
        solo.simulation.run(seconds(60.0), |_, sight| {
            bolts.extend(sight.scene.projectiles.iter().map(|bolt| bolt.id));
            vec![Input::ReleaseAll]
        });
        count(&solo.simulation.server.take_events(), Action::PlayerHit) as f32 / bolts.len() as f32
    };
    let [easy, hard] = ["easy", "hard"].map(share_that_hit);
    assert!(easy > 0.0 && hard > 2.0 * easy, "{easy} {hard}");
}

#[test]
fn the_log_follows_the_variables_and_the_players_own_camera() {
    let mut solo = Solo::new("mode=rampage; textures=low", false);
    solo.simulation.seats[0].game.settings().pin("perspective", "overhead".into());
    solo.simulation.set("difficulty", "easy").unwrap();
    solo.simulation.run(seconds(1.0), |_, _| vec![Input::Button(Button::Fire, true)]);
    let events = solo.simulation.server.take_events();
    let last = actions(&events).last().unwrap();
    let expected = (Perspective::Overhead, Difficulty::Easy, TextureQuality::Low);
    assert_eq!((last.camera, last.difficulty, last.textures), expected);
    assert_eq!(count(&events, Action::ShotFired), 2);
}
