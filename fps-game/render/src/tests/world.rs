use farshot_world::pose::RobotKind;
use farshot_world::scene::{Actor, Impact, Shot, Wreck};
use glam::vec2;

use super::*;
use crate::drawing::scatter_vector;

fn facing_the_board() -> Scene {
    let actors = vec![Actor::new(standing(Figure::Board, Vec3::NEG_Z * 10.0), 1)];
    Scene { actors, ..empty_scene(Vec3::Y * EYE_HEIGHT, Aim::default()) }
}

#[test]
fn a_figure_covers_exactly_the_pixels_whose_rays_hit_its_parts() {
    let mut renderer = renderer(&Map::range());
    let cases = [(Figure::Player, PLAIN, 0.6), (Figure::Player, WARPED, 2.3), (Figure::Board, WARPED, 0.5)];
    let robots = RobotKind::ALL.map(|kind| (Figure::Robot(kind), PLAIN, 2.6));
    for (figure, framing, yaw) in cases.into_iter().chain(robots) {
        // It hangs in the sky, so that its shadow is out of sight.
        let pose =
            Pose { figure, feet: vec3(2.0, 9.5, -5.0), aim: Aim { yaw, pitch: 0.4 }, stride: yaw, pace: 1.0 };
        let mut scene = empty_scene(vec3(1.0, 8.0, -1.0), Aim { yaw: 0.1, pitch: 0.7 });
        let without = Picture::of(&mut renderer, &scene, framing);
        scene.actors.push(Actor::new(pose, 1));
        let with = Picture::of(&mut renderer, &scene, framing);

        let (camera, world) = (scene.camera, framing.world());
        assert_eq!(with.layout.focal, camera.focal(640));
        let mut covered = 0;
        for (x, y) in places(world) {
            let centre =
                vec2(x as f32 + 0.5 - world.width as f32 / 2.0, world.height as f32 / 2.0 - y as f32 - 0.5);
            let drawn = with.at(x, y) != without.at(x, y);
            let agrees = |(right, up)| {
                let direction = camera.aim.rotation() * (centre + vec2(right, up)).extend(-with.layout.focal);
                distance_to(&pose, camera.eye, direction).is_finite() == drawn
            };
            // A rasteriser rounds corners to a small fraction of a pixel.
            let nudges = [(0.0, 0.0), (0.01, 0.0), (-0.01, 0.0), (0.0, 0.01), (0.0, -0.01)];
            assert!(nudges.into_iter().any(agrees), "{figure:?} at {x}, {y}");
            covered += usize::from(drawn);
        }
        assert!(covered > 2000, "{covered}");
    }
}

#[test]
fn a_board_dead_ahead_is_pure_magenta_about_the_exact_centre_with_or_without_multisampling() {
    for mut renderer in [renderer(&Map::range()), Renderer::with_samples(&Map::range(), |_| 4).unwrap()] {
        for framing in [PLAIN, WARPED] {
            let picture = Picture::of(&mut renderer, &facing_the_board(), framing).composed();
            let across: Vec<_> = (0..640).filter(|&x| picture.at(x, 180) == MAGENTA).collect();
            let down: Vec<_> = (0..360).filter(|&y| picture.at(320, y) == MAGENTA).collect();
            assert_eq!(across, Vec::from_iter(320 - 11..320 + 11));
            assert_eq!(down[0] + down[down.len() - 1], 359);
            assert_eq!(picture.count(MAGENTA), across.len() * down.len());
        }
    }
}

#[test]
fn firing_at_the_board_leaves_its_centre_and_most_of_the_rest_in_view() {
    let mut renderer = renderer(&Map::range());
    let mut scene = facing_the_board();
    let whole = Picture::of(&mut renderer, &scene, PLAIN).count(MAGENTA);
    let (origin, end) = (scene.camera.eye, vec3(0.0, EYE_HEIGHT, -9.99));
    scene.shots.push(Shot { id: 0, own: true, origin, end, impact: Impact::Body, age: Duration::ZERO });
    scene.weapon = Some(HeldWeapon { since_fired: JUST_NOW, ..AT_REST });
    scene.hud.since_hit = JUST_NOW;
    let picture = Picture::of(&mut renderer, &scene, PLAIN);
    assert!(places(Size::new(6, 6)).all(|(x, y)| picture.at(317 + x, 177 + y) == MAGENTA));
    assert!(picture.count(MAGENTA) * 5 > whole * 4, "{} of {whole}", picture.count(MAGENTA));
}

