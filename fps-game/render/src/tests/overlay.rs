use farshot_protocol::variables::Perspective;
use farshot_world::scene::{ActivePowerUp, Actor, Impact, PowerUp, RampageHud, Shot};

use super::*;
use crate::Error;

const SIZES: [Size; 4] = [Size::new(320, 180), Size::new(640, 360), Size::new(854, 482), Size::new(330, 600)];

#[test]
fn blending_the_strip_over_the_world_gives_the_plain_picture() {
    let mut renderer = renderer(&Map::arena());
    let mut scoreboard = busy_scene();
    scoreboard.hud.scoreboard = vec![score_row("Bot", false), score_row("Zoë", true)];
    let mut feed = Scene { rewind: None, pixel_filter: 2, ..busy_scene() };
    feed.hud.kill_feed = vec![kill(2), kill(1)];
    let mut rampage = Scene { rewind: None, ..busy_scene() };
    rampage.hud.rampage = Some(RampageHud {
        points: -120,
        change: Some((-50, Duration::ZERO)),
        power_ups: vec![ActivePowerUp {
            kind: PowerUp::Speed,
            left: Duration::from_secs(3),
            total: Duration::from_secs(10),
        }],
        since_pickup: JUST_NOW,
    });
    let mut overhead = rampage.clone();
    overhead.camera.perspective = Perspective::Overhead;
    for (scene, visible) in [&busy_scene(), &scoreboard, &feed, &rampage, &overhead]
        .into_iter()
        .flat_map(|scene| SIZES.map(|size| (scene, size)))
    {
        let plain = Picture::of(&mut renderer, scene, Framing { visible, warp_margin: None });
        assert_eq!((plain.size, plain.layout.margin, plain.layout.sprites.len()), (visible, 0, 0));
        let warped = Picture::of(&mut renderer, scene, Framing { visible, warp_margin: Some(16) });
        assert!(warped.layout.sprites.len() <= 13);
        let composed = warped.composed();
        // A corner that is rounded the other way moves a few pixels of an edge.
        let unlike =
            places(visible).filter(|&(x, y)| difference(plain.at(x, y), composed.at(x, y)) > 12).count();
        assert!(unlike * 1000 < plain.pixels.len(), "{unlike} pixels at {visible}");
    }
}

#[test]
fn the_latency_patch_is_the_top_left_64_pixels_in_both_framings_alive_or_dead() {
    let mut renderer = renderer(&Map::arena());
    for (visible, warp_margin) in SIZES.into_iter().flat_map(|size| [(size, None), (size, Some(10))]) {
        for (lit, weapon) in [(true, Some(AT_REST)), (false, Some(AT_REST)), (true, None), (false, None)] {
            let scene = Scene { latency_patch: Some(lit), weapon, ..busy_scene() };
            let picture = Picture::of(&mut renderer, &scene, Framing { visible, warp_margin }).composed();
            let colour = [if lit { 255 } else { 0 }; 3];
            for (x, y) in places(Size::new(65, 65)) {
                assert_eq!(picture.at(x, y) == colour, x < 64 && y < 64, "{x}, {y} at {visible}");
            }
        }
    }
}

#[test]
fn the_pictures_size_depends_on_the_framing_alone() {
    let mut renderer = renderer(&Map::arena());
    for visible in SIZES.into_iter().chain([Framing::LARGEST]) {
        let framing = Framing { visible, warp_margin: Some(6) };
        for scene in [busy_scene(), empty_scene(Vec3::Y, Aim::default())] {
            assert_eq!(
                renderer.render(&scene, framing).unwrap().pixels.size,
                framing.picture_size().unwrap()
            );
        }
    }
}

#[test]
fn the_strip_takes_128_rows_at_640_by_360_with_the_default_margin_or_a_wider_one() {
    for margin in (16..=160).step_by(4) {
        let size = Framing { warp_margin: Some(margin), ..PLAIN }.picture_size().unwrap();
        assert_eq!(size, Size::new(640 + 2 * margin, 360 + 2 * margin + 128));
    }
}

