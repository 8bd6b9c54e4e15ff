//! A bot at a local client, with no window and no renderer.

use farshot_fps_game::Game;
use farshot_frontend::Event;
use farshot_protocol::controls::Controls;
use farshot_protocol::frame::Playable;
use farshot_protocol::input::{ClientId, Turn};
use farshot_protocol::resolution;
use farshot_protocol::time::Time;

use super::{Feel, Sight};

pub(crate) struct LocalHands(Controls);

impl Default for LocalHands {
    fn default() -> Self {
        Self(Controls::new(ClientId(1)))
    }
}

impl LocalHands {
    /// Shows `pilot` the game's current frame, and gives the game its answer.
    pub fn play(&mut self, now: Time, game: &mut Game, pilot: &mut dyn FnMut(&Sight) -> Vec<Event>) {
        if let Some((scene, stamp)) = game.frame() {
            self.0.presented(now, stamp, Turn::default());
            let feel =
                Feel { now, unseen: Turn::default(), look: stamp.look, round_trip: Default::default() };
            for event in pilot(&Sight {
                feel,
                scene: &scene,
                aim: scene.camera.aim,
                size: resolution::BASE,
                stream: None,
            }) {
                event.apply(now, &mut self.0, game.settings());
            }
        }
        game.input(now, self.0.take_local(now));
    }
}
