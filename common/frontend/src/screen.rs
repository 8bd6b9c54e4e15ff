//! The [`Screen`] behind a real window, and when it draws without being given a new picture.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use farshot_protocol::clock;
use farshot_protocol::picture::{Layout, Pixels, Size, Warp};
use farshot_protocol::time::Time;
use farshot_protocol::variables::Variables;
use winit::event_loop::ActiveEventLoop;

use crate::app::Screen;
use crate::compose::Composition;
use crate::display::{self, Display};
use crate::form::Form;
use crate::overlay::Overlay;
use crate::page::Page;
use crate::panels::Panels;

/// A change to the panels waits this long after a frame for the next to carry it. While the stream flows,
/// a redraw of its own would only get in that frame's way.
const REDRAW_PATIENCE: Duration = Duration::from_millis(50);
/// The size of a window that opens on a page, unless it is given one.
const PAGE_SIZE: Size = Size::new(960, 540);

pub struct Desktop {
    title: String,
    page_size: Size,
    /// What follows the title, and whether an input method is let in. Both are the form's.
    caption: (Option<String>, bool),
    pub panels: Panels,
    /// `None` until the first picture or page gives the window its size.
    pub display: Option<Display>,
    vsync: bool,
    /// As F11 or the variable last asked.
    pub full_screen: bool,
    /// Only a change in the variable counts, as there is none to follow F11 while no client runs.
    full_screen_variable: bool,
    /// Whether the app has said what its variables are.
    pub has_variables: bool,
    refresh_period: Option<Duration>,
    last_drawn: Time,
    /// Whether the window shows something other than it should.
    pub stale: bool,
}

impl Desktop {
    pub fn new(title: String, page_size: Option<Size>, panels: Panels) -> Self {
        Self {
            title,
            page_size: page_size.unwrap_or(PAGE_SIZE),
            caption: (None, false),
            panels,
            display: None,
            vsync: false,
            full_screen: false,
            full_screen_variable: false,
            has_variables: false,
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
    pub fn maintain(&mut self, event_loop: &ActiveEventLoop, now: Time) -> Result<Option<Time>> {
        if self.display.is_none() && self.panels.dialogs.has_page() {
            self.display = Some(Display::open(event_loop, &self.title, self.page_size, self.vsync)?);
            self.stale = true;
        }
        self.stale |= self.panels.refresh(now);
        let Some(display) = &mut self.display else { return Ok(None) };
        let redraw_at = self.last_drawn + REDRAW_PATIENCE;
        if self.stale && (now >= redraw_at || self.panels.dialogs.form().is_some()) {
            display.redraw(&mut self.panels)?;
            self.panels.dialogs.presented(clock::now());
            self.stale = false;
        }

        let form = self.panels.dialogs.form();
        let (caption, wants_text) = (form.and_then(Form::caption), form.is_some_and(Form::wants_text));
        if (self.caption.0.as_deref(), self.caption.1) != (caption, wants_text) {
            self.caption = (caption.map(String::from), wants_text);
            let title = caption.map_or(self.title.clone(), |caption| format!("{}: {caption}", self.title));
            display.window.set_ime_allowed(wants_text);
            display.window.set_title(&title.replace(char::is_control, " "));
        }
        Ok(self.stale.then_some(redraw_at).into_iter().chain(self.panels.next_due()).min())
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
        if desktop.panels.dialogs.has_page() {
            return Ok(clock::now());
        }
        let display = match &mut desktop.display {
            Some(display) => display,
            none => {
                none.insert(Display::open(self.event_loop, &desktop.title, layout.visible, desktop.vsync)?)
            }
        };
        // A source says that its picture is another program's by giving it no focal length.
        let foreign = layout.focal == 0.0;
        if !std::mem::replace(&mut desktop.panels.dialogs.menu.foreign, foreign) && foreign {
            desktop.panels.notice(clock::now(), "Ctrl+Alt+M frees the mouse and opens the menu");
        }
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

    fn show_page(&mut self, page: Option<Page>) {
        if page.is_some() && !self.desktop.panels.dialogs.has_page() {
            // The end of one round must not show at the start of the next.
            self.desktop.display.iter_mut().for_each(Display::forget_picture);
        }
        self.desktop.panels.dialogs.show_page(page);
    }

    fn set_variables(&mut self, variables: &Variables) {
        let desktop = &mut *self.desktop;
        if std::mem::replace(&mut desktop.full_screen_variable, variables.full_screen)
            != variables.full_screen
        {
            desktop.full_screen = variables.full_screen;
        }
        desktop.has_variables = true;
        desktop.panels.dialogs.set_variables(variables);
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
