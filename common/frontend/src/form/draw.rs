//! How a page looks: progress at the top, then one column with the title, the text, the field and the buttons.

use glam::vec2;

use super::scale::Scale;
use super::{Field, Form, LONGEST_TEXT, Stage};
use crate::layer::Colour;
use crate::line::Line;
use crate::page::Prompt;
use crate::sheet::{BUTTON_HEIGHT, Rect, Sheet, Spot, Style};

/// About eighty letters, past which lines are hard to follow.
const COLUMN: f32 = 560.0;
const HEADER: f32 = 36.0;
const GAP: f32 = 14.0;
const PADDING: f32 = 10.0;
/// A scale with more steps than 0 to 10 has is a slider.
const MOST_BUTTONS: usize = 11;
const TEXT_ROWS: usize = 3;
/// Far brighter than the page, so that the change does not rest on seeing green.
const SIGNAL: Colour = Colour(0xff3d_e88a);

impl Form {
    pub fn background(&self) -> Colour {
        if self.trial().is_some_and(|reaction| reaction.is_signalled()) { SIGNAL } else { Colour::PAGE }
    }

    pub fn draw(&mut self, sheet: &mut Sheet) {
        let whole = sheet.whole;
        if let Some(reaction) = self.trial() {
            let (headline, count) = reaction.words();
            let colour = if reaction.is_signalled() { Colour::PAGE } else { Colour::TEXT };
            sheet.write(whole, headline, Style { size: 30.0, colour, align: 0.5, ..Style::TITLE });
            return sheet.write(
                Rect { y: 36.0, ..whole },
                &count,
                Style { colour, align: 0.5, ..Style::BODY },
            );
        }
        if self.page.prompt == Prompt::Blank {
            return;
        }
        let column = Rect::around(whole.centre(), COLUMN, whole.height);
        if let Some(progress) = &self.page.progress {
            sheet.write(Rect { y: 8.0, height: 18.0, ..column }, &progress.label, Style::NOTE);
            let bar = Rect::new(column.right() - 160.0, 15.0, 160.0, 4.0);
            sheet.fill(bar, Colour::HOVERED);
            sheet.fill(Rect { width: bar.width * progress.fraction.clamp(0.0, 1.0), ..bar }, Colour::ACCENT);
        }

        // Drawing it with everything clipped away measures it.
        sheet.clip = 0.0..0.0;
        let (height, focus) = self.draw_body(sheet, Rect { y: 0.0, ..column });
        let room = whole.height - HEADER - BUTTON_HEIGHT - 2.0 * GAP;
        let view = Rect { y: HEADER + (room - height).max(0.0) / 2.0, height: height.min(room), ..column };
        let scroll = &mut self.scroll;
        (scroll.most, scroll.view) = (height - view.height, view.height);
        if std::mem::take(&mut scroll.follow) {
            // As near the end as keeps the focus in view, so that every choice shows if they all fit.
            scroll.offset = focus.y;
        }
        scroll.offset = scroll.offset.clamp(0.0, scroll.most);
        sheet.clip = view.y..view.bottom();
        self.draw_body(sheet, Rect { y: view.y - self.scroll.offset, ..view });
        sheet.clip = 0.0..whole.height;

        if self.scroll.most > 0.0 {
            sheet.spot(Spot::Scrollbar, Rect { x: view.right() + 6.0, width: 20.0, ..view });
            let track = Rect { x: view.right() + 14.0, width: 4.0, ..view };
            let length = (view.height * view.height / height).max(GAP);
            let y = view.y + (view.height - length) * self.scroll.offset / self.scroll.most;
            sheet.fill(track, Colour::RAISED);
            sheet.fill(Rect { y, height: length, ..track }, Colour::MUTED);
        }
        self.draw_footer(sheet, Rect { y: view.bottom() + GAP, height: BUTTON_HEIGHT, ..column });
    }