#[test]
fn every_framing_gives_an_even_picture_that_a_device_can_hold() {
    let widths = (320..3840).step_by(94).chain([3840]);
    for (width, height) in
        widths.flat_map(|width| (180..=2160).step_by(110).map(move |height| (width, height)))
    {
        for margin in [0, 2, Framing::WIDEST_MARGIN] {
            let size = Framing { visible: Size::new(width, height), warp_margin: Some(margin) }
                .picture_size()
                .unwrap();
            assert!([size.width, size.height].iter().all(|side| side.is_multiple_of(2) && *side <= 8192));
        }
    }
}

#[test]
fn cells_lie_beneath_the_world_on_the_block_grid_with_room_between_them() {
    let mut renderer = renderer(&Map::arena());
    for visible in SIZES {
        let framing = Framing { visible, warp_margin: Some(6) };
        let frame = renderer.render(&busy_scene(), framing).unwrap();
        let cells: Vec<_> = (frame.layout.sprites.iter())
            .flat_map(|sprite| {
                [Some(sprite.source), sprite.matte.map(|(x, y)| Rect { x, y, ..sprite.source })]
            })
            .flatten()
            .map(sides)
            .map(|[x, y, width, height]| [x - 2, y - 2, x + width + 2, y + height + 2])
            .collect();
        for (index, &[left, top, right, bottom]) in cells.iter().enumerate() {
            assert!(left % 8 == 0 && top % 8 == 0 && top >= framing.world().height);
            assert!(right <= frame.pixels.size.width && bottom <= frame.pixels.size.height);
            let apart = |other: &[u32; 4]| {
                other[0] >= right || other[2] <= left || other[1] >= bottom || other[3] <= top
            };
            assert!(cells[..index].iter().all(apart));
        }
    }
}

#[test]
fn the_rifle_never_reaches_the_top_or_sides_of_its_sprite() {
    let mut renderer = renderer(&Map::range());
    for (step, stride) in (0..34).flat_map(|step| [-1.57, 0.0, 1.57].map(|stride| (step, stride))) {
        let held = HeldWeapon {
            since_fired: (step >= 30).then(|| Duration::from_millis(step % 4 * 10)),
            reloading: (step < 30).then_some(step as f32 / 29.0),
            stride,
            pace: 1.0,
        };
        let scene = Scene { weapon: Some(held), ..empty_scene(Vec3::Y, Aim::default()) };
        let picture = Picture::of(&mut renderer, &scene, WARPED);
        let sprite = picture.layout.sprites[0];
        let ((left, top), [_, _, width, height]) = (sprite.matte.unwrap(), sides(sprite.source));
        let opacity = |(x, y): (u32, u32)| picture.at(u32::from(left) + x, u32::from(top) + y)[1];
        let all = || places(Size::new(width, height));
        assert!(all().filter(|&at| opacity(at) == 255).count() > 4000);
        assert_eq!(
            all().find(|&(x, y)| (x == 0 || x == width - 1 || y == 0) && opacity((x, y)) > 0),
            None,
            "{held:?}"
        );
    }
}

#[test]
fn the_crosshair_opens_to_the_weapons_cone() {
    let mut renderer = renderer(&Map::range());
    let mut scene = Scene { weapon: Some(AT_REST), ..empty_scene(Vec3::Y, Aim { yaw: 0.0, pitch: -1.5 }) };
    for (degrees, gap) in [(0.0, 4), (2.0, 11), (4.0, 22)] {
        scene.hud.spread = f32::to_radians(degrees);
        let picture = Picture::of(&mut renderer, &scene, PLAIN);
        assert_eq!((0..60).find(|step| picture.at(320 + step, 180) == [255; 3]), Some(gap));
        assert_eq!((0..60).find(|step| picture.at(320, 179 - step) == [255; 3]), Some(gap));
    }
}

#[test]
fn the_crosshair_changes_colour_on_a_target() {
    let mut renderer = renderer(&Map::range());
    let mut scene = Scene { weapon: Some(AT_REST), ..empty_scene(Vec3::Y, Aim::default()) };
    for (on_target, colour) in [(false, [255; 3]), (true, [40, 255, 110])] {
        scene.hud.on_target = on_target;
        assert_eq!(Picture::of(&mut renderer, &scene, PLAIN).at(326, 180), colour);
    }
}

