//! The roles as separate processes, and a bot through the real stream.

use std::net::UdpSocket;
use std::time::Duration;

use nix::sys::signal::Signal;
use serde_json::Value;

use crate::stage::{Stage, eventually};

/// A threshold that a starved machine still stays under.
const FAR: &str = "--tc-cs 50ms --cs-gs 25ms --tc-gs 50ms --rollback-threshold 2s";

fn duel(stage: &Stage, flags: &str) -> Value {
    serde_json::from_str(&stage.run(&format!("duel --json {flags}"))).unwrap()
}

#[test]
fn four_processes_play_a_round_through_the_stream() {
    let stage = Stage::with_display("640x360");
    let server = stage.start(
        "server --listen 0 --rounds 1 --round-time 12s --cs-gs 10ms --tc-gs 20ms --shot-log shots.csv",
    );
    let host = stage.start(&format!(
        "stream {} --listen 0 --name far --resolution 640x360 --tc-cs 20ms",
        server.link("stream")
    ));
    assert!(host.line("Encoding with").contains("h264") || host.line("Encoding with").contains("x264"));
    let client =
        stage.start(&format!("client {} --playout none --frame-log frames.csv", host.link("client")));
    eventually("a picture", || stage.csv("frames.csv").pop());
    stage.xdotool("mousemove 320 180 mousedown 1");
    assert_eq!(stage.run("get tcCs") + &stage.run("get playout"), "20ms\nnone\n");

    let rival = stage.start(&format!("game {} --bot --name near", server.link("game")));
    let in_round = |mode: &str| {
        stage
            .csv("shots.csv")
            .into_iter()
            .find(|shot| shot["player"] == "far" && shot["round"] == "1" && shot["mode"] == mode)
    };
    eventually("a shot in frame mode", || in_round("frame"));
    stage.run("set cloud_rtt 0");
    assert_eq!(eventually("a shot in off mode", || in_round("off"))["path"], "relayed");

    let table = server.succeed();
    let shots =
        stage.csv("shots.csv").iter().filter(|shot| shot["player"] == "far" && shot["round"] == "1").count();
    let row: Vec<_> =
        table.lines().find(|line| line.starts_with("far ")).unwrap().split_whitespace().collect();
    assert_eq!((row[1], row[4]), ("streamed", shots.to_string().as_str()), "{table}");
    assert!(table.contains("\nnear "), "{table}");

    for role in [host, rival] {
        assert!(role.fail().contains("The connection to the server ended"));
    }
    assert!(client.fail().contains("The stream ended"));
    assert!(stage.csv("frames.csv").iter().filter(|frame| !frame["presented_ms"].is_empty()).count() > 100);
}

#[test]
fn through_the_stream_frame_agrees_with_the_pixels_and_off_does_not() {
    let stage = Stage::new();
    let frame = duel(&stage, &format!("{FAR} --shooter track --shots 30 --aim-sweep"));
    assert_eq!((&frame["agree"], &frame["time_error_ms"]), (&frame["clear"], &0.0.into()), "{frame}");
    assert!(
        (5..=25).contains(&frame["hits"].as_u64().unwrap()) && frame["clear"].as_u64() >= Some(15),
        "{frame}"
    );
    assert!(frame["rtt_ms"].as_f64() >= Some(100.0), "the relay was bypassed: {frame}");

    let off = duel(&stage, &format!("{FAR} --shots 5 --cloud-rtt off"));
    assert_eq!(
        (&off["hits"], &off["direct"], &off["would_hit"]["frame"]),
        (&0.into(), &0.into(), &5.into()),
        "{off}"
    );
}

#[test]
fn loss_on_every_leg_corrupts_no_picture_and_loses_no_shot() {
    let lossy = "\"delay 10ms 3ms loss 3% duplicate 2% corrupt 1%\"";
    let flags = format!(
        "--tc-cs {lossy} --cs-gs {lossy} --tc-gs {lossy} --rollback-threshold 2s --shooter flick --shots 12"
    );
    let result = duel(&Stage::new(), &flags);
    assert_eq!([&result["shots"], &result["hits"], &result["agree"]], [12, 12, 12], "{result}");
    assert!(result["stream"]["packet_loss_percent"].as_f64() > Some(1.0), "{result}");
}

