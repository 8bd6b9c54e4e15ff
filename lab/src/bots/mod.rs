//! Players that are programs. Each sees only what has been presented to it, and answers with the events
//! that a mouse and keyboard would make.

mod hand;
mod hunter;
mod limbs;
mod local;
mod navigation;
mod opponent;
mod rampager;
mod shooter;
mod sighting;

use std::time::Duration;

use farshot_protocol::input::{Look, Turn};
use farshot_protocol::picture::{Aim, Size};
use farshot_protocol::time::Time;
use farshot_thin_client::{Peer, Shown, ThinClient};
use farshot_world::scene::Scene;

pub(crate) use local::LocalHands;
pub use opponent::Opponent;
pub use shooter::{Shooter, ShooterKind, Technique};
pub use sighting::Sighting;

/// What a player knows at the moment of a picture, besides the picture.
#[derive(Clone, Copy, Debug)]
pub struct Feel {
    pub now: Time,
    /// Their own mouse motion that the picture does not show yet.
    pub unseen: Turn,
    pub look: Look,
    /// The tc-cs round trip, as the overlay gives it.
    pub round_trip: Duration,
}

impl Feel {
    pub fn of<P>(shown: &Shown, client: &ThinClient<P>) -> Self {
        let round_trip = client.rtt(Peer::Host).unwrap_or_default();
        Self { now: shown.at, unseen: shown.unseen, look: shown.look, round_trip }
    }
}

/// A presented picture that was never drawn: the scene that it would have been drawn from.
pub struct Sight<'a> {
    pub feel: Feel,
    pub scene: &'a Scene,
    /// The scene's own aim, plus any late warp.
    pub aim: Aim,
    pub size: Size,
    /// `None` for a local player.
    pub stream: Option<(&'a Shown, &'a ThinClient<Scene>)>,
}
