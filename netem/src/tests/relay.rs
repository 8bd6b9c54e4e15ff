//! Through real loopback sockets. Nothing here depends on how fast the machine is.

use std::{
    net::{SocketAddr, UdpSocket},
    time::Instant,
};

use super::*;
use crate::{LinkPair, Relay, Report};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(20);

fn socket() -> UdpSocket {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    socket
}

fn address(text: &str) -> SocketAddr {
    text.parse().unwrap()
}

fn relay_to(server: &UdpSocket, text: &str) -> Relay {
    Relay::start(address("127.0.0.1:0"), server.local_addr().unwrap(), LinkPair::both(&link(text)), 1)
        .unwrap()
}

fn client_of(relay: &Relay) -> UdpSocket {
    let client = socket();
    client.connect(relay.local_addr()).unwrap();
    client
}

fn receive(socket: &UdpSocket) -> (Vec<u8>, SocketAddr) {
    let mut buffer = vec![0; 1 << 16];
    let (length, from) = socket.recv_from(&mut buffer).unwrap();
    buffer.truncate(length);
    (buffer, from)
}

fn echo(server: &UdpSocket) {
    let (packet, from) = receive(server);
    server.send_to(&packet, from).unwrap();
}

fn report_once(relay: &Relay, condition: impl Fn(&Report) -> bool) -> Report {
    let start = Instant::now();
    while !condition(&relay.report()) {
        assert!(start.elapsed() < PATIENCE, "{}", relay.report());
        std::thread::sleep(ms(1.0));
    }
    relay.report()
}

#[test]
fn each_client_gets_its_own_replies_and_none_early() {
    let server = socket();
    let relay = relay_to(&server, "15ms");
    let clients: Vec<_> = (0..8).map(|_| client_of(&relay)).collect();
    let start = Instant::now();
    for (number, client) in clients.iter().enumerate() {
        client.send(&numbered(number, 100)).unwrap();
    }
    clients.iter().for_each(|_| echo(&server));
    for (number, client) in clients.iter().enumerate() {
        assert_eq!(receive(client).0, numbered(number, 100));
        assert!(start.elapsed() >= ms(30.0));
    }
    let report = relay.report();
    assert_eq!((report.clients, report.up.forwarded, report.down.forwarded), (8, 8, 8));
    assert!(report.up.delay.min_ms() >= 15.0 && report.down.asked_delay_ms == 15.0, "{report}");
}

#[test]
fn datagrams_of_every_size_keep_their_bounds_through_a_burst() {
    let server = socket();
    let relay = relay_to(&server, "slot 30ms");
    let client = client_of(&relay);
    let sizes = [0, 0, 1, 1200, 1200, 1200, 700, 700, 65_507].into_iter().chain([10; 70]);
    let packets: Vec<_> = sizes.enumerate().map(|(number, size)| vec![number as u8; size]).collect();
    packets.iter().for_each(|packet| _ = client.send(packet).unwrap());
    packets.iter().for_each(|_| echo(&server));
    assert!(packets.iter().all(|packet| receive(&client).0 == *packet));
}

#[test]
fn a_seed_drops_the_same_packets_as_in_virtual_time() {
    let server = socket();
    let relay = relay_to(&server, "loss 30%");
    let client = client_of(&relay);
    (0..100).for_each(|number| _ = client.send(&numbered(number, 8)).unwrap());
    let expected = run_at(LinkPair::both(&link("loss 30%")).up, 1, 8, &evenly(100, 0.0));
    assert!(expected.numbers.iter().all(|&number| number_of(&receive(&server).0) == number));
    let report = report_once(&relay, |report| report.up.model.offered == 100);
    assert_eq!(report.up.model.drops, expected.stats.drops);
}

#[test]
fn a_new_link_applies_at_once_and_spares_packets_in_flight() {
    let server = socket();
    let relay = relay_to(&server, "slot 3600s");
    let client = client_of(&relay);
    client.send(b"held").unwrap();
    report_once(&relay, |report| report.up.model.in_flight == 1);
    relay.set_links(LinkPair { up: link("loss 100%"), down: Link::default() });
    client.send(b"lost").unwrap();
    echo(&server);
    assert_eq!(receive(&client).0, b"held");
    assert_eq!(report_once(&relay, |report| report.up.model.drops.loss == 1).up.forwarded, 1);
}

