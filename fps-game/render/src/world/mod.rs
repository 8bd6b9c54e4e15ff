//! The part of a frame that the camera sees: the level, figures, shots and the rewind view's ghosts.

mod figures;
mod ghosts;
mod shots;
mod view;

use farshot_world::map::{Block, Map};
use farshot_world::pose::Figure;
use farshot_world::scene::Scene;
use glam::Vec2;

pub use self::ghosts::LEGEND;
pub use self::view::View;
use crate::drawing::{Drawing, Placement, Style};
use crate::level::Level;

pub struct World {
    /// For shadows and wrecks to land on.
    blocks: Vec<Block>,
    level: Level,
}

impl World {
    pub fn new(map: &Map, level: Level) -> Self {
        Self { blocks: map.blocks.clone(), level }
    }

    /// `muzzle` is the tip of the player's own rifle, in pixels right of and below the centre.
    pub fn draw(&self, scene: &Scene, view: &View, muzzle: Option<Vec2>, drawing: &mut Drawing) {
        let camera = Placement::colour(view.to_clip);
        let (boards, players): (Vec<_>, Vec<_>) =
            scene.actors.iter().partition(|actor| actor.pose.figure == Figure::Board);
        for actor in players {
            figures::player(&mut drawing.surfaces, view, actor);
        }
        for wreck in &scene.wrecks {
            figures::wreck(&mut drawing.surfaces, view, wreck, &self.blocks);
        }
        // Nearest first, so that few pixels are shaded twice.
        let mut start = 0;
        let level = &self.level;
        for (style, quads) in
            [(Style::Tiled, &level.blocks), (Style::Ground, &level.ground), (Style::Sky, &level.sky)]
        {
            view.push_visible(&mut drawing.surfaces, quads);
            let end = drawing.surfaces.len() as u32;
            drawing.draw(style, start..end, camera, None);
            start = end;
        }

        let effects = drawing.record(|out| {
            scene.actors.iter().for_each(|actor| figures::shadow(out, actor.pose.feet, &self.blocks));
            scene.shots.iter().for_each(|shot| shots::mark(out, view, shot));
            scene.shots.iter().for_each(|shot| shots::flight(out, view, shot, muzzle));
        });
        drawing.draw(Style::Effect, effects, camera, None);
        // Bots aim by the board's pixels, so it covers even the effects that are in front of it.
        let boards =
            drawing.record(|out| boards.iter().for_each(|board| figures::board(out, view, &board.pose)));
        drawing.draw(Style::Solid, boards, camera, None);
        if let Some(ghosts) = scene.rewind.as_ref().and_then(|rewind| rewind.ghosts.as_ref()) {
            ghosts::draw(drawing, view, ghosts);
        }
    }
}
