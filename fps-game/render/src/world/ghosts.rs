//! The rewind view: outlines of one target at three moments, and the ray, all visible through everything.

use farshot_world::figure::{self, Part};
use farshot_world::scene::Ghosts;
use glam::Vec2;

use super::View;
use crate::drawing::{CLEAR, Colour, Drawing, Placement, Style, rgb};

const SHOWN: Colour = rgb(0, 214, 255);
const JUDGED: Colour = rgb(255, 140, 0);
const NOW: Colour = rgb(70, 235, 70);
const RAY: Colour = rgb(255, 245, 60);
pub const LEGEND: [(&str, Colour); 4] = [("shown", SHOWN), ("judged", JUDGED), ("now", NOW), ("ray", RAY)];

pub fn draw(drawing: &mut Drawing, view: &View, ghosts: &Ghosts) {
    // These depths are nearer than anything in the world.
    let at_depth = |step: u8| Placement::colour(view.flattened(0.9 + 0.01 * f32::from(step)));
    // Wider outlines go first, so that ghosts which coincide show as rings.
    let outlines = [(&ghosts.now, NOW, 3.4), (&ghosts.shown, SHOWN, 2.4), (&ghosts.judged, JUDGED, 1.3)];
    for ((pose, colour, weight), step) in outlines.into_iter().zip([0, 2, 4]) {
        // A clear copy of the figure, a little nearer, cuts the middle out of a swollen one.
        for (colour, weight, step) in [(CLEAR, 0.0, step + 1), (colour, weight, step)] {
            let swollen = |part: Part| Part { half: part.half + weight * view.dot_at(part.centre), ..part };
            let vertices = drawing.record(|out| {
                figure::parts(pose).for_each(|part| view.silhouette(out, swollen(part), colour))
            });
            drawing.draw(Style::Solid, vertices, at_depth(step), None);
        }
    }
    let ray = drawing.record(|out| {
        view.line(out, [(ghosts.origin, RAY), (ghosts.end, RAY)], 1.6);
        // From where it was fired the ray is a point, so a diamond marks its end.
        let corner = |towards: Vec2| (ghosts.end + view.across(towards * 4.5 * view.dot_at(ghosts.end)), RAY);
        for towards in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
            view.line(out, [corner(towards), corner(towards.perp())], 1.4);
        }
    });
    drawing.draw(Style::Effect, ray, at_depth(6), None);
}
