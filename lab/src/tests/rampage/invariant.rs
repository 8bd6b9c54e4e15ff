//! The invariant of `frame` against robots. What each shot should do is worked out here from the presented scene,
//! with none of the server's geometry.

use std::collections::BTreeMap;

use farshot_frontend::Event as Input;
use farshot_protocol::input::Button;
use farshot_protocol::variables::{CloudRtt, Perspective};
use farshot_world::figure;
use farshot_world::map::PlacedRoom;
use glam::{Vec3, Vec3Swizzles};
use rand::{RngExt, SeedableRng};

use super::{FAR, PERSPECTIVES, Solo};
use crate::bots::Sight;
use crate::tests::{seconds, take_shots};

/// The distance along a ray to a box, by the slab method.
fn strike(origin: Vec3, direction: Vec3, min: Vec3, max: Vec3) -> Option<f32> {
    let (one, other) = ((min - origin) / direction, (max - origin) / direction);
    let (enters, leaves) = (one.min(other).max_element().max(0.0), one.max(other).min_element());
    (enters <= leaves).then_some(enters)
}

/// The line that the crosshair or the aim line shows, from abreast of the player.
pub(super) fn shown_line(sight: &Sight) -> (Vec3, Vec3) {
    let (scene, direction) = (sight.scene, sight.aim.direction());
    match (scene.aim_line, scene.own) {
        // The line has no length when a robot stands in the player, who then shows the way by their rifle.
        (Some([from, to]), Some(own)) if from == to => (from, own.pose.aim.direction()),
        (Some([from, to]), _) => (from, (to - from).normalize()),
        (None, Some(own)) => {
            let eye = own.pose.feet + Vec3::Y * 1.65;
            (scene.camera.eye + direction * (eye - scene.camera.eye).dot(direction), direction)
        }
        (None, None) => (scene.camera.eye, direction),
    }
}

fn should_hit(sight: &Sight, cone_degrees: f32) -> bool {
    let (origin, direction) = shown_line(sight);
    let free = |direction| {
        let blocks = sight.scene.rooms.iter().flat_map(PlacedRoom::blocks);
        blocks.filter_map(|block| strike(origin, direction, block.min, block.max)).fold(30.0, f32::min)
    };
    sight.scene.actors.iter().any(|robot| {
        let under_crosshair = figure::parts(&robot.pose).any(|part| {
            let local = part.rotation.inverse();
            let distance = strike(local * (origin - part.centre), local * direction, -part.half, part.half);
            distance.is_some_and(|distance| distance < free(direction))
        });
        let (to_chest, distance) = (robot.pose.feet + Vec3::Y * 1.35 - origin).normalize_and_length();
        let cosine = to_chest.xz().normalize().dot(direction.xz().normalize());
        under_crosshair || (cosine >= (cone_degrees / 2.0).to_radians().cos() && distance < free(to_chest))
    })
}

#[derive(Debug, Default)]
struct Tally {
    shots: usize,
    hits: usize,
    wrong: usize,
    /// Shots that `off` would have judged otherwise than the picture.
    wrong_when_off: usize,
}

/// The bot walks and aims, while its mouse is jogged and its trigger is pulled whatever the reticle says.
fn tally(perspective: Perspective, difficulty: &str, cone_degrees: f32) -> Tally {
    let variables =
        format!("mode=rampage; {FAR}; perspective={perspective}; difficulty={difficulty}; seed=4");
    let Solo { mut simulation, mut bot } = Solo::new(&variables, true);
    let mut random = rand_pcg::Pcg32::seed_from_u64(1);
    let (mut expected, mut last_click) = (BTreeMap::new(), None);
    simulation.run(seconds(60.0), |_, sight| {
        let mut events = bot.see(sight);
        events.retain(|event| !matches!(event, Input::Button(Button::Fire, _)));
        events.push(Input::Mouse { dx: random.random_range(-40..=40), dy: random.random_range(-40..=40) });
        let hit = should_hit(sight, cone_degrees);
        if perspective != Perspective::FirstPerson {
            assert_eq!(
                sight.scene.hud.on_target, hit,
                "the reticle, {perspective}: {:?}",
                sight.scene.aim_line
            );
        }
        if last_click.is_none_or(|click| sight.feel.now.since(click) > seconds(0.52)) {
            last_click = Some(sight.feel.now);
            expected.insert(sight.stream.unwrap().1.last_sample().next().0, hit);
            events.extend([true, false].map(|down| Input::Button(Button::Fire, down)));
        }
        events
    });
    let mut tally = Tally::default();
    for shot in take_shots(&mut simulation.server).iter().filter(|shot| !shot.past_threshold) {
        let shown = expected[&shot.sample];
        tally.shots += 1;
        tally.hits += usize::from(shot.hit);
        tally.wrong += usize::from(shot.hit != shown);
        tally.wrong_when_off += usize::from(shot.hit_in(CloudRtt::Off) == Some(!shown));
    }
    tally
}

#[test]
fn every_verdict_equals_what_the_picture_showed_in_each_perspective_and_difficulty() {
    for perspective in PERSPECTIVES {
        for (difficulty, cone_degrees) in [("easy", 15.0), ("medium", 10.0), ("hard", 6.0)] {
            let tally = tally(perspective, difficulty, cone_degrees);
            println!("{perspective}, {difficulty}: {tally:?}");
            assert_eq!(tally.wrong, 0, "{perspective}, {difficulty}: {tally:?}");
            assert!(tally.shots >= 108 && (20..90).contains(&tally.hits), "{perspective}: {tally:?}");
            assert!(tally.wrong_when_off > 5, "the test must be able to fail: {tally:?}");
        }
    }
}
