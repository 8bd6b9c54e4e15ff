//! The [`Screen`] behind a real window, and when it draws without being given a new picture.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use farshot_protocol::clock;
use farshot_protocol::picture::{Layout, Pixels, Warp};
use farshot_protocol::time::Time;
use winit::event_loop::ActiveEventLoop;

use crate::app::Screen;
use crate::compose::Composition;
use crate::display::{self, Display};
use crate::overlay::Overlay;
use crate::panels::Panels;

/// A change to the panels waits this long after a frame for the next to carry it. While the stream flows,
/// a redraw of its own would only get in that frame's way.
const REDRAW_PATIENCE: Duration = Duration::from_millis(50);

pub struct Desktop {
    title: String,
    pub panels: Panels,
    /// `None` until the first picture gives the window its size.
    pub display: Option<Display>,
    vsync: bool,
    refresh_period: Option<Duration>,
    last_drawn: Time,
    /// Whether the window shows something other than it should.
    pub stale: bool,
}

impl Desktop {
    pub fn new(title: String, panels: Panels) -> Self {
        Self {
            title,
            panels,
            display: None,
            vsync: false,
            refresh_period: None,
            last_drawn: Time::ZERO,
            stale: false,
        }
    }

    /// Reads the refresh rate of the monitor that the window is on, or will likely open on.
    pub fn find_monitor(&mut self, event_loop: &ActiveEventLoop) {
        let current = self.display.as_ref().and_then(|display| display.window.current_monitor());
        let monitor = current.or_else(|| event_loop.primary_monitor());
        self.refresh_period = monitor.as_ref().and_then(display::refresh_period);
    }

    /// Brings the panels and the window up to date, and returns when that next needs doing.
    pub fn maintain(&mut self, now: Time) -> Result<Option<Time>> {
        self.stale |= self.panels.refresh(now);
        let Some(display) = &mut self.display else { return Ok(None) };
        let redraw_at = self.last_drawn + REDRAW_PATIENCE;
        if self.stale && now >= redraw_at {
            display.redraw(&mut self.panels)?;
            self.stale = false;
        }
        Ok(self.stale.then_some(redraw_at).into_iter().chain(self.panels.notice_ends()).min())
    }

    pub fn save_screenshot(&mut self) {
        let Some(display) = &mut self.display else { return };
        let message =
            match display.screenshot(&mut self.panels).and_then(|shot| shot.save_screenshot(Path::new(""))) {
                Ok(path) => format!("Saved {}", path.display()),
                Err(error) => format!("Cannot save a screenshot in the working folder: {error:#}"),
            };
        self.panels.notice(clock::now(), &message);
    }
}

/// The desktop during one update, when a window can be created.
pub struct DesktopScreen<'a> {
    pub desktop: &'a mut Desktop,
    pub event_loop: &'a ActiveEventLoop,
}

impl Screen for DesktopScreen<'_> {
    fn present(&mut self, picture: &Pixels, layout: &Layout, warp: Option<Warp>) -> Result<Time> {
        let composition = Composition::new(picture, layout, warp)?;
        let desktop = &mut *self.desktop;
        let display = match &mut desktop.display {
            Some(display) => display,
            none => {
                none.insert(Display::open(self.event_loop, &desktop.title, layout.visible, desktop.vsync)?)
            }
        };
        display.present(&composition, layout.visible, &mut desktop.panels)?;
        (desktop.last_drawn, desktop.stale) = (clock::now(), false);
        Ok(desktop.last_drawn)
    }

    fn refresh_period(&self) -> Option<Duration> {
        self.desktop.refresh_period
    }

    fn set_vsync(&mut self, on: bool) -> Result<()> {
        if on != self.desktop.vsync
            && let Some(display) = &mut self.desktop.display
        {
            self.desktop.stale = true;
            display.set_vsync(on)?;
        }
        self.desktop.vsync = on;
        Ok(())
    }

    fn set_overlay(&mut self, overlay: Option<Overlay>) {
        self.desktop.panels.set_overlay(overlay);
    }

    fn notice(&mut self, text: &str) {
        self.desktop.panels.notice(clock::now(), text);
    }

    fn print(&mut self, line: &str) {
        self.desktop.panels.console().print(line);
    }
}
