//! Streams a frame source in real time.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::mpsc::{self, Receiver};

use anyhow::Result;
use farshot_codec::{EncoderChoice, EncoderSettings};
use farshot_legs::{EmulatedLeg, LegMonitor, LegName, PRIVATE};
use farshot_netem::Report;
use farshot_protocol::frame::{FrameInfo, FrameSource};
use farshot_protocol::picture::Size;
use farshot_protocol::time::{Metronome, Time};
use farshot_protocol::variables::Variables;
use farshot_protocol::{clock, resolution, wire};
use farshot_transport::stream::{
    Door, HostEvent, HostStats, StreamHost, StreamSender, StreamSettings, VideoFrame,
};
use farshot_transport::{Identity, JoinLink, Role, Secret};

use crate::client::Client;
use crate::feed::LatencyFeed;
use crate::sound::Sound;
use crate::tap::Tap;
use crate::video::Video;

/// Input messages that may wait for the next frame: seconds of a moving mouse. Later ones repeat any that overflow.
const QUEUE: usize = 2048;
/// A page is told of the end this many times over, since nothing will be left to repeat it.
const FAREWELLS: usize = 3;

enum Event {
    Host(HostEvent),
    /// A source with a clock of its own had a new picture at this time.
    Picture(Time),
}

/// What a web server needs to let browsers play and watch.
#[derive(Clone)]
pub struct Entrance {
    pub door: Door,
    /// The UDP port of the tc-cs emulator.
    pub port: u16,
    pub tap: Tap,
    pub encoder: EncoderChoice,
}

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
    encoder_bitrate: Arc<AtomicU32>,
}

impl StreamMonitor {
    pub fn stats(&self) -> HostStats {
        self.sender.stats()
    }

    /// The bits per second that the encoder was last allowed.
    pub fn encoder_bitrate(&self) -> u32 {
        self.encoder_bitrate.load(Ordering::Relaxed)
    }
}

pub struct Streamer<S> {
    source: S,
    /// Whether the source says when it has a picture.
    announces: bool,
    client: Client,
    feed: LatencyFeed,
    tap: Tap,
    video: Video,
    sound: Sound,
    events: Receiver<Event>,
    host: StreamHost,
    sender: StreamSender,
    configured: StreamSettings,
    leg: EmulatedLeg,
    link: JoinLink,
    key_frame_wanted: bool,
    frames_sent: u64,
    encoder_bitrate: Arc<AtomicU32>,
}