    /// Returns its height, and the part of it that is being answered.
    fn draw_body(&self, sheet: &mut Sheet, top: Rect) -> (f32, Rect) {
        let align = if self.page.prompt == Prompt::Message { 0.5 } else { 0.0 };
        let mut rest = top;
        for (text, style) in [(&self.page.title, Style::TITLE), (&self.page.text, Style::BODY)] {
            rest.y += sheet.paragraphs(rest, text, style.aligned(align));
            rest.y += if text.is_empty() { 0.0 } else { PADDING };
        }
        let mut focus = None;
        rest.height = match (&self.field, &self.page.prompt) {
            (Field::Choice { chosen, .. }, Prompt::Choice(labels)) => {
                let rows = draw_choices(sheet, rest, labels, *chosen);
                focus = rows.get(chosen.unwrap_or(0)).copied();
                rows.last().map_or(0.0, |last| last.bottom() - rest.y)
            }
            (Field::Scale(scale), Prompt::Scale { anchors, .. }) => draw_scale(sheet, rest, scale, anchors),
            (Field::Typed(line), Prompt::Text { .. }) => draw_line(sheet, rest, line, TEXT_ROWS),
            (Field::Typed(line), _) => draw_line(sheet, Rect { width: 180.0, ..rest }, line, 1),
            _ => -PADDING,
        };
        ((rest.bottom() - top.y).max(0.0), focus.unwrap_or(rest))
    }

    fn draw_footer(&self, sheet: &mut Sheet, mut footer: Rect) {
        let waiting = self.page.prompt == Prompt::Message;
        if self.page.withdraw {
            let link = Rect { width: 96.0, ..footer };
            let link = if waiting { Rect::around(footer.centre(), link.width, link.height) } else { link };
            let colour = if sheet.spot(Spot::Withdraw, link) { Colour::TEXT } else { Colour::MUTED };
            sheet.write(link, "Withdraw (Esc)", Style::NOTE.coloured(colour));
        }
        if waiting {
            return;
        }
        let starts = matches!(self.field, Field::Reaction(_));
        let ready = self.stage == Stage::Listening && (starts || self.value().is_some());
        let button = Rect { x: footer.right() - 110.0, width: 110.0, ..footer };
        sheet.button(Spot::Confirm, button, if starts { "Start" } else { "Continue" }, ready);
        footer.width -= button.width + GAP;
        let colour = if self.refused { Colour::ALARM } else { Colour::MUTED };
        sheet.write(footer, &self.hint(), Style::NOTE.coloured(colour).aligned(1.0));
    }

    fn hint(&self) -> String {
        match (&self.page.prompt, &self.field) {
            _ if self.scroll.offset < self.scroll.most && !self.refused => "Scroll down for more".into(),
            (Prompt::Choice(_), _) => "Choose one, then press Enter".into(),
            (Prompt::Scale { .. }, _) => "Click, type or use the arrows, then press Enter".into(),
            (Prompt::Number { min, max, whole }, _) => {
                format!("Type a {}number from {min} to {max}", if *whole { "whole " } else { "" })
            }
            (Prompt::Text { .. }, _) if self.refused => "Type an answer first".into(),
            (Prompt::Text { longest, .. }, Field::Typed(line)) => {
                format!("{} of {} characters", line.characters.len(), LONGEST_TEXT.min(*longest))
            }
            (Prompt::Reaction { .. }, _) => "Click or press Space when the screen turns green".into(),
            _ => "Press Enter".into(),
        }
    }
}

/// Returns where each went.
fn draw_choices(sheet: &mut Sheet, top: Rect, labels: &[String], chosen: Option<usize>) -> Vec<Rect> {
    const MARGIN: f32 = 4.0;
    let mut y = top.y;
    let draw = |(index, label): (usize, &String)| {
        let room = Rect::new(top.x + 34.0, y + MARGIN, top.width - 34.0 - PADDING, Style::BODY.line_height());
        // The face goes over this first writing, which finds its height.
        let height = sheet.paragraphs(room, label, Style::BODY).max(room.height);
        let row = Rect { y, height: height + 2.0 * MARGIN, ..top };
        let bold = chosen == Some(index);
        let colour = sheet.face(Spot::Item(index), row, bold);
        sheet.paragraphs(room, label, Style { colour, bold, ..Style::BODY });
        if index < 9 {
            let style = Style::NOTE.aligned(0.5).coloured(if bold { colour } else { Colour::MUTED });
            sheet.write(Rect { x: top.x, width: 34.0, ..room }, &(index + 1).to_string(), style);
        }
        y = row.bottom() + MARGIN;
        row
    };
    labels.iter().enumerate().map(draw).collect()
}