#[test]
fn a_server_that_starts_late_is_reported_and_then_reached() {
    // A socket connected elsewhere keeps the port, and the system refuses the relay's packets to it.
    let (server, elsewhere) = (socket(), socket());
    server.connect(elsewhere.local_addr().unwrap()).unwrap();
    let relay = relay_to(&server, "none");
    let client = client_of(&relay);
    client.send(b"early").unwrap();
    let report = report_once(&relay, |report| report.server_refusals > 0);
    assert!(report.to_string().contains("nothing listening"), "{report}");
    client.send(b"again").unwrap();
    assert_eq!(report_once(&relay, |report| report.up.forwarded == 2).up.own_drops.total(), 0);
}

#[cfg(target_os = "linux")]
#[test]
fn a_wildcard_relay_replies_from_the_address_that_was_dialled() {
    let server = socket();
    let relay =
        Relay::start(address("0.0.0.0:0"), server.local_addr().unwrap(), LinkPair::default(), 1).unwrap();
    let (client, dialled) = (socket(), SocketAddr::from(([127, 0, 0, 2], relay.local_addr().port())));
    client.send_to(b"hello", dialled).unwrap();
    echo(&server);
    assert_eq!(receive(&client), (b"hello".to_vec(), dialled));
}

#[test]
fn a_flood_of_strangers_is_bounded_and_leaves_a_client_its_route() {
    let server = socket();
    let relay = relay_to(&server, "none");
    let client = client_of(&relay);
    client.send(b"first").unwrap();
    let (_, route) = receive(&server);
    server.send_to(b"answer", route).unwrap();
    assert_eq!(receive(&client).0, b"answer");

    relay.set_links(LinkPair::both(&link("3600s")));
    let strangers: Vec<_> = (0..150).map(|_| client_of(&relay)).collect();
    strangers.iter().for_each(|stranger| _ = stranger.send(b"?").unwrap());
    let report = report_once(&relay, |report| report.up.model.offered + report.up.own_drops.no_route == 151);
    assert_eq!((report.clients, report.up.own_drops.no_route), (128, 23));

    relay.set_links(LinkPair::default());
    client.send(b"second").unwrap();
    assert_eq!(receive(&server), (b"second".to_vec(), route));
}

#[test]
fn a_rationed_flood_leaves_room_in_the_queue_for_another_client() {
    let server = socket();
    let relay = relay_to(&server, "3600s limit 10");
    relay.ration_clients(Duration::from_secs(3600));
    let (flooder, client) = (client_of(&relay), client_of(&relay));
    (0..100).for_each(|_| _ = flooder.send(b"flood").unwrap());
    client.send(b"shot").unwrap();
    let report = report_once(&relay, |report| report.up.model.offered + report.up.own_drops.total() == 101);
    assert_eq!((report.up.model.in_flight, report.up.own_drops.over_ration), (2, 99));
    assert!(report.warnings(None)[0].contains("flooding"));
}

#[test]
fn a_port_in_use_is_refused_until_its_relay_is_dropped() {
    let server = socket();
    // Other tests take ports on 127.0.0.1 at any moment.
    let host = if cfg!(target_os = "linux") { "127.0.0.3:0" } else { "127.0.0.1:0" };
    let start = |listen| Relay::start(listen, server.local_addr().unwrap(), LinkPair::default(), 1);
    let first = start(address(host)).unwrap();
    let listen = first.local_addr();
    let error = start(listen).err().unwrap().to_string();
    assert!(error.contains(&listen.to_string()) && error.contains("choose another port"), "{error}");
    drop(first);
    assert!(start(listen).is_ok());
}

#[test]
fn a_relay_that_points_at_itself_is_refused() {
    for (listen, to) in [
        ("127.0.0.1:9000", "127.0.0.1:9000"),
        ("0.0.0.0:9000", "127.0.0.1:9000"),
        ("127.0.0.1:9000", "0.0.0.0:9000"),
        ("127.0.0.1:9000", "[::ffff:127.0.0.1]:9000"),
        ("[::]:9000", "127.0.0.1:9000"),
    ] {
        let error = Relay::start(address(listen), address(to), LinkPair::default(), 1).err().unwrap();
        assert!(error.to_string().contains("would forward to itself"), "{listen} to {to}: {error}");
    }
}
