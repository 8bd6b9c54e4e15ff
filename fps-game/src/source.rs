//! A joined game with its renderer and mixer: the frames that the streamer sends or the local client shows.

use farshot_protocol::frame::{Drawn, FrameSource, FrameStamp, Playable, Stamped};
use farshot_protocol::picture::{Image, Size};
use farshot_protocol::resolution;
use farshot_protocol::time::Time;
use farshot_render::{AdapterInfo, Framing, Renderer};
use farshot_sound::Mixer;
use farshot_world::scene::Scene;

use crate::game::Game;
use crate::joined::{GameError, Joined};

pub struct GameSource {
    joined: Joined,
    renderer: Renderer,
    visible: Size,
    mixer: Mixer,
    due: Time,
}

impl GameSource {
    pub fn new(joined: Joined) -> Result<Self, GameError> {
        Ok(Self {
            renderer: Renderer::new(joined.game.map())?,
            joined,
            visible: resolution::BASE,
            mixer: Mixer::default(),
            due: Time::ZERO,
        })
    }

    pub fn game(&self) -> &Game {
        &self.joined.game
    }

    pub fn adapter(&self) -> &AdapterInfo {
        self.renderer.adapter()
    }

    /// What would be drawn now, and how.
    pub fn frame(&mut self) -> Option<(Scene, Framing, FrameStamp)> {
        let (scene, stamp) = self.joined.game.frame()?;
        let margin = self.joined.game.settings().variables().warp_margin_pixels(self.visible);
        Some((
            scene,
            Framing { visible: self.visible, warp_margin: stamp.late_warp.then_some(margin) },
            stamp,
        ))
    }
}

impl FrameSource for GameSource {
    type Error = GameError;

    fn playable(&mut self) -> &mut dyn Playable {
        &mut self.joined.game
    }

    fn advance(&mut self, due: Time) -> Result<(), GameError> {
        self.joined.advance(due)?;
        self.due = due;
        // Timing the machine again would freeze the match, so `auto` set in mid-play keeps the size in use.
        let settings = self.joined.game.settings();
        match settings.variables().resolution {
            Some(size) => self.visible = size,
            None => settings.pin("resolution", self.visible.to_string()),
        }
        Ok(())
    }

    fn sound(&mut self) -> &[i16] {
        let variables = self.joined.game.settings().variables();
        let (wanted, music, period) = (variables.sound, variables.music, variables.frame_period());
        match wanted.then(|| self.joined.game.frame()).flatten() {
            Some((scene, _)) => self.mixer.mix(scene, self.due, period, music),
            None => &[],
        }
    }

    fn draw(&mut self) -> Result<Option<Drawn<'_>>, GameError> {
        let Some((scene, framing, stamp)) = self.frame() else { return Ok(None) };
        let frame = self.renderer.render(&scene, framing)?;
        Ok(Some(Drawn { pixels: frame.pixels, layout: frame.layout, stamp }))
    }

    fn draw_for_encoder(&mut self) -> Result<Option<Stamped<Image<'_>>>, GameError> {
        let Some((scene, framing, stamp)) = self.frame() else { return Ok(None) };
        let frame = self.renderer.render_for_encoder(&scene, framing)?;
        Ok(Some(Stamped { pixels: frame.pixels, layout: frame.layout, stamp }))
    }
}
