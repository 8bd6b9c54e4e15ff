//! From a scene to a picture.

use farshot_protocol::picture::{Aim, Image, Layout, Nv12, Pixels};
use farshot_world::map::{Map, PlacedRoom};
use farshot_world::pose::{Figure, Pose};
use farshot_world::scene::{Actor, Camera, HeldWeapon, Scene};
use fontdue::{Font, FontSettings};
use glam::Vec3;

use crate::drawing::Drawing;
use crate::gpu::{Finish, Gpu, QUALITIES, Read, ReadBack};
use crate::level;
use crate::overlay::{Arrangement, Glyphs};
use crate::world::{View, World};
use crate::{AdapterInfo, Error, Framing};

/// A picture, borrowed from the device's read-back buffer until the next one is rendered.
pub struct Frame<P> {
    pub pixels: P,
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
        for (textures, pixel_filter) in QUALITIES.into_iter().zip([2, 1, 1]) {
            renderer.render(&Scene { textures, pixel_filter, ..rehearsal(map) }, framing)?;
        }
        Ok(renderer)
    }

    pub fn adapter(&self) -> &AdapterInfo {
        &self.gpu.adapter
    }

    /// Draws `scene` and waits for its pixels.
    pub fn render(&mut self, scene: &Scene, framing: Framing) -> Result<Frame<Pixels<'_>>, Error> {
        self.draw(scene, framing, ReadBack::bgrx)
    }

    /// As NV12 from a GPU. A software device would convert more slowly than the encoder's own code does.
    pub fn render_for_encoder(&mut self, scene: &Scene, framing: Framing) -> Result<Frame<Image<'_>>, Error> {
        if self.adapter().is_software {
            self.draw(scene, framing, |picture, encoder| picture.bgrx(encoder).map(Image::Bgrx))
        } else {
            self.draw(scene, framing, |picture, encoder| picture.nv12(encoder).map(Image::Nv12))
        }
    }

    /// As [`Self::render`], converting on the device.
    pub fn render_nv12(&mut self, scene: &Scene, framing: Framing) -> Result<Frame<Nv12<'_>>, Error> {
        self.draw(scene, framing, ReadBack::nv12)
    }

    fn draw<'a, P>(
        &'a mut self,
        scene: &Scene,
        framing: Framing,
        read: Read<'a, P>,
    ) -> Result<Frame<P>, Error> {
        if framing != self.arrangement.framing {
            self.arrangement = Arrangement::new(framing.checked()?);
        }
        let block = scene.pixel_filter.clamp(1, Framing::SMALLEST.height);
        let view = View::new(&scene.camera, framing, block);
        self.drawing.clear();
        self.world.draw(scene, &view, self.arrangement.muzzle(scene), &mut self.drawing);
        let sprites = self.arrangement.draw(scene, view.focal, &mut self.glyphs, &mut self.drawing);
        for glyph in self.glyphs.finish_frame() {
            self.gpu.add_glyph(&glyph);
        }
        let finish = Finish {
            picture: self.arrangement.picture,
            world: framing.world(),
            textures: scene.textures,
            block,
        };
        Ok(Frame {
            pixels: self.gpu.draw(&self.drawing, finish, read)?,
            layout: Layout { visible: framing.visible, margin: framing.margin(), focal: view.focal, sprites },
        })
    }
}

/// A scene that uses every pipeline. A software driver compiles each when it first draws with it, which would
/// otherwise stall a frame in the middle of a match.
fn rehearsal(map: &Map) -> Scene {
    let aim = Aim::default();
    let pose = |figure, x| Pose { figure, feet: Vec3::new(x, 0.0, -8.0), aim, stride: 0.0, pace: 0.0 };
    let template = map.rooms.as_ref().map(|rooms| rooms.templates[0].clone());
    let room = template.map(|template| PlacedRoom {
        id: 0,
        template,
        origin: Vec3::ZERO,
        quarter_turns: 0,
        open: 0,
    });
    Scene {
        rooms: room.into_iter().collect(),
        actors: vec![Actor::new(pose(Figure::Player, -1.0), 0), Actor::new(pose(Figure::Board, 1.0), 1)],
        weapon: Some(HeldWeapon { since_fired: None, reloading: None, stride: 0.0, pace: 0.0 }),
        ..Scene::new(Camera::first_person(Vec3::new(0.0, 1.5, 0.0), aim, 2.0))
    }
}
