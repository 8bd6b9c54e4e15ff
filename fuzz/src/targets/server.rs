//! A player who holds the key to their own tickets, and so can say anything to the game server.

use std::time::Duration;

use farshot_game_server::{Leg, Server};
use farshot_protocol::channel::Channel;
use farshot_protocol::messages::{
    Beacon, Command, Course, DirectMessage, GameMessage, Scenario, ServerMessage,
};
use farshot_protocol::sequence::Outbox;
use farshot_protocol::snapshot::{Life, View};
use farshot_protocol::ticket::{KeyBytes, Seat, Ticket, TicketKey};
use farshot_protocol::time::{CommandId, SampleId, Tick, Time, WorldTime};
use farshot_protocol::trigger::{DirectCopy, RelayedCopy, TriggerSample};
use farshot_protocol::variables::{Assignments, CloudRtt};
use farshot_protocol::wire;

use crate::script;

const KEY: KeyBytes = [7; 32];
/// With more, the ticks between them would take most of the time.
const MOST_TURNS: usize = 16;

/// A command and a shot, with the shot's stamp if it also goes direct, the snapshot acknowledged and the clock.
type Turn = (Command, RelayedCopy, Option<Option<WorldTime>>, Option<Tick>, Time);

fn turn(number: u64) -> Turn {
    let (id, life, tick) = (CommandId(number), Life(1), Tick(number / 2));
    let (view, clock) =
        (View { from: tick, to: tick, time: tick.into() }, Time::from_micros(8000 * number as i64));
    let mut sample =
        TriggerSample { id: SampleId(number), fire: number % 2 == 1, clock, ..Default::default() };
    sample.ticket.ticket = Ticket { command: id, view, life, alive: true, ..Ticket::default() };
    let (eye, aim, cloud_rtt) = Default::default();
    let relay = RelayedCopy {
        sample,
        seat: Seat(0),
        command: id,
        eye,
        aim,
        view: view.time,
        backdated: true,
        cloud_rtt,
    };
    let command = Command { id, life, forward: 1, view: view.time, ..Command::default() };
    (command, relay, Some(Some(view.time)), Some(tick), clock)
}

/// The first byte picks the game and the mode of compensation.
pub fn seeds() -> Vec<Vec<u8>> {
    let turns = script::write((1..8).map(|number| wire::encode(&turn(number))));
    (0..15).map(|setup| [&[setup], &turns[..]].concat()).collect()
}

/// The match goes on, and the other player can read every snapshot.
pub fn property(input: &[u8]) -> bool {
    let Some((&setup, input)) = input.split_first() else { return false };
    let scenario = [Scenario::Deathmatch, Scenario::Rampage, Scenario::Duel(Course::Circle)];
    let mode = CloudRtt::ALL[usize::from(setup % 5)].to_string();
    let assignments = Assignments::of([("cloudRtt", mode.as_str())]).unwrap();
    let mut server = Server::new(Time::ZERO, scenario[usize::from(setup % 3)].clone(), assignments);
    let slot = server.join("fuzzer", true, KEY).unwrap().slot;
    let other = server.join("other", false, [1; 32]).ok().map(|welcome| welcome.slot);

    let [mut game, mut others_game] = [(); 2].map(|()| Channel::<GameMessage, ServerMessage>::default());
    let mut direct = Channel::<DirectMessage, Beacon>::default();
    let (mut commands, mut relays, mut copies) = (Outbox::default(), Outbox::default(), Outbox::default());
    let (mut accepted, mut end) = (false, Time::ZERO);
    for (now, bytes) in script::read(input).take(MOST_TURNS) {
        server.advance(now);
        end = now;
        let Ok((command, mut relay, stamp, snapshot_ack, client_clock)) = wire::decode::<Turn>(bytes) else {
            [Leg::Game, Leg::Direct].into_iter().for_each(|leg| server.receive(now, slot, leg, bytes));
            continue;
        };
        relay.sample.ticket = TicketKey::new(&KEY).sign(relay.sample.ticket.ticket);
        commands.push(now, command);
        relays.push(now, relay);
        stamp.into_iter().for_each(|stamp| copies.push(now, DirectCopy { sample: relay.sample, stamp }));
        let (commands, relays, cloud_rtt) = (commands.batch(now), relays.batch(now), relay.cloud_rtt);
        let message = GameMessage { snapshot_ack, commands, relays, client_clock, seated: true, cloud_rtt };
        for datagram in game.send(now, &message) {
            server.receive(now, slot, Leg::Game, &datagram);
        }
        for datagram in direct.send(client_clock, &DirectMessage { copies: copies.batch(now) }) {
            server.receive(now, slot, Leg::Direct, &datagram);
        }
        accepted = true;
    }
    server.advance(end + Duration::from_millis(150));
    server.finish();
    for outgoing in server.take_outgoing().iter().filter(|outgoing| Some(outgoing.slot) == other) {
        assert!(
            others_game.receive(end, &outgoing.datagram).is_none_or(|read| read
                .message
                .delta
                .apply(None)
                .is_ok())
        );
    }
    assert_eq!(others_game.malformed(), 0);
    accepted
}