/// Returns its height.
fn draw_scale(sheet: &mut Sheet, top: Rect, scale: &Scale, anchors: &[(f64, String)]) -> f32 {
    let count = scale.labels.len();
    let along = |index: usize| index as f32 / scale.last().max(1) as f32;
    let anchors: Vec<_> =
        anchors.iter().filter_map(|(value, text)| Some((scale.find(*value)?, text))).collect();
    let track = if count <= MOST_BUTTONS {
        let pitch = (top.width + 6.0) / count as f32;
        for (index, label) in scale.labels.iter().enumerate() {
            let rect = Rect::new(top.x + index as f32 * pitch, top.y + 4.0, pitch - 6.0, 44.0);
            sheet.button(Spot::Item(index), rect, label, scale.chosen == Some(index));
        }
        Rect::new(top.x + (pitch - 6.0) / 2.0, top.y + 54.0, top.width - pitch + 6.0, 0.0)
    } else {
        let slider = Rect { y: top.y + 28.0, height: 32.0, ..top }.inset(36.0, 0.0);
        let track = sheet.slider(0, slider, scale.chosen.map(along));
        let at = |index: usize, y: f32| vec2(track.x + along(index) * track.width, y);
        for index in anchors.iter().map(|(index, _)| *index).chain([0, scale.last()]) {
            sheet.fill(Rect::around(at(index, slider.bottom() - 2.0), 2.0, 6.0), Colour::TRACK);
        }
        let mut numbered: Vec<_> = anchors.iter().map(|(index, _)| *index).chain([0, scale.last()]).collect();
        numbered.sort_unstable();
        numbered.dedup();
        for index in numbered {
            let room = Rect::around(at(index, slider.bottom() + 12.0), 0.0, 20.0);
            sheet.write(room, &scale.labels[index], Style::BODY.aligned(0.5));
        }
        if let Some(index) = scale.chosen {
            let room = Rect::around(at(index, top.y + 16.0), 0.0, 30.0);
            sheet.write(room, &scale.labels[index], Style::TITLE.aligned(0.5).coloured(Colour::ACCENT));
        }
        Rect { y: slider.bottom() + 24.0, ..track }
    };

    let mut bottom = track.y;
    for &(index, text) in &anchors {
        let x = track.x + along(index) * track.width;
        let others = anchors.iter().filter(|(other, _)| *other != index);
        let gaps = others.map(|(other, _)| (along(*other) - along(index)).abs() * track.width);
        // It may reach a little past the column, where the window always has a margin.
        let to_edge = (x - top.x).min(top.right() - x) + GAP;
        let width = gaps.fold(2.0 * to_edge, f32::min) - 6.0;
        let room = Rect::new(x - width / 2.0, track.y, width, 0.0);
        bottom = bottom.max(track.y + sheet.paragraphs(room, text, Style::NOTE.aligned(0.5)));
    }
    bottom - top.y
}

/// Draws a box of `shown` rows, which follow the cursor, and returns its height.
fn draw_line(sheet: &mut Sheet, top: Rect, line: &Line, shown: usize) -> f32 {
    let style = Style::BODY;
    let frame = Rect { height: shown as f32 * style.line_height() + 1.5 * PADDING, ..top };
    sheet.fill(frame, Colour::TRACK);
    sheet.round(frame.inset(1.0, 1.0), 5.0, Colour::RAISED);
    let mut room = Rect { height: style.line_height(), ..frame.inset(PADDING, 0.75 * PADDING) };
    let rows = sheet.wrap(&line.characters, room.width, style);
    let cursor_row = rows.iter().rposition(|row| row.start <= line.cursor).unwrap_or(0);
    for (index, row) in rows.into_iter().enumerate().skip((cursor_row + 1).saturating_sub(shown)).take(shown)
    {
        if index == cursor_row {
            let x = room.x + sheet.width_of(line.characters[row.start..line.cursor].iter().copied(), style);
            sheet.fill(Rect { x, width: 1.5, ..room }.inset(0.0, 2.0), Colour::ACCENT);
        }
        sheet.write(room, &String::from_iter(&line.characters[row]), style);
        room.y += room.height;
    }
    frame.height
}
