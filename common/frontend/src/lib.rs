//! The window, input, overlay, console, menu and pages, for the thin client and the local client alike.
//!
//! ```text
//! keys, mouse ─ controls ─┬───────────────────┬▶ Event ─▶ App ─┬▶ Screen::present ─ compose ─┬ panels ─▶ output
//!                         └ console, dialogs ─┘                └▶ Screen::show_page ─ form ──┘
//! ```
//!
//! An [`App`] hears [`Event`]s and draws on a [`Screen`]. [`Window`] runs one on a desktop; a bot can run
//! the same one with no window, and see what a player would by calling [`compose`], the late warp.
//! A [`Page`] is drawn here and not streamed, so it stays responsive whatever the link does.

mod app;
mod canvas;
mod compose;
mod console;
mod controls;
mod dialogs;
mod display;
mod form;
mod keys;
mod layer;
mod line;
mod menu;
mod meter;
mod output;
mod overlay;
mod page;
mod panels;
mod screen;
mod sheet;
mod text;
mod warp;
mod window;

pub use app::{App, Event, Next, Screen, Waker};
pub use canvas::Canvas;
pub use compose::compose;
pub use meter::{Meter, Rows, Stages, format_rtt};
pub use overlay::Overlay;
pub use page::{Answer, Page, Progress, Prompt, Value};
pub use window::{Window, WindowOptions};
