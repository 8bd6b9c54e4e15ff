//! A program that is not ours behind the streamer. `xev` opens a white window and logs every event that it gets.

use std::fs;
use std::net::UdpSocket;

use nix::sys::signal::Signal;

use crate::stage::{Process, Stage, eventually};

pub const XEV: &str = "--resolution 320x240 --fps 30 \
    --exec \"echo $$ $XAUTHORITY > program; exec stdbuf -oL xev -geometry 200x200+0+0 > events\"";

/// How many of the events so far are of `kind` and mention `detail`.
pub fn count_events(stage: &Stage, kind: &str, detail: &str) -> usize {
    let log = fs::read_to_string(stage.path("events")).unwrap_or_default();
    log.split("\n\n").filter(|event| event.trim().starts_with(kind) && event.contains(detail)).count()
}

pub fn await_event(stage: &Stage, kind: &str, detail: &str) {
    eventually(&format!("{kind} with {detail}"), || (count_events(stage, kind, detail) > 0).then_some(()));
}

/// Of `xev` in its top-left corner, and the black display around it.
pub fn await_picture(stage: &Stage) {
    eventually("the program's picture", || {
        let screen = stage.screenshot();
        (screen.pixel(100, 80)[1] > 200 && screen.pixel(100, 225)[1] < 50).then_some(())
    });
}

/// The process id of the program, and the private folder that it was given.
pub fn program(stage: &Stage) -> (String, String) {
    let line = eventually("the program to start", || {
        fs::read_to_string(stage.path("program")).ok().filter(|line| line.ends_with('\n'))
    });
    let (id, authority) = line.trim().split_once(' ').unwrap();
    (id.into(), authority.trim_end_matches("/authority").into())
}

pub fn end_program(stage: &Stage) {
    let id = nix::unistd::Pid::from_raw(program(stage).0.parse().unwrap());
    nix::sys::signal::kill(id, Signal::SIGTERM).unwrap();
}

/// The program, its servers and its children all have the folder in their arguments or environment.
fn await_nothing_left(stage: &Stage) {
    let (_, folder) = program(stage);
    let mentions = |process: &fs::DirEntry, file: &str| {
        fs::read(process.path().join(file)).is_ok_and(|text| String::from_utf8_lossy(&text).contains(&folder))
    };
    eventually("the program's processes and folder to go", || {
        let mut processes = fs::read_dir("/proc").unwrap().flatten();
        let is_running =
            processes.any(|process| mentions(&process, "cmdline") || mentions(&process, "environ"));
        (!is_running && !fs::exists(&folder).unwrap()).then_some(())
    });
}

fn focus_window(stage: &Stage) {
    stage.xdotool("search --sync --name Farshot windowfocus --sync");
}

fn join(stage: &Stage, host: &Process) -> Process {
    let client = stage.start(&format!("client {} --overlay off", host.link("client")));
    await_picture(stage);
    focus_window(stage);
    client
}

#[test]
fn a_program_is_seen_and_driven_over_a_link_that_changes_live() {
    let stage = Stage::with_display("320x240");
    let feed = UdpSocket::bind("127.0.0.1:0").unwrap();
    feed.set_nonblocking(true).unwrap();
    let port = feed.local_addr().unwrap().port();
    let play = stage.start(&format!("play {XEV} --overlay off --latency-feed {port} --frame-log frames.csv"));
    await_picture(&stage);
    focus_window(&stage);

    stage.run("set tcCs delay 150ms loss 2%");
    stage.run("set playout fixed");
    stage.run("set bitrate 900kbit");
    stage.xdotool("mousemove 100 100 click 1 key q click 3 click 4");
    await_event(&stage, "ButtonRelease", "button 1");
    await_event(&stage, "KeyRelease", "keysym 0x71, q");
    await_event(&stage, "ButtonRelease", "button 3");
    await_event(&stage, "ButtonRelease", "button 4");
    eventually("the new round trip in the feed", || {
        let mut line = [0; 32];
        let length = feed.recv(&mut line).ok()?;
        let millis: f64 = str::from_utf8(&line[..length]).unwrap().trim_end().parse().unwrap();
        (millis >= 300.0).then_some(())
    });
    eventually("the new policy", || {
        stage.csv("frames.csv").pop().filter(|frame| frame["playout"] == "fixed")
    });
    assert_eq!(stage.run("get bitrate") + &stage.run("get lateWarp"), "900kbit\noff\n");
    assert!(stage.refuse("set resolution 640x360").contains("Start with --resolution"));
    assert!(stage.csv("frames.csv").iter().all(|frame| frame["click_to_photon_ms"].is_empty()));

    play.interrupt();
    await_nothing_left(&stage);
}

#[test]
fn keys_are_let_go_when_the_client_dies_and_the_next_is_told_that_the_program_exited() {
    let stage = Stage::with_display("320x240");
    let host = stage.start(&format!("stream --listen 0 {XEV}"));
    let mut client = join(&stage, &host);
    stage.xdotool("mousemove 100 100 mousedown 1");
    await_event(&stage, "ButtonPress", "button 1");
    client.signal(Signal::SIGKILL);
    client.wait();
    await_event(&stage, "ButtonRelease", "button 1");

    let client = join(&stage, &host);
    end_program(&stage);
    assert!(client.fail().contains("The program has exited"));
    assert!(host.fail().contains("The program has exited (signal: 15"));
    await_nothing_left(&stage);
}

#[test]
fn nothing_outlives_a_killed_host_even_if_it_ignores_signals() {
    let stage = Stage::new();
    let host = stage
        .start("stream --listen 0 --exec \"trap '' TERM; sleep 600 & echo $$ $XAUTHORITY > program; wait\"");
    host.link("client");
    program(&stage);
    host.signal(Signal::SIGKILL);
    await_nothing_left(&stage);
}

#[test]
fn a_program_that_ends_or_cannot_start_ends_the_host_with_its_status() {
    let stage = Stage::new();
    assert!(stage.run("stream --listen 0 --exec true").contains("The program has exited"));
    assert!(stage.refuse("stream --listen 0 --exec no-such-game").contains("exit status: 127"));
    assert!(stage.refuse("stream").contains("--desktop"));
    assert!(stage.refuse("stream --listen 0 --desktop").contains("Cannot open the X display"));
}

#[test]
fn the_desktop_is_captured_when_named() {
    let stage = Stage::with_display("321x241");
    let host = stage.start("stream --listen 0 --desktop");
    assert!(host.line("Capturing").starts_with("Capturing 320x240 of your desktop"));
    host.link("client");
    host.interrupt();
}
