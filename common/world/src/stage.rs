//! What is solid at one tick: the map, or the rooms that a rampage has standing.

use std::collections::BTreeMap;
use std::sync::Arc;

use farshot_protocol::level::{LevelState, RoomState};
use farshot_protocol::snapshot::to_metres;

use crate::map::{Map, PlacedRoom, Rooms};
use crate::terrain::Terrain;

/// Each snapshot is kept with its stage, so a shot meets the walls that its picture showed.
pub struct Stage {
    pub rooms: Vec<PlacedRoom>,
    pub terrain: Terrain,
    states: BTreeMap<u32, RoomState>,
}

impl Stage {
    pub fn new(map: &Map) -> Arc<Self> {
        Arc::new(Self { rooms: Vec::new(), terrain: Terrain::new(map), states: BTreeMap::new() })
    }

    /// The stage of `level`, which is this one unless a room has changed.
    pub fn following(self: &Arc<Self>, map: &Map, level: Option<&LevelState>) -> Arc<Self> {
        let Some((templates, level)) =
            map.rooms.as_ref().zip(level.filter(|level| level.rooms != self.states))
        else {
            return self.clone();
        };
        let rooms: Vec<_> =
            level.rooms.iter().filter_map(|(id, state)| place(templates, *id, state)).collect();
        let terrain = Terrain::of(rooms.iter().flat_map(PlacedRoom::blocks));
        Arc::new(Self { rooms, terrain, states: level.rooms.clone() })
    }
}

/// `None` if there is no such template.
pub fn place(rooms: &Rooms, id: u32, state: &RoomState) -> Option<PlacedRoom> {
    Some(PlacedRoom {
        id,
        template: rooms.templates.get(usize::from(state.template))?.clone(),
        origin: to_metres(state.origin),
        quarter_turns: state.quarter_turns % 4,
        open: state.open,
    })
}

/// Whether `point` is over the floor of `room`, and more than `margin` from the outer faces of its walls.
pub fn is_within(room: &PlacedRoom, point: glam::Vec3, margin: f32) -> bool {
    let ((min, max), point) = (room.bounds(), glam::Vec2::new(point.x, point.z));
    point.cmpge(min + margin).all() && point.cmple(max - margin).all()
}
