use farshot_protocol::variables::{Perspective, TextureQuality};
use farshot_world::map::{Doorway, PlacedRoom, Rooms};
use farshot_world::pose::RobotKind;
use farshot_world::scene::{Actor, Pickup, PowerUp, Projectile};
use glam::{Vec2, vec2};

use super::*;
use crate::drawing::scatter_vector;

/// The first room, with the second, third and fourth joined to its doorways.
fn joined(rooms: &Rooms, origin: Vec3) -> Vec<PlacedRoom> {
    let placed = |id: u32, quarter_turns, origin, open| PlacedRoom {
        id,
        template: rooms.templates[id as usize].clone(),
        origin,
        quarter_turns,
        open,
    };
    let hub = placed(0, 0, origin, 0b111);
    let beyond = hub.doorways().zip(1..4).map(|(exit, id)| {
        let entrance = |turns| placed(id, turns, Vec3::ZERO, 0).doorways().next().unwrap();
        let turns = (0..4).find(|turns| entrance(*turns).outward == -exit.outward).unwrap();
        placed(id, turns, exit.centre - entrance(turns).centre, 1)
    });
    beyond.chain([hub.clone()]).collect()
}

fn robot(kind: RobotKind, feet: Vec3) -> Actor {
    Actor::new(standing(Figure::Robot(kind), feet), 0)
}

/// A renderer, and a view across the first room.
fn in_the_yard() -> (Renderer, Scene) {
    let rooms = Rooms::standard();
    let scene = Scene {
        rooms: joined(&rooms, Vec3::ZERO),
        ..empty_scene(vec3(3.0, EYE_HEIGHT, 2.0), Aim::default())
    };
    (renderer(&Map::backdrop(&rooms)), scene)
}

#[test]
fn through_any_doorway_the_picture_shows_what_rays_hit_however_far_the_rooms_have_gone() {
    let rooms = Rooms::standard();
    let mut renderer = renderer(&Map::backdrop(&rooms));
    let placed = joined(&rooms, vec3(-2000.0, 0.0, 3000.0));
    let blocks: Vec<_> = placed.iter().flat_map(PlacedRoom::blocks).collect();
    let doorways = || placed[3].doorways().take(3);
    let places_of_boards = placed.iter().flat_map(PlacedRoom::robots).map(|spawn| spawn.feet);
    let boards: Vec<_> = places_of_boards
        .chain(doorways().map(|doorway| doorway.centre))
        .map(|feet| standing(Figure::Board, feet))
        .collect();
    let stands = doorways().flat_map(|Doorway { centre, outward }| {
        [-6.0, -0.8, 0.0, 0.3, 1.8].map(|along| centre + outward * along + outward.cross(Vec3::Y) * 1.2)
    });
    for (feet, seed) in stands.flat_map(|feet| [feet; 4]).zip(0..) {
        let (eye, aim) = (
            feet + Vec3::Y * EYE_HEIGHT,
            Aim { yaw: seed as f32 * 1.6, pitch: scatter_vector(seed).y * 0.5 },
        );
        let mut scene = empty_scene(eye, aim);
        let sky = Picture::of(&mut renderer, &scene, WARPED);
        (scene.rooms, scene.actors) =
            (placed.clone(), boards.iter().map(|pose| Actor::new(*pose, 0)).collect());
        let picture = Picture::of(&mut renderer, &scene, WARPED);
        let is_wrong = |&(x, y): &(u32, u32)| {
            let direction = aim.rotation() * vec3(x as f32 - 335.5, 195.5 - y as f32, -320.0);
            let block = blocks
                .iter()
                .map(|block| entry(block.min, block.max, eye, direction))
                .fold(f32::INFINITY, f32::min);
            let board = boards.iter().any(|board| distance_to(board, eye, direction) < block);
            let pixel = picture.at(x, y);
            pixel == [0; 3]
                || (pixel == MAGENTA) != board
                || (pixel == sky.at(x, y)) != (block.is_infinite() && !board)
        };
        // A few of these 4,116 rays graze an edge.
        let wrong = places(Size::new(84, 49)).map(|(x, y)| (8 * x + 3, 8 * y + 3)).filter(is_wrong).count();
        assert!(wrong <= 4, "seed {seed}: {wrong}");
    }
}

#[test]
fn each_level_of_texture_has_more_detail_than_the_last_and_takes_effect_at_once() {
    let (mut renderer, scene) = in_the_yard();
    let pictures = [TextureQuality::Low, TextureQuality::Medium, TextureQuality::High]
        .map(|textures| Picture::of(&mut renderer, &Scene { textures, ..scene.clone() }, PLAIN));
    let edges = pictures
        .each_ref()
        .map(|picture| picture.pixels.windows(2).filter(|pair| difference(pair[0], pair[1]) > 6).count());
    assert!(edges[0] * 3 < edges[1] * 2 && edges[1] * 3 < edges[2] * 2, "{edges:?}");
}

