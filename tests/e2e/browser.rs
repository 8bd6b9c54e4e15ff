//! The browser's thin client, in Debian's Chromium, and what its web server refuses.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::net::TcpStream;

use nix::sys::signal::Signal;

use crate::capture::{XEV, await_event, await_picture, count_events, end_program};
use crate::stage::{Process, Stage, eventually};

/// What GStreamer and FFmpeg might offer: H.264 with no repair, feedback, sound or data channel.
const PLAIN_OFFER: &str = "v=0\r\no=- 1 1 IN IP4 0.0.0.0\r\ns=-\r\nt=0 0\r\na=group:BUNDLE 0\r\n\
    m=video 9 UDP/TLS/RTP/SAVPF 96\r\nc=IN IP4 0.0.0.0\r\na=mid:0\r\na=recvonly\r\na=rtcp-mux\r\n\
    a=ice-ufrag:abcd\r\na=ice-pwd:abcdefghijklmnopqrstuvwx\r\na=setup:actpass\r\n\
    a=fingerprint:sha-256 00:01:02:03:04:05:06:07:08:09:0A:0B:0C:0D:0E:0F:\
    10:11:12:13:14:15:16:17:18:19:1A:1B:1C:1D:1E:1F\r\n\
    a=rtpmap:96 H264/90000\r\na=fmtp:96 packetization-mode=1;profile-level-id=42e01f\r\n";

fn link(host: &Process, verb: &str) -> String {
    host.line(&format!("/#{verb}=")).rsplit(' ').next().unwrap().to_owned()
}

