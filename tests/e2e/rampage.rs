//! The rampage and edited maps, through the binary.

use std::collections::BTreeSet;
use std::fs;

use crate::stage::{Stage, eventually};

const ROOMS: &str = include_str!("../../assets/maps/rooms.toml");
const ARENA: &str = include_str!("../../assets/maps/arena.toml");

#[test]
fn a_bot_plays_edited_rooms_and_the_action_log_has_the_studys_columns() {
    let stage = Stage::new();
    let turrets = ROOMS.replace("\"runner\"", "\"turret\"").replace("\"brute\"", "\"turret\"");
    fs::write(stage.path("rooms.toml"), format!("\u{feff}{}", turrets.replace('\n', "\r\n"))).unwrap();
    let flags =
        "--map rooms.toml --round-time 5 --action-log actions.csv --shot-log shots.csv --difficulty easy";
    let server = stage.start(&format!("server --listen 0 --mode rampage --bots 1 {flags}"));
    eventually("a hit", || {
        stage.csv("actions.csv").iter().any(|row| row["action"] == "Shot Hit").then_some(())
    });
    server.line("Round 1");
    server.interrupt();

    let log = fs::read_to_string(stage.path("actions.csv")).unwrap();
    let mut lines = log.lines();
    assert_eq!(lines.next(), Some("seconds_since_start,round_number,camera,difficulty,textures,action"));
    assert!(lines.next().unwrap().ends_with(",1,first-person,easy,high,New Round Started"), "{log}");
    assert!(log.contains(",Round Score: "), "{log}");
    let targets: BTreeSet<_> = stage.csv("shots.csv").iter().map(|row| row["target"].clone()).collect();
    assert_eq!(targets, ["turret".into()].into());
}

#[test]
fn a_broken_map_is_refused_with_its_file_and_line_before_anything_starts() {
    let stage = Stage::new();
    let line = ARENA.lines().position(|line| line.contains("\"bunker\"")).unwrap() + 1;
    fs::write(stage.path("typo.toml"), ARENA.replace("\"bunker\"", "\"bunkr\"")).unwrap();
    fs::write(stage.path("arena.toml"), ARENA).unwrap();
    fs::write(stage.path("huge.toml"), "#".repeat(1 << 20)).unwrap();
    let u_turn =
        "[[rooms]]\nname = 'u'\nhalf_size = [9, 9]\ndoorways = [[-4, 9], [4, 9]]\nstart.feet = [0, 0, 0]";
    fs::write(stage.path("u.toml"), u_turn).unwrap();
    for (flags, problem) in [
        ("--map typo.toml", format!("typo.toml, line {line}: unknown name `bunkr`").as_str()),
        ("--map absent.toml", "Cannot read the map absent.toml"),
        ("--map huge.toml", "huge.toml, line 1: the file is larger than 56 KiB"),
        ("--map arena.toml --mode rampage", "rampage needs [[rooms]]"),
        ("--map u.toml --mode rampage", "no other fits without overlap"),
        ("--action-log actions.csv", "Add --mode rampage"),
    ] {
        let message = stage.refuse(&format!("server --listen 0 {flags}"));
        assert!(message.contains(problem), "{message}");
    }
}

#[test]
fn a_person_fires_through_the_stream_in_each_perspective() {
    let stage = Stage::with_display("640x360");
    let play = stage.start("play --mode rampage --resolution 640x360 --action-log actions.csv");
    play.line("Rendering");
    for camera in ["first-person", "third-person", "overhead"] {
        stage.run(&format!("set perspective {camera}"));
        eventually("a shot", || {
            stage.xdotool("mousemove 320 180 click 1 sleep 0.3");
            let rows = stage.csv("actions.csv");
            rows.iter().any(|row| row["camera"] == camera && row["action"] == "Shot Fired").then_some(())
        });
    }
    assert!(!play.interrupt().contains("\nbot "));
}
