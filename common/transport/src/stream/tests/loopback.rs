//! The real drivers on real sockets, through netem's relay.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use farshot_netem::Relay;
use farshot_protocol::clock;
use farshot_protocol::time::FrameId;

use super::encoder::Encoder;
use super::pair::links;
use crate::quic::Connection;
use crate::stream::{
    ClientEvent, HostEvent, InfoTooLong, MAX_INFO, StreamClient, StreamHost, StreamSettings, VideoFrame,
};
use crate::{ConnectError, Identity, JoinLink, MAX_MESSAGE, Role, Secret};

const ANY_PORT: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 0);

struct Stage {
    host: StreamHost,
    events: Receiver<HostEvent>,
    relay: Relay,
    link: JoinLink,
}

fn stage(link: &str) -> Stage {
    let (identity, secret, (raise, events)) = (Identity::generate(), Secret::random(), channel());
    let on_event = move |event| drop(raise.send(event));
    let host = StreamHost::bind(ANY_PORT, &identity, secret, StreamSettings::default(), on_event).unwrap();
    let relay = Relay::start(ANY_PORT, host.local_addr(), links(link), 1).unwrap();
    let link = JoinLink {
        role: Role::Client,
        address: relay.local_addr(),
        secret,
        fingerprint: identity.fingerprint(),
    };
    Stage { host, events, relay, link }
}

fn connect(link: &JoinLink) -> (StreamClient, Receiver<ClientEvent>) {
    let (raise, events) = channel();
    (StreamClient::connect(link, move |event| drop(raise.send(event))).unwrap(), events)
}

/// Passes over events until `pick` takes one.
fn wait_for<E, T>(events: &Receiver<E>, pick: impl FnMut(E) -> Option<T>) -> T {
    std::iter::from_fn(|| events.recv_timeout(Duration::from_secs(30)).ok())
        .find_map(pick)
        .expect("the event")
}

fn expect<E: PartialEq>(events: &Receiver<E>, wanted: &E) {
    wait_for(events, |event| (event == *wanted).then_some(()));
}

fn reason(events: &Receiver<ClientEvent>) -> String {
    wait_for(events, |event| if let ClientEvent::Closed(reason) = event { Some(reason) } else { None })
}

fn frame(id: u64, bytes: f64) -> VideoFrame {
    Encoder::new(id).encode(FrameId(id), clock::now(), id == 1, bytes)
}

/// Sends a key frame large enough to be paced, and a few more, and checks that they arrive whole.
fn show_frames(stage: &Stage, client: &Receiver<ClientEvent>) {
    expect(&stage.events, &HostEvent::Connected);
    expect(&stage.events, &HostEvent::KeyFrameWanted);
    let sender = stage.host.sender();
    for sent in (1..=5).map(|id| frame(id, 20_000.0)) {
        sender.send_frame(sent.clone()).unwrap();
        let got =
            wait_for(client, |event| if let ClientEvent::Frame(frame) = event { Some(frame) } else { None });
        assert!(got.id == sent.id && got.data == sent.data && got.info == sent.info);
    }
}

#[test]
fn frames_and_messages_cross_the_relay_and_nothing_goes_round_it() {
    let stage = stage("none");
    let (client, events) = connect(&stage.link);
    show_frames(&stage, &events);
    client.send(&[1; MAX_MESSAGE]);
    wait_for(&stage.events, |event| {
        matches!(event, HostEvent::Message(_, got) if *got == [1; MAX_MESSAGE]).then_some(())
    });
    stage.host.sender().send(b"reply");
    wait_for(&events, |event| {
        matches!(event, ClientEvent::Message(_, got) if *got == *b"reply").then_some(())
    });

    stage.relay.set_links(links("loss 100%"));
    expect(&events, &ClientEvent::Reconnecting);
    stage.relay.set_links(links("none"));
    expect(&events, &ClientEvent::Reconnected);
    drop(client);
    expect(&stage.events, &HostEvent::Disconnected);
}

#[test]
fn a_wrong_or_stale_link_gets_no_stream() {
    let stage = stage("none");
    let link = || stage.link.clone();
    let refusal = |link| StreamClient::connect(&link, |_| {}).err();
    assert_eq!(refusal(JoinLink { secret: Secret::random(), ..link() }), Some(ConnectError::WrongSecret));
    assert_eq!(refusal(JoinLink { role: Role::Game, ..link() }), Some(ConnectError::WrongSecret));
    let fingerprint = Identity::generate().fingerprint();
    assert_eq!(
        refusal(JoinLink { fingerprint, ..link() }),
        Some(ConnectError::StaleLink(stage.link.address))
    );
    assert!(matches!(Connection::open(&link(), b"no offer", |_| {}), Err(ConnectError::Refused(_))));
    assert_eq!(stage.events.try_iter().count(), 0);
}

#[test]
fn a_new_client_replaces_the_old_and_each_is_told_why_it_ends() {
    let stage = stage("none");
    let (_first, first_events) = connect(&stage.link);
    show_frames(&stage, &first_events);
    let (_second, second_events) = connect(&stage.link);
    assert!(reason(&first_events).starts_with("Another client has joined"));
    show_frames(&stage, &second_events);
    drop(stage.host);
    assert_eq!(reason(&second_events), "The other end has shut down.");
}

#[test]
fn a_client_dials_again_after_a_long_outage() {
    let stage = stage("none");
    let (_client, events) = connect(&stage.link);
    show_frames(&stage, &events);
    stage.relay.set_links(links("loss 100%"));
    expect(&events, &ClientEvent::Reconnecting);
    std::thread::sleep(crate::stream::receive::LONG_OUTAGE);
    stage.relay.set_links(links("none"));
    expect(&events, &ClientEvent::Reconnected);
    show_frames(&stage, &events);
}

#[test]
fn a_client_replaced_during_its_outage_does_not_fight_back() {
    let stage = stage("none");
    let (_first, first_events) = connect(&stage.link);
    show_frames(&stage, &first_events);
    stage.relay.set_links(links("loss 100%"));
    let (_second, second_events) =
        connect(&JoinLink { address: stage.host.local_addr(), ..stage.link.clone() });
    expect(&first_events, &ClientEvent::Reconnecting);
    std::thread::sleep(crate::stream::receive::LONG_OUTAGE);
    stage.relay.set_links(links("none"));
    assert!(reason(&first_events).starts_with("Another client has joined"));
    show_frames(&stage, &second_events);
}

#[test]
fn joining_works_at_half_a_second_of_round_trip_and_a_tenth_lost() {
    let stage = stage("delay 250ms loss 10%");
    let _client = connect(&stage.link);
    expect(&stage.events, &HostEvent::Connected);
}

#[test]
fn joining_gets_past_damaged_handshakes() {
    let stage = stage("corrupt 10%");
    for _ in 0..5 {
        let _client = connect(&stage.link);
        expect(&stage.events, &HostEvent::Connected);
    }
}

#[test]
fn info_that_cannot_be_carried_is_an_error() {
    let frame = VideoFrame { info: vec![0; MAX_INFO + 1].into(), ..frame(1, 100.0) };
    assert_eq!(stage("none").host.sender().send_frame(frame), Err(InfoTooLong(MAX_INFO + 1)));
}
