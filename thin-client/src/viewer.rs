//! Runs a [`ThinClient`] in real time, over the real stream.

use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail};
use farshot_codec::{Decoder, DecoderChoice, OpenSink, Picture, Player, Showing};
use farshot_frontend::{App, Event, Next, Screen, Waker};
use farshot_protocol::clock;
use farshot_protocol::input::ClientId;
use farshot_protocol::time::Time;
use farshot_protocol::variables::Settings;
use farshot_transport::quic::{ConnectionEvent, Redialer};
use farshot_transport::stream::{ClientEvent, ClientStats, StreamClient};
use farshot_transport::{Bytes, JoinLink};

use crate::client::{Shown, ThinClient};
use crate::decode::decode_all;
use crate::projector::{Decoded, Display};
use crate::readout::Readout;
use crate::record::FrameRecord;
use crate::uplink::Peer;

/// Frames that may await the decoder. Past two seconds' worth, a key frame is the quicker way back.
const UNDECODED: usize = 120;
/// Pictures and messages that may await the window. The decoder waits for room, which bounds the memory.
const UNSEEN: usize = 32;

enum Input {
    Frame(Box<Decoded<Picture>>),
    Undecodable,
    Message(Peer, Time, Bytes),
    Notice(&'static str),
}

#[derive(Clone)]
struct Inbox {
    queue: SyncSender<Input>,
    waker: Waker,
}

impl Inbox {
    /// For a socket's thread, which must not wait. Later messages repeat what a dropped one held.
    fn offer(&self, input: Input) {
        self.queue.try_send(input).ok();
        self.waker.wake();
    }
}

pub struct Viewer {
    client: ThinClient<Picture>,
    inputs: Receiver<Input>,
    inbox: Inbox,
    stream: StreamClient,
    direct: Option<Redialer>,
    closed: Arc<OnceLock<String>>,
    readout: Readout,
    shown: Option<Shown>,
    player: Player,
    /// What the player was last told.
    showing: Option<Showing>,
    on_frame: Box<dyn FnMut(FrameRecord)>,
}

impl Viewer {
    pub fn connect(
        link: &JoinLink,
        mut settings: Settings,
        decoder: &DecoderChoice,
        waker: Waker,
        on_frame: Box<dyn FnMut(FrameRecord)>,
    ) -> Result<Self> {
        settings.pin("decoder", decoder.name().into());
        let (queue, inputs) = mpsc::sync_channel(UNSEEN);
        let inbox = Inbox { queue, waker };

        let (undecoded, frames) = mpsc::sync_channel(UNDECODED);
        let (decoder, pictures) = (Decoder::open(decoder)?, inbox.clone());
        std::thread::Builder::new().name("decoder".into()).spawn(move || {
            decode_all(decoder, &frames, |frame| {
                pictures
                    .queue
                    .send(frame.map_or(Input::Undecodable, |frame| Input::Frame(frame.into())))
                    .ok();
                pictures.waker.wake();
            });
        })?;

        let closed = Arc::new(OnceLock::new());
        let player = Player::start()?;
        let (messages, reason, sound) = (inbox.clone(), closed.clone(), player.clone());
        let stream = StreamClient::connect(link, move |event| match event {
            ClientEvent::Frame(frame) => drop(undecoded.try_send(frame)),
            ClientEvent::FramesLost(_) => {}
            ClientEvent::Sound(packet) => sound.opus(clock::now(), packet),
            ClientEvent::Message(arrived, datagram) => {
                messages.offer(Input::Message(Peer::Host, arrived, datagram))
            }
            ClientEvent::Reconnecting => messages.offer(Input::Notice("Connection lost. Reconnecting")),
            ClientEvent::Reconnected => messages.offer(Input::Notice("Reconnected")),
            ClientEvent::Closed(why) => drop(reason.set(why)),
        })?;
        let client = ThinClient::new(ClientId(rand::random_range(1..=u32::MAX)), settings);
        Ok(Self {
            client,
            inputs,
            inbox,
            stream,
            direct: None,
            closed,
            readout: Readout::default(),
            shown: None,
            player,
            showing: None,
            on_frame,
        })
    }

    /// Sends the sound somewhere other than the audio device. With `None` it is dropped undecoded. Call it once,
    /// before the first update.
    pub fn set_sink(&mut self, open: Option<OpenSink>) {
        self.player.set_sink(open);
    }

    pub fn client(&mut self) -> &mut ThinClient<Picture> {
        &mut self.client
    }

    pub fn stats(&self) -> ClientStats {
        self.stream.stats()
    }

    /// What the last update presented, if anything.
    pub fn take_shown(&mut self) -> Option<Shown> {
        self.shown.take()
    }

    fn send(&mut self) {
        for (peer, datagram) in self.client.send(clock::now()) {
            match (peer, &self.direct) {
                (Peer::Host, _) => self.stream.send(&datagram),
                (Peer::Server, Some(direct)) => direct.send(&datagram),
                (Peer::Server, None) => {}
            }
        }
    }

    fn dial_server(&mut self) -> Result<()> {
        let (None, Some(link)) = (&self.direct, self.client.direct_link()) else { return Ok(()) };
        let link = link.parse().context("The cloud host passed on a broken link to the game server")?;
        let inbox = self.inbox.clone();
        self.direct = Some(Redialer::start(link, move |event| {
            if let ConnectionEvent::Datagram(arrived, datagram) = event {
                inbox.offer(Input::Message(Peer::Server, arrived, datagram));
            }
        }));
        Ok(())
    }
}

impl App for Viewer {
    fn event(&mut self, now: Time, event: Event) {
        self.client.event(now, &event);
    }

    fn update(&mut self, screen: &mut dyn Screen) -> Result<Next> {
        if let Some(reason) = self.closed.get() {
            bail!("The stream ended: {reason}");
        }
        self.send();
        for input in self.inputs.try_iter().take(UNSEEN) {
            match input {
                Input::Frame(frame) => self.client.push_frame(*frame),
                Input::Undecodable => self.stream.request_key_frame(),
                Input::Message(peer, arrived, datagram) => self.client.receive(arrived, peer, &datagram),
                Input::Notice(text) => screen.notice(text),
            }
        }
        let vsync = self.client.variables().vsync;
        screen.set_vsync(vsync)?;
        self.client.set_display(Display { vsync, refresh_period: screen.refresh_period() });
        self.shown = self
            .client
            .show(clock::now(), |picture, layout, warp| screen.present(&picture.pixels(), layout, warp))?;

        if let Some(showing) = self.client.showing().filter(|now| self.showing.replace(*now) != Some(*now)) {
            self.player.follow(showing, self.client.variables().volume);
        }
        self.shown.iter().for_each(|shown| self.readout.shown(shown));
        self.readout.refresh(clock::now(), screen, &self.client, || self.stream.stats());
        self.client.take_records().into_iter().for_each(&mut self.on_frame);
        self.dial_server()?;
        Ok(Next::WakeAt(self.client.next_due()))
    }
}
