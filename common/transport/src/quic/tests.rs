//! Real sockets on loopback.

use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use super::admission::Hello;
use super::connection::present;
use super::*;
use crate::{
    BindError, ConnectError, Identity, JoinLink, MAX_MESSAGE, PROTOCOL_VERSION, Role, Secret, socket,
};

const ANY_PORT: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 0);

fn next<T>(events: &Receiver<T>) -> T {
    events.recv_timeout(Duration::from_secs(30)).expect("an event")
}

/// Welcomes a game with its own hello, and refuses an operator.
struct Server {
    listener: Listener,
    link: JoinLink,
    peers: Receiver<Peer>,
    events: Receiver<ListenerEvent>,
}

fn server() -> Server {
    let (identity, secret) = (Identity::generate(), Secret::random());
    let ((admitted, peers), (raise, events)) = (channel(), channel());
    let admit = move |asked: Admission| match asked.role {
        _ if asked.secret != secret => Err(Refusal::WrongLink),
        Role::Operator => Err(Refusal::Other("No operators today.".to_owned())),
        _ => {
            admitted.send(asked.peer).unwrap();
            Ok(asked.hello)
        }
    };
    let listener = Listener::bind(ANY_PORT, &identity, admit, move |event| drop(raise.send(event))).unwrap();
    let address = listener.local_addr();
    let link = JoinLink { role: Role::Game, address, secret, fingerprint: identity.fingerprint() };
    Server { listener, link, peers, events }
}

fn open(link: &JoinLink) -> (Connection, Receiver<ConnectionEvent>) {
    let (raise, events) = channel();
    (Connection::open(link, b"", move |event| drop(raise.send(event))).unwrap().0, events)
}

fn refusal(link: &JoinLink) -> ConnectError {
    Connection::open(link, b"", |_| {}).err().expect("a refusal")
}

#[test]
fn the_largest_hello_gets_the_largest_welcome() {
    let server = server();
    let hello = vec![7; MAX_GREETING];
    assert_eq!(Connection::open(&server.link, &hello, |_| {}).unwrap().1, hello);
}

#[test]
fn a_burst_of_sixteen_full_messages_crosses_each_way() {
    let server = server();
    let (connection, events) = open(&server.link);
    let peer = next(&server.peers);
    for number in 0..16 {
        connection.send(&[number; MAX_MESSAGE]);
        peer.send(&[number; MAX_MESSAGE]);
    }
    for number in 0..16 {
        let sent = [number; MAX_MESSAGE];
        assert!(matches!(next(&events), ConnectionEvent::Datagram(_, got) if *got == sent));
        let event = next(&server.events);
        assert!(matches!(event, ListenerEvent::Datagram(id, _, got) if id == peer.id() && *got == sent));
    }
}

#[test]
fn a_flooding_peer_gets_its_ration_and_another_loses_nothing() {
    let (start, server) = (Instant::now(), server());
    let ((flooder, _), (player, _)) = (open(&server.link), open(&server.link));
    let mut flooded = 0.0;
    for number in 1..=20 {
        (0..3000).for_each(|_| flooder.send(&[0]));
        player.send(&[number]);
        while let ListenerEvent::Datagram(_, _, got) = next(&server.events)
            && *got != [number]
        {
            flooded += 1.0;
        }
    }
    assert!(flooded > 0.0 && flooded <= ration::PER_SECOND * (1.0 + start.elapsed().as_secs_f64()));
}

#[test]
fn a_stalled_peer_holds_up_nobody() {
    let server = server();
    let (resume, resumed) = channel::<()>();
    let stalled = Connection::open(&server.link, b"", move |_| _ = resumed.recv()).unwrap();
    let (_player, events) = open(&server.link);
    let (to_stalled, to_player) = (next(&server.peers), next(&server.peers));
    for number in 0..200 {
        (0..100).for_each(|_| to_stalled.send(&[number; MAX_MESSAGE]));
        to_player.send(&[number]);
        assert!(matches!(next(&events), ConnectionEvent::Datagram(_, got) if *got == [number]));
    }
    drop((resume, stalled));
}

#[test]
fn each_admitted_peer_closes_exactly_once_whoever_leaves() {
    let server = server();
    drop(open(&server.link));
    assert_eq!(next(&server.events), ListenerEvent::Closed(next(&server.peers).id()));

    let (_dismissed, events) = open(&server.link);
    let peer = next(&server.peers);
    peer.close("The match is over.");
    assert_eq!(next(&events), ConnectionEvent::Closed("The match is over.".to_owned()));
    assert_eq!(next(&server.events), ListenerEvent::Closed(peer.id()));

    let (_abandoned, events) = open(&server.link);
    drop(server.listener);
    assert_eq!(next(&events), ConnectionEvent::Closed("The other end has shut down.".to_owned()));
    assert_eq!(
        server.events.try_iter().collect::<Vec<_>>(),
        [ListenerEvent::Closed(next(&server.peers).id())]
    );
}

#[test]
fn each_kind_of_bad_link_gets_its_own_error_and_no_event() {
    let server = server();
    let link = || server.link.clone();
    assert_eq!(refusal(&JoinLink { secret: Secret::random(), ..link() }), ConnectError::WrongSecret);
    let fingerprint = Identity::generate().fingerprint();
    assert_eq!(refusal(&JoinLink { fingerprint, ..link() }), ConnectError::StaleLink(server.link.address));
    assert_eq!(refusal(&JoinLink { role: Role::Operator, ..link() }).to_string(), "No operators today.");
    drop(server.listener);
    assert_eq!((server.peers.try_iter().count(), server.events.try_iter().count()), (0, 0));
}

#[test]
fn another_protocol_version_is_refused_before_admission() {
    let Server { listener: _listener, link, peers, .. } = server();
    let reactor = Reactor::dialling(Carrier::Own(socket::bind(ANY_PORT).unwrap())).unwrap();
    let hello =
        Hello { version: PROTOCOL_VERSION + 1, role: link.role, secret: link.secret, body: Vec::new() };
    let error = reactor.attempt(present(&reactor.endpoint, &link, &hello)).unwrap_err();
    assert_eq!(error, ConnectError::OtherVersion { theirs: PROTOCOL_VERSION });
    assert_eq!(peers.try_iter().count(), 0);
}

#[test]
fn a_silent_port_is_reported_as_such() {
    let silent = UdpSocket::bind(ANY_PORT).unwrap();
    let address = silent.local_addr().unwrap();
    assert_eq!(refusal(&JoinLink { address, ..server().link }), ConnectError::NoAnswer(address));
}

#[test]
fn a_port_in_use_is_reported_as_such() {
    let server = server();
    let second = Listener::bind(server.link.address, &Identity::generate(), |_| Ok(Vec::new()), |_| {});
    assert!(matches!(second, Err(BindError::InUse(_))));
}

#[test]
fn a_redialer_comes_back_after_a_close() {
    let server = server();
    let (raise, events) = channel();
    let redialer = Redialer::start(server.link.clone(), move |event| drop(raise.send(event)));
    let first = next(&server.peers);
    first.send(b"first");
    assert!(matches!(next(&events), ConnectionEvent::Datagram(..)));
    first.close("Again.");
    assert_eq!(next(&events), ConnectionEvent::Closed("Again.".to_owned()));
    assert_eq!(next(&server.events), ListenerEvent::Closed(first.id()));

    next(&server.peers).send(b"second");
    assert!(matches!(next(&events), ConnectionEvent::Datagram(..)));
    redialer.send(b"shot");
    assert!(matches!(next(&server.events), ListenerEvent::Datagram(_, _, got) if *got == *b"shot"));
}
