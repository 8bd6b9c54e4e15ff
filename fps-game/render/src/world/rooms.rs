//! Rampage's rooms, and the part of the picture in which each can be seen.
//!
//! A software rasteriser pays for hidden triangles too. Below the tops of the walls, one room shows in
//! another only through doorways, so whatever lies outside their span in the picture is left out.

use farshot_world::map::{DOORWAY_WIDTH, Doorway, PlacedRoom, WALL_HEIGHT};
use glam::{Vec3, Vec3Swizzles};

use super::View;
use super::view::{Batch, Span};
use crate::drawing::Quad;
use crate::level::Level;

pub struct Sight<'a> {
    rooms: &'a [PlacedRoom],
    /// One for each room.
    spans: Vec<Span>,
    /// Whether floors and walls hide all that is below the horizon.
    pub is_enclosed: bool,
}

impl<'a> Sight<'a> {
    pub fn new(rooms: &'a [PlacedRoom], view: &View) -> Self {
        let home = rooms.iter().position(|room| holds(room, view.eye, 0.0));
        let Some(home) = home.filter(|_| view.eye.y < WALL_HEIGHT) else {
            return Self { rooms, spans: vec![Span::WHOLE; rooms.len()], is_enclosed: false };
        };
        let mut sight = Self { rooms, spans: vec![Span::NONE; rooms.len()], is_enclosed: true };
        sight.look(view, home, Span::WHOLE);
        sight
    }

    /// Each step leads away from the eye, so the recursion ends.
    fn look(&mut self, view: &View, index: usize, span: Span) {
        self.spans[index] = self.spans[index].joined(span);
        let (rooms, room) = (self.rooms, &self.rooms[index]);
        for (_, doorway) in room.doorways().enumerate().filter(|(number, _)| room.is_open(*number)) {
            let through = span.within(view.span(&corners(doorway)));
            let beyond =
                rooms.iter().position(|next| holds(next, doorway.centre + doorway.outward * 0.1, 0.0));
            self.is_enclosed &= beyond.is_some();
            if let Some(beyond) = beyond
                && doorway.outward.dot(doorway.centre - view.eye) >= 0.0
                && self.spans[beyond].joined(through) != self.spans[beyond]
            {
                self.look(view, beyond, through);
            }
        }
    }

    /// Whether anything within `reach` of `point` may be in view.
    pub fn shows(&self, view: &View, point: Vec3, reach: f32) -> bool {
        let mut near =
            self.rooms.iter().zip(&self.spans).filter(|(room, _)| holds(room, point, reach)).peekable();
        if near.peek().is_none() || point.y + reach > WALL_HEIGHT {
            return view.shows(point, reach, Span::WHOLE);
        }
        near.any(|(_, span)| view.shows(point, reach, *span))
    }

    pub fn gather<'b>(&self, level: &'b Level, view: &View, blocks: &mut Batch<'b>, ground: &mut Batch<'b>) {
        for (room, &span) in self.rooms.iter().zip(&self.spans) {
            let Some(baked) = level.room(room) else { continue };
            let plugs = baked.plugs.iter().enumerate().filter(|(doorway, _)| !room.is_open(*doorway));
            for mesh in plugs.map(|(_, plug)| plug).chain([&baked.mesh]) {
                for quad in &mesh.blocks {
                    blocks.offer(
                        view,
                        quad,
                        room.origin,
                        if rises_above_the_walls(quad) { Span::WHOLE } else { span },
                    );
                }
                mesh.ground.iter().for_each(|quad| ground.offer(view, quad, room.origin, span));
            }
        }
    }
}

fn holds(room: &PlacedRoom, point: Vec3, reach: f32) -> bool {
    let (min, max) = room.bounds();
    point.xz().cmpge(min - reach).all() && point.xz().cmple(max + reach).all()
}

fn corners(doorway: Doorway) -> [Vec3; 4] {
    let (half, up) = (doorway.outward.cross(Vec3::Y) * DOORWAY_WIDTH / 2.0, Vec3::Y * WALL_HEIGHT);
    [-half, half, half + up, up - half].map(|offset| doorway.centre + offset)
}

/// A quad's first corner is one of its highest.
fn rises_above_the_walls(quad: &Quad) -> bool {
    quad[0].position.y > WALL_HEIGHT
}
