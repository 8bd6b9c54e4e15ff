//! The HUD's panels. They are opaque, which spares each a matte in the strip.

use std::time::Duration;

use farshot_world::scene::{HeldWeapon, Hud, Kill, ScoreRow};
use glam::vec2;

use super::painter::{CENTRE, LEFT, Painter, RIGHT};
use crate::drawing::{Colour, WHITE, rgb};
use crate::world::LEGEND;

pub const PANEL: Colour = rgb(20, 26, 32);
const TROUGH: Colour = rgb(52, 62, 72);
const MUTED: Colour = rgb(164, 178, 188);
pub const OWN: Colour = rgb(22, 104, 178);
pub const RIVAL: Colour = rgb(186, 70, 18);
pub const GOOD: Colour = rgb(104, 220, 140);
const AMBER: Colour = rgb(255, 196, 64);
const DANGER: Colour = rgb(255, 96, 40);
const SCOREBOARD_ROWS: usize = 6;
pub const FEED_ROWS: usize = 3;
const FEED_SHOWN: Duration = Duration::from_secs(4);

pub fn score(painter: &mut Painter, hud: &Hud) {
    let width = painter.size().x;
    painter.background(PANEL);
    painter.fill([-4.0, -4.0, 32.0, 24.0], OWN);
    painter.fill([width - 32.0, -4.0, width + 4.0, 24.0], RIVAL);
    for (kills, x) in [(hud.kills, 16.0), (hud.rival_kills, width - 16.0)] {
        painter.text(&kills.min(999).to_string(), vec2(x, 15.5), CENTRE, 15.0, WHITE);
    }
    clock(painter, hud, width / 2.0);
}

pub fn clock(painter: &mut Painter, hud: &Hud, centre: f32) {
    let (clock, colour) = match hud.time_left.map(|left| left.as_millis().div_ceil(1000).min(99 * 60 + 59)) {
        Some(left) => (format!("{}:{:02}", left / 60, left % 60), if left <= 10 { AMBER } else { WHITE }),
        None => ("-:--".into(), MUTED),
    };
    painter.text(&clock, vec2(centre, 15.5), CENTRE, 15.0, colour);
}

pub fn health(painter: &mut Painter, hud: &Hud) {
    let colour = match hud.health {
        0..=25 => DANGER,
        26..=50 => AMBER,
        _ => GOOD,
    };
    painter.background(PANEL);
    painter.fill([6.0, 8.0, 18.0, 12.0], colour);
    painter.fill([10.0, 4.0, 14.0, 16.0], colour);
    painter.text(&hud.health.to_string(), vec2(49.0, 15.5), RIGHT, 15.0, WHITE);
    bar(painter, [54.0, 6.0, 110.0, 14.0], f32::from(hud.health) / 100.0, colour);
}

pub fn ammunition(painter: &mut Painter, hud: &Hud, weapon: &HeldWeapon) {
    painter.background(PANEL);
    for x in [6.0, 11.0, 16.0] {
        painter.fill([x, 7.0, x + 3.0, 16.0], AMBER);
        painter.fill([x + 1.0, 4.0, x + 2.0, 7.0], AMBER);
    }
    match (weapon.reloading, hud.ammunition) {
        (Some(progress), _) => bar(painter, [24.0, 6.0, 70.0, 14.0], progress, AMBER),
        (None, Some((rounds, clip))) => {
            let colour = if rounds <= clip / 5 { DANGER } else { WHITE };
            painter.text(&rounds.to_string(), vec2(47.0, 15.5), RIGHT, 15.0, colour);
            painter.text(&format!("/{clip}"), vec2(49.0, 15.5), LEFT, 11.0, MUTED);
        }
        (None, None) => painter.text("∞", vec2(46.0, 17.0), CENTRE, 22.0, WHITE),
    }
}

pub fn bar(painter: &mut Painter, [left, top, right, bottom]: [f32; 4], share: f32, colour: Colour) {
    painter.fill([left, top, right, bottom], TROUGH);
    painter.fill([left, top, left + (right - left) * share.clamp(0.0, 1.0), bottom], colour);
}

pub fn banner(painter: &mut Painter, text: &str) {
    let width = painter.size().x;
    painter.background(PANEL);
    painter.fill([-4.0, -4.0, 4.0, 24.0], AMBER);
    painter.fill([width - 4.0, -4.0, width + 4.0, 24.0], AMBER);
    let columns = |size| painter.columns(width - 12.0, size);
    let size =
        [14.0, 12.0, 10.0].into_iter().find(|&size| text.chars().count() <= columns(size)).unwrap_or(9.0);
    painter.text(&shortened(text, columns(size)), vec2(width / 2.0, 10.0 + size * 0.35), CENTRE, size, WHITE);
}

