//! Streams a frame source in real time.

use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};

use anyhow::Result;
use farshot_codec::{Encoded, Encoder, EncoderChoice, EncoderSettings};
use farshot_legs::{EmulatedLeg, LegMonitor, LegName, PRIVATE};
use farshot_netem::Report;
use farshot_protocol::frame::{FrameInfo, FrameSource};
use farshot_protocol::picture::{Pixels, Size};
use farshot_protocol::time::{Metronome, Time};
use farshot_protocol::variables::Variables;
use farshot_protocol::{clock, resolution, wire};
use farshot_transport::stream::{HostEvent, HostStats, StreamHost, StreamSender, StreamSettings, VideoFrame};
use farshot_transport::{Identity, JoinLink, Role, Secret};

use crate::gate::InputGate;
use crate::sound::Sound;

/// Input messages that may wait for the next frame: seconds of a moving mouse. Later ones repeat any that overflow.
const QUEUE: usize = 2048;

pub struct StreamSummary {
    pub encoder: &'static str,
    pub stats: HostStats,
    /// What the tc-cs emulator achieved.
    pub leg: (LegName, Report),
}

/// Reads a running streamer's figures from any thread.
#[derive(Clone)]
pub struct StreamMonitor {
    pub encoder: &'static str,
    pub leg: LegMonitor,
    sender: StreamSender,
}

impl StreamMonitor {
    pub fn stats(&self) -> HostStats {
        self.sender.stats()
    }
}

pub struct Streamer<S> {
    source: S,
    gate: InputGate,
    video: Video,
    sound: Sound,
    events: Receiver<HostEvent>,
    host: StreamHost,
    sender: StreamSender,
    configured: StreamSettings,
    leg: EmulatedLeg,
    link: JoinLink,
    key_frame_wanted: bool,
    frames_sent: u64,
}

impl<S: FrameSource> Streamer<S> {
    /// Picks the encoder and the picture's size, and listens for a thin client behind the tc-cs link.
    pub fn start(mut source: S, listen: SocketAddr) -> Result<Self> {
        let variables = source.playable().settings().variables().clone();
        let (identity, secret) = (Identity::generate(), Secret::random());
        let (queue, events) = mpsc::sync_channel(QUEUE);
        let configured = stream_settings(&variables);
        let host = StreamHost::bind(PRIVATE, &identity, secret, configured, move |event| {
            drop(queue.try_send(event))
        })?;
        let leg = EmulatedLeg::start(LegName::TcCs, listen, host.local_addr(), &variables)?;
        let link = JoinLink {
            role: Role::Client,
            address: leg.address()?,
            secret,
            fingerprint: identity.fingerprint(),
        };

        let size = variables.resolution.unwrap_or(resolution::SMALLEST);
        let trial = EncoderSettings { size, fps: variables.fps, bitrate: configured.bitrate };
        let mut video = Video { choice: EncoderChoice::find(&variables.encoder, trial)?, open: None };
        resolution::fit(&mut source, |pixels| {
            video.encode(pixels, trial.fps, trial.bitrate, false).map(drop)
        })?;
        let (gate, sender) = (InputGate::default(), host.sender());
        Ok(Self {
            source,
            gate,
            video,
            sound: Sound::start(variables.sound)?,
            events,
            host,
            sender,
            configured,
            leg,
            link,
            key_frame_wanted: true,
            frames_sent: 0,
        })
    }

    /// For the thin client.
    pub fn link(&self) -> &JoinLink {
        &self.link
    }

    pub fn monitor(&self) -> StreamMonitor {
        StreamMonitor {
            encoder: self.video.choice.name(),
            leg: self.leg.monitor(),
            sender: self.sender.clone(),
        }
    }

    pub fn encoder(&self) -> &EncoderChoice {
        &self.video.choice
    }

    pub fn resolution(&mut self) -> Size {
        self.variables().resolution.unwrap_or(resolution::SMALLEST)
    }

