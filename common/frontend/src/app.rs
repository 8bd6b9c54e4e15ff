//! What a client and its window, or a stand-in for the window, know of each other.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use farshot_protocol::controls::Controls;
use farshot_protocol::input::{Button, Counts};
use farshot_protocol::picture::{Layout, Pixels, Warp};
use farshot_protocol::time::Time;
use farshot_protocol::variables::{Settings, Variables};

use crate::overlay::Overlay;
use crate::page::{Answer, Page};

pub trait App {
    fn event(&mut self, now: Time, event: Event);

    /// Runs after every batch of events, after every wake, and at the deadline that it last returned.
    fn update(&mut self, screen: &mut dyn Screen) -> Result<Next>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    WakeAt(Time),
    Exit,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// Raw counts, right and down positive. Fractions of a count are carried to the next event.
    Mouse {
        dx: i32,
        dy: i32,
    },
    /// A button went down (`true`) or up.
    Button(Button, bool),
    /// A key or mouse button, by its Linux evdev code, while the picture is another program's.
    Key(u16, bool),
    /// Steps of the wheel away from the player, likewise.
    Wheel(i32),
    /// The player can no longer be heard letting go, so every button is up.
    ReleaseAll,
    NextCloudRtt,
    ToggleOverlay,
    /// The player gave one of their own variables this value.
    Set(&'static str, String),
    /// They did so in an earlier run, which counts only where no flag and no operator has spoken.
    Recall(&'static str, String),
    /// A line submitted in the console.
    Console(String),
    /// The page was answered. It stays up, and takes no more input, until the app shows another or none.
    Answer(Answer),
    /// The participant asked to leave the study, and confirmed it.
    Withdraw,
}

impl Event {
    /// Does what the event means to any client. The match's variables are the operator's business, not a client's.
    pub fn apply(&self, now: Time, controls: &mut Controls, settings: &mut Settings) {
        match *self {
            Self::Mouse { dx, dy } => controls.move_mouse(Counts { x: dx, y: dy }),
            Self::Button(button, down) => controls.set_button(now, button, down),
            Self::Key(code, down) => controls.set_key(code, down),
            Self::Wheel(steps) => controls.scroll(steps),
            Self::Recall(name, _)
                if settings.overrides().contains_key(name) || settings.shared().contains(name) => {}
            Self::Set(name, ref value) | Self::Recall(name, ref value) => settings.pin(name, value.clone()),
            Self::ReleaseAll => controls.release_all(now),
            Self::ToggleOverlay => {
                settings.pin("overlay", if settings.variables().overlay { "off" } else { "on" }.into())
            }
            Self::NextCloudRtt | Self::Console(_) | Self::Answer(_) | Self::Withdraw => {}
        }
    }
}

pub trait Screen {
    /// Shows what [`compose`](crate::compose) makes of these, and returns when the display was handed it.
    fn present(&mut self, picture: &Pixels, layout: &Layout, warp: Option<Warp>) -> Result<Time>;

    /// `None` if the system does not say.
    fn refresh_period(&self) -> Option<Duration> {
        None
    }

    /// With vsync on, `present` may block until the display has room for a frame.
    fn set_vsync(&mut self, _on: bool) -> Result<()> {
        Ok(())
    }

    /// Shows `page` in place of the pictures, or with `None` goes back to them. Showing the page that is
    /// already up changes nothing, so it may be called at every update.
    fn show_page(&mut self, _page: Option<Page>) {}

    /// The values in force, for the menu to show and `fullScreen` to take effect.
    fn set_variables(&mut self, _variables: &Variables) {}

    fn set_overlay(&mut self, _overlay: Option<Overlay>) {}

    /// Shows `text` over the picture for two seconds.
    fn notice(&mut self, _text: &str) {}

    /// Adds to the console's output.
    fn print(&mut self, _line: &str) {}
}

/// Makes [`App::update`] run soon, from any thread.
#[derive(Clone)]
pub struct Waker(Arc<dyn Fn() + Send + Sync>);

impl Waker {
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self(Arc::new(wake))
    }

    pub fn wake(&self) {
        (self.0)();
    }
}
