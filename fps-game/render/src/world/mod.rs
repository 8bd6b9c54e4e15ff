//! The part of a frame that the camera sees: the level, figures, shots, items and the rewind view's ghosts.

mod figures;
mod ghosts;
mod items;
mod rooms;
mod shots;
mod view;

use farshot_protocol::variables::Perspective;
use farshot_world::figure::{self, REACH};
use farshot_world::map::{Block, Map, PlacedRoom};
use farshot_world::pose::{BODY_HEIGHT, Figure};
use farshot_world::scene::{Actor, Scene};
use glam::{Vec2, Vec3, Vec3Swizzles};

pub use self::ghosts::LEGEND;
pub use self::items::power_up_colour;
use self::rooms::Sight;
pub use self::view::View;
use self::view::{Batch, Span};
use crate::drawing::{BLACK, Colour, Drawing, Placement, Style, rgb};
use crate::level::Level;

/// What the overhead camera sees beyond the walls.
const VOID: Colour = rgb(34, 44, 54);

pub struct World {
    /// For shadows and wrecks to land on.
    blocks: Vec<Block>,
    level: Level,
}

impl World {
    pub fn new(map: &Map, level: Level) -> Self {
        Self { blocks: map.blocks.clone(), level }
    }

    /// `muzzle` is the tip of the rifle in the overlay, in pixels right of and below the centre.
    pub fn draw(&self, scene: &Scene, view: &View, muzzle: Option<Vec2>, drawing: &mut Drawing) {
        let camera = Placement::colour(view.to_clip);
        let sight = Sight::new(&scene.rooms, view);
        let own = scene.own;
        let in_view =
            |actor: &&Actor| sight.shows(view, actor.pose.feet + Vec3::Y * BODY_HEIGHT / 2.0, REACH);
        let actors: Vec<_> = own.iter().chain(&scene.actors).filter(in_view).collect();
        let (boards, bodies): (Vec<&Actor>, Vec<_>) =
            actors.iter().partition(|actor| actor.pose.figure == Figure::Board);

        // Nearest first, so that few pixels are shaded twice.
        let things = drawing.record_surfaces(|out| {
            bodies.iter().for_each(|actor| figures::body(out, view, actor));
            for wreck in &scene.wrecks {
                figures::wreck(out, view, wreck, self.ground_under(scene, wreck.actor.pose.feet));
            }
            scene.pickups.iter().for_each(|pickup| items::pickup(out, view, pickup));
        });
        drawing.draw(Style::Tiled, things, camera, None);
        self.draw_level(scene, view, &sight, drawing);
        if let Some(own) = own.filter(|_| scene.camera.perspective == Perspective::Overhead) {
            figures::through_walls(drawing, view, &own);
        }

        let effects = drawing.record(|out| {
            for feet in actors.iter().map(|actor| actor.pose.feet) {
                figures::shadow(out, feet, self.ground_under(scene, feet));
            }
            scene.pickups.iter().for_each(|pickup| items::pickup_glow(out, pickup));
            scene.shots.iter().for_each(|shot| shots::mark(out, view, shot));
            scene.aim_line.iter().for_each(|line| items::aim_line(out, view, *line, scene.hud.on_target));
            let muzzle = match (own, muzzle) {
                (Some(own), _) => Some(shots::Muzzle::World(figure::muzzle(&own.pose))),
                (None, pixels) => pixels.map(shots::Muzzle::Overlay),
            };
            scene.shots.iter().for_each(|shot| shots::flight(out, view, shot, muzzle));
            if let Some((own, held)) = own.zip(scene.weapon) {
                shots::own_flash(out, view, &own, &held);
            }
            scene.wrecks.iter().for_each(|wreck| shots::blast(out, view, wreck));
            scene.projectiles.iter().for_each(|bolt| items::projectile(out, view, bolt));
        });
        drawing.draw(Style::Effect, effects, camera, None);
        // Bots aim by the board's pixels, so it covers even the effects that are in front of it.
        let boards =
            drawing.record(|out| boards.iter().for_each(|board| figures::board(out, view, &board.pose)));
        drawing.draw(Style::Opaque, boards, camera, None);
        if let Some(ghosts) = scene.rewind.as_ref().and_then(|rewind| rewind.ghosts.as_ref()) {
            ghosts::draw(drawing, view, ghosts);
        }
    }

    fn draw_level(&self, scene: &Scene, view: &View, sight: &Sight, drawing: &mut Drawing) {
        let level = &self.level;
        let [mut blocks, mut ground, mut sky] = std::array::from_fn(|_| Batch::default());
        level.map.blocks.iter().for_each(|quad| blocks.offer(view, quad, Vec3::ZERO, Span::WHOLE));
        level.map.ground.iter().for_each(|quad| ground.offer(view, quad, Vec3::ZERO, Span::WHOLE));
        sight.gather(level, view, &mut blocks, &mut ground);
        let overhead = scene.camera.perspective == Perspective::Overhead;
        drawing.background = if overhead { VOID } else { BLACK };
        if !overhead {
            // Rooms go on for ever, so there the sky comes along.
            let centre = if self.blocks.is_empty() { view.eye.with_y(0.0) } else { Vec3::ZERO };
            let haze = level.sky.haze.iter().filter(|_| !sight.is_enclosed);
            level.sky.dome.iter().chain(haze).for_each(|quad| sky.offer(view, quad, centre, Span::WHOLE));
        }
        for (style, batch) in [(Style::Tiled, blocks), (Style::Ground, ground), (Style::Sky, sky)] {
            let vertices = drawing.record_surfaces(|out| batch.push_nearest_first(out));
            drawing.draw(style, vertices, Placement::colour(view.to_clip), None);
        }
    }

    /// The highest block beneath `feet`.
    fn ground_under(&self, scene: &Scene, feet: Vec3) -> Option<Block> {
        let is_over = |min: Vec2, max: Vec2| feet.xz().cmpge(min).all() && feet.xz().cmple(max).all();
        let rooms = scene.rooms.iter().filter(|room| is_over(room.bounds().0, room.bounds().1));
        (self.blocks.iter().copied().chain(rooms.flat_map(PlacedRoom::blocks)))
            .filter(|block| is_over(block.min.xz(), block.max.xz()) && block.max.y < feet.y + 0.1)
            .max_by(|one, other| one.max.y.total_cmp(&other.max.y))
    }
}
