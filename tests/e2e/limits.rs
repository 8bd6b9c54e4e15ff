//! Input past a limit of `docs/limits.md` is refused in plain words, by a process that has little memory.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::TcpStream;

use crate::stage::{FARSHOT, Stage};

/// Of address space. The program's libraries take a good part of it.
const MEMORY_KIB: u32 = 400_000;
const BOT: &str = "seats = [{ client = 'streamed', player = 'bot' }]\n";

#[test]
fn input_past_a_limit_is_refused_under_a_memory_cap() {
    let stage = Stage::new();
    File::create(stage.path("huge")).unwrap().set_len(1 << 36).unwrap();
    let levels: String = (0..1000).map(|level| format!("{level},")).collect();
    let crossed = ["seed", "missPenalty", "rollbackThreshold", "playoutBuffer"]
        .map(|name| format!("{name} = [{levels}]\n"));
    for (name, text) in [
        ("crossed.toml", format!("{BOT}[factors]\n{}", crossed.concat())),
        ("nested.toml", format!("name = {}", "[".repeat(400_000))),
        ("map.toml", format!("{BOT}variables.map = 'huge'")),
        ("trace.toml", format!("{BOT}variables.tcCs = 'trace huge'")),
    ] {
        fs::write(stage.path(name), text).unwrap();
    }
    for (words, limit) in [
        ("run huge --dry-run", "at most 500 kB"),
        ("run /dev/zero --dry-run", "not a file"),
        ("run crossed.toml --dry-run", "from 1 to 2000"),
        ("run nested.toml --dry-run", "line 1"),
        ("run map.toml --dry-run", "larger than 56 KiB"),
        ("run trace.toml --dry-run", "limit of 64 MiB"),
        ("run thesis --dry-run --hosts huge", "at most 500 kB"),
        ("run thesis --dry-run --hosts /dev/zero", "not a file"),
        ("server --listen 0 --map huge", "larger than 56 KiB"),
        ("server --listen 0 --map /dev/zero", "larger than 56 KiB"),
        ("server --listen 0 --lc-gs 'capacity huge'", "limit of 64 MiB"),
        ("server --listen 0 --lc-gs 'trace /dev/zero'", "not a regular file"),
        ("server --listen 0 --lc-gs 'delay 25000min'", "24 hours"),
        ("server --listen 0 --resolution 3842x2160", "3840x2160"),
        ("server --listen 0 --fps 241", "to 240"),
        ("server --listen 0 --tick-rate 129", "to 128"),
        ("server --listen 0 --bitrate 101mbit", "100mbit"),
        (&format!("server --listen 0 --lc-gs '{}'", "lte ".repeat(126)), "at most 500 bytes"),
    ] {
        let mut capped = stage.command("sh");
        capped.args(["-c", &format!("ulimit -v {MEMORY_KIB} && exec \"$0\" {words}"), FARSHOT]);
        let message = stage.spawn(capped).fail();
        assert!(message.contains(limit) && message.len() < 1000, "{words}: {message}");
    }
}

#[test]
fn stalled_connections_keep_nobody_from_the_page() {
    let stage = Stage::new();
    let host = stage.start("play --browser --resolution 320x180 --fps 10");
    let link = host.line("#play=");
    let address = link.split('/').nth(2).unwrap();
    let connect = || TcpStream::connect(address).unwrap();
    let fetch = |mut stream: TcpStream| {
        let mut reply = String::new();
        write!(stream, "GET / HTTP/1.1\r\nHost: {address}\r\n\r\n")
            .and_then(|()| stream.read_to_string(&mut reply))
            .ok();
        reply.starts_with("HTTP/1.1 200")
    };
    let mut stalled: Vec<_> = (0..128).map(|_| connect()).collect();
    assert!(fetch(connect()));
    // The oldest made room, so the newest had not yet run out of time.
    assert!(fetch(stalled.remove(127)) && !fetch(stalled.remove(0)));
}
