//! A browser's messages on their way to a game, and the latency feed.

use std::net::UdpSocket;
use std::time::Duration;

use farshot_protocol::frame::{FrameStamp, MatchStatus, Playable, PlayerInput};
use farshot_protocol::input::{Button, Look};
use farshot_protocol::keys::BUTTON_LEFT;
use farshot_protocol::ticket::SignedTicket;
use farshot_protocol::time::{FrameId, Time};
use farshot_protocol::variables::Settings;
use farshot_transport::stream::rtp_timestamp;
use serde_json::{Value, json};

use crate::client::Client;
use crate::feed::LatencyFeed;

const W: u16 = 17;

#[derive(Default)]
struct Game {
    latest: PlayerInput,
    /// Whether each sample fires, its frame and its clock.
    samples: Vec<(bool, u64, Time)>,
    settings: Settings,
}

impl Playable for Game {
    fn input(&mut self, _arrived: Time, input: PlayerInput) {
        let samples = input.samples.iter();
        self.samples.extend(samples.map(|sample| (sample.fire, sample.ticket.ticket.frame.0, sample.clock)));
        self.latest = input;
    }

    fn settings(&mut self) -> &mut Settings {
        &mut self.settings
    }

    fn status(&self) -> MatchStatus {
        MatchStatus::default()
    }
}

fn at(millis: i64) -> Time {
    Time::from_micros(millis * 1000)
}

/// With the frame that was captured at `frame` ms on screen.
fn moment(millis: i64, frame: i64) -> Value {
    json!([at(millis), 7, 0, [rtp_timestamp(at(frame)), at(millis)]])
}

fn message(now: Value, first: u32, edges: &[Value], held: &[u16]) -> Vec<u8> {
    json!({ "now": now, "echo": at(20), "first": first, "edges": edges, "held": held, "wheel": 0 })
        .to_string()
        .into()
}

/// A page that has been heard, and has been sent frames 1 to 9 at 10 ms each.
fn playing() -> (Client, Game) {
    let (mut client, mut game) = (Client::default(), Game::default());
    client.page_connected(at(1));
    client.receive(at(100), &message(moment(0, 0), 0, &[], &[]), &mut game);
    for frame in 1..10 {
        let mut ticket = SignedTicket::default();
        ticket.ticket.frame = FrameId(frame);
        let look = Look { radians_per_count: 0.001, inverted: false, pitch_limit: 1.0 };
        let (input, click_wait) = (game.latest.state, Duration::ZERO);
        let stamp = FrameStamp { ticket, look, late_warp: false, input, click_wait, cue: None };
        client.frame_sent(at(10 * frame as i64), stamp);
    }
    (client, game)
}

#[test]
fn a_click_whose_message_was_lost_fires_once_at_the_frame_that_was_on_screen() {
    let (mut client, mut game) = playing();
    let edges = [json!([BUTTON_LEFT, true, moment(50, 30)]), json!([BUTTON_LEFT, false, moment(60, 40)])];
    let overtaken = message(moment(50, 30), 0, &edges[..1], &[BUTTON_LEFT]);
    for message in
        [message(moment(80, 60), 0, &edges, &[]), overtaken, message(moment(88, 70), 0, &edges, &[])]
    {
        client.receive(at(100), &message, &mut game);
    }
    assert_eq!(game.samples, [(true, 3, at(50)), (false, 4, at(60))]);
    assert_eq!((game.latest.state.mouse.x, game.latest.cloud_rtt), (7, Duration::from_millis(80)));

    let status: Value = serde_json::from_slice(&client.poll(at(101), &mut game)[0]).unwrap();
    assert_eq!((&status["ack"], &status["rtt"]), (&json!(2), &json!(80_000)));
}

#[test]
fn held_fire_is_sampled_on_each_new_frame() {
    let (mut client, mut game) = playing();
    let press = [json!([BUTTON_LEFT, true, moment(50, 30)])];
    client.receive(at(100), &message(moment(50, 30), 0, &press, &[BUTTON_LEFT]), &mut game);
    client.receive(at(117), &message(moment(67, 50), 1, &[], &[BUTTON_LEFT]), &mut game);
    assert_eq!(game.samples, [(true, 3, at(50)), (true, 5, at(67))]);
}

#[test]
fn keys_follow_the_page_past_any_loss_and_are_let_go_when_it_falls_silent() {
    let (mut client, mut game) = playing();
    client.receive(at(100), &message(moment(50, 30), 40, &[], &[W]), &mut game);
    assert!(game.latest.state.is_held(Button::Forward) && game.latest.state.keys.is_held(W));
    client.poll(at(700), &mut game);
    assert!(!game.latest.state.is_held(Button::Forward) && !game.latest.state.keys.is_held(W));
}

#[test]
fn nonsense_from_a_page_is_counted_and_changes_nothing() {
    let (mut client, mut game) = playing();
    let whole = message(moment(50, 30), 0, &[], &[W]);
    let mut nonsense: Vec<_> = (0..whole.len()).map(|length| whole[..length].to_vec()).collect();
    nonsense.push(message(json!([i64::MAX, 0, 0, null]), 0, &[], &[W]));
    nonsense.push(message(moment(50, 30), 0, &[], &[W; 5000]));
    nonsense.iter().for_each(|message| client.receive(at(100), message, &mut game));
    assert_eq!((client.malformed(), game.latest.state.keys.is_held(W)), (nonsense.len() as u64, false));
}

#[test]
fn late_warp_is_off_for_a_page_and_back_for_the_next_window() {
    let (mut client, mut game) = playing();
    client.limit(&mut game.settings);
    assert!(!game.settings.variables().late_warp);
    client.window_connected(&mut game.settings);
    client.limit(&mut game.settings);
    assert!(game.settings.variables().late_warp);
}

#[test]
fn the_latency_feed_sends_a_line_of_milliseconds_every_150_ms() {
    let game = UdpSocket::bind("127.0.0.1:0").unwrap();
    let (port, mut feed) = (game.local_addr().unwrap().port(), LatencyFeed::default());
    for millis in (1000..1400).step_by(10) {
        feed.send(at(millis), Some(port), Some(Duration::from_micros(millis as u64 * 10))).unwrap();
    }
    let mut buffer = [0; 32];
    let lines = [(); 3].map(|()| game.recv(&mut buffer).map(|length| buffer[..length].to_vec()).unwrap());
    assert_eq!(lines, [b"10.000\n", b"11.500\n", b"13.000\n"]);
}
