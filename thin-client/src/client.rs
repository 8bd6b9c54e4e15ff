//! The thin client's logic: events and frames in, pictures and datagrams out.

use std::time::Duration;

use farshot_codec::Showing;
use farshot_frontend::{Event, Stages};
use farshot_protocol::channel::Datagram;
use farshot_protocol::controls::Controls;
use farshot_protocol::frame::FrameInfo;
use farshot_protocol::input::{ClientId, InputState, Look, Turn};
use farshot_protocol::picture::{Layout, Warp};
use farshot_protocol::time::{SampleId, Time, millis};
use farshot_protocol::variables::{Settings, Variables};

use crate::projector::{Current, Decoded, Display, Projector, clock_millis, showable};
use crate::record::FrameRecord;
use crate::uplink::{Peer, Uplink};

/// What was just presented.
#[derive(Clone, Debug)]
pub struct Shown {
    pub at: Time,
    /// For a new frame, when it was captured and how long it waited. `None` for a picture that was only turned.
    pub new_frame: Option<(Time, Duration)>,
    /// The stages from click to photon, if this is the first picture to include a click.
    pub click: Option<Stages>,
    /// The player's own mouse motion that the picture does not show yet.
    pub unseen: Turn,
    pub look: Look,
    pub cue: Option<InputState>,
    pub focal: f32,
}

pub struct ThinClient<P> {
    settings: Settings,
    controls: Controls,
    uplink: Uplink,
    projector: Projector<P>,
    direct_link: Option<String>,
}

fn playout(variables: &Variables, frame_period: Duration) -> farshot_playout::Settings {
    farshot_playout::Settings {
        policy: variables.playout.clone(),
        frame_period,
        buffer: variables.playout_buffer,
        correction: variables.playout_correction,
        monitor_threshold: variables.queue_threshold,
        monitor_decay: variables.queue_decay,
    }
}

impl<P> ThinClient<P> {
    /// `id` must differ from that of any earlier client of the same cloud host, and from zero.
    pub fn new(id: ClientId, settings: Settings) -> Self {
        let variables = settings.variables();
        let projector = Projector::new(&playout(variables, variables.frame_period()));
        Self {
            settings,
            controls: Controls::new(id),
            uplink: Uplink::default(),
            projector,
            direct_link: None,
        }
    }

    pub fn variables(&self) -> &Variables {
        self.settings.variables()
    }

    pub fn frame_period(&self) -> Duration {
        self.projector.frame_period
    }

    pub fn set_display(&mut self, display: Display) {
        self.projector.display = display;
    }

    /// The link by which to reach the game server, once the cloud host has passed it on.
    pub fn direct_link(&self) -> Option<&str> {
        self.direct_link.as_deref()
    }

    /// The measured round trip to `peer`.
    pub fn rtt(&self, peer: Peer) -> Option<Duration> {
        match peer {
            Peer::Host => self.uplink.host.rtt(),
            Peer::Server => self.uplink.server.rtt(),
        }
    }

    /// The cs-gs round trip, as the cloud host measures it.
    pub fn host_to_server_rtt(&self) -> Option<Duration> {
        self.uplink.server_rtt
    }

    pub fn malformed(&self) -> u64 {
        self.uplink.host.malformed() + self.uplink.server.malformed()
    }

    pub fn input(&self) -> &InputState {
        self.controls.state()
    }

    pub fn last_sample(&self) -> SampleId {
        self.controls.last_sample()
    }

    pub fn event(&mut self, now: Time, event: &Event) {
        event.apply(now, &mut self.controls, &mut self.settings);
    }

    pub fn receive(&mut self, arrived: Time, from: Peer, datagram: &[u8]) {
        let Some(note) = self.uplink.receive(arrived, from, datagram) else { return };
        self.settings.receive(note.assignments);
        self.direct_link = note.direct_link;
        self.projector.frame_period = Duration::from_secs(1) / note.fps.clamp(1, 1000);
        self.projector
            .buffer
            .configure(arrived, &playout(self.settings.variables(), self.projector.frame_period));
    }

    pub fn push_frame(&mut self, frame: Decoded<P>) {
        self.projector.push(frame);
    }