/// Covers a display of `width` by `height`.
fn chromium(stage: &Stage, link: &str, [width, height]: [u32; 2]) -> Process {
    let profile = tempfile::tempdir_in(stage.path("")).unwrap().keep();
    let mut chromium = stage.command("chromium");
    chromium.args(["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]);
    chromium.args(["--disable-component-update", "--disable-sync", "--test-type", "--kiosk"]);
    // These let it connect on a machine that has only loopback, and keep it from announcing itself by mDNS.
    chromium.args(["--use-fake-ui-for-media-stream", "--allow-loopback-in-peer-connection"]);
    chromium.args(nix::unistd::geteuid().is_root().then_some("--no-sandbox"));
    chromium.arg(format!("--user-data-dir={}", profile.display())).arg("--window-position=0,0");
    chromium.arg(format!("--window-size={},{}", width + 1, height + 1)).arg(link);
    stage.spawn(chromium)
}

/// The page puts the reason why a stream ended in its title.
fn await_title(stage: &Stage, text: &str) {
    eventually(&format!("a page that says `{text}`"), || {
        stage
            .command("xdotool")
            .args(["search", "--name", text])
            .output()
            .unwrap()
            .status
            .success()
            .then_some(())
    });
}

fn await_patch(stage: &Stage, white: bool) {
    eventually("the patch to follow the button", || {
        let screen = stage.screenshot();
        let shows_game = screen.pixel(320, 100) != [0; 3] && screen.pixel(320, 100) != [255; 3];
        (shows_game && screen.pixel(30, 30).iter().all(|&level| level.abs_diff(255 * u8::from(white)) < 12))
            .then_some(())
    });
}

/// Clicks until the server records a shot that is `wanted`, since the page may not be connected yet.
fn await_shot(stage: &Stage, wanted: impl Fn(&BTreeMap<String, String>) -> bool) {
    eventually("a shot", || {
        stage.xdotool("mousemove 320 180 click 1");
        stage.csv("shots.csv").into_iter().find(|shot| shot["streamed"] == "true" && wanted(shot))
    });
}

#[test]
fn chromium_turns_fires_and_hits_over_the_emulated_link_also_at_two_percent_loss() {
    let stage = Stage::with_display("640x360");
    let play = stage.start(
        "play --browser --bots 7 --resolution 640x360 --fps 30 --tc-cs 40ms --rollback-threshold 2s \
         --round-time 1000s --shot-log shots.csv",
    );
    let _browser = chromium(&stage, &link(&play, "play"), [640, 360]);
    let own_shots = || stage.csv("shots.csv").into_iter().filter(|shot| shot["streamed"] == "true");
    await_shot(&stage, |_| true);

    for link in ["delay 40ms", "delay 40ms loss 2%"] {
        stage.run(&format!("set tcCs {link}"));
        let before = own_shots().count();
        let hit = eventually("a hit", || {
            stage
                .xdotool("mousedown 1 mousemove_relative 90 0 sleep 0.05 mousemove_relative 90 0 sleep 0.05");
            own_shots().skip(before).find(|shot| shot["hit"] == "true" && shot["past_threshold"] == "false")
        });
        stage.xdotool("mouseup 1");
        assert_eq!(
            [&hit["mode"], &hit["path"], &hit["time_error_ms"]],
            ["frame", "relayed", "0.0"],
            "{hit:?}"
        );
        assert!(hit["rewind_asked_ms"].parse::<f64>().unwrap() >= 80.0, "the emulator was bypassed: {hit:?}");
    }
    assert_eq!(stage.run("get lateWarp"), "off\n");
}

#[test]
fn the_picture_follows_the_mouse_and_the_page_comes_back_after_an_outage() {
    let stage = Stage::with_display("640x360");
    let play = stage
        .start("play --browser --bots 0 --resolution 640x360 --fps 30 --latency-patch --shot-log shots.csv");
    let _browser = chromium(&stage, &link(&play, "play"), [640, 360]);
    await_shot(&stage, |_| true);
    await_patch(&stage, false);
    let before = stage.screenshot().rgb;
    eventually("the view to turn", || {
        stage.xdotool("mousemove_relative 100 0");
        let after = stage.screenshot().rgb;
        (before.iter().zip(&after).filter(|(old, new)| old.abs_diff(**new) > 24).count() > after.len() / 5)
            .then_some(())
    });
    stage.xdotool("mousedown 1");
    await_patch(&stage, true);
    stage.xdotool("mouseup 1");
    await_patch(&stage, false);

    let seat = stage.csv("shots.csv").pop().unwrap().remove("seat").unwrap();
    stage.run("set tcCs loss 100%");
    // Longer than the page waits before it starts a new session.
    std::thread::sleep(std::time::Duration::from_secs(9));
    stage.run("set tcCs none");
    await_shot(&stage, |shot| shot["seat"] != seat);
    play.interrupt();
    await_title(&stage, "The cloud host has stopped");
}

#[test]
fn a_watcher_sees_but_neither_drives_nor_disturbs_and_a_browser_then_takes_over_the_program() {
    let stage = Stage::with_display("640x480");
    let host = stage.start(&format!("stream --listen 0 {XEV}"));
    let client = stage.start(&format!("client {} --overlay off --frame-log frames.csv", host.link("client")));
    await_picture(&stage);
    let key_frames = || stage.csv("frames.csv").iter().filter(|frame| frame["key"] == "true").count();
    eventually("the first key frame", || (key_frames() > 0).then_some(()));
    // In the browser the picture is twice as large as in the window that it covers.
    let await_browser = || {
        eventually("the picture in the browser", || {
            let screen = stage.screenshot();
            (screen.pixel(350, 300)[1] > 200 && screen.pixel(500, 300)[1] < 50).then_some(())
        })
    };

    let before = key_frames();
    // Told that it plays, the page sends its input. Only the secret says otherwise.
    let watcher = chromium(&stage, &link(&host, "watch").replace("#watch=", "#play="), [640, 480]);
    await_browser();
    assert_eq!(key_frames(), before);
    // On a display with no window manager, the window would pick up these events too.
    client.signal(Signal::SIGSTOP);
    stage.xdotool("mousemove 500 300 click 1 key q sleep 1");
    assert_eq!([count_events(&stage, "Button", ""), count_events(&stage, "Key", "keycode")], [0, 0]);
    drop(watcher);
    eventually("the watcher to go", || (stage.screenshot().pixel(350, 300)[1] < 50).then_some(()));

    let _player = chromium(&stage, &link(&host, "play"), [640, 480]);
    await_browser();
    client.signal(Signal::SIGCONT);
    assert!(client.fail().contains("Another client has joined"));
    stage.xdotool("click 1 key q click 3 click 5");
    await_event(&stage, "KeyRelease", "keysym 0x71, q");
    await_event(&stage, "ButtonRelease", "button 3");
    await_event(&stage, "ButtonRelease", "button 5");
    end_program(&stage);
    await_title(&stage, "The program has exited");
}

struct Whep {
    address: String,
}

impl Whep {
    /// `headers` come first, so they outrank the usual ones.
    fn ask(&self, line: &str, headers: &str, body: &str) -> (u16, String) {
        let usual = [("Host", self.address.clone()), ("Content-Type", "application/sdp".into())];
        let usual = usual.into_iter().chain([("Content-Length", body.len().to_string())]);
        let usual: String = usual
            .filter(|(name, _)| !headers.contains(name))
            .map(|(name, value)| format!("{name}: {value}\r\n"))
            .collect();
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.write_all(format!("{line} HTTP/1.1\r\n{headers}{usual}\r\n{body}").as_bytes()).unwrap();
        // A server that leaves a request unread may reset the connection after its answer.
        let mut response = Vec::new();
        stream.read_to_end(&mut response).ok();
        let response = String::from_utf8(response).unwrap();
        (response[9..12].parse().unwrap(), response)
    }
}

#[test]
fn signalling_refuses_wrong_links_other_origins_and_bad_offers_and_leaves_the_player_seated() {
    let stage = Stage::new();
    let host = stage.start("stream --listen 0 --resolution 320x240 --exec \"sleep 600\"");
    let [play, watch] = ["play", "watch"]
        .map(|verb| format!("Authorization: Bearer {}\r\n", link(&host, verb).rsplit('=').next().unwrap()));
    let whep = Whep { address: link(&host, "play").split('/').nth(2).unwrap().into() };
    // A client that never finishes its request holds nobody up.
    let _idler = TcpStream::connect(&whep.address).unwrap();

    let (status, created) = whep.ask("POST /whep", &play, PLAIN_OFFER);
    assert_eq!(status, 201, "{created}");
    let relay = host.link("client").split(['@', '/']).nth(3).unwrap().replace(':', " ");
    let candidates: Vec<_> = created.lines().filter(|line| line.starts_with("a=candidate")).collect();
    assert!(candidates.len() == 1 && candidates[0].contains(&relay), "{created}");
    assert!(!created.contains("access-control-allow"));
    let session = created.lines().find_map(|line| line.strip_prefix("location: ")).unwrap();

    let (vp8, delete) = (PLAIN_OFFER.replace("H264", "VP8"), format!("DELETE {session}"));
    let stale = format!("{play}Farshot-Resumes: /whep/AAAAAAAAAAAAAAAAAAAAAA\r\n");
    for (line, headers, body, status) in [
        ("POST /whep", String::new(), PLAIN_OFFER, 401),
        ("POST /whep", "Authorization: Bearer AAAAAAAAAAAAAAAAAAAAAA\r\n".into(), PLAIN_OFFER, 401),
        ("POST /whep", format!("{play}Origin: http://elsewhere.example\r\n"), PLAIN_OFFER, 403),
        ("POST /whep", format!("{play}Origin: null\r\n"), PLAIN_OFFER, 403),
        ("OPTIONS /whep", "Origin: http://127.0.0.1:1\r\n".into(), "", 403),
        ("GET /", "Host: elsewhere.example\r\n".into(), "", 403),
        ("GET /../Cargo.toml", String::new(), "", 404),
        ("POST /whep", format!("{play}Content-Type: text/plain\r\n"), PLAIN_OFFER, 415),
        ("POST /whep", format!("{play}Content-Length: 9000000000\r\n"), "", 413),
        ("POST /whep", play.clone(), "", 400),
        ("POST /whep", play.clone(), "v=0\r\nm=\u{1f3ae}", 400),
        ("POST /whep", play.clone(), &vp8, 400),
        ("POST /whep", stale, PLAIN_OFFER, 409),
        ("GET /", format!("Padding: {}\r\n", "x".repeat(20_000)), "", 431),
        (&delete, String::new(), "", 401),
        (&delete, watch.clone(), "", 404),
    ] {
        let (got, response) = whep.ask(line, &headers, body);
        assert_eq!(got, status, "{line} {headers:.200}: {response}");
    }
    for length in (0..PLAIN_OFFER.find("a=rtpmap").unwrap()).step_by(7) {
        assert_eq!(whep.ask("POST /whep", &play, &PLAIN_OFFER[..length]).0, 400, "{length}");
    }
    let watchers: Vec<_> = (0..9).map(|_| whep.ask("POST /whep", &watch, PLAIN_OFFER).0).collect();
    assert_eq!(watchers, [[201; 8].as_slice(), &[503]].concat());

    assert_eq!(whep.ask(&delete, &play, "").0, 200);
    host.interrupt();
}
