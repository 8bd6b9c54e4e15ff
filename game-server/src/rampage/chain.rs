//! The endless chain of rooms, which follows from the templates and a seed alone.

use std::collections::VecDeque;

use farshot_protocol::level::RoomState;
use farshot_protocol::snapshot::to_millimetres;
use farshot_world::map::{Doorway, PlacedRoom, Rooms};
use farshot_world::stage;
use glam::Vec2;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

/// A room overlaps none of this many before it: those that stand, and those that a late picture may still show.
const REMEMBERED: usize = 6;
/// Rooms laid out ahead of need, so that a dead end is backed out of before anyone sees it.
const PLANNED: usize = 4;
/// Rooms tried in one place before the one before it is given up.
const TRIES: usize = 12;
/// Metres from the origin beyond which the chain turns back, since positions lose precision far out.
const ROAMING: f32 = 200.0;
/// Metres of overlap that are only the rounding of two walls that touch.
const TOUCHING: f32 = 0.01;

#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub state: RoomState,
    /// The bits of the doorways that lead to the room before and to the next.
    pub entry: u8,
    pub exit: u8,
    way_out: Doorway,
    bounds: (Vec2, Vec2),
}

/// It ends only if the templates leave no way on.
pub(crate) struct Chain {
    rooms: Rooms,
    random: Pcg64,
    /// The last rooms given out, and then those that are planned.
    links: VecDeque<Link>,
    given: usize,
}

impl Iterator for Chain {
    type Item = Link;

    fn next(&mut self) -> Option<Link> {
        let plan = self.links.clone();
        let replanned = (self.given..=plan.len()).rev().any(|kept| {
            self.links.truncate(kept);
            self.extend()
        });
        if !replanned {
            self.links = plan;
        }
        let link = *self.links.get(self.given)?;
        if self.given == REMEMBERED {
            self.links.pop_front();
        } else {
            self.given += 1;
        }
        Some(link)
    }
}

impl Chain {
    pub fn new(rooms: Rooms, seed: u64) -> Self {
        Self { rooms, random: Pcg64::seed_from_u64(seed), links: VecDeque::new(), given: 0 }
    }

    pub fn held(&self) -> usize {
        self.links.len()
    }

    /// Fills the plan, or leaves it as it was.
    fn extend(&mut self) -> bool {
        self.links.len() == self.given + PLANNED
            || (0..TRIES).any(|attempt| {
                let choosy = attempt < TRIES / 2;
                let link = self.draw().filter(|link| self.fits(link) && (!choosy || self.pleases(link)));
                link.is_some_and(|link| {
                    self.links.push_back(link);
                    self.extend() || self.links.pop_back().is_none()
                })
            })
    }

    /// A random room, turned and moved to meet the last one's way out.
    fn draw(&mut self) -> Option<Link> {
        let template = self.random.random_range(0..self.rooms.templates.len());
        let doorways = self.rooms.templates[template].doorways.len();
        let entry = self.random.random_range(0..doorways);
        let exit = (entry + self.random.random_range(1..doorways)) % doorways;
        let place = |state: &RoomState| stage::place(&self.rooms, 0, state);
        let doorway = |room: &PlacedRoom, index| room.doorways().nth(index);

        let mut state = RoomState { template: template as u8, ..RoomState::default() };
        if let Some(Link { way_out, .. }) = self.links.back() {
            state = (0..4).find_map(|quarter_turns| {
                let turned = RoomState { quarter_turns, ..state };
                let way_in =
                    doorway(&place(&turned)?, entry).filter(|way_in| way_in.outward == -way_out.outward)?;
                Some(RoomState { origin: to_millimetres(way_out.centre - way_in.centre), ..turned })
            })?;
        }
        let room = place(&state)?;
        Some(Link {
            state,
            entry: 1 << entry,
            exit: 1 << exit,
            way_out: doorway(&room, exit)?,
            bounds: room.bounds(),
        })
    }

    fn fits(&self, link: &Link) -> bool {
        let (min, max) = link.bounds;
        let shared = |other: &Link| (max.min(other.bounds.1) - min.max(other.bounds.0)).min_element();
        self.links.iter().rev().take(REMEMBERED).all(|other| shared(other) <= TOUCHING)
    }

    fn pleases(&self, link: &Link) -> bool {
        let repeats = self.links.back().is_some_and(|last| last.state.template == link.state.template);
        !repeats && link.way_out.centre.dot(link.way_out.outward) < ROAMING
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rooms_meet_at_their_doorways_without_overlap_and_stay_near_the_origin() {
        let rooms = Rooms::standard();
        for seed in 0..20 {
            let links: Vec<_> = Chain::new(rooms.clone(), seed).take(2000).collect();
            assert_eq!(links.len(), 2000, "seed {seed}");
            let placed: Vec<_> =
                links.iter().map(|link| stage::place(&rooms, 0, &link.state).unwrap()).collect();
            for (links, placed) in links.windows(5).zip(placed.windows(5)) {
                let doorway = |room: &PlacedRoom, bit: u8| room.doorways().nth(bit.ilog2() as usize).unwrap();
                let (out, into) = (doorway(&placed[0], links[0].exit), doorway(&placed[1], links[1].entry));
                assert!(out.centre.distance(into.centre) < 0.002 && out.outward == -into.outward);
                let (min, max) = placed[0].bounds();
                for (other_min, other_max) in placed[1..].iter().map(PlacedRoom::bounds) {
                    assert!((other_min + 0.01).cmpgt(max).any() || (min + 0.01).cmpgt(other_max).any());
                }
                assert!(placed[0].origin.length() < 1000.0, "seed {seed}: {}", placed[0].origin);
            }
        }
    }

    #[test]
    fn the_seed_decides_the_rooms() {
        let rooms =
            |seed| Chain::new(Rooms::standard(), seed).take(9).map(|link| link.state).collect::<Vec<_>>();
        assert_eq!(rooms(1), rooms(1));
        assert_ne!(rooms(1), rooms(2));
    }
}
