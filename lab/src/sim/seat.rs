//! One player's machines in virtual time.

use std::convert::Infallible;
use std::time::Duration;

use farshot_fps_game::Game;
use farshot_frontend::Event;
use farshot_game_server::{Leg, Server};
use farshot_legs::LegName;
use farshot_netem::{Direction, LinkError};
use farshot_protocol::channel::Datagram;
use farshot_protocol::frame::{FrameInfo, Playable};
use farshot_protocol::input::ClientId;
use farshot_protocol::messages::Welcome;
use farshot_protocol::picture::Layout;
use farshot_protocol::resolution;
use farshot_protocol::snapshot::Slot;
use farshot_protocol::time::{Metronome, Time};
use farshot_protocol::variables::{Settings, Variables};
use farshot_streamer::InputGate;
use farshot_thin_client::{Decoded, Peer, ThinClient};
use farshot_world::scene::Scene;
use rand::{Rng, RngExt};

use super::Machine;
use super::clock::{Clock, Skew};
use super::video::{ENCODE, RENDER, Video};
use super::wire::{Cargo, Wire};
use crate::bots::{Feel, LocalHands, Sight};

/// A thin client and the stream that feeds it.
struct Stream {
    clock: Clock,
    gate: InputGate,
    video: Video<(FrameInfo, Scene)>,
    client: ThinClient<Scene>,
    to_host: Wire,
    to_server: Wire,
}

enum Controller {
    Local(Box<LocalHands>),
    Streamed(Box<Stream>),
}

pub struct Seat {
    pub(super) slot: Slot,
    clock: Clock,
    pub game: Game,
    /// What the server has sent the game, without the headers of QUIC, UDP and IP.
    pub snapshot_bytes: usize,
    frames: Metronome,
    to_server: Wire,
    controller: Controller,
}

impl Seat {
    pub(super) fn new(
        now: Duration,
        welcome: Welcome,
        streamed: bool,
        skew: Skew,
        random: &mut impl Rng,
    ) -> anyhow::Result<Self> {
        let variables = welcome.assignments.variables();
        let seed = random.random();
        let wire = |name| Wire::new(name, &variables, seed);
        let (controller, to_server) = if streamed {
            let stream = Stream {
                clock: Clock::random(random, skew.opposite()),
                gate: InputGate::default(),
                video: Video::new(),
                client: ThinClient::new(ClientId(1), Settings::default()),
                to_host: wire(LegName::TcCs)?,
                to_server: wire(LegName::TcGs)?,
            };
            (Controller::Streamed(stream.into()), wire(LegName::CsGs)?)
        } else {
            (Controller::Local(Box::default()), wire(LegName::LcGs)?)
        };
        let clock = Clock::random(random, skew);
        let phase = variables.frame_period().mul_f64(random.random());
        Ok(Self {
            slot: welcome.slot,
            clock,
            game: Game::new(welcome, streamed, Settings::default())?,
            snapshot_bytes: 0,
            frames: Metronome::new(clock.read(now + phase), variables.fps),
            to_server,
            controller,
        })
    }

    pub fn thin_client(&mut self) -> Option<&mut ThinClient<Scene>> {
        match &mut self.controller {
            Controller::Streamed(stream) => Some(&mut stream.client),
            Controller::Local(_) => None,
        }
    }

    /// Replaces the thin client with a new one on another machine, as when a player restarts it.
    pub(super) fn replace_thin_client(
        &mut self,
        server: &mut Server,
        id: ClientId,
        skew: Skew,
        random: &mut impl Rng,
    ) -> Result<(), LinkError> {
        if let Controller::Streamed(stream) = &mut self.controller {
            let variables = server.variables();
            // The old connections end, and what they had in flight with them.
            stream.to_host = Wire::new(LegName::TcCs, variables, random.random())?;
            stream.to_server = Wire::new(LegName::TcGs, variables, random.random())?;
            stream.clock = Clock::random(random, skew.opposite());
            stream.client = ThinClient::new(id, Settings::default());
            stream.gate.connected();
            server.direct_connected(self.slot);
        }
        Ok(())
    }

    pub(super) fn follow(&mut self, now: Duration, variables: &Variables) -> Result<(), LinkError> {
        if let Controller::Streamed(stream) = &mut self.controller {
            stream.to_host.follow(now, variables)?;
            stream.to_server.follow(now, variables)?;
        }
        self.to_server.follow(now, variables)
    }

    pub(super) fn next_due(&self) -> Duration {
        let mut due = [self.to_server.next_due(), None, None, None, None];
        if let Controller::Streamed(stream) = &self.controller {
            let client = stream.clock.when(stream.client.next_due());
            due[1..].copy_from_slice(&[
                stream.to_host.next_due(),
                stream.to_server.next_due(),
                stream.video.next_due(),
                Some(client),
            ]);
        }
        due.into_iter().flatten().fold(self.clock.when(self.frames.due()), Duration::min)
    }

