//! From a scene to a picture.

use farshot_protocol::picture::{Aim, Layout, Pixels};
use farshot_world::map::Map;
use farshot_world::pose::{Figure, Pose};
use farshot_world::scene::{Actor, Camera, HeldWeapon, Scene};
use fontdue::{Font, FontSettings};
use glam::Vec3;

use crate::drawing::Drawing;
use crate::gpu::Gpu;
use crate::level;
use crate::overlay::{Arrangement, Glyphs};
use crate::world::{View, World};
use crate::{AdapterInfo, Error, Framing};

/// A picture, borrowed from the device's read-back buffer until the next one is rendered.
pub struct Frame<'a> {
    pub pixels: Pixels<'a>,
    pub layout: Layout,
}

pub struct Renderer {
    gpu: Gpu,
    world: World,
    glyphs: Glyphs,
    arrangement: Arrangement,
    drawing: Drawing,
}

impl Renderer {
    /// Uses a GPU if there is one, and then also smooths edges and distant textures. All shaders are compiled before this returns.
    pub fn new(map: &Map) -> Result<Self, Error> {
        Self::with_samples(map, |adapter| if adapter.is_software { 1 } else { 4 })
    }

    pub(crate) fn with_samples(map: &Map, samples: fn(&AdapterInfo) -> u32) -> Result<Self, Error> {
        let font = Font::from_bytes(epaint_default_fonts::HACK_REGULAR, FontSettings::default())
            .expect("the embedded font is valid");
        let (level, images) = level::build(map, &font);
        let framing = Framing { visible: Framing::SMALLEST, warp_margin: None };
        let mut renderer = Self {
            gpu: Gpu::new(&images, samples)?,
            world: World::new(map, level),
            glyphs: Glyphs::new(font),
            arrangement: Arrangement::new(framing),
            drawing: Drawing::default(),
        };
        renderer.render(&rehearsal(), framing)?;
        Ok(renderer)
    }

    pub fn adapter(&self) -> &AdapterInfo {
        &self.gpu.adapter
    }

    /// Draws `scene` and waits for its pixels.
    pub fn render(&mut self, scene: &Scene, framing: Framing) -> Result<Frame<'_>, Error> {
        if framing != self.arrangement.framing {
            self.arrangement = Arrangement::new(framing.checked()?);
        }
        let view = View::new(&scene.camera, framing);
        self.drawing.clear();
        self.world.draw(scene, &view, self.arrangement.muzzle(scene), &mut self.drawing);
        let sprites = self.arrangement.draw(scene, view.focal, &mut self.glyphs, &mut self.drawing);
        for glyph in self.glyphs.finish_frame() {
            self.gpu.add_glyph(&glyph);
        }
        Ok(Frame {
            pixels: self.gpu.draw(&self.drawing, self.arrangement.picture, framing.world())?,
            layout: Layout { visible: framing.visible, margin: framing.margin(), focal: view.focal, sprites },
        })
    }
}

/// A scene that uses every pipeline. A software driver compiles each when it first draws with it, which would
/// otherwise stall a frame in the middle of a match.
fn rehearsal() -> Scene {
    let aim = Aim::default();
    let pose = Pose { figure: Figure::Player, feet: Vec3::NEG_Z * 8.0, aim, stride: 0.0, pace: 0.0 };
    Scene {
        actors: vec![Actor::new(pose, 0)],
        weapon: Some(HeldWeapon { since_fired: None, reloading: None, stride: 0.0, pace: 0.0 }),
        ..Scene::new(Camera::first_person(Vec3::new(0.0, 1.5, -4.0), aim, 2.0))
    }
}
