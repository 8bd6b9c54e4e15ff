//! Rampage's panels: points, their latest change, and the power-ups.

use std::time::Duration;

use farshot_world::scene::{Hud, PowerUp, RampageHud};
use glam::vec2;

use super::painter::{CENTRE, LEFT, Painter};
use super::panels::{GOOD, OWN, PANEL, RIVAL, bar, clock};
use crate::drawing::WHITE;
use crate::world::power_up_colour;

const CHANGE_SHOWN: Duration = Duration::from_millis(1200);

pub fn points(painter: &mut Painter, hud: &Hud, rampage: &RampageHud) {
    painter.background(PANEL);
    painter.fill([-4.0, -4.0, 64.0, 24.0], OWN);
    let points = rampage.points.clamp(-99_999, 999_999);
    painter.text(&points.to_string(), vec2(32.0, 15.5), CENTRE, 15.0, WHITE);
    clock(painter, hud, 90.0);
}

pub fn change(painter: &mut Painter, rampage: &RampageHud) {
    let Some((change, _)) = rampage.change.filter(|(change, age)| *change != 0 && *age < CHANGE_SHOWN) else {
        return;
    };
    let (paper, ink) = if change > 0 { (GOOD, PANEL) } else { (RIVAL, WHITE) };
    painter.background(paper);
    let text = format!("{:+}", change.clamp(-9999, 9999));
    painter.text(&text, vec2(painter.size().x / 2.0, 15.0), CENTRE, 14.0, ink);
}

pub fn power_ups(painter: &mut Painter, rampage: &RampageHud) {
    if rampage.power_ups.is_empty() {
        return;
    }
    painter.background(PANEL);
    let height = painter.size().y / rampage.power_ups.len() as f32;
    for (row, active) in rampage.power_ups.iter().enumerate() {
        let (middle, colour) = (height * (row as f32 + 0.5), power_up_colour(active.kind));
        let name = match active.kind {
            PowerUp::Speed => "SPEED",
            PowerUp::Damage => "DAMAGE",
        };
        painter.text(name, vec2(5.0, middle + 3.5), LEFT, 10.0, colour);
        bar(
            painter,
            [48.0, middle - 3.0, 110.0, middle + 3.0],
            active.left.div_duration_f32(active.total),
            colour,
        );
    }
}