#[test]
fn the_damage_arrow_lies_towards_the_source_and_fades() {
    let mut renderer = renderer(&Map::range());
    let mut scene = empty_scene(Vec3::Y, Aim { yaw: 1.0, pitch: 0.0 });
    let unhurt = Picture::of(&mut renderer, &scene, PLAIN);
    // Ahead, to the left, behind and to the right.
    for (quarter, expected) in [(320, 116), (256, 180), (320, 244), (384, 180)].into_iter().enumerate() {
        scene.hud.damage_yaw = Some(1.0 + quarter as f32 * std::f32::consts::FRAC_PI_2);
        scene.hud.since_damaged = Some(Duration::from_millis(400));
        let arrow = Picture::of(&mut renderer, &scene, PLAIN).unlike(&unhurt);
        assert!(
            arrow.len() > 100
                && arrow.iter().all(|(x, y)| x.abs_diff(expected.0).max(y.abs_diff(expected.1)) <= 14)
        );
    }
    scene.hud.since_damaged = Some(Duration::from_secs(1));
    assert_eq!(Picture::of(&mut renderer, &scene, PLAIN).unlike(&unhurt), []);
}

#[test]
fn the_kill_feed_has_a_row_for_each_of_the_last_three_recent_kills() {
    let mut renderer = renderer(&Map::range());
    let mut scene = empty_scene(Vec3::Y, Aim::default());
    let quiet = Picture::of(&mut renderer, &scene, PLAIN);
    for (ages, rows) in [(&[9][..], 0), (&[9, 1], 1), (&[2, 1], 2), (&[3, 2, 1, 0], 3)] {
        scene.hud.kill_feed = ages.iter().copied().map(kill).collect();
        assert_eq!(Picture::of(&mut renderer, &scene, PLAIN).unlike(&quiet).len(), rows * 12 * 152);
    }
}

#[test]
fn a_framing_that_cannot_be_drawn_is_refused_and_the_next_one_works() {
    let (mut renderer, scene) = (renderer(&Map::arena()), busy_scene());
    for visible in [Size::new(641, 360), Size::new(640, 0), Size::new(3842, 2160)] {
        assert!(matches!(renderer.render(&scene, Framing { visible, ..PLAIN }), Err(Error::Resolution(_))));
    }
    for margin in [7, u32::MAX - 1] {
        let framing = Framing { warp_margin: Some(margin), ..PLAIN };
        assert!(matches!(renderer.render(&scene, framing), Err(Error::Margin(_))));
    }
    assert!(renderer.render(&scene, PLAIN).is_ok());
}

#[test]
fn a_flood_of_text_shots_and_broken_numbers_leaves_later_frames_unharmed() {
    let mut renderer = renderer(&Map::arena());
    let framing = Framing { visible: Size::new(1280, 720), warp_margin: Some(2) };
    let before = Picture::of(&mut renderer, &busy_scene(), framing);
    let mut scene = busy_scene();
    let shot = Shot {
        id: 0,
        own: false,
        origin: Vec3::ONE,
        end: Vec3::ONE,
        impact: Impact::Body,
        age: Duration::ZERO,
    };
    scene.shots = vec![shot; 200];
    scene.shots.push(Shot { end: Vec3::NAN, impact: Impact::Wall { normal: Vec3::ZERO }, ..shot });
    scene.actors.push(Actor::new(standing(Figure::Player, Vec3::INFINITY), u8::MAX));
    (scene.hud.spread, scene.hud.time_left) = (f32::NAN, Some(Duration::MAX));
    let mut characters = ('\0'..'\u{600}').chain('\u{2190}'..'\u{2600}').cycle();
    for _ in 0..40 {
        let mut text = |length| String::from_iter(characters.by_ref().take(length));
        scene.hud.banner = Some(text(40));
        scene.rewind.as_mut().unwrap().caption = text(70);
        scene.hud.scoreboard = (0..9).map(|rank| score_row(&text(17), rank == 8)).collect();
        renderer.render(&scene, framing).unwrap();
    }
    scene.camera.aim.yaw = f32::NAN;
    renderer.render(&scene, framing).unwrap();
    assert!(Picture::of(&mut renderer, &busy_scene(), framing).pixels == before.pixels);
}

#[test]
fn a_renderer_made_on_one_thread_draws_on_another() {
    let mut renderer = Renderer::new(&Map::arena()).unwrap();
    let size = std::thread::spawn(move || renderer.render(&busy_scene(), PLAIN).unwrap().pixels.size);
    assert_eq!(size.join().unwrap(), PLAIN.visible);
}
