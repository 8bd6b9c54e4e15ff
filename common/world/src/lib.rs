//! The rules that the server and the game share, so that prediction and authority cannot drift apart.
//!
//! A [`map`] becomes [`terrain`], through which [`movement`] steps a body once per command. The [`weapon`]
//! turns trigger samples into rounds. The [`timeline`] of snapshots gives each body's [`pose`] at any world
//! time; its [`figure`] is both what a [`scene`] draws and what a [`ballistics`] ray hits.

pub mod ballistics;
pub mod figure;
pub mod map;
pub mod movement;
pub mod pose;
pub mod scene;
pub mod terrain;
pub mod timeline;
pub mod weapon;

use farshot_protocol::messages::Scenario;

pub const FULL_HEALTH: u8 = 100;
/// Metres from the duel's shooter to its target.
pub const DUEL_DISTANCE: f32 = 10.0;

/// The map and the weapon of a scenario.
pub fn equipment(scenario: Scenario) -> (map::Map, &'static weapon::Weapon) {
    match scenario {
        Scenario::Deathmatch => (map::Map::arena(), &weapon::RIFLE),
        Scenario::Duel(_) => (map::Map::range(), &weapon::RANGE_RIFLE),
    }
}
