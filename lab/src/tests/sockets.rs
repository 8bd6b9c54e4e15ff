//! The server in real time, on loopback.

use std::collections::BTreeMap;
use std::net::UdpSocket;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use farshot_fps_game::Joined;
use farshot_frontend::Event as Input;
use farshot_game_server::{Event, RunningServer, ServerOptions};
use farshot_legs::PRIVATE;
use farshot_protocol::input::Button;
use farshot_protocol::messages::{Course, Hello, Scenario};
use farshot_protocol::variables::Settings;
use farshot_protocol::{clock, wire};
use farshot_transport::JoinLink;
use farshot_transport::quic::Connection;

use super::{assignments, seconds};
use crate::bots::LocalHands;
use crate::roles::validate;

fn serve() -> (RunningServer, Receiver<Event>) {
    let (sender, events) = mpsc::channel();
    let options = ServerOptions {
        listen: PRIVATE,
        scenario: Scenario::Duel(Course::Still),
        assignments: assignments(""),
        validate,
    };
    (RunningServer::start(options, move |event| drop(sender.send(event))).unwrap(), events)
}

/// Joins with no game behind it.
fn dial(link: &JoinLink, name: &str) -> Connection {
    Connection::open(link, &wire::encode(&Hello::from(name)), drop).unwrap().0
}

#[test]
fn a_flood_costs_another_player_no_shot() {
    let (server, events) = serve();
    let mut joined = Joined::open(&server.links.game, "honest", Settings::default()).unwrap();
    let flooder = dial(&server.links.game, "flooder");

    let (start, mut hands, mut clicked, mut clicks, mut shots) =
        (clock::now(), LocalHands::default(), clock::now(), 0, 0);
    while shots < 10 {
        assert!(clock::now().since(start) < seconds(60.0), "{shots} shots of {clicks}");
        (0..200).for_each(|_| flooder.send(&[0xff; 8]));
        std::thread::sleep(Duration::from_millis(5));
        let now = clock::now();
        joined.advance(now).unwrap();
        hands.play(now, &mut joined.game, &mut |_| {
            let due = clicks < 10 && now.since(clicked) > seconds(0.1);
            if !due {
                return Vec::new();
            }
            (clicked, clicks) = (now, clicks + 1);
            vec![Input::Button(Button::Fire, true), Input::Button(Button::Fire, false)]
        });
        shots += events.try_iter().filter(|event| matches!(event, Event::Shot(_))).count();
    }
    server.stop().unwrap();
    let Some(Event::RoundOver(summary)) = events.iter().last() else { panic!("no summary") };
    let counts = summary.players.iter().map(|player| (&*player.name, (player.score.shots, player.malformed)));
    let counts: BTreeMap<_, _> = counts.collect();
    assert_eq!(counts["honest"], (10, 0));
    assert!(counts["flooder"].1 > 100, "{summary}");
}

#[test]
fn no_packet_between_game_and_server_is_too_long_for_a_tunnel() {
    let (server, _) = serve();
    let tunnel = UdpSocket::bind(PRIVATE).unwrap();
    tunnel.set_read_timeout(Some(seconds(60.0))).unwrap();
    let (far_end, link) = (
        server.links.game.address,
        JoinLink { address: tunnel.local_addr().unwrap(), ..server.links.game.clone() },
    );
    let dialling = std::thread::spawn(move || {
        let connection = dial(&link, "game");
        (0..32).for_each(|_| connection.send(&[0; 1000]));
        connection
    });
    // The handshake, the burst, and over a second in which a search for a larger size would begin.
    let (mut packet, mut near_end, mut longest) = (vec![0; 1 << 16], far_end, 0);
    for _ in 0..200 {
        let (length, from) = tunnel.recv_from(&mut packet).unwrap();
        let to = if from == far_end { near_end } else { far_end };
        near_end = if from == far_end { near_end } else { from };
        tunnel.send_to(&packet[..length], to).unwrap();
        longest = longest.max(length);
    }
    dialling.join().unwrap();
    assert_eq!(longest, 1200);
}
