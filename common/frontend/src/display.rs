//! An open window: draws each picture with the panels over it, and can draw the last one again.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use farshot_protocol::picture::Size;
use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::event_loop::ActiveEventLoop;
use winit::monitor::MonitorHandle;
use winit::window::{Fullscreen, Window};

use crate::canvas::{Area, Canvas, Target};
use crate::compose::Composition;
use crate::output::Output;
use crate::panels::Panels;

pub struct Display {
    /// `None` only between dropping one and opening the next: a window takes one at a time.
    output: Option<Output>,
    pub window: Arc<Window>,
    /// The window's size, kept because asking X11 for it costs a round trip.
    size: Size,
    visible: Size,
    full_screen: bool,
    /// The last picture, without panels.
    picture: Canvas,
    /// Set when the last picture went straight to the output. `picture` then holds only these areas of it,
    /// which panels cover in the output.
    only_areas: Option<Vec<Area>>,
}

fn physical(size: Size) -> PhysicalSize<u32> {
    PhysicalSize::new(size.width, size.height)
}

pub fn refresh_period(monitor: &MonitorHandle) -> Option<Duration> {
    Duration::from_secs(1000).checked_div(monitor.refresh_rate_millihertz()?)
}

impl Display {
    pub fn open(event_loop: &ActiveEventLoop, title: &str, visible: Size, vsync: bool) -> Result<Self> {
        let attributes = Window::default_attributes().with_title(title).with_inner_size(physical(visible));
        let window = Arc::new(event_loop.create_window(attributes).context("Cannot open a window")?);
        let output = Some(Output::open(&window, vsync)?);
        let (picture, only_areas, full_screen) = Default::default();
        let mut display = Self { output, window, size: visible, visible, full_screen, picture, only_areas };
        display.forget_picture();
        display.resized(display.window.inner_size());
        Ok(display)
    }

    /// Whether it was shown just as it was created. A window manager would have framed, moved or tiled it.
    pub fn is_unmanaged(&self) -> bool {
        !self.full_screen
            && self.window.inner_position().is_ok_and(|position| position == PhysicalPosition::new(0, 0))
            && self.window.inner_size() == physical(self.visible)
    }

    pub fn resized(&mut self, size: PhysicalSize<u32>) {
        // A minimised window reports no size on some systems.
        if size.width > 0 && size.height > 0 {
            self.size = Size::new(size.width, size.height);
        }
    }

    fn request_size(&mut self, size: PhysicalSize<u32>) {
        if let Some(granted) = self.window.request_inner_size(size) {
            self.resized(granted);
        }
    }

    pub fn set_full_screen(&mut self, on: bool, managed: bool) {
        if std::mem::replace(&mut self.full_screen, on) == on {
            return;
        }
        if managed {
            self.window.set_fullscreen(on.then_some(Fullscreen::Borderless(None)));
        } else if let Some(screen) = self.window.current_monitor().map(|monitor| monitor.size()) {
            self.request_size(if on { screen } else { physical(self.visible) });
        }
    }

    /// Leaves black in place of the last picture.
    pub fn forget_picture(&mut self) {
        self.only_areas = None;
        self.picture.resized(self.visible).data.fill(0);
    }

    /// If the new mode cannot be had, the old one stays.
    pub fn set_vsync(&mut self, on: bool) -> Result<()> {
        self.recover_picture()?;
        self.output = None;
        let (output, outcome) = match Output::open(&self.window, on) {
            Ok(output) => (output, Ok(())),
            Err(error) => (Output::open(&self.window, !on)?, Err(error)),
        };
        self.output = Some(output);
        outcome
    }

    pub fn present(&mut self, composition: &Composition, visible: Size, panels: &mut Panels) -> Result<()> {
        if std::mem::replace(&mut self.visible, visible) != visible && !self.full_screen {
            self.request_size(physical(visible));
        }
        let mut picture = self.picture.resized(visible);
        let direct =
            self.output.as_mut().filter(|output| self.size == visible && output.keeps_frames(visible));
        let Some(output) = direct else {
            composition.draw(&mut picture);
            self.only_areas = None;
            return self.redraw(panels);
        };
        let layers = panels.layers(visible, visible);
        let areas = self.only_areas.get_or_insert_default();
        areas.clear();
        areas.extend(layers.iter().map(|layer| layer.area));
        output.present(visible, |target| {
            composition.draw(target);
            areas.iter().for_each(|&area| picture.copy_area(target, area));
            layers.iter().for_each(|layer| layer.blend_onto(target));
        })
    }

    /// Shows the last picture again, under the panels as they are now.
    pub fn redraw(&mut self, panels: &mut Panels) -> Result<()> {
        self.recover_picture()?;
        let output = self.output.as_mut().context("The window cannot be drawn in")?;
        output.present(self.size, |target| paint(&self.picture, panels, target))
    }

    /// What the window shows.
    pub fn screenshot(&mut self, panels: &mut Panels) -> Result<Canvas> {
        self.recover_picture()?;
        let mut screenshot = Canvas::default();
        paint(&self.picture, panels, &mut screenshot.resized(self.size));
        Ok(screenshot)
    }

    /// Makes `picture` whole. Doing so only on demand saves every ordinary frame a second copy.
    fn recover_picture(&mut self) -> Result<()> {
        let Some((areas, output)) = self.only_areas.take().zip(self.output.as_mut()) else { return Ok(()) };
        let mut picture = self.picture.resized(self.visible);
        output.last_frame(|frame| {
            areas.iter().for_each(|&area| frame.copy_area(&mut picture, area));
            picture.data.copy_from_slice(frame.data);
        })
    }
}

fn paint(picture: &Canvas, panels: &mut Panels, target: &mut Target) {
    picture.scale_onto(target);
    for layer in panels.layers(picture.size(), target.size) {
        layer.blend_onto(target);
    }
}