    /// Streams until `stop` is set or the source fails.
    pub fn run(mut self, stop: &AtomicBool) -> Result<StreamSummary> {
        let mut frames = Metronome::new(clock::now(), self.variables().fps);
        let mut outcome = Ok(());
        while outcome.is_ok() && !stop.load(Ordering::Relaxed) {
            outcome = self.frame(clock::await_beat(&mut frames)).and_then(|()| self.follow_variables());
            frames.set_hertz(self.variables().fps);
        }
        let mut stats = self.sender.stats();
        stats.malformed += self.gate.malformed();
        drop(self.host);
        let leg = self.leg.finish();
        outcome.map(|()| StreamSummary { encoder: self.video.choice.name(), stats, leg })
    }

    fn variables(&mut self) -> &Variables {
        self.source.playable().settings().variables()
    }

    fn frame(&mut self, due: Time) -> Result<()> {
        for event in self.events.try_iter().take(QUEUE) {
            match event {
                HostEvent::Message(arrived, datagram) => {
                    self.gate.receive(arrived, &datagram, self.source.playable())
                }
                HostEvent::Connected => self.gate.connected(),
                HostEvent::KeyFrameWanted => self.key_frame_wanted = true,
                HostEvent::Disconnected => {}
            }
        }
        let started = clock::now();
        self.source.advance(due)?;
        let budget = self.sender.budget();
        if !budget.skip_frame
            && let Some(drawn) = self.source.draw()?
        {
            let rendered = clock::now();
            let key = std::mem::take(&mut self.key_frame_wanted);
            let encoded =
                self.video.encode(&drawn.pixels, self.configured.fps, budget.encoder_bitrate, key)?;
            let info = FrameInfo {
                stamp: drawn.stamp,
                layout: drawn.layout,
                captured: due,
                sent_before: self.frames_sent,
                render: rendered.since(started),
                encode: clock::now().since(rendered),
            };
            let (id, info) = (drawn.stamp.ticket.ticket.frame, wire::encode(&info).into());
            self.sender.send_frame(VideoFrame {
                id,
                captured: due,
                key: encoded.key,
                data: encoded.data,
                info,
            })?;
            self.frames_sent += 1;
        }
        self.sound.send(&mut self.source, due, &self.sender)?;
        for datagram in self.gate.poll(clock::now(), self.source.playable()) {
            self.sender.send(&datagram);
        }
        Ok(())
    }

    fn follow_variables(&mut self) -> Result<()> {
        let settings = self.source.playable().settings();
        let wanted = stream_settings(settings.variables());
        if wanted != std::mem::replace(&mut self.configured, wanted) {
            self.sender.configure(wanted);
        }
        let mut reported = self.gate.client_overrides.clone();
        reported.insert("encoder".into(), self.video.choice.name().into());
        reported.insert("bitrate".into(), format!("{}bit", wanted.bitrate));
        settings.report(reported);
        self.leg.follow(settings.variables())
    }
}

fn stream_settings(variables: &Variables) -> StreamSettings {
    StreamSettings {
        bitrate: variables.bits_per_second(),
        fps: variables.fps,
        nack: variables.nack,
        fec: variables.fec,
        pacing: variables.pacing,
        rate_control: variables.rate_control,
        key_frame_requests: variables.key_frame_recovery,
    }
}

/// An encoder that is opened afresh when the picture's size or the frame rate changes.
struct Video {
    choice: EncoderChoice,
    open: Option<(EncoderSettings, Encoder)>,
}

impl Video {
    fn encode(&mut self, pixels: &Pixels, fps: u32, bitrate: u32, key: bool) -> Result<Encoded> {
        let wanted = EncoderSettings { size: pixels.size, fps, bitrate };
        let (settings, encoder) =
            match self.open.take().filter(|(open, _)| (open.size, open.fps) == (pixels.size, fps)) {
                Some(open) => self.open.insert(open),
                None => self.open.insert((wanted, Encoder::open(&self.choice, wanted)?)),
            };
        if std::mem::replace(&mut settings.bitrate, bitrate) != bitrate {
            encoder.set_bitrate(bitrate);
        }
        encoder.encode(pixels, key)
    }
}
