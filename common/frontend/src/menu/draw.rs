//! How the menu looks: a card over the dimmed picture, with the settings on the left and the keys on the right.

use glam::vec2;

use super::{Dial, Menu, RESUME, ROWS, Row};
use crate::layer::Colour;
use crate::sheet::{BUTTON_HEIGHT, Rect, Sheet, Spot, Style};

const SETTINGS_WIDTH: f32 = 366.0;
const ROW_HEIGHT: f32 = 29.0;
const LABEL: Style = Style { size: 14.0, ..Style::BODY };

const GAME_KEYS: &[(&str, &str)] = &[
    ("W A S D", "Move"),
    ("Click", "Fire"),
    ("Space", "Jump"),
    ("Shift", "Sprint"),
    ("R", "Reload"),
    ("Tab", "Scores"),
    ("V", "Rewind view"),
    ("F1", "Overlay"),
    ("F2", "Next cloudRtt"),
    ("F3 or `", "Console"),
    ("F11", "Full screen"),
    ("F12", "Screenshot"),
    ("Esc", "This menu"),
];
const FOREIGN_KEYS: &[(&str, &str)] = &[
    ("Ctrl+Alt+O", "Overlay"),
    ("Ctrl+Alt+C", "Console"),
    ("Ctrl+Alt+F", "Full screen"),
    ("Ctrl+Alt+P", "Screenshot"),
    ("Ctrl+Alt+M", "This menu"),
    ("Any other", "The program's"),
];

impl Menu {
    pub fn draw(&self, sheet: &mut Sheet) {
        let card = Rect::around(sheet.whole.centre(), 608.0, 332.0);
        sheet.round(card, 10.0, Colour::PAGE);
        let inside = card.inset(14.0, 14.0);
        let heading = Rect { x: inside.x + 8.0, height: 26.0, ..inside };
        sheet.write(heading, "Farshot", Style::TITLE);

        let mut line = Rect::new(inside.x, inside.y + 36.0, SETTINGS_WIDTH, ROW_HEIGHT);
        let buttons =
            Rect { y: inside.bottom() - BUTTON_HEIGHT, height: BUTTON_HEIGHT, ..line }.inset(8.0, 0.0);
        for (index, row) in ROWS.iter().enumerate() {
            if index < RESUME && (sheet.spot(Spot::Item(index), line) || index == self.row) {
                sheet.fill(line, if index == self.row { Colour::HOVERED } else { Colour::RAISED });
            }
            match row {
                Row::Dial(dial) => self.draw_dial(sheet, line.inset(8.0, 0.0), index, dial),
                Row::Switch(label, name) => draw_switch(sheet, line.inset(8.0, 0.0), label, self.is_on(name)),
                Row::Resume | Row::Quit => {
                    let (label, x) =
                        if index == RESUME { ("Resume", 0.0) } else { ("Quit", buttons.width - 110.0) };
                    let button = Rect { x: buttons.x + x, width: 110.0, ..buttons };
                    sheet.button(Spot::Item(index), button, label, index == self.row);
                }
            }
            line.y += ROW_HEIGHT;
        }
        let (note, colour) = match &self.complaint {
            Some(complaint) => (complaint.rsplit(": ").next().unwrap_or(complaint), Colour::ALARM),
            None if self.foreign => ("The program has its own mouse and view settings", Colour::MUTED),
            None => ("Drag, use the arrows, or type a number and press Enter", Colour::MUTED),
        };
        sheet.write(Rect { y: buttons.y - BUTTON_HEIGHT, ..buttons }, note, Style::NOTE.coloured(colour));

        let left = line.right() + 14.0;
        sheet.fill(Rect { x: left, width: 1.0, ..inside }, Colour::HOVERED);
        let mut line = Rect::new(left + 18.0, inside.y + 40.0, inside.right() - left - 24.0, 20.0);
        sheet.write(Rect { x: line.x, ..heading }, "Keys", Style { bold: true, ..Style::BODY });
        for (keys, meaning) in if self.foreign { FOREIGN_KEYS } else { GAME_KEYS } {
            sheet.write(line, keys, Style::NOTE.coloured(Colour::ACCENT));
            sheet.write(line, meaning, Style::NOTE.aligned(1.0));
            line.y += line.height;
        }
    }

    fn draw_dial(&self, sheet: &mut Sheet, line: Rect, index: usize, dial: &Dial) {
        let reading = self.reading(dial);
        sheet.write(line, dial.label, LABEL);
        let along = ((reading - dial.least) / (dial.most - dial.least)).clamp(0.0, 1.0);
        sheet.slider(index, Rect::new(line.x + 92.0, line.y + 3.0, 156.0, 23.0), Some(along as f32));
        let (number, colour) = match self.typed.trimmed() {
            typed if index == self.row && !typed.is_empty() => (typed, Colour::ACCENT),
            _ => (format!("{reading:.*}", dial.decimals), Colour::TEXT),
        };
        sheet.write(line, &format!("{number}{}", dial.unit), LABEL.aligned(1.0).coloured(colour));
    }
}

fn draw_switch(sheet: &mut Sheet, line: Rect, label: &str, on: bool) {
    sheet.write(line, label, LABEL);
    sheet.write(line, if on { "on" } else { "off" }, LABEL.aligned(1.0));
    let centre = vec2(line.x + 119.0, line.centre().y);
    sheet.round(Rect::around(centre, 32.0, 16.0), 8.0, if on { Colour::ACCENT } else { Colour::TRACK });
    let knob = centre + vec2(if on { 8.0 } else { -8.0 }, 0.0);
    sheet.round(Rect::around(knob, 12.0, 12.0), 6.0, if on { Colour::PAGE } else { Colour::TEXT });
}