#[test]
fn the_pixel_filter_makes_blocks_of_the_world_in_place_and_spares_the_hud() {
    let (mut renderer, mut scene) = in_the_yard();
    scene.actors.push(Actor::new(standing(Figure::Board, vec3(3.0, 0.0, -1.0)), 0));
    let sharp = Picture::of(&mut renderer, &scene, WARPED);
    let middle = |picture: &Picture| {
        let board = places(WARPED.world()).filter(|&(x, y)| picture.at(x, y) == MAGENTA);
        board.map(|(x, y)| vec2(x as f32, y as f32)).sum::<Vec2>() / picture.count(MAGENTA) as f32
    };
    for side in [2, 5, 16] {
        let blocky = Picture::of(&mut renderer, &Scene { pixel_filter: side, ..scene.clone() }, WARPED);
        for (x, y) in places(blocky.size) {
            let in_world = y < WARPED.world().height;
            let expected = if in_world { blocky.at(x - x % side, y - y % side) } else { sharp.at(x, y) };
            assert_eq!(blocky.at(x, y), expected, "{x}, {y} in blocks of {side}");
        }
        assert!((middle(&blocky) - middle(&sharp)).abs().max_element() <= side as f32 / 2.0);
    }
    assert_eq!(Picture::of(&mut renderer, &scene, WARPED).unlike(&sharp), []);
}

#[test]
fn a_robot_flashes_briefly_when_hit() {
    let (mut renderer, mut scene) = in_the_yard();
    scene.actors.push(robot(RobotKind::Runner, vec3(3.0, 0.0, -2.0)));
    let unhurt = Picture::of(&mut renderer, &scene, PLAIN);
    for (milliseconds, flashing) in [(0, true), (200, false)] {
        scene.actors[0].since_hit = Some(Duration::from_millis(milliseconds));
        assert_eq!(Picture::of(&mut renderer, &scene, PLAIN).unlike(&unhurt).len() > 1000, flashing);
    }
}

#[test]
fn bolts_and_pickups_are_drawn_where_they_are_and_the_two_pickups_differ() {
    let (mut renderer, scene) = in_the_yard();
    let empty = Picture::of(&mut renderer, &scene, PLAIN);
    let (position, age) = (vec3(3.0, 0.0, -1.0), Duration::from_secs(1));
    let bolt = Projectile { id: 0, position: position.with_y(EYE_HEIGHT), velocity: Vec3::Z * 20.0, age };
    let bolt =
        Picture::of(&mut renderer, &Scene { projectiles: vec![bolt], ..scene.clone() }, PLAIN).unlike(&empty);
    assert!(
        bolt.contains(&(320, 180)) && bolt.iter().all(|(x, y)| x.abs_diff(320).max(y.abs_diff(180)) < 40)
    );

    let [speed, damage] = [PowerUp::Speed, PowerUp::Damage].map(|kind| {
        let scene = Scene { pickups: vec![Pickup { id: 0, kind, position, age }], ..scene.clone() };
        Picture::of(&mut renderer, &scene, PLAIN)
    });
    assert!(speed.unlike(&empty).contains(&(320, 260)) && speed.unlike(&damage).len() > 2000);
}

#[test]
fn from_overhead_the_player_shows_even_behind_a_wall_with_an_aim_line_and_no_rifle() {
    let (mut renderer, mut scene) = in_the_yard();
    let feet = vec3(6.0, 0.0, 11.6);
    let offset = vec3(0.0, 14.0, 9.0);
    scene.camera = Camera {
        eye: feet + offset,
        aim: Aim::along(-offset),
        perspective: Perspective::Overhead,
        ..scene.camera
    };
    let empty = Picture::of(&mut renderer, &scene, PLAIN);
    scene.weapon = Some(AT_REST);
    let above_the_ammunition = |(_, y): &(u32, u32)| *y < 330;
    assert_eq!(
        Picture::of(&mut renderer, &scene, PLAIN).unlike(&empty).into_iter().find(above_the_ammunition),
        None
    );
    let empty = Picture::of(&mut renderer, &scene, PLAIN);

    scene.own = Some(Actor::new(standing(Figure::Player, feet), 0));
    let with_player = Picture::of(&mut renderer, &scene, PLAIN);
    assert!(with_player.unlike(&empty).len() > 150);
    scene.aim_line = Some([0.0, -9.0].map(|z| feet + vec3(0.0, EYE_HEIGHT, z)));
    assert!(Picture::of(&mut renderer, &scene, PLAIN).unlike(&with_player).contains(&(320, 100)));
}
