//! The event loop that runs an [`App`] in a window.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, anyhow};
use farshot_protocol::clock;
use farshot_protocol::picture::Size;
use glam::vec2;
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, ElementState, Ime, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, DeviceEvents, EventLoop};
use winit::keyboard::PhysicalKey;
use winit::window::{CursorGrabMode, WindowId};

use crate::app::{App, Event, Next, Waker};
use crate::controls::{Action, Controls};
use crate::dialogs::{Gesture, Outcome};
use crate::keys::MOUSE_BUTTONS;
use crate::menu::Saved;
use crate::panels::Panels;
use crate::screen::{Desktop, DesktopScreen};

/// X11 reports the wheel as these buttons.
const RAW_WHEEL_UP: u32 = 4;
const RAW_WHEEL_DOWN: u32 = 5;
/// A touchpad scrolls by pixels, of which this many make a step of the wheel.
const PIXELS_PER_STEP: f32 = 40.0;

#[derive(Clone, Debug, Default)]
pub struct WindowOptions {
    pub title: String,
    /// Words or whole commands for the console's Tab key.
    pub completions: Vec<String>,
    /// The size that the window opens at if a page comes before any picture. It then follows the pictures.
    pub size: Option<Size>,
    /// For a study: no overlay, console, menu, notices, screenshots, rewind view or change of `cloudRtt`.
    /// Escape offers to withdraw.
    pub locked: bool,
    /// Where the menu's choices are kept between runs. A locked window neither reads nor writes it.
    pub menu_file: Option<PathBuf>,
}

/// A connection to the display. The window itself appears with the first picture or page.
pub struct Window {
    event_loop: EventLoop<()>,
    desktop: Desktop,
    controls: Controls,
    saved: Option<Saved>,
    /// Whether a wake is on its way, so that any number of them queue as one.
    woken: Arc<AtomicBool>,
}

impl Window {
    /// Call it once, on the main thread.
    pub fn open(options: WindowOptions) -> Result<Self> {
        let event_loop = EventLoop::new().map_err(|error| {
            // winit puts the path of its own source file before the cause.
            let error = error.to_string();
            let cause = error.split_once(": ").map_or(&*error, |(_, cause)| cause);
            anyhow!("Cannot reach the display ({cause}). Check DISPLAY or WAYLAND_DISPLAY.")
        })?;
        let WindowOptions { title, completions, size, locked, menu_file } = options;
        let saved = menu_file.filter(|_| !locked).map(Saved::load).transpose()?;
        let desktop = Desktop::new(title, size, Panels::new(completions, locked)?);
        Ok(Self { event_loop, desktop, controls: Controls::new(locked), saved, woken: Arc::default() })
    }

    pub fn waker(&self) -> Waker {
        let (proxy, woken) = (self.event_loop.create_proxy(), Arc::clone(&self.woken));
        Waker::new(move || {
            if !woken.swap(true, Ordering::AcqRel) {
                // This fails only once the loop has ended, when there is nobody to wake.
                let _ = proxy.send_event(());
            }
        })
    }

    /// Returns when the app exits or fails, or the window is closed.
    pub fn run(self, app: &mut dyn App) -> Result<()> {
        let mut driver = Driver {
            app,
            desktop: self.desktop,
            woken: self.woken,
            controls: self.controls,
            saved: self.saved,
            recalled: false,
            quit: false,
            managed: None,
            focused: false,
            grab: CursorGrabMode::None,
            outcome: Ok(()),
        };
        self.event_loop.run_app(&mut driver).context("The connection to the display failed")?;
        driver.outcome.and(driver.saved.as_mut().map_or(Ok(()), Saved::write))
    }
}

struct Driver<'a> {
    app: &'a mut dyn App,
    desktop: Desktop,
    woken: Arc<AtomicBool>,
    controls: Controls,
    saved: Option<Saved>,
    /// Whether the app has been given the saved choices.
    recalled: bool,
    quit: bool,
    /// Whether there is a window manager, known once the window is on screen. With none, as under a bare
    /// Xvfb, nothing gives the window focus, so it listens to the devices themselves.
    managed: Option<bool>,
    focused: bool,
    grab: CursorGrabMode,
    outcome: Result<()>,
}

