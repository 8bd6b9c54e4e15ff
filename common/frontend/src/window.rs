//! The event loop that runs an [`App`] in a window.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, anyhow};
use farshot_protocol::clock;
use farshot_protocol::picture::Size;
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, ElementState, MouseButton, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, DeviceEvents, EventLoop};
use winit::keyboard::PhysicalKey;
use winit::window::{CursorGrabMode, WindowId};

use crate::app::{App, Event, Next, Waker};
use crate::controls::{Action, Controls};
use crate::panels::Panels;
use crate::screen::{Desktop, DesktopScreen};

/// X11's number for the left button.
const RAW_LEFT_BUTTON: u32 = 1;

/// Whether there is a display to open a window on.
pub fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos"))
        || ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(is_set)
}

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
}

/// A connection to the display. The window itself appears with the first picture.
pub struct Window {
    event_loop: EventLoop<()>,
    desktop: Desktop,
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
        let desktop = Desktop::new(options.title, Panels::new(options.completions)?);
        Ok(Self { event_loop, desktop, woken: Arc::default() })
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
            controls: Controls::default(),
            managed: None,
            focused: false,
            grab: CursorGrabMode::None,
            outcome: Ok(()),
        };
        self.event_loop.run_app(&mut driver).context("The connection to the display failed")?;
        driver.outcome
    }
}

struct Driver<'a> {
    app: &'a mut dyn App,
    desktop: Desktop,
    woken: Arc<AtomicBool>,
    controls: Controls,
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
                Action::FreePointer => self.set_grab(&[CursorGrabMode::None]),
                Action::ToggleFullScreen => {
                    let managed = !self.is_bare();
                    self.desktop.display.iter_mut().for_each(|display| display.toggle_full_screen(managed));
                }
                Action::Screenshot => self.desktop.save_screenshot(),
            }
        }
    }

    fn key(&mut self, key: PhysicalKey, state: ElementState, text: Option<&str>) {
        let PhysicalKey::Code(key) = key else { return };
        let actions = match state {
            ElementState::Pressed => self.controls.press(key, text),
            ElementState::Released => self.controls.release(key).into_iter().collect(),
        };
        self.act(actions);
    }

    fn fire(&mut self, state: ElementState) {
        let action = self.controls.fire(state.is_pressed());
        self.act(action);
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
        match self.app.update(&mut DesktopScreen { desktop: &mut self.desktop, event_loop })? {
            Next::Exit => event_loop.exit(),
            Next::WakeAt(deadline) => {
                let deadline =
                    self.desktop.maintain(clock::now())?.map_or(deadline, |ours| ours.min(deadline));
                event_loop.set_control_flow(ControlFlow::WaitUntil(clock::instant(deadline)));
            }
        }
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
            WindowEvent::MouseInput { button: MouseButton::Left, state, .. } if !self.is_bare() => {
                self.fire(state);
                if state.is_pressed() && self.grab == CursorGrabMode::None {
                    // Wayland and macOS can lock the pointer; X11 can only confine it.
                    self.set_grab(&[CursorGrabMode::Locked, CursorGrabMode::Confined]);
                }
            }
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
            DeviceEvent::Button { button: RAW_LEFT_BUTTON, state } if self.is_bare() => self.fire(state),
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
