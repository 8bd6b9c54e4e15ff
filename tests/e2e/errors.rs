//! Bad input gives one clear message with the remedy, and a non-zero exit.

use std::net::UdpSocket;

use crate::stage::Stage;

#[track_caller]
fn assert_says(message: &str, remedy: &str) {
    assert!(message.contains(remedy) && message.matches("error: ").count() == 1, "{message}");
}

#[test]
fn a_bad_flag_or_value_names_the_remedy() {
    let stage = Stage::new();
    std::fs::write(stage.path("kept.csv"), "an earlier run").unwrap();
    for (command, remedy) in [
        ("play --cloud-rtt sideways", "off, basic, direct, combined or frame"),
        ("play --resolution 641x360", "even"),
        ("duel --tc-cs \"delay 50ms los 1%\"", "loss"),
        ("duel --playout smooth", "adaptive"),
        ("duel --shooter camper", "ambush"),
        ("duel --shots 0", "--shots"),
        ("duel --encoder x265", "x264"),
        ("duel --simulate --shot-log kept.csv", "new file"),
        ("client LINK --tc-cs 50ms", "farshot stream"),
        ("client not-a-link", "farshot://"),
        ("play", "DISPLAY"),
        ("set cloudRtt off", "No match"),
    ] {
        assert_says(&stage.refuse(command), remedy);
    }
    assert_eq!(std::fs::read_to_string(stage.path("kept.csv")).unwrap(), "an earlier run");
}

#[test]
fn a_missing_plugin_or_driver_names_the_package() {
    let stage = Stage::new();
    for (variables, remedy) in [
        (&["GST_PLUGIN_SYSTEM_PATH_1_0", "GST_REGISTRY"][..], "gstreamer1.0-"),
        (&["VK_ICD_FILENAMES", "VK_DRIVER_FILES"], "mesa-vulkan-drivers"),
    ] {
        for words in ["duel", "doctor"] {
            let mut command = stage.farshot(words);
            command.envs(variables.iter().map(|name| (name, stage.path(name))));
            let mut process = stage.spawn(command);
            assert_eq!(process.wait().code(), Some(1));
            assert_says(&(process.output() + &process.errors()), remedy);
        }
    }
}

#[test]
fn a_port_in_use_is_named() {
    let taken = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap();
    assert_says(&Stage::new().refuse(&format!("server --listen {address}")), &format!("{address} is in use"));
}

/// `link` with one character changed in its secret (part 3) or its fingerprint (part 4).
fn altered(link: &str, part: usize) -> String {
    let mut parts: Vec<_> = link.split('/').map(String::from).collect();
    let other = if parts[part].starts_with('a') { "b" } else { "a" };
    parts[part].replace_range(..1, other);
    parts.join("/")
}

#[test]
fn only_the_right_link_joins_or_operates() {
    let stage = Stage::with_display("640x360");
    let server = stage.start("server --listen 0");
    let [stream, game] = ["stream", "game"].map(|role| server.link(role));
    let host = stage.start(&format!("stream {stream} --listen 0 --resolution 320x180"));
    let client = host.link("client");
    for (command, link) in [("game --bot", &game), ("stream --listen 0", &stream), ("client", &client)] {
        assert!(link.contains("@127.0.0.1:"), "it listens beyond loopback: {link}");
        for part in [3, 4] {
            let message = stage.refuse(&format!("{command} {}", altered(link, part)));
            assert_says(&message, "link");
            assert!(!message.contains(&link.split('/').nth(3).unwrap()[1..]), "the secret was echoed");
        }
    }
    assert_says(&stage.refuse(&format!("client {stream}")), "farshot://client@");
    assert_says(
        &stage.refuse(&format!("set cloudRtt off --operator {}", game.replace("game@", "operator@"))),
        "link",
    );
    assert_says(&stage.refuse(&format!("game --bot --name =cmd() {game}")), "--name");

    assert_says(&stage.refuse("set cloudRt off"), "`cloudRtt`");
    assert_says(&stage.refuse("set tickRate 30"), "--tick-rate");
    assert_says(&stage.refuse("set tcCs delay soon"), "soon");
    assert_eq!(stage.run("get CLOUD-RTT") + &stage.run("get tcCs"), "frame\nnone\n");

    let second = stage.start("server --listen 0");
    second.link("operator");
    assert_says(&stage.refuse("get fps"), "2 matches");
    second.signal(nix::sys::signal::Signal::SIGKILL);
    drop(second);
    assert_eq!(stage.run("set rewindBias -17ms"), "rewindBias -17ms\n");
}