impl Driver<'_> {
    fn is_bare(&self) -> bool {
        self.managed == Some(false)
    }

    fn act(&mut self, actions: impl IntoIterator<Item = Action>) {
        for action in actions {
            match action {
                Action::Send(event) => self.app.event(clock::now(), event),
                Action::ShowConsole(open) => self.desktop.panels.show_console(open),
                Action::Type(key, text) => {
                    if let Some(line) = self.desktop.panels.console().key(key, &text) {
                        self.app.event(clock::now(), Event::Console(line));
                    }
                }
                Action::Dialog(gesture) => self.gesture(&gesture),
                Action::FreePointer => self.set_grab(&[CursorGrabMode::None]),
                Action::TakePointer if self.is_bare() || self.grab != CursorGrabMode::None => {}
                // Wayland and macOS can lock the pointer; X11 can only confine it.
                Action::TakePointer => self.set_grab(&[CursorGrabMode::Locked, CursorGrabMode::Confined]),
                Action::ToggleFullScreen => {
                    self.desktop.full_screen = !self.desktop.full_screen;
                    let value = if self.desktop.full_screen { "on" } else { "off" };
                    self.app.event(clock::now(), Event::Set("fullScreen", value.into()));
                }
                Action::Screenshot => self.desktop.save_screenshot(),
            }
        }
    }

    fn key(&mut self, key: PhysicalKey, state: ElementState, text: Option<&str>) {
        let PhysicalKey::Code(key) = key else {
            // On-screen keyboards and remote desktops type with keys that no real keyboard has.
            let text = text.filter(|_| state.is_pressed());
            return self.act(text.map(|text| Action::Dialog(Gesture::Text(text.into()))));
        };
        let actions = match state {
            ElementState::Pressed => self.controls.press(key, text),
            ElementState::Released => self.controls.release(key).into_iter().collect(),
        };
        self.act(actions);
    }

    fn click(&mut self, code: Option<u16>, state: ElementState) {
        let actions = code.map(|code| self.controls.click(code, state.is_pressed()));
        self.act(actions.into_iter().flatten());
    }

    fn wheel(&mut self, steps: f32) {
        let action = self.controls.wheel(steps);
        self.act(action);
    }

    fn gesture(&mut self, gesture: &Gesture) {
        match self.desktop.panels.dialogs.gesture(clock::now(), gesture) {
            Some(Outcome::Send(event)) => {
                if let (Event::Set(name, value), Some(saved)) = (&event, &mut self.saved) {
                    saved.set(name, value);
                }
                self.app.event(clock::now(), event);
            }
            Some(Outcome::Quit) => self.quit = true,
            None => {}
        }
        self.hand_over();
    }

    /// Gives the keys and the pointer to a dialog that has opened, or back to the game. Returns whether it did.
    fn hand_over(&mut self) -> bool {
        let dialogs = &self.desktop.panels.dialogs;
        let mut actions = self.controls.follow(dialogs.is_open(), dialogs.menu.foreign);
        // Someone who has gone to another window keeps their pointer.
        actions.retain(|action| self.focused || *action != Action::TakePointer);
        let changed = !actions.is_empty();
        self.act(actions);
        changed
    }

    /// Waits for the first picture, by when the app has heard the match's own values.
    fn recall(&mut self) {
        if self.desktop.has_variables
            && self.desktop.display.is_some()
            && !std::mem::replace(&mut self.recalled, true)
        {
            for (name, value) in self.saved.iter().flat_map(|saved| &saved.values) {
                self.app.event(clock::now(), Event::Recall(name, value.clone()));
            }
        }
    }

    /// Takes the first of `modes` that the system grants.
    fn set_grab(&mut self, modes: &[CursorGrabMode]) {
        let Some(display) = &self.desktop.display else { return };
        let granted = modes.iter().find(|&&mode| display.window.set_cursor_grab(mode).is_ok());
        self.grab = granted.copied().unwrap_or(CursorGrabMode::None);
        display.window.set_cursor_visible(self.grab == CursorGrabMode::None);
    }

    fn update(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        self.woken.swap(false, Ordering::AcqRel);
        let next = self.app.update(&mut DesktopScreen { desktop: &mut self.desktop, event_loop })?;
        let (Next::WakeAt(deadline), false) = (next, self.quit) else {
            event_loop.exit();
            return Ok(());
        };
        self.recall();
        // Until it is on screen, nothing says whether there is a window manager to ask.
        if self.managed.is_some() || self.focused {
            let (on, managed) = (self.desktop.full_screen, !self.is_bare());
            self.desktop.display.iter_mut().for_each(|display| display.set_full_screen(on, managed));
        }
        // The app must pass on the buttons that a dialog let go of.
        let at_once = self.hand_over().then(clock::now);
        let ours = self.desktop.maintain(event_loop, clock::now())?;
        let deadline = ours.into_iter().chain(at_once).fold(deadline, Ord::min);
        event_loop.set_control_flow(ControlFlow::WaitUntil(clock::instant(deadline)));
        Ok(())
    }
}

