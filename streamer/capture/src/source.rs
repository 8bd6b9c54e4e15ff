//! A display as a frame source.

use std::sync::Arc;
use std::time::Duration;

use farshot_protocol::frame::{Drawn, FrameSource, FrameStamp, MatchStatus, Playable, PlayerInput};
use farshot_protocol::input::{InputState, Look};
use farshot_protocol::picture::{Layout, Size};
use farshot_protocol::ticket::SignedTicket;
use farshot_protocol::time::{FrameId, Time};
use farshot_protocol::variables::Settings;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::Window;
use x11rb::rust_connection::RustConnection;

use crate::booth::Booth;
use crate::camera::Camera;
use crate::changes::{Watch, focus_new_windows};
use crate::error::{CaptureError, Result};
use crate::injector::Injector;
use crate::microphone::{Microphone, Speakers};

/// What `resolution auto` comes to. Few programs fit on less.
const USUAL_SIZE: Size = Size::new(1280, 720);

#[derive(Clone, Debug)]
pub enum Target {
    /// A shell command, run on a display of its own.
    Command(String),
    /// The display that `DISPLAY` names, with its speakers, keyboard and mouse.
    Desktop,
}

/// The fields are in the order in which they must stop: Xlib ends the process if its server goes first.
pub struct Capture {
    watch: Option<Watch>,
    injector: Injector,
    camera: Camera,
    microphone: std::result::Result<Microphone, String>,
    booth: Option<Booth>,
    connection: Arc<RustConnection>,
    root: Window,
    size: Size,
    frame: FrameId,
    due: Time,
    settings: Settings,
    refresh: Box<dyn FnMut(&mut Settings) + Send>,
}

impl Capture {
    /// No game server brings news of the variables, so `refresh` is called before each frame to do so.
    pub fn start(
        target: &Target,
        settings: Settings,
        refresh: impl FnMut(&mut Settings) + Send + 'static,
    ) -> Result<Self> {
        let (booth, (connection, screen)) = match target {
            Target::Command(command) => {
                let size = settings.variables().resolution.unwrap_or(USUAL_SIZE);
                Booth::start(command, size).map(|(booth, connection)| (Some(booth), (connection, 0)))?
            }
            Target::Desktop => (None, RustConnection::connect(None)?),
        };
        let connection = Arc::new(connection);
        let screen = &connection.setup().roots[screen];
        // H.264 needs even sides.
        let size = Size::new((screen.width_in_pixels & !1).into(), (screen.height_in_pixels & !1).into());
        let microphone = match booth.as_ref().map(Booth::speakers) {
            Some(Some(speakers)) => Ok(Microphone::open(speakers)?),
            Some(None) => Err("pulseaudio is not installed".to_owned()),
            None => Microphone::open(Speakers { server: None, monitor: "@DEFAULT_MONITOR@".into() })
                .map_err(|_| "no PulseAudio or PipeWire server answers".to_owned()),
        };
        if booth.is_some() {
            focus_new_windows(&connection, screen.root)?;
        }
        let mut capture = Self {
            watch: None,
            injector: Injector::new(connection.clone())?,
            camera: Camera::open(booth.as_ref().map(Booth::display), size)?,
            microphone,
            booth,
            connection: connection.clone(),
            root: screen.root,
            size,
            frame: FrameId(0),
            due: Time::ZERO,
            settings,
            refresh: Box::new(refresh),
        };
        capture.pin_what_is_fixed();
        Ok(capture)
    }

    fn pin_what_is_fixed(&mut self) {
        let variables = self.settings.variables();
        if variables.late_warp || variables.resolution != Some(self.size) {
            self.settings.pin("resolution", self.size.to_string());
            self.settings.pin("lateWarp", "off".into());
        }
    }

    /// What is captured, and whether with sound.
    pub fn description(&self) -> String {
        let place =
            self.booth.as_ref().map_or("your desktop".into(), |booth| format!("display {}", booth.display()));
        let sound = self
            .microphone
            .as_ref()
            .map_or_else(|why| format!("without sound: {why}"), |_| "with sound".into());
        format!("Capturing {} of {place}, {sound}", self.size)
    }
}

impl Playable for Capture {
    fn input(&mut self, _arrived: Time, input: PlayerInput) {
        // If the display has failed, the next frame says so.
        self.injector.follow(input.state).ok();
    }

    fn settings(&mut self) -> &mut Settings {
        &mut self.settings
    }

    fn status(&self) -> MatchStatus {
        MatchStatus::default()
    }
}

impl FrameSource for Capture {
    type Error = CaptureError;

    fn playable(&mut self) -> &mut dyn Playable {
        self
    }

    fn announce_pictures(&mut self, changed: Box<dyn Fn() + Send>) -> Result<bool> {
        self.watch = Some(Watch::start(self.connection.clone(), self.root, changed)?);
        Ok(true)
    }

    fn advance(&mut self, due: Time) -> Result<()> {
        (self.frame, self.due) = (self.frame.next(), due);
        (self.refresh)(&mut self.settings);
        self.pin_what_is_fixed();
        self.booth.as_mut().map_or(Ok(()), Booth::check)
    }

    fn sound(&mut self) -> &[i16] {
        self.microphone.as_mut().map_or(&[], |microphone| microphone.take(self.due))
    }

    fn draw(&mut self) -> Result<Option<Drawn<'_>>> {
        let mut ticket = SignedTicket::default();
        ticket.ticket.frame = self.frame;
        // Nobody knows what input the program's picture reflects. Naming none keeps a client from timing
        // clicks by it, and from sending trigger samples.
        let stamp = FrameStamp {
            ticket,
            look: Look { radians_per_count: 0.0, inverted: false, pitch_limit: 0.0 },
            late_warp: false,
            input: InputState::default(),
            click_wait: Duration::ZERO,
            cue: None,
        };
        // No camera has a focal length of zero, so this tells a client that the picture is not our game's.
        let layout = Layout { visible: self.size, margin: 0, focal: 0.0, sprites: Vec::new() };
        Ok(Some(Drawn { pixels: self.camera.shoot()?, layout, stamp }))
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use farshot_protocol::clock;
    use farshot_protocol::time::Metronome;
    use farshot_protocol::variables::Assignments;

    use super::*;

    #[test]
    fn a_programs_drawing_is_announced_and_seen_and_its_sound_is_heard() {
        let settings = Settings::new(&Assignments::of([("resolution", "320x240")]).unwrap());
        let command = "pacat /dev/urandom & sleep 1; xev -geometry 100x100+0+0 > /dev/null";
        let mut capture = Capture::start(&Target::Command(command.into()), settings, |_| {}).unwrap();
        let (announce, announced) = std::sync::mpsc::channel();
        assert!(capture.announce_pictures(Box::new(move || announce.send(()).unwrap_or_default())).unwrap());

        let (mut frames, mut seen, mut heard) = (Metronome::new(clock::now(), 20), false, false);
        for _ in 0..2000 {
            capture.advance(clock::await_beat(&mut frames)).unwrap();
            heard |= capture.sound().iter().any(|sample| sample.unsigned_abs() > 10_000);
            let pixels = capture.draw().unwrap().unwrap().pixels;
            let green = |x: usize| pixels.data[80 * pixels.stride + 4 * x + 1];
            seen |= (green(80), green(300)) == (255, 0) && announced.try_recv().is_ok();
            if seen && heard {
                return;
            }
        }
        panic!("seen: {seen}, heard: {heard}. {}", capture.description());
    }
}
