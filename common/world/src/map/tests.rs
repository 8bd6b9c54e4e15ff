use glam::Vec3Swizzles;

use super::*;
use crate::pose::{BODY_HEIGHT, BODY_RADIUS};

fn standing(map: &Map) -> impl Iterator<Item = &Block> {
    map.blocks.iter().filter(|block| block.max.y > 0.0)
}

/// The distance on the ground between a block and the box from `min` to `max`.
fn gap(block: &Block, min: Vec3, max: Vec3) -> f32 {
    (block.min - max).max(min - block.max).xz().max(Vec2::ZERO).length()
}

#[test]
fn blocks_have_volume_spawns_are_clear_and_scenery_is_out_of_reach() {
    for map in [Map::arena(), Map::range()] {
        assert!(map.blocks.iter().chain(&map.scenery).all(|block| block.min.cmplt(block.max).all()));
        for spawn in &map.spawns {
            assert!(standing(&map).all(|block| gap(block, spawn.feet, spawn.feet) > BODY_RADIUS));
        }
        let corner = Vec3::new(map.half_size.x, 0.0, map.half_size.y);
        assert!(map.scenery.iter().all(|block| gap(block, -corner, corner) > 10.0));
    }
}

#[test]
fn the_arena_is_the_same_from_both_spawns_and_hides_each_from_the_other() {
    let map = Map::arena();
    assert!(map.blocks.iter().all(|block| map.blocks.contains(&block.turned(2))));
    assert_eq!(map.spawns[0].feet, -map.spawns[1].feet);
    assert!(standing(&map).any(|block| gap(block, Vec3::ZERO, Vec3::ZERO) == 0.0 && block.max.y > 2.8));
}

#[test]
fn arena_passages_are_wide_enough_to_run_through() {
    let map = Map::arena();
    let cover = || standing(&map).filter(|block| block.min.y < BODY_HEIGHT);
    for (one, other) in cover().flat_map(|one| cover().map(move |other| (one, other))) {
        let gap = gap(one, other.min, other.max);
        assert!(gap == 0.0 || gap >= 1.5, "{gap} m between {one:?} and {other:?}");
    }
}

#[test]
fn no_cover_is_within_a_jump_and_a_step_of_the_top_of_the_walls() {
    let map = Map::arena();
    let wall = map.blocks.iter().find(|block| block.material == Material::Wall).unwrap().max.y;
    let covered = |block: &Block| standing(&map).any(|above| above.min == block.min.with_y(block.max.y));
    for block in standing(&map).filter(|block| block.max.y < wall && !covered(block)) {
        assert!(block.max.y + 1.3 < wall, "{block:?}");
    }
}

#[test]
fn only_the_kerbs_stand_near_the_range_lane() {
    let map = Map::range();
    let end = Vec3::new(30.0, 0.0, 0.39);
    let near: Vec<_> = standing(&map).filter(|block| gap(block, -end, end) <= 12.0).collect();
    assert_eq!(near.len(), 4);
    assert!(near.iter().all(|kerb| kerb.max.y == 0.45 && gap(kerb, -end, end) == 0.0));
}

#[test]
fn rooms_have_wide_passages_and_no_cover_from_which_to_climb_out() {
    for room in Rooms::standard().templates.iter() {
        let standing = || room.blocks.iter().filter(|block| block.max.y > 0.0);
        let cover = || standing().filter(|block| block.min.y == 0.0);
        let is_shell = |block: &Block| block.min.xz().min(-block.max.xz()).cmplt(-room.half_size).any();
        for (one, other) in cover().flat_map(|one| cover().map(move |other| (one, other))) {
            let gap = gap(one, other.min, other.max);
            assert!(
                gap == 0.0 || gap >= 1.5 || is_shell(one) || is_shell(other),
                "{}: {one:?} and {other:?}",
                room.name
            );
        }
        assert!(
            standing().all(|block| block.max.y + 1.3 < WALL_HEIGHT || block.max.y >= WALL_HEIGHT),
            "{}",
            room.name
        );
    }
}

/// The manual's examples: a map, then a room.
fn examples() -> [&'static str; 2] {
    let mut examples = include_str!("../../../../docs/maps.md").split("```toml\n").skip(1);
    [(); 2].map(|()| examples.next().unwrap().split("```").next().unwrap())
}

#[test]
fn a_file_tells_its_own_kind_and_is_refused_as_the_other() {
    let [map, rooms] = examples();
    assert!(matches!(MapFile::parse("a", map), Ok(MapFile::Map(_))));
    assert!(matches!(MapFile::parse("a", rooms), Ok(MapFile::Rooms(_))));
    assert!(Map::parse("a", rooms).unwrap_err().problem.contains("deathmatch needs a map"));
    assert!(Rooms::parse("a", map).unwrap_err().problem.contains("rampage needs [[rooms]]"));
}

