//! The part of a frame that the camera sees: the level, figures, shots and the rewind view's ghosts.

mod figures;
mod ghosts;
mod shots;
mod view;

use std::ops::Range;

use farshot_world::map::{Block, Map};
use farshot_world::pose::Figure;
use farshot_world::scene::Scene;
use glam::Vec2;

pub use self::ghosts::LEGEND;
pub use self::view::View;
use crate::drawing::{Drawing, Placement, Style};
use crate::level::{Level, Ramp};

pub struct World {
    /// For shadows and wrecks to land on.
    blocks: Vec<Block>,
    level: Range<u32>,
    sky: Range<u32>,
    ramp: Ramp,
}

impl World {
    pub fn new(map: &Map, level: &Level) -> Self {
        Self {
            blocks: map.blocks.clone(),
            level: level.blocks.clone(),
            sky: level.sky.clone(),
            ramp: level.ramp,
        }
    }

    /// `muzzle` is the tip of the player's own rifle, in pixels right of and below the centre.
    pub fn draw(&self, scene: &Scene, view: &View, muzzle: Option<Vec2>, drawing: &mut Drawing) {
        let camera = Placement::colour(view.to_clip);
        let (boards, players): (Vec<_>, Vec<_>) =
            scene.actors.iter().partition(|actor| actor.pose.figure == Figure::Board);
        for actor in players {
            figures::player(&mut drawing.surfaces, view, self.ramp, actor);
        }
        for wreck in &scene.wrecks {
            figures::wreck(&mut drawing.surfaces, view, self.ramp, wreck, &self.blocks);
        }
        drawing.draw(Style::Figure, 0..drawing.surfaces.len() as u32, camera, None);
        drawing.draw(Style::Level, self.level.clone(), camera, None);
        drawing.draw(Style::Sky, self.sky.clone(), camera, None);

        let boards =
            drawing.record(|out| boards.iter().for_each(|board| figures::board(out, view, &board.pose)));
        drawing.draw(Style::Solid, boards, camera, None);
        let effects = drawing.record(|out| {
            scene.actors.iter().for_each(|actor| figures::shadow(out, actor.pose.feet, &self.blocks));
            scene.shots.iter().for_each(|shot| shots::mark(out, view, shot));
            scene.shots.iter().for_each(|shot| shots::flight(out, view, shot, muzzle));
        });
        drawing.draw(Style::Effect, effects, camera, None);
        if let Some(ghosts) = scene.rewind.as_ref().and_then(|rewind| rewind.ghosts.as_ref()) {
            ghosts::draw(drawing, view, ghosts);
        }
    }
}