    /// What to send at `now`. Call after every batch of events.
    pub fn send(&mut self, now: Time) -> Vec<(Peer, Datagram)> {
        let samples = self.controls.take_samples(now);
        self.uplink.send(now, self.controls.state(), samples, || self.settings.overrides())
    }

    /// When [`Self::send`] or [`Self::show`] next has something to do, unless something happens first.
    pub fn next_due(&self) -> Time {
        let others = [self.controls.next_sample_due(), self.projector.buffer.next_due(), self.rewarp_due()];
        others.into_iter().flatten().fold(self.uplink.next_due(self.controls.state()), Time::min)
    }

    /// Presents the next frame if one is due, or else the current one again if the mouse has moved on.
    /// `present` returns the time at which the picture was on screen.
    pub fn show<E>(
        &mut self,
        now: Time,
        present: impl FnOnce(&P, &Layout, Option<Warp>) -> Result<Time, E>,
    ) -> Result<Option<Shown>, E> {
        let (frame, first, waited) = match self.projector.pop(now) {
            Some((frame, waited)) => (frame, None, Some(waited)),
            None => {
                let due = self.rewarp_due().is_some_and(|due| now >= due);
                let Some(current) = self.projector.current.take_if(|_| due) else { return Ok(None) };
                (current.frame, Some(current.first), None)
            }
        };
        let FrameInfo { stamp, ref layout, captured, .. } = frame.info;
        let (warp, rendered) = (self.warp(&frame.info), stamp.ticket.ticket.aim);
        let turned = (warp != Turn::default()).then(|| Warp { rendered, shown: warp.applied_to(rendered) });
        let at = present(&frame.picture, layout, turned)?;

        let click_to_photon = self.controls.presented(at, stamp, warp);
        let in_flight = self.controls.turn_in_flight(&stamp);
        let shown = Shown {
            at,
            new_frame: waited.map(|waited| (captured, waited)),
            click: click_to_photon.map(|total| stages(total, &frame, now, at)),
            unseen: Turn { yaw: in_flight.yaw - warp.yaw, pitch: in_flight.pitch - warp.pitch },
            look: stamp.look,
            cue: stamp.cue,
            focal: layout.focal,
        };
        if let Some(waited) = waited {
            let record = self.projector.record(&frame);
            (record.presented_ms, record.waited_ms) = (Some(clock_millis(at)), Some(millis(waited)));
            record.click_to_photon_ms = click_to_photon.map(millis);
        }
        self.projector.current = Some(Current { frame, warp, first: first.unwrap_or(at), last: at });
        Ok(Some(shown))
    }

    /// What sound must keep step with, once a frame has been presented.
    pub fn showing(&self) -> Option<Showing> {
        let current = self.projector.current.as_ref()?;
        let waiting = self.projector.buffer.next_captured();
        Some(Showing { captured: current.frame.info.captured, presented: current.first, waiting })
    }

    /// The records of the frames that have been presented or dropped since the last call.
    pub fn take_records(&mut self) -> Vec<FrameRecord> {
        std::mem::take(&mut self.projector.records)
    }

    fn warp(&self, info: &FrameInfo) -> Turn {
        if info.stamp.late_warp {
            showable(self.controls.turn_in_flight(&info.stamp), &info.layout)
        } else {
            Turn::default()
        }
    }

    fn rewarp_due(&self) -> Option<Time> {
        self.projector.rewarp_due(self.warp(&self.projector.current.as_ref()?.frame.info))
    }
}

/// Each stage is timed on one machine's clock. The network is what is left, so the stages add up to `total`.
fn stages<P>(total: Duration, frame: &Decoded<P>, released: Time, presented: Time) -> Stages {
    let mut stages = vec![
        ("wait for frame", frame.info.stamp.click_wait),
        ("render", frame.info.render),
        ("encode", frame.info.encode),
        ("decode", frame.decoded.since(frame.arrived)),
        ("playout", released.since(frame.decoded)),
        ("present", presented.since(released)),
    ];
    stages.iter_mut().for_each(|(_, time)| *time = total.min(*time));
    let network = total.saturating_sub(stages.iter().map(|(_, time)| *time).sum());
    stages.insert(0, ("network, both ways", network));
    stages
}