#[test]
fn files_saved_on_windows_read_the_same() {
    let text = examples()[1];
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let stray_characters = [b"# caf\xe9\n", text.replace(" =", "\u{a0}=").as_bytes()].concat();
    for bytes in
        [windows.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), stray_characters]
    {
        assert_eq!(Rooms::parse("a", bytes), Ok(Rooms::parse("a", text).unwrap()));
    }
}

/// Replaces the first `right` in `text`, and expects the error to name the line that has `blamed`.
#[track_caller]
fn assert_refused(text: &str, [right, wrong]: [&str; 2], blamed: &str, problem: &str) {
    assert!(text.contains(right), "{right}");
    let broken = text.replacen(right, wrong, 1).replace('\n', "\r\n");
    let line = 1 + broken.lines().position(|line| line.contains(blamed)).unwrap();
    let message = MapFile::parse("mine.toml", &broken).expect_err(wrong).to_string();
    assert!(
        message.starts_with(&format!("mine.toml, line {line}: ")) && message.contains(problem),
        "{message}"
    );
}

#[test]
fn a_broken_map_names_its_file_line_and_problem() {
    let [map, _] = examples();
    for (right, wrong, problem) in [
        ("\"bunker\"", "\"bunkr\"", "`bunkr`. The nearest is `bunker`"),
        ("\"bunker\"", "bunker", "quoted"),
        ("yaw_degrees", "yaw", "key `yaw`. The nearest is `yaw_degrees`"),
        ("half_size", "halfsize", "The nearest is `half_size`"),
        ("[2, 3, 1]", "[2, -3, 1]", "inverted"),
        ("[2, 3, 1]", "[2, nan, 1]", "finite"),
        ("[2, 3, 1]", "[2, 1e99, 1]", "finite"),
        ("[2, 3, 1]", "[2, 3000, 1]", "too far"),
        ("[2, 3, 1]", "[2,5, 3, 1]", "3 numbers"),
        ("[2, 3, 1]", "[2, 3]", "3 numbers"),
        ("[10, 8]", "[10, 800]", "from 2 to 64 m"),
        ("[10, 8]", "[10, 7]", "no wall"),
        ("[0, 0, 4]", "[0, 0, 1.2]", "inside the block from [-2, 0, -1]"),
        ("[0, 0, 4]", "[0, 1, 4]", "off the floor"),
        ("[0, 0, 4]", "[0, 0, 40]", "outside half_size"),
    ] {
        assert_refused(map, [right, wrong], wrong, problem);
    }
    assert_refused(map, ["[11, 0, 9]", "[8, 0, 9]"], "half_size", "no floor at [8.25,");
    let crowd = "{ min = [5, 0, 5], max = [6, 1, 6], material = \"crate\", twin = true }, ".repeat(201);
    assert_refused(map, ["blocks = [", &format!("blocks = [\n{crowd}")], "[5, 0, 5]", "more than 400 blocks");
    let message = MapFile::parse("mine.toml", vec![b' '; MOST_BYTES + 1]).unwrap_err().to_string();
    assert_eq!(message, "mine.toml, line 1: the file is larger than 56 KiB");
    let message = MapFile::parse("mine.toml", "# To do\n").unwrap_err().to_string();
    assert!(message.starts_with("mine.toml, line 1: the file is empty. A map has"), "{message}");
}

#[test]
fn a_broken_room_names_its_file_line_and_problem() {
    let [_, rooms] = examples();
    for (right, wrong, problem) in [
        ("\"turret\"", "\"Turet\"", "The nearest is `turret`"),
        ("[[rooms]]", "[rooms]", "A room begins with [[rooms]], in double brackets"),
        ("{ feet = [0, 0, 6] }", "66", "found integer `66`, expected a table in braces"),
        ("{ feet = [0, 0, 6] }", "{ yaw_degrees = 6 }", "this entry lacks `feet`"),
        ("[[rooms]]", "[[room]]", "The nearest is `rooms`"),
        ("[10, -3]]", "[9, -3]]", "not on an edge"),
        ("[10, -3]]", "[10, -6]]", "3 m from each corner"),
        ("[10, -3]]", "[-2, 8]]", "6 m from the others"),
        (", [0, -8], [10, -3]]", "] # alone", "from 2 to 8 doorways"),
        ("[-7, 0, -5]", "[0, 4, 0]", "cannot be reached"),
        ("[2.4, 1.2, 4.2]", "[12, 1.2, 4.2]", "too far"),
    ] {
        assert_refused(rooms, [right, wrong], wrong, problem);
    }
    assert_refused(
        rooms,
        ["[2.4, 1.2, 4.2]", "[2.4, 1.2, 7]"],
        "doorways",
        "blocked by the block from [1.2, 0, 3]",
    );
    let fence = ["[1.2, 0, 3], max = [2.4, 1.2, 4.2]", "[-10, 0, 0], max = [9.5, 1.2, 0.5]"];
    assert_refused(rooms, fence, "doorways", "cannot be reached");
}
