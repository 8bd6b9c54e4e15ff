//! One leg in virtual time: the link model, with no socket.

use std::time::Duration;

use farshot_legs::{LegName, LinkText};
use farshot_netem::{Direction, Emulator, LinkError};
use farshot_protocol::channel::Datagram;
use farshot_protocol::variables::Variables;

/// What QUIC, or SCTP and DTLS, add to a message.
const MESSAGE_OVERHEAD: usize = 40;

#[derive(Clone)]
pub(super) enum Cargo {
    Message(Datagram),
    Video { frame: u64, part: usize },
}

/// The link acts on zeros that stand for the encrypted bytes. If it damages them, the packet fails its
/// authentication and is lost, as on the real legs.
#[derive(Clone)]
struct Packet {
    cargo: Cargo,
    sealed: Vec<u8>,
}

impl AsMut<[u8]> for Packet {
    fn as_mut(&mut self) -> &mut [u8] {
        &mut self.sealed
    }
}

pub(super) struct Wire {
    name: LegName,
    text: LinkText,
    /// Up, then down.
    ways: [Emulator<Packet>; 2],
}

impl Wire {
    pub fn new(name: LegName, variables: &Variables, seed: u64) -> Result<Self, LinkError> {
        let text = name.text(variables);
        let links = farshot_legs::parse(&text)?;
        let way = |link, direction: Direction| {
            let mut emulator = Emulator::new(link, direction.seed(name.seed(seed)));
            emulator.start(Duration::ZERO);
            emulator
        };
        Ok(Self { name, text, ways: [way(links.up, Direction::Up), way(links.down, Direction::Down)] })
    }

    pub fn follow(&mut self, now: Duration, variables: &Variables) -> Result<(), LinkError> {
        let text = self.name.text(variables);
        if text != self.text {
            let links = farshot_legs::parse(&text)?;
            self.text = text;
            self.ways[0].set_link(now, links.up);
            self.ways[1].set_link(now, links.down);
        }
        Ok(())
    }

    /// The links' nominal round trip.
    pub fn round_trip(&self) -> Duration {
        self.ways.iter().map(|way| way.link().base_delay()).sum()
    }

    pub fn send(&mut self, now: Duration, direction: Direction, cargo: Cargo, bytes: usize) {
        self.ways[direction as usize].send(now, Packet { cargo, sealed: vec![0; bytes] });
    }

    pub fn post(&mut self, now: Duration, direction: Direction, datagram: Datagram) {
        let bytes = datagram.len() + MESSAGE_OVERHEAD;
        self.send(now, direction, Cargo::Message(datagram), bytes);
    }

    pub fn receive(&mut self, now: Duration, direction: Direction) -> Option<Cargo> {
        let way = &mut self.ways[direction as usize];
        let intact = |packet: &Packet| packet.sealed.iter().fold(0, |any, byte| any | byte) == 0;
        std::iter::from_fn(|| way.poll(now)).find(intact).map(|packet| packet.cargo)
    }

    /// For a leg or a direction that carries no video.
    pub fn message(&mut self, now: Duration, direction: Direction) -> Option<Datagram> {
        match self.receive(now, direction)? {
            Cargo::Message(datagram) => Some(datagram),
            Cargo::Video { .. } => None,
        }
    }

    pub fn next_due(&self) -> Option<Duration> {
        self.ways.iter().filter_map(Emulator::next_due).min()
    }
}
