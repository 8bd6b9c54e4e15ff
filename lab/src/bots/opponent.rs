//! The bot that plays whichever game is on.

use farshot_frontend::Event;
use farshot_world::map::Map;

use super::Sight;
use super::hunter::Hunter;
use super::rampager::Rampager;

pub struct Opponent(Player);

enum Player {
    Deathmatch(Box<Hunter>),
    Rampage(Box<Rampager>),
}

impl Opponent {
    /// `map` is the game's.
    pub fn new(map: &Map, seed: u64) -> Self {
        Self(match map.rooms {
            None => Player::Deathmatch(Hunter::new(map, seed).into()),
            Some(_) => Player::Rampage(Rampager::new(seed).into()),
        })
    }

    pub fn is_hiding(&self) -> bool {
        matches!(&self.0, Player::Deathmatch(hunter) if hunter.is_hiding())
    }

    pub fn see(&mut self, sight: &Sight) -> Vec<Event> {
        match &mut self.0 {
            Player::Deathmatch(hunter) => hunter.see(sight),
            Player::Rampage(rampager) => rampager.see(sight),
        }
    }
}