#[test]
fn a_cloud_host_that_is_stopped_and_a_client_that_is_restarted_resume_as_the_same_player() {
    let stage = Stage::with_display("640x360");
    let server = stage.start("server --listen 0 --shot-log shots.csv");
    let host = stage.start(&format!("stream {} --listen 0 --resolution 320x180", server.link("stream")));
    for seat in ["1", "2"] {
        let client = stage.start(&format!("client {} --frame-log {seat}.csv", host.link("client")));
        eventually("a picture", || stage.csv(&format!("{seat}.csv")).pop());
        host.signal(Signal::SIGSTOP);
        std::thread::sleep(Duration::from_millis(1500));
        host.signal(Signal::SIGCONT);
        eventually("a shot", || {
            stage.xdotool("mousemove 100 100 click 1");
            stage
                .csv("shots.csv")
                .into_iter()
                .find(|shot| shot["seat"] == seat && shot["past_threshold"] == "false")
        });
        client.interrupt();
    }
    host.interrupt();
    assert_eq!(server.interrupt().matches(" streamed ").count(), 1);
}

#[test]
fn after_each_role_is_stopped_and_continued_shots_are_of_fresh_pictures_again() {
    let stage = Stage::with_display("320x180");
    // With `basic`, a shot's rewind and its time error together hold every queue of all three roles.
    let server = stage.start("server --listen 0 --mode range --cloud-rtt basic --shot-log shots.csv");
    let host = stage.start(&format!("stream {} --listen 0 --resolution 320x180", server.link("stream")));
    let client = stage.start(&format!("client {} --frame-log frames.csv", host.link("client")));
    eventually("a picture", || stage.csv("frames.csv").pop());
    stage.xdotool("mousemove 100 100 mousedown 1");
    for role in [&server, &host, &client] {
        role.signal(Signal::SIGSTOP);
        std::thread::sleep(Duration::from_millis(1500));
        let before = stage.csv("shots.csv").len();
        role.signal(Signal::SIGCONT);
        // Two seconds of fire, since the first records may be from before the stop.
        eventually("a shot with no backlog", || {
            stage.csv("shots.csv").into_iter().skip(before + 28).find(|shot| {
                let millis = |column: &str| shot[column].parse::<f64>().unwrap();
                millis("rewind_asked_ms") + millis("time_error_ms") < 250.0
            })
        });
    }
    let samples: Vec<u64> =
        stage.csv("shots.csv").iter().map(|shot| shot["sample"].parse().unwrap()).collect();
    assert!(samples.is_sorted_by(|first, second| first < second), "a sample fired twice");
}

#[test]
fn a_killed_cloud_host_rejoins_under_its_name_and_leaves_no_body_but_a_live_namesake_stays() {
    let stage = Stage::new();
    let server = stage.start("server --listen 0 --resolution 320x180 --fps 10");
    // A role's flags reach the server with its first message, so `get` tells whom it has heard.
    let start = |sensitivity: &str, expected: &str| {
        let link = server.link("stream");
        let host = stage.start(&format!("stream {link} --listen 0 --name far --sensitivity {sensitivity}"));
        let heard = eventually("the host", || {
            Some(stage.run("get sensitivity")).filter(|got| got.contains(sensitivity))
        });
        assert_eq!(heard.trim(), expected);
        host
    };
    start("0.1", "0.1").signal(Signal::SIGKILL);
    let mut rejoined = start("0.2", "0.2");
    let _namesake = start("0.3", "far: 0.2, far 2: 0.3");
    assert!(!rejoined.has_ended());
}

#[test]
fn a_stopped_cloud_host_keeps_its_seat_when_another_joins_under_the_default_name() {
    let stage = Stage::new();
    let server = stage.start("server --listen 0 --resolution 320x180 --fps 10");
    let start = |sensitivity: &str| {
        let host =
            stage.start(&format!("stream {} --listen 0 --sensitivity {sensitivity}", server.link("stream")));
        (
            host,
            eventually("the host", || {
                Some(stage.run("get sensitivity")).filter(|got| got.contains(sensitivity))
            }),
        )
    };
    let (stopped, _) = start("0.1");
    stopped.signal(Signal::SIGSTOP);
    let (_other, heard) = start("0.2");
    stopped.signal(Signal::SIGCONT);
    assert_eq!(heard.trim(), "streamed: 0.1, streamed 2: 0.2");
}

#[test]
fn netem_relays_for_any_udp_program_and_reports_it() {
    let stage = Stage::new();
    let [server, client] = [(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
    let relay = stage.start(&format!(
        "netem --listen 0 --to {} --link 20ms --down \"duplicate 100%\"",
        server.local_addr().unwrap()
    ));
    let listening = relay.line("127.0.0.1:");
    let address = listening.split([' ', ',']).find(|word| word.starts_with("127.0.0.1:")).unwrap();
    client.send_to(b"ping", address).unwrap();
    let (_, from) = server.recv_from(&mut [0; 8]).unwrap();
    server.send_to(b"pong", from).unwrap();
    for _ in 0..2 {
        let mut reply = [0; 4];
        client.recv(&mut reply).unwrap();
        assert_eq!(&reply, b"pong");
    }
    assert!(relay.interrupt().contains("20ms"));
}