impl<S: FrameSource> Streamer<S> {
    /// Picks the encoder and the picture's size, and listens for a thin client behind the tc-cs link.
    pub fn start(mut source: S, listen: SocketAddr) -> Result<Self> {
        let variables = source.playable().settings().variables().clone();
        let (identity, secret) = (Identity::generate(), Secret::random());
        let (queue, events) = mpsc::sync_channel(QUEUE);
        let configured = stream_settings(&variables);
        let pictures = queue.clone();
        let announces = source
            .announce_pictures(Box::new(move || drop(pictures.try_send(Event::Picture(clock::now())))))?;
        let host = StreamHost::bind(PRIVATE, &identity, secret, configured, move |event| {
            drop(queue.try_send(Event::Host(event)))
        })?;
        let leg = EmulatedLeg::start(LegName::TcCs, listen, host.local_addr(), &variables)?;
        let link = JoinLink {
            role: Role::Client,
            address: leg.address()?,
            secret,
            fingerprint: identity.fingerprint(),
        };

        let size = variables.resolution.unwrap_or(resolution::BASE);
        let trial = EncoderSettings { size, fps: variables.fps, bitrate: configured.bitrate };
        let mut video = Video::new(EncoderChoice::find(&variables.encoder, trial)?);
        resolution::fit(&mut source, |source| match source.draw_for_encoder()? {
            Some(drawn) => video.encode(drawn.pixels, trial.fps, trial.bitrate, false).map(|_| true),
            None => Ok(false),
        })?;
        let sender = host.sender();
        Ok(Self {
            source,
            announces,
            client: Client::default(),
            feed: LatencyFeed::default(),
            tap: Tap::default(),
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
            encoder_bitrate: Arc::default(),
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
            encoder_bitrate: self.encoder_bitrate.clone(),
        }
    }

    pub fn entrance(&self) -> Entrance {
        let (door, port) = (self.host.door(), self.link.address.port());
        Entrance { door, port, tap: self.tap.clone(), encoder: self.video.choice.clone() }
    }

    pub fn encoder(&self) -> &EncoderChoice {
        &self.video.choice
    }

    pub fn resolution(&mut self) -> Size {
        self.variables().resolution.unwrap_or(resolution::BASE)
    }

    /// Streams until `stop` is set or the source fails.
    pub fn run(mut self, stop: &AtomicBool) -> Result<StreamSummary> {
        let mut frames = Metronome::new(clock::now(), self.variables().fps);
        let (mut outcome, mut captured) = (Ok(()), clock::now());
        while outcome.is_ok() && !stop.load(Ordering::Relaxed) {
            if self.announces {
                self.hear_until(frames.due(), |_| false);
            }
            let due = clock::await_beat(&mut frames);
            captured = if self.announces { self.await_picture(due, frames.due(), captured) } else { due };
            outcome = self.frame(due, captured).and_then(|()| self.follow_variables());
            frames.set_hertz(self.variables().fps);
        }
        let mut stats = self.sender.stats();
        stats.malformed += self.client.malformed();
        let reason = outcome.as_ref().err().map_or("The cloud host has stopped.".into(), ToString::to_string);
        if let Some(farewell) = self.client.farewell(&reason) {
            (0..FAREWELLS).for_each(|_| self.sender.send(&farewell));
        }
        self.host.close(&reason);
        let leg = self.leg.finish();
        outcome.map(|()| StreamSummary { encoder: self.video.choice.name(), stats, leg })
    }

    fn variables(&mut self) -> &Variables {
        self.source.playable().settings().variables()
    }

    /// Each period has one frame: the first picture drawn in it, or at its end whatever there is. A program at
    /// our frame rate is then captured as it draws, at any phase. Taking an older picture at the start would
    /// leave every later one waiting for a period to begin.
    fn await_picture(&mut self, start: Time, end: Time, previous: Time) -> Time {
        // A gap of two periods would count as an interrupt, so the wait stops well short of that.
        self.hear_until(end.min(previous + end.since(start) * 3 / 2), |drawn| drawn >= start);
        clock::now()
    }

    /// Takes input as it arrives, until `deadline` or a picture that is `wanted`.
    fn hear_until(&mut self, deadline: Time, wanted: impl Fn(Time) -> bool) {
        while clock::now() < deadline {
            match self.events.recv_timeout(deadline.since(clock::now())) {
                Ok(Event::Host(event)) => self.hear(event),
                Ok(Event::Picture(drawn)) if !wanted(drawn) => {}
                Ok(Event::Picture(_)) | Err(_) => return,
            }
        }
    }

    fn hear(&mut self, event: HostEvent) {
        let game = self.source.playable();
        match event {
            HostEvent::Message(arrived, message) => self.client.receive(arrived, &message, game),
            HostEvent::Connected => self.client.window_connected(game.settings()),
            HostEvent::GuestConnected => self.client.page_connected(clock::now()),
            HostEvent::KeyFrameWanted => self.key_frame_wanted = true,
            HostEvent::Disconnected => {}
        }
    }

    fn frame(&mut self, due: Time, captured: Time) -> Result<()> {
        for event in self.events.try_iter().take(QUEUE).collect::<Vec<_>>() {
            if let Event::Host(event) = event {
                self.hear(event);
            }
        }
        let started = clock::now();
        self.source.advance(due)?;
        self.client.limit(self.source.playable().settings());
        let (budget, watched) = (self.sender.budget(), self.tap.wants_picture(due));
        if (watched || !budget.skip_frame)
            && let Some(drawn) = self.source.draw_for_encoder()?
        {
            if !budget.skip_frame {
                let rendered = clock::now();
                let key = std::mem::take(&mut self.key_frame_wanted);
                let encoded =
                    self.video.encode(drawn.pixels, self.configured.fps, budget.encoder_bitrate, key)?;
                let info = FrameInfo {
                    stamp: drawn.stamp,
                    layout: drawn.layout.clone(),
                    captured,
                    sent_before: self.frames_sent,
                    render: rendered.since(started),
                    encode: clock::now().since(rendered),
                };
                let (id, info) = (drawn.stamp.ticket.ticket.frame, wire::encode(&info).into());
                self.sender.send_frame(VideoFrame {
                    id,
                    captured,
                    key: encoded.key,
                    data: encoded.data,
                    info,
                })?;
                self.client.frame_sent(captured, drawn.stamp);
                self.frames_sent += 1;
                self.encoder_bitrate.store(budget.encoder_bitrate, Ordering::Relaxed);
            }
            if watched {
                self.tap.copy_picture(captured, drawn, self.configured);
            }
        }
        for packet in self.sound.encode(&mut self.source, due)? {
            self.sender.send_sound(&packet);
            self.tap.pass_sound(packet);
        }
        for message in self.client.poll(clock::now(), self.source.playable()) {
            self.sender.send(&message);
        }
        Ok(())
    }

    fn follow_variables(&mut self) -> Result<()> {
        let settings = self.source.playable().settings();
        let wanted = stream_settings(settings.variables());
        if wanted != std::mem::replace(&mut self.configured, wanted) {
            self.sender.configure(wanted);
        }
        let mut reported = self.client.gate.client_overrides.clone();
        reported.insert("encoder".into(), self.video.choice.name().into());
        reported.insert("bitrate".into(), format!("{}bit", wanted.bitrate));
        settings.report(reported);
        self.feed.send(clock::now(), settings.variables().latency_feed, self.client.gate.rtt())?;
        // The server has read the link's files, but this machine may lack them. The match goes on, and `get`
        // shows the link that is still in force.
        if let Err(error) = self.leg.follow(settings.variables()) {
            eprintln!("warning: {error:#}");
            for (name, value) in ["tcCs", "tcCsUp", "tcCsDown"].into_iter().zip(self.leg.in_force()) {
                settings.pin(name, value);
            }
        }
        Ok(())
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