    /// Adds what has reached the server to `arrivals`.
    pub(super) fn deliver(&mut self, now: Duration, arrivals: &mut Vec<(Slot, Leg, Datagram)>) {
        while let Some(datagram) = self.to_server.message(now, Direction::Up) {
            arrivals.push((self.slot, Leg::Game, datagram));
        }
        if let Controller::Streamed(stream) = &mut self.controller {
            while let Some(datagram) = stream.to_server.message(now, Direction::Up) {
                arrivals.push((self.slot, Leg::Direct, datagram));
            }
        }
    }

    pub(super) fn post(&mut self, now: Duration, leg: Leg, datagram: Datagram) {
        match (leg, &mut self.controller) {
            (Leg::Direct, Controller::Streamed(stream)) => {
                stream.to_server.post(now, Direction::Down, datagram)
            }
            _ => {
                self.snapshot_bytes += datagram.len();
                self.to_server.post(now, Direction::Down, datagram);
            }
        }
    }

    /// Runs the machines of seat `index` that are not `stopped`.
    pub(super) fn run(
        &mut self,
        now: Duration,
        index: usize,
        stopped: Option<Machine>,
        pilot: &mut dyn FnMut(&Sight) -> Vec<Event>,
    ) {
        if stopped != Some(Machine::Game(index)) {
            self.run_game(now, pilot);
        }
        if let Controller::Streamed(stream) = &mut self.controller {
            stream.video.transmit(now, &mut stream.to_host);
            if stopped != Some(Machine::ThinClient(index)) {
                stream.run_client(now, pilot);
            }
        }
    }

    fn run_game(&mut self, now: Duration, pilot: &mut dyn FnMut(&Sight) -> Vec<Event>) {
        let time = self.clock.read(now);
        while let Some(datagram) = self.to_server.message(now, Direction::Down) {
            self.game.receive(time, &datagram);
        }
        if let Controller::Streamed(stream) = &mut self.controller {
            while let Some(datagram) = stream.to_host.message(now, Direction::Up) {
                stream.gate.receive(time, &datagram, &mut self.game);
            }
        }
        if let Some(due) = self.frames.take(time, 0) {
            for datagram in self.game.advance(due, time) {
                self.to_server.post(now, Direction::Up, datagram);
            }
            self.frames.set_hertz(self.game.settings().variables().fps);
            match &mut self.controller {
                Controller::Streamed(stream) => stream.capture(now, time, &mut self.game),
                Controller::Local(hands) => hands.play(time, &mut self.game, pilot),
            }
        }
    }
}

impl Stream {
    fn capture(&mut self, now: Duration, captured: Time, game: &mut Game) {
        if let Some((scene, stamp)) = game.frame() {
            let variables = game.settings().variables();
            let visible = variables.resolution.unwrap_or(resolution::BASE);
            let layout =
                Layout { visible, margin: 0, focal: scene.camera.focal(visible.width), sprites: Vec::new() };
            let info = FrameInfo {
                stamp,
                layout,
                captured,
                sent_before: self.video.sent,
                render: RENDER,
                encode: ENCODE,
            };
            self.video.push(now, (info, scene), (variables.bits_per_second() / 8 / variables.fps) as usize);
        }
        for datagram in self.gate.poll(captured, game) {
            self.to_host.post(now, Direction::Down, datagram);
        }
    }

    fn run_client(&mut self, now: Duration, pilot: &mut dyn FnMut(&Sight) -> Vec<Event>) {
        let time = self.clock.read(now);
        while let Some(cargo) = self.to_host.receive(now, Direction::Down) {
            match cargo {
                Cargo::Message(datagram) => self.client.receive(time, Peer::Host, &datagram),
                Cargo::Video { frame, part } => self.video.packet(now, frame, part),
            }
        }
        while let Some(datagram) = self.to_server.message(now, Direction::Down) {
            self.client.receive(time, Peer::Server, &datagram);
        }
        if let Some(arrived) = self.video.pop(now) {
            let (first_packet, complete) =
                (self.clock.read(arrived.first_packet), self.clock.read(arrived.complete));
            let (info, picture) = arrived.frame;
            let key = info.sent_before == 0;
            self.client.push_frame(Decoded {
                info,
                picture,
                bytes: arrived.bytes,
                key,
                first_packet,
                arrived: complete,
                decoded: time,
            });
        }

        let mut on_screen = None;
        let Ok(shown) = self.client.show(time, |scene, layout, warp| {
            on_screen =
                Some((scene.clone(), warp.map_or(scene.camera.aim, |warp| warp.shown), layout.visible));
            Ok::<_, Infallible>(time)
        });
        if let Some((shown, (scene, aim, size))) = shown.zip(on_screen) {
            let feel = Feel::of(&shown, &self.client);
            let sight = Sight { feel, scene: &scene, aim, size, stream: Some((&shown, &self.client)) };
            for event in pilot(&sight) {
                self.client.event(time, &event);
            }
        }
        for (peer, datagram) in self.client.send(time) {
            match peer {
                Peer::Host => self.to_host.post(now, Direction::Up, datagram),
                Peer::Server => self.to_server.post(now, Direction::Up, datagram),
            }
        }
    }
}
