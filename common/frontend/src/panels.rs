//! Where the overlay, the notice, the console and the dialogs go, and when they need drawing again.
//!
//! Latency probes read the top-left corner and players the crosshair, so each panel that is up during
//! play is given room that avoids both, and is clipped to it.

use std::time::Duration;

use anyhow::Result;
use farshot_protocol::picture::Size;
use farshot_protocol::time::Time;

use crate::canvas::Area;
use crate::console::Console;
use crate::dialogs::Dialogs;
use crate::form::Form;
use crate::layer::{Colour, Layer};
use crate::overlay::Overlay;
use crate::text::{Cell, Typeface};

const NOTICE_TIME: Duration = Duration::from_secs(2);
/// The side of the latency patch, in pixels of the picture.
const PATCH: usize = 64;
/// Text is six pixels wide at 640×360, and grows with the picture.
const COLUMNS_ACROSS: usize = 106;
const COLUMNS_DOWN: usize = 60;

pub struct Panels {
    typeface: Typeface,
    /// Whether the overlay and notices, which would give a condition away, are withheld.
    locked: bool,
    pub dialogs: Dialogs,
    overlay: Option<Overlay>,
    /// Its text, and when it goes.
    notice: Option<(String, Time)>,
    console: Console,
    console_open: bool,
    layers: Vec<Layer>,
    /// The sizes of picture and window that `layers` were drawn for.
    drawn_for: Option<(Size, Size)>,
    changed: bool,
}

impl Panels {
    pub fn new(completions: Vec<String>, locked: bool) -> Result<Self> {
        Ok(Self {
            typeface: Typeface::load()?,
            locked,
            dialogs: Dialogs::new(locked),
            overlay: None,
            notice: None,
            console: Console::new(completions),
            console_open: false,
            layers: Vec::new(),
            drawn_for: None,
            changed: false,
        })
    }

    pub fn set_overlay(&mut self, overlay: Option<Overlay>) {
        let overlay = overlay.filter(|_| !self.locked);
        self.changed |= self.overlay != overlay && !self.dialogs.is_open();
        self.overlay = overlay;
    }

    pub fn notice(&mut self, now: Time, text: &str) {
        if !self.locked {
            self.notice = Some((text.replace(char::is_control, " "), now + NOTICE_TIME));
            self.changed = true;
        }
    }

    /// When something will change with no input.
    pub fn next_due(&self) -> Option<Time> {
        let notice_ends = self.notice.as_ref().map(|(_, end)| *end);
        notice_ends.into_iter().chain(self.dialogs.form().and_then(Form::next_due)).min()
    }

    pub fn show_console(&mut self, open: bool) {
        self.console_open = open;
        self.changed = true;
    }

    pub fn console(&mut self) -> &mut Console {
        self.changed |= self.console_open;
        &mut self.console
    }

    /// Draws what has changed, and says whether anything had. Call it between frames, so that no frame waits.
    pub fn refresh(&mut self, now: Time) -> bool {
        self.changed |= self.notice.take_if(|(_, end)| now >= *end).is_some();
        self.changed |= self.dialogs.advance(now);
        match self.drawn_for {
            Some((visible, window)) if self.changed => {
                self.draw(visible, window);
                true
            }
            _ => false,
        }
    }

    /// The panels as last refreshed, bottom first, for a picture of size `visible` scaled to fit `window`.
    pub fn layers(&mut self, visible: Size, window: Size) -> &[Layer] {
        if self.drawn_for != Some((visible, window)) {
            self.draw(visible, window);
        }
        &self.layers
    }

    fn draw(&mut self, visible: Size, window: Size) {
        (self.drawn_for, self.changed) = (Some((visible, window)), false);
        let picture = Area::fitting(visible, window);
        let Area { width, height, .. } = picture;
        let cell =
            Cell { width: (width / COLUMNS_ACROSS).min(height / COLUMNS_DOWN).max(Cell::SMALLEST.width) };
        let patch = (PATCH * width).div_ceil(visible.width.max(1) as usize) + 1;
        let room = |left: usize, top: usize, right: usize, bottom: usize| Area {
            x: picture.x + left.min(right),
            y: picture.y + top.min(bottom),
            width: right.saturating_sub(left),
            height: bottom.saturating_sub(top),
        };

        self.layers.clear();
        let mut console_end = width;
        if let Some(dialog) = self.dialogs.draw(&mut self.typeface, window) {
            self.layers.push(dialog);
        } else if let Some(overlay) = &self.overlay {
            // The game's own HUD has the top and the bottom.
            let (top, bottom) = ((height * 8).div_ceil(100), height * 85 / 100);
            let room = room(patch.max(width * 55 / 100), top, width.saturating_sub(cell.width), bottom);
            let layer = overlay.draw(&mut self.typeface, cell, room);
            console_end = (layer.area.x - picture.x).saturating_sub(cell.width);
            self.layers.push(layer);
        }
        if let Some((text, _)) = &self.notice {
            let room = room(0, patch.max(height * 3 / 4), width, height);
            self.layers.push(draw_notice(&mut self.typeface, cell, room, text));
        }
        if self.console_open {
            self.layers.push(self.console.draw(
                &mut self.typeface,
                cell,
                room(patch, 0, console_end, height * 45 / 100),
            ));
        }
    }
}