impl ApplicationHandler for Driver<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.desktop.find_monitor(event_loop);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(display) = &mut self.desktop.display else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::Occluded(_) if self.managed.is_none() => {
                self.managed = Some(!display.is_unmanaged());
                if self.is_bare() {
                    event_loop.listen_device_events(DeviceEvents::Always);
                }
            }
            WindowEvent::Resized(size) => {
                display.resized(size);
                self.desktop.stale = true;
                self.desktop.find_monitor(event_loop);
            }
            WindowEvent::Moved(_) => self.desktop.find_monitor(event_loop),
            WindowEvent::RedrawRequested => self.desktop.stale = true,
            WindowEvent::Focused(true) => self.focused = true,
            WindowEvent::Focused(false) if self.focused => {
                self.focused = false;
                let release = self.controls.lose_focus();
                self.act([release, Action::FreePointer]);
            }
            // Synthetic presses are keys that were already down when focus came, such as Alt-Tab's Tab.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
                self.key(event.physical_key, event.state, Some(event.text.as_deref().unwrap_or_default()));
            }
            WindowEvent::Ime(Ime::Commit(text)) => self.gesture(&Gesture::Text(text)),
            WindowEvent::CursorMoved { position, .. } => {
                self.gesture(&Gesture::Point(Some(vec2(position.x as f32, position.y as f32))));
            }
            WindowEvent::CursorLeft { .. } => self.gesture(&Gesture::Point(None)),
            WindowEvent::MouseInput { button, state, .. } if !self.is_bare() => {
                self.click(MOUSE_BUTTONS.iter().find(|known| known.0 == button).map(|known| known.2), state);
            }
            WindowEvent::MouseWheel { delta, .. } if !self.is_bare() => self.wheel(match delta {
                MouseScrollDelta::LineDelta(_, steps) => steps,
                MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_PER_STEP,
            }),
            _ => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        match event {
            DeviceEvent::MouseMotion { delta: (dx, dy) } => {
                let action = match self.grab {
                    // X11 sends raw motion once to whoever holds the grab and once to whoever listens on the
                    // root window, and winit is both.
                    CursorGrabMode::Confined => self.controls.doubled_motion(dx, dy),
                    CursorGrabMode::None if !self.is_bare() => None,
                    _ => self.controls.motion(dx, dy),
                };
                self.act(action);
            }
            DeviceEvent::Button { button, state } if self.is_bare() => match button {
                RAW_WHEEL_UP if state.is_pressed() => self.wheel(1.0),
                RAW_WHEEL_DOWN if state.is_pressed() => self.wheel(-1.0),
                _ => self
                    .click(MOUSE_BUTTONS.iter().find(|known| known.1 == button).map(|known| known.2), state),
            },
            DeviceEvent::Key(key) if self.is_bare() && !self.focused => {
                self.key(key.physical_key, key.state, None)
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if !event_loop.exiting()
            && let Err(error) = self.update(event_loop)
        {
            self.outcome = Err(error);
            event_loop.exit();
        }
    }
}
