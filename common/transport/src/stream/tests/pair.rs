//! A host and a client joined by netem's link model, in virtual time.
//!
//! Every run checks that no datagram is too long and that each delivered frame is exactly one that was
//! sent, with all that it depends on.

use std::time::Duration;

use bytes::Bytes;
use farshot_netem::{Emulator, Link, LinkPair};
use farshot_protocol::sound::SoundPacket;
use farshot_protocol::time::{FrameId, Metronome, Time};

use super::encoder::Encoder;
use super::measures::{Delivery, Measures, Record};
use crate::MAX_DATAGRAM;
use crate::stream::driver::Logic;
use crate::stream::receive::Client;
use crate::stream::send::Host;
use crate::stream::session::{Lane, Session};
use crate::stream::{ClientEvent, HostEvent, ReceivedFrame, StreamSettings, VideoFrame};

/// Opus at 40 kbit/s.
const SOUND_BYTES_PER_SECOND: usize = 5000;

pub(super) struct Pair {
    pub(super) now: Time,
    pub(super) host: Host,
    pub(super) client: Client,
    pub(super) record: Record,
    /// All but frames, sound and messages.
    pub(super) client_events: Vec<ClientEvent>,
    /// The size of the client's messages. The host's are 40 bytes.
    pub(super) input_bytes: usize,
    pub(super) inputs: Metronome,
    pub(super) replies: Metronome,
    /// The fraction of its budget that the encoder uses.
    pub(super) encoder_effort: f64,
    down: Emulator<Vec<u8>>,
    up: Emulator<Vec<u8>>,
    frames: Metronome,
    fps: u32,
    encoder: Encoder,
    next_id: FrameId,
    key_wanted: bool,
    sent: Vec<VideoFrame>,
    last_delivered: Option<usize>,
}

pub(super) fn links(text: &str) -> LinkPair {
    LinkPair::both(&text.parse::<Link>().unwrap())
}

impl Pair {
    pub(super) fn new(link: &str) -> Self {
        Self::with(link, StreamSettings::default(), 1)
    }

    /// A stream that has run for three seconds on `link`.
    pub(super) fn with(link: &str, settings: StreamSettings, seed: u64) -> Self {
        // Keys and signatures vary in length, so a handshake on `link` would not be repeatable.
        let mut pair = Self::joining("none", settings, seed, Lane::Rtcp);
        pair.run(0.001);
        pair.set_link(link);
        pair.run(3.0);
        pair
    }

    /// A stream whose SDP has just been exchanged.
    pub(super) fn joining(link: &str, settings: StreamSettings, seed: u64, lane: Lane) -> Self {
        let links = links(link);
        let now = Time::ZERO;
        let (mut host, mut client) = (Host::new(settings), Client::default());
        let (mut session, offer) = Session::offer(now).unwrap();
        session.lane = lane;
        client.start(now, session, &host.answer(now, &offer).unwrap()).unwrap();
        Self {
            now,
            host,
            client,
            record: Record::default(),
            client_events: Vec::new(),
            input_bytes: 100,
            inputs: Metronome::new(now, 125),
            replies: Metronome::new(now, 20),
            encoder_effort: 1.0,
            down: Emulator::new(links.down, seed),
            up: Emulator::new(links.up, !seed),
            frames: Metronome::new(now, settings.fps),
            fps: settings.fps,
            encoder: Encoder::new(seed),
            next_id: FrameId(1),
            key_wanted: false,
            sent: Vec::new(),
            last_delivered: None,
        }
    }

    pub(super) fn set_link(&mut self, link: &str) {
        let LinkPair { up, down } = links(link);
        self.up.set_link(self.now.since(Time::ZERO), up);
        self.down.set_link(self.now.since(Time::ZERO), down);
    }

    pub(super) fn set_down(&mut self, link: &str) {
        self.down.set_link(self.now.since(Time::ZERO), links(link).down);
    }

    /// Runs for `seconds`, and measures that span.
    pub(super) fn run(&mut self, seconds: f64) -> Measures {
        let (start, end) = (self.now, self.now + Duration::from_secs_f64(seconds));
        let (host_before, client_before) = (self.host.stats(), self.client.stats());
        while self.now < end {
            self.step();
            let links = [self.down.next_due(), self.up.next_due()]
                .map(|due| Some(Time::ZERO + due? + Duration::from_nanos(999)));
            let timers = [self.host.poll_timeout(), self.client.poll_timeout()];
            let beats = [self.frames.due(), self.inputs.due(), self.replies.due(), end];
            let next = links.into_iter().chain(timers).flatten().chain(beats).min().unwrap();
            self.now = next.max(self.now.shifted(1));
        }
        self.record.measure(
            start..end,
            [host_before, self.host.stats()],
            [client_before, self.client.stats()],
        )
    }