pub fn rewind(painter: &mut Painter, caption: &str) {
    let width = painter.size().x;
    painter.background(PANEL);
    for ((label, colour), x) in LEGEND.into_iter().zip([10.0, 74.0, 144.0, 194.0]) {
        painter.fill([x, 2.0, x + 8.0, 10.0], colour);
        painter.text(label, vec2(x + 12.0, 10.0), LEFT, 11.0, WHITE);
    }
    let columns = painter.columns(width - 8.0, 11.0);
    let (first, second) = two_lines(caption, columns);
    let baseline = if second.is_empty() { 27.0 } else { 22.0 };
    for (line, baseline) in [(first, baseline), (second, 33.0)] {
        painter.text(&shortened(line, columns), vec2(width / 2.0, baseline), CENTRE, 11.0, WHITE);
    }
}

/// The kills that the feed shows, newest first.
pub fn recent_kills(hud: &Hud) -> impl Iterator<Item = &Kill> {
    hud.kill_feed.iter().rev().filter(|kill| kill.age < FEED_SHOWN).take(FEED_ROWS)
}

pub fn kill_feed(painter: &mut Painter, hud: &Hud) {
    let rows = recent_kills(hud).count();
    if rows == 0 {
        return;
    }
    painter.background(PANEL);
    let (width, height) = (painter.size().x, painter.size().y / rows as f32);
    let (middle, columns) = (width / 2.0, painter.columns(width / 2.0 - 10.0, 10.0));
    for (row, kill) in recent_kills(hud).enumerate() {
        let top = height * row as f32;
        if kill.own {
            painter.fill([0.0, top, width, top + height], OWN);
        }
        let baseline = top + height / 2.0 + 3.5;
        painter.text(&shortened(&kill.killer, columns), vec2(middle - 8.0, baseline), RIGHT, 10.0, WHITE);
        painter.text("►", vec2(middle, baseline), CENTRE, 10.0, AMBER);
        painter.text(&shortened(&kill.victim, columns), vec2(middle + 8.0, baseline), LEFT, 10.0, WHITE);
    }
}

pub fn scoreboard(painter: &mut Painter, rows: &[ScoreRow]) {
    if rows.is_empty() {
        return;
    }
    let width = painter.size().x;
    let line = |painter: &mut Painter, baseline, cells: [&str; 6], colour| {
        let name = shortened(cells[1], painter.columns(112.0, 12.0));
        painter.text(&name, vec2(28.0, baseline), LEFT, 12.0, colour);
        for (cell, right) in [(0, 20.0), (2, 180.0), (3, 232.0), (4, 282.0), (5, 324.0)] {
            painter.text(cells[cell], vec2(right, baseline), RIGHT, 12.0, colour);
        }
    };
    painter.background(PANEL);
    painter.fill([-4.0, -4.0, width + 4.0, 20.0], TROUGH);
    let tally = if rows[0].points.is_some() { "Points" } else { "Deaths" };
    line(painter, 14.0, ["#", "Player", "Kills", tally, "Shots", "Hits"], WHITE);
    // The player's own row takes the last place if it would not otherwise fit.
    let own_is_below = rows.iter().skip(SCOREBOARD_ROWS).any(|row| row.own);
    let leaders = SCOREBOARD_ROWS - usize::from(own_is_below);
    let shown = rows.iter().enumerate().filter(|(rank, row)| *rank < leaders || row.own);
    for (place, (rank, row)) in shown.take(SCOREBOARD_ROWS).enumerate() {
        let top = 21.0 + 17.0 * place as f32;
        if row.own {
            painter.fill([-4.0, top, width + 4.0, top + 17.0], OWN);
        }
        let [rank, kills, deaths, shots, hits] =
            [rank as u32 + 1, row.kills, row.deaths, row.shots, row.hits].map(|number| number.to_string());
        let tally = row.points.map_or(deaths, |points| points.to_string());
        line(painter, top + 13.0, [&rank, &row.name, &kills, &tally, &shots, &hits], WHITE);
    }
}

fn shortened(text: &str, columns: usize) -> String {
    match text.chars().nth(columns) {
        Some(_) => text.chars().take(columns.saturating_sub(1)).chain(['…']).collect(),
        None => text.into(),
    }
}

/// Breaks a text that is too long for one line, after a comma if it can and otherwise between words.
fn two_lines(text: &str, columns: usize) -> (&str, &str) {
    let Some((limit, _)) = text.char_indices().nth(columns) else { return (text, "") };
    let rest_fits = |at: &usize| text[*at..].trim_start().chars().count() <= columns;
    let after_comma = text[..limit].rfind(',').map(|comma| comma + 1).filter(rest_fits);
    let (first, second) = text.split_at(after_comma.or(text[..limit].rfind(' ')).unwrap_or(limit));
    (first, second.trim_start())
}
