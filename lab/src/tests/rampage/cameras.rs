//! The three cameras in a deathmatch.

use farshot_frontend::Event as Input;
use farshot_protocol::input::Button;
use farshot_protocol::variables::{CloudRtt, Perspective};
use glam::Vec3;

use super::invariant::shown_line;
use super::{FAR, PERSPECTIVES, Solo, summary};
use crate::bots::Opponent;
use crate::sim::Simulation;
use crate::tests::seconds;

/// Makes `events` at the next picture, and waits for their effect.
fn make(simulation: &mut Simulation, events: &[Input]) {
    let mut events = events.to_vec();
    simulation.run(seconds(1.0), |_, _| std::mem::take(&mut events));
}

#[test]
fn a_shot_goes_where_the_crosshair_or_aim_line_shows_in_every_mode_as_the_camera_changes() {
    let mut simulation = Solo::new(FAR, true).simulation;
    make(&mut simulation, &[]);
    let cases =
        CloudRtt::ALL.into_iter().flat_map(|mode| PERSPECTIVES.map(|perspective| (mode, perspective)));
    for (mode, perspective) in cases {
        simulation.set("cloudRtt", &mode.to_string()).unwrap();
        simulation.set("perspective", &perspective.to_string()).unwrap();
        make(&mut simulation, &[]);
        make(&mut simulation, &[Input::Mouse { dx: 700, dy: 60 }]);
        make(&mut simulation, &[true, false].map(|down| Input::Button(Button::Fire, down)));
        simulation.run(seconds(0.1), |_, sight| {
            let (shot, (origin, direction)) = (sight.scene.shots.last().unwrap(), shown_line(sight));
            assert!(shot.age < seconds(1.2) && sight.scene.camera.perspective == perspective);
            for point in [shot.origin, shot.end] {
                let astray = (point - origin).reject_from(direction).length();
                assert!(astray < 0.005, "{mode}, {perspective}: {astray} m");
            }
            Vec::new()
        });
    }
}

#[test]
fn only_the_first_person_picture_is_warped() {
    for perspective in PERSPECTIVES {
        let mut warped = false;
        Solo::new(&format!("{FAR}; perspective={perspective}"), true)
            .play(3.0, |sight| warped |= sight.aim != sight.scene.camera.aim);
        assert_eq!(warped, perspective == Perspective::FirstPerson);
    }
}

#[test]
fn from_overhead_the_keys_move_along_the_screen_whichever_way_the_player_faces() {
    let mut simulation = Solo::new("perspective=overhead", false).simulation;
    make(&mut simulation, &[Input::Mouse { dx: 1234, dy: 500 }]);
    let camera = |simulation: &Simulation| simulation.seats[0].game.frame().unwrap().0.camera;
    let before = camera(&simulation);
    make(&mut simulation, &[Input::Button(Button::Forward, true)]);
    let on_screen = before.aim.rotation().inverse() * (camera(&simulation).eye - before.eye);
    assert!(on_screen.normalize().dot(Vec3::Y) > 0.9 && on_screen.x.abs() < 0.01, "{on_screen}");
    assert_eq!(simulation.seats[0].game.corrections(), 0);
}

#[test]
fn bots_fight_through_every_camera_on_under_40_kbit_and_no_shot_is_refused_for_its_eye() {
    for perspective in PERSPECTIVES {
        let mut simulation =
            Solo::new(&format!("{FAR}; perspective={perspective}; roundTime=60s"), true).simulation;
        simulation.join("near", false).unwrap();
        let mut bots = [0, 1].map(|seed| Opponent::new(simulation.seats[0].game.map(), seed));
        simulation.run(seconds(61.0), |seat, sight| bots[seat].see(sight));
        let kbit = simulation.seats[0].snapshot_bytes as f32 * 8e-3 / 61.0;
        println!("{perspective}: {kbit:.1} kbit/s of snapshots");
        assert!(kbit < 40.0, "{kbit}");
        for player in &summary(&simulation.server.take_events()).players {
            assert!(player.score.hits > 10, "{perspective}: {player:?}");
            assert!(!player.refused.contains_key(&farshot_game_server::Refusal::Eye), "{player:?}");
        }
    }
}