    fn step(&mut self) {
        let (now, elapsed) = (self.now, self.now.since(Time::ZERO));
        while let Some(datagram) = self.down.poll(elapsed) {
            self.client.handle_datagram(now, &datagram);
        }
        while let Some(datagram) = self.up.poll(elapsed) {
            self.host.handle_datagram(now, &datagram);
        }
        if self.frames.take(now, 0).is_some() {
            self.frame();
            let data = message(now, SOUND_BYTES_PER_SECOND / self.fps as usize);
            self.host.send_sound(now, &SoundPacket { start: now.into(), data });
        }
        if self.replies.take(now, 0).is_some() {
            self.host.send_message(now, &message(now, 40));
        }
        if self.inputs.take(now, 0).is_some() {
            self.client.send_message(now, &message(now, self.input_bytes));
        }
        drive(now, &mut self.host, &mut self.down);
        drive(now, &mut self.client, &mut self.up);

        while let Some(event) = self.host.events().pop_front() {
            match event {
                HostEvent::KeyFrameWanted => self.key_wanted = true,
                HostEvent::Message(arrived, message) => self.record.inputs.push(delivery(arrived, &message)),
                HostEvent::Connected | HostEvent::GuestConnected | HostEvent::Disconnected => {}
            }
        }
        while let Some(event) = self.client.events().pop_front() {
            match event {
                ClientEvent::Frame(frame) => self.check(&frame),
                ClientEvent::Message(arrived, message) => {
                    self.record.replies.push(delivery(arrived, &message))
                }
                ClientEvent::Sound(sound) => {
                    let delivery = delivery(now, &sound.data);
                    assert_eq!(sound.start, delivery.sent.into());
                    self.record.sounds.push(delivery);
                }
                other => self.client_events.push(other),
            }
        }
    }

    fn frame(&mut self) {
        let id = self.next_id;
        self.next_id = id.next();
        let budget = self.host.budget(self.now);
        if !budget.skip_frame {
            let bytes = self.encoder_effort * f64::from(budget.encoder_bitrate) / 8.0 / f64::from(self.fps);
            let frame = self.encoder.encode(id, self.now, std::mem::take(&mut self.key_wanted), bytes);
            self.host.send_frame(self.now, &frame).unwrap();
            self.sent.push(frame);
        }
    }

    fn check(&mut self, frame: &ReceivedFrame) {
        let index = self.sent.binary_search_by_key(&frame.id, |sent| sent.id).expect("a frame that was sent");
        let sent = &self.sent[index];
        assert!(
            frame.data == sent.data && frame.info == sent.info && frame.key == sent.key,
            "{:?} differs",
            frame.id
        );
        let skipped = self.last_delivered.map(|last| index.checked_sub(last + 1).expect("frames in order"));
        assert!(frame.key || skipped == Some(0), "{:?} lacks its reference", frame.id);
        if let Some(skipped @ 1..) = skipped {
            assert_eq!(self.client_events.last(), Some(&ClientEvent::FramesLost(skipped as u32)));
        }
        self.last_delivered = Some(index);
        self.record.frames.push(Delivery { sent: sent.captured, arrived: frame.complete });
        self.sent[index].data = Bytes::new();
    }
}

fn drive(now: Time, end: &mut impl Logic, link: &mut Emulator<Vec<u8>>) {
    if end.poll_timeout().is_some_and(|due| due <= now) {
        end.handle_timeout(now);
    }
    while let Some(datagram) = end.poll_transmit(now) {
        assert!(datagram.len() <= MAX_DATAGRAM);
        link.send(now.since(Time::ZERO), datagram.to_vec());
    }
}

fn message(now: Time, bytes: usize) -> Vec<u8> {
    let mut message = now.micros().to_be_bytes().to_vec();
    message.resize(bytes, 0);
    message
}

fn delivery(arrived: Time, message: &[u8]) -> Delivery {
    Delivery { sent: Time::from_micros(i64::from_be_bytes(*message.first_chunk().unwrap())), arrived }
}