fn draw_notice(typeface: &mut Typeface, cell: Cell, room: Area, text: &str) -> Layer {
    let fitting = room.width / (text.chars().count() + 2);
    let cell = Cell { width: (cell.width * 4 / 3).min(fitting).max(Cell::SMALLEST.width) };
    let width = room.width.min(cell.width_of(text) + 2 * cell.width);
    let height = room.height.min(cell.height() + cell.width);
    let mut layer = Layer::panel(Area { x: room.x + (room.width - width) / 2, y: room.y, width, height });
    layer.write(typeface, cell, (cell.width, cell.width / 2), text, Colour::TEXT);
    layer
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::canvas::Canvas;

    const STREAM: Size = Size::new(640, 360);

    fn overlay(rows: usize, label: &str, time: Duration) -> Overlay {
        Overlay {
            title: label.into(),
            rows: vec![(label.into(), "100.0 ms".into()); rows],
            stages: vec![("stage", time); 7],
            frame_times: vec![time; 600],
            frame_period: time,
        }
    }

    #[test]
    fn no_panel_covers_the_patch_or_the_crosshair_whatever_it_holds() {
        let mut panels = Panels::new(Vec::new(), false).unwrap();
        let long = "wide ".repeat(200);
        panels.notice(Time::ZERO, &long);
        panels.show_console(true);
        panels.console().print(&long);
        let sizes = [STREAM, Size::new(1280, 720), Size::new(160, 90), Size::new(300, 700), Size::new(1, 1)];
        let overlays = [
            overlay(8, "mode", NOTICE_TIME),
            overlay(99, &long, Duration::MAX),
            overlay(0, "", Duration::ZERO),
        ];
        for overlay in overlays {
            panels.set_overlay(Some(overlay));
            for (visible, window) in
                sizes.into_iter().flat_map(|visible| sizes.map(|window| (visible, window)))
            {
                let picture = Area::fitting(visible, window);
                let patch = PATCH * picture.width / visible.width as usize;
                let centre = (picture.x + picture.width / 2, picture.y + picture.height / 2);
                for layer in panels.layers(visible, window) {
                    layer.blend_onto(&mut Canvas::default().resized(window));
                    let area = layer.area;
                    let empty = area.width * area.height == 0;
                    assert!(empty || area.x >= picture.x + patch || area.y >= picture.y + patch, "{area:?}");
                    assert!(
                        !(area.columns().contains(&centre.0) && area.rows().contains(&centre.1)),
                        "{area:?}"
                    );
                }
            }
        }
    }

    #[test]
    fn a_full_overlay_fits_at_full_size_between_the_games_own_hud() {
        let mut panels = Panels::new(Vec::new(), false).unwrap();
        panels.set_overlay(Some(overlay(8, "round trip", NOTICE_TIME)));
        let area = panels.layers(STREAM, STREAM)[0].area;
        assert_eq!(area, Area { x: 454, y: 29, width: 180, height: 270 });
    }

    #[test]
    fn a_notice_goes_after_two_seconds_and_nothing_is_drawn_twice() {
        let mut panels = Panels::new(Vec::new(), false).unwrap();
        panels.notice(Time::ZERO, "cloudRtt basic");
        assert_eq!(panels.layers(STREAM, STREAM).len(), 1);
        assert!(!panels.refresh(Time::ZERO + Duration::from_millis(1999)));
        assert!(panels.refresh(Time::ZERO + Duration::from_secs(2)));
        assert!(panels.layers(STREAM, STREAM).is_empty());
    }

    #[test]
    fn a_locked_window_shows_neither_overlay_nor_notice() {
        let mut panels = Panels::new(Vec::new(), true).unwrap();
        panels.set_overlay(Some(overlay(8, "round trip", NOTICE_TIME)));
        panels.notice(Time::ZERO, "cloudRtt basic");
        assert!(panels.layers(STREAM, STREAM).is_empty());
    }
}