#[test]
fn from_anywhere_in_either_map_nothing_else_is_near_magenta_and_no_pixel_is_left_undrawn() {
    for map in [Map::arena(), Map::range()] {
        let mut renderer = renderer(&map);
        for seed in 0..24 {
            let (place, turn) = (scatter_vector(seed), scatter_vector(seed + 50));
            let mut scene = busy_scene();
            scene.latency_patch = None;
            scene.camera.eye = vec3(place.x * 12.0, 5.5 + place.y * 1.5, place.z * 12.0);
            scene.camera.aim = Aim { yaw: turn.x * 3.2, pitch: turn.y * 1.2 };
            let feet = scene.camera.eye + scene.camera.aim.direction() * 4.0;
            let actor = Actor::new(standing(Figure::Player, feet), seed as u8);
            scene.actors.push(actor);
            scene.wrecks.push(Wreck { actor, age: Duration::from_millis(400) });
            let picture = Picture::of(&mut renderer, &scene, PLAIN);
            let purple = |[red, green, blue]: &&Pixel| red.min(blue).saturating_sub(*green) > 16;
            assert_eq!(picture.pixels.iter().find(purple), None, "seed {seed}");
            assert_eq!(picture.count([0, 0, 0]), 0, "seed {seed}");
        }
    }
}

#[test]
fn a_tracer_runs_from_the_muzzle_to_the_judged_point_and_then_leaves_only_a_mark() {
    let mut renderer = renderer(&Map::range());
    let mut scene = Scene { weapon: Some(AT_REST), ..empty_scene(Vec3::Y * EYE_HEIGHT, Aim::default()) };
    let before = Picture::of(&mut renderer, &scene, WARPED);
    let mut changed_at = |age, impact| {
        // This point appears 132 pixels below the centre, and 160 to the left.
        let shot =
            Shot { id: 0, own: true, origin: scene.camera.eye, end: vec3(-2.0, 0.0, -4.0), impact, age };
        scene.shots = vec![shot];
        let after = Picture::of(&mut renderer, &scene, WARPED);
        let changed = places(WARPED.world()).filter(|&(x, y)| after.at(x, y) != before.at(x, y));
        changed.map(|(x, y)| vec2(x as f32 - 335.5, y as f32 - 195.5)).collect::<Vec<_>>()
    };
    let end = vec2(-160.0, 132.0);
    let mut tracer = changed_at(Duration::ZERO, Impact::Nothing);
    tracer.sort_by(|one, other| one.x.total_cmp(&other.x));
    let mark = changed_at(Duration::from_secs(1), Impact::Wall { normal: Vec3::Y });
    assert!(changed_at(Duration::from_secs(3), Impact::Wall { normal: Vec3::Y }).is_empty());

    let muzzle = crate::overlay::Arrangement::new(WARPED).muzzle(&scene).unwrap();
    assert!(tracer[0].distance(end) < 2.0 && tracer[tracer.len() - 1].distance(muzzle) < 2.0);
    assert!(!mark.is_empty() && mark.iter().all(|at| at.distance(end) < 7.0));
}

#[test]
fn ghosts_show_through_walls_and_each_stays_visible_when_they_coincide() {
    let mut renderer = renderer(&Map::arena());
    let mut scene = busy_scene();
    let behind_the_gate = standing(Figure::Player, Vec3::NEG_Z * 16.0);
    let ghosts = scene.rewind.as_mut().unwrap().ghosts.as_mut().unwrap();
    (ghosts.shown, ghosts.judged, ghosts.now) = (behind_the_gate, behind_the_gate, behind_the_gate);
    let picture = Picture::of(&mut renderer, &scene, WARPED);
    for (label, colour) in &crate::world::LEGEND[..3] {
        let colour = (colour.truncate() * 255.0).round().as_u8vec3().to_array();
        let outline = places(WARPED.world()).filter(|&(x, y)| picture.at(x, y) == colour).count();
        assert!((60..400).contains(&outline), "{label}: {outline}");
    }
}

#[test]
fn a_wreck_is_gone_within_two_seconds() {
    let mut renderer = renderer(&Map::range());
    let mut scene = empty_scene(Vec3::Y * EYE_HEIGHT, Aim::default());
    let empty = Picture::of(&mut renderer, &scene, PLAIN);
    let actor = Actor::new(standing(Figure::Player, Vec3::NEG_Z * 5.0), 0);
    for (milliseconds, shown) in [(0, true), (900, true), (2000, false)] {
        scene.wrecks = vec![Wreck { actor, age: Duration::from_millis(milliseconds) }];
        assert_eq!(Picture::of(&mut renderer, &scene, PLAIN).pixels != empty.pixels, shown);
    }
}
