//! The rules that the server and the game share, so that prediction and authority cannot drift apart.
//!
//! A [`map`] becomes [`terrain`], through which [`movement`] steps a body once per command. The [`weapon`]
//! turns trigger samples into rounds. The [`timeline`] of snapshots gives each body's [`pose`] at any world
//! time; its [`figure`] is both what a [`scene`] draws and what a [`ballistics`] ray hits. The
//! [`perspective`] places the camera and the start of that ray, and the [`stage`] holds a rampage's rooms.

pub mod ballistics;
pub mod figure;
pub mod map;
pub mod movement;
pub mod perspective;
pub mod pose;
pub mod scene;
pub mod stage;
pub mod terrain;
pub mod timeline;
pub mod weapon;

use farshot_protocol::messages::Scenario;

use crate::map::{Map, MapError, MapFile, Rooms};

pub const FULL_HEALTH: u8 = 100;
/// Metres from the duel's shooter to its target.
pub const DUEL_DISTANCE: f32 = 10.0;

/// The map and the weapon of a scenario. A map with rooms is a rampage's.
pub fn equipment(scenario: &Scenario) -> Result<(Map, &'static weapon::Weapon), MapError> {
    let rampage = |rooms| (Map::backdrop(&rooms), &weapon::BLASTER);
    Ok(match scenario {
        Scenario::Deathmatch => (Map::arena(), &weapon::RIFLE),
        Scenario::Rampage => rampage(Rooms::standard()),
        Scenario::Duel(_) => (Map::range(), &weapon::RANGE_RIFLE),
        Scenario::Edited(contents) => match MapFile::parse("The server's map", contents)? {
            MapFile::Map(map) => (map, &weapon::RIFLE),
            MapFile::Rooms(rooms) => rampage(rooms),
        },
    })
}
