//! Sound, as it comes out of the real stream.

#[path = "../../examples/sound_sync/detect.rs"]
mod detect;

use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use farshot_codec::{Decoder, DecoderChoice, Picture, SoundDecoder};
use farshot_frontend::{Canvas, Event, compose};
use farshot_protocol::frame::FrameInfo;
use farshot_protocol::input::{Button, ClientId};
use farshot_protocol::sound::{SoundTime, samples};
use farshot_protocol::time::Time;
use farshot_protocol::variables::Settings;
use farshot_protocol::{clock, wire};
use farshot_thin_client::{Decoded, Peer, ThinClient};
use farshot_transport::stream::{ClientEvent, StreamClient};

use self::detect::{Bangs, Flashes};
use crate::stage::{Process, Stage, eventually};

/// A thin client that keeps what it sees and hears on the host's clock, which no load can disturb.
struct Witness {
    stream: StreamClient,
    events: Receiver<ClientEvent>,
    client: ThinClient<Picture>,
    decoders: (Decoder, SoundDecoder),
    detectors: (Flashes, Bangs),
    flashes: Vec<SoundTime>,
    bangs: Vec<SoundTime>,
    frames: usize,
    sound_packets: usize,
    loudest: u16,
    _roles: [Process; 2],
}

impl Witness {
    /// Rate control is off, or a busy machine could skip the frame that first shows a flash.
    fn join(stage: &Stage, flags: &str) -> Self {
        let common = "--listen 127.0.0.1:0";
        let server = stage.start(&format!("server {common} --resolution 640x360 --rate-control off {flags}"));
        let host = stage.start(&format!("stream {} {common}", server.link("stream")));
        let (sender, events) = mpsc::channel();
        let link = host.link("client").parse().unwrap();
        Self {
            stream: StreamClient::connect(&link, move |event| drop(sender.send(event))).unwrap(),
            events,
            client: ThinClient::new(ClientId(1), Settings::default()),
            decoders: (
                Decoder::open(&DecoderChoice::find("auto").unwrap()).unwrap(),
                SoundDecoder::open().unwrap(),
            ),
            detectors: Default::default(),
            flashes: Vec::new(),
            bangs: Vec::new(),
            frames: 0,
            sound_packets: 0,
            loudest: 0,
            _roles: [host, server],
        }
    }

    fn take(&mut self, now: Time, event: ClientEvent) {
        match event {
            ClientEvent::Message(arrived, datagram) => self.client.receive(arrived, Peer::Host, &datagram),
            ClientEvent::Sound(packet) => {
                let samples = self.decoders.1.decode(&packet.data).unwrap();
                self.bangs.extend(self.detectors.1.hear(&samples).map(|at| packet.start.shifted(at as i64)));
                self.loudest =
                    samples.iter().map(|sample| sample.unsigned_abs()).fold(self.loudest, u16::max);
                self.sound_packets += 1;
            }
            ClientEvent::Frame(frame) => {
                let info: FrameInfo = wire::decode(&frame.info).unwrap();
                let (bytes, key, mut canvas) = (frame.data.len(), frame.key, Canvas::default());
                let picture = self.decoders.0.decode(frame.data).unwrap();
                compose(&picture.pixels(), &info.layout, None, &mut canvas).unwrap();
                // The first pictures are still sharpening, which can look like a flash.
                if self.detectors.0.see(&canvas) && self.frames > 20 {
                    self.flashes.push(info.captured.into());
                }
                self.frames += 1;
                let (first_packet, arrived, decoded) = (now, now, now);
                self.client.push_frame(Decoded { info, picture, bytes, key, first_packet, arrived, decoded });
            }
            _ => {}
        }
    }

    fn watch(&mut self, frames: usize) {
        let until = self.frames + frames;
        eventually("more frames", || {
            for event in Vec::from_iter(self.events.try_iter()) {
                self.take(clock::now(), event);
            }
            self.client.show(clock::now(), |_, _, _| anyhow::Ok(clock::now())).unwrap();
            let to_host = self.client.send(clock::now()).into_iter().filter(|(peer, _)| *peer == Peer::Host);
            to_host.for_each(|(_, datagram)| self.stream.send(&datagram));
            (self.frames >= until).then_some(())
        });
    }

    fn fire(&mut self) {
        for down in [true, false] {
            self.client.event(clock::now(), &Event::Button(Button::Fire, down));
        }
        self.watch(40);
    }
}

#[test]
fn each_shot_sounds_within_forty_milliseconds_of_its_muzzle_flash() {
    let stage = Stage::new();
    let mut witness = Witness::join(&stage, "");
    witness.watch(30);
    eventually("four flashes", || {
        witness.fire();
        (witness.flashes.len() >= 4).then_some(())
    });
    witness.watch(5);
    for flash in &witness.flashes {
        let lag = witness.bangs.iter().map(|bang| bang.samples_after(*flash)).min_by_key(|lag| lag.abs());
        println!("sound after flash: {:?} ms", lag.map(|lag| lag as f64 / 48.0));
        assert!(lag.is_some_and(|lag| lag.abs() <= samples(Duration::from_millis(40))));
    }
}

#[test]
fn sound_and_music_follow_their_variables() {
    let stage = Stage::new();
    let mut witness = Witness::join(&stage, "--sound off --music off");
    witness.watch(30);
    assert_eq!(witness.sound_packets, 0);

    stage.run("set sound on");
    eventually("sound", || {
        witness.watch(10);
        (witness.sound_packets > 30).then_some(())
    });
    assert!(witness.loudest < 10, "{}", witness.loudest);
    stage.run("set music on");
    eventually("music", || {
        witness.watch(10);
        (witness.loudest > 1000).then_some(())
    });
}

#[test]
fn with_no_audio_device_the_game_says_so_once_and_plays_on() {
    for flags in ["--local", ""] {
        let stage = Stage::with_display("640x360");
        let mut play = stage.farshot(&format!("play --bots 0 --resolution 640x360 {flags}"));
        play.env("PULSE_SERVER", format!("unix:{}", stage.path("no-server").display()));
        let mut play = stage.spawn(play);
        eventually("the notice", || play.errors().contains("No audio device").then_some(()));
        assert_eq!(stage.run("get sound").trim(), "on");
        assert!(!play.has_ended() && play.errors().matches("sound").count() == 1, "{}", play.errors());
        play.interrupt();
    }
}
