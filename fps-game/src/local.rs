//! The local client: a frame source played in a window, with no stream.

use anyhow::Result;
use farshot_codec::{Player, Showing};
use farshot_frontend::{App, Event, Meter, Next, Screen, format_rtt};
use farshot_protocol::controls::Controls;
use farshot_protocol::frame::FrameSource;
use farshot_protocol::input::{ClientId, Turn};
use farshot_protocol::time::{Metronome, Time};
use farshot_protocol::{clock, resolution};

pub struct LocalClient<S> {
    source: S,
    controls: Controls,
    frames: Metronome,
    meter: Meter,
    player: Player,
}

impl<S: FrameSource> LocalClient<S> {
    pub fn new(mut source: S) -> Result<Self> {
        resolution::fit(&mut source, |source| anyhow::Ok(source.draw()?.is_some()))?;
        let frames = Metronome::new(clock::now(), source.playable().settings().variables().fps);
        Ok(Self {
            source,
            controls: Controls::new(ClientId(1)),
            frames,
            meter: Meter::default(),
            player: Player::start()?,
        })
    }

    fn feed(&mut self, now: Time) {
        self.source.playable().input(now, self.controls.take_local(now));
    }

    fn show_frame(&mut self, due: Time, screen: &mut dyn Screen) -> Result<()> {
        let start = clock::now();
        self.source.advance(due)?;
        let Some(drawn) = self.source.draw()? else { return Ok(()) };
        let rendered = clock::now();
        let presented = screen.present(&drawn.pixels, &drawn.layout, None)?;
        self.meter.frame(presented);
        if let Some(total) = self.controls.presented(presented, drawn.stamp, Turn::default()) {
            let (render, present) = (rendered.since(start), presented.since(rendered));
            let wait = total.saturating_sub(render + present);
            self.meter.click(vec![("wait for frame", wait), ("render", render), ("present", present)]);
        }
        self.play_sound(due, presented);
        Ok(())
    }

    /// After the picture, so that mixing does not delay it.
    fn play_sound(&mut self, due: Time, presented: Time) {
        let variables = self.source.playable().settings().variables();
        let (volume, end) = (variables.volume, due + variables.frame_period());
        if self.player.follow(Showing { captured: due, presented, waiting: None }, volume) {
            self.player.samples(presented, self.source.sound(), end.into());
        }
    }
}

impl<S: FrameSource> App for LocalClient<S> {
    fn event(&mut self, now: Time, event: Event) {
        event.apply(now, &mut self.controls, self.source.playable().settings());
        self.feed(now);
    }

    fn update(&mut self, screen: &mut dyn Screen) -> Result<Next> {
        let now = clock::now();
        self.feed(now);
        if let Some(due) = self.frames.take(now, 0) {
            self.show_frame(due, screen)?;
            let server_rtt = self.source.playable().status().server_rtt;
            let variables = self.source.playable().settings().variables();
            self.frames.set_hertz(variables.fps);
            screen.set_vsync(variables.vsync)?;
            let rows = || vec![("lc-gs round trip".into(), format_rtt(server_rtt))];
            self.meter.refresh(now, screen, variables, variables.frame_period(), || {
                ("local client".into(), rows())
            });
        }
        let due = self.frames.due();
        Ok(Next::WakeAt(self.controls.next_sample_due().map_or(due, |sample| sample.min(due))))
    }
}
