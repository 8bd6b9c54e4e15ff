//! Scenes are rendered on the machine's real device, and judged by their pixels.

mod overlay;
mod rampage;
mod world;

use std::time::Duration;

use farshot_protocol::picture::{Aim, Layout, Rect, Size};
use farshot_world::figure;
use farshot_world::map::Map;
use farshot_world::pose::{EYE_HEIGHT, Figure, Pose};
use farshot_world::scene::{Camera, Ghosts, HeldWeapon, Hud, Kill, RewindView, Scene, ScoreRow};
use glam::{Vec3, vec3};

use crate::{Framing, Renderer};

const PLAIN: Framing = Framing { visible: Size::new(640, 360), warp_margin: None };
const WARPED: Framing = Framing { warp_margin: Some(16), ..PLAIN };
const AT_REST: HeldWeapon = HeldWeapon { since_fired: None, reloading: None, stride: 0.0, pace: 0.0 };
const MAGENTA: Pixel = [255, 0, 255];
const JUST_NOW: Option<Duration> = Some(Duration::ZERO);

/// Without multisampling, so that a pixel shows what lies at its centre on any device.
fn renderer(map: &Map) -> Renderer {
    Renderer::with_samples(map, |_| 1).unwrap()
}

fn empty_scene(eye: Vec3, aim: Aim) -> Scene {
    Scene::new(Camera::first_person(eye, aim, 90_f32.to_radians()))
}

fn standing(figure: Figure, feet: Vec3) -> Pose {
    Pose { figure, feet, aim: Aim::default(), stride: 0.0, pace: 0.0 }
}

/// How many times `direction` a ray goes before it enters a box. Infinite if it misses.
fn entry(min: Vec3, max: Vec3, origin: Vec3, direction: Vec3) -> f32 {
    let (low, high) = ((min - origin) / direction, (max - origin) / direction);
    let enters = low.min(high).max_element().max(0.0);
    if enters <= low.max(high).min_element() { enters } else { f32::INFINITY }
}

fn distance_to(pose: &Pose, origin: Vec3, direction: Vec3) -> f32 {
    let entries = figure::parts(pose).map(|part| {
        let inverse = part.rotation.inverse();
        entry(-part.half, part.half, inverse * (origin - part.centre), inverse * direction)
    });
    entries.fold(f32::INFINITY, f32::min)
}

/// Every piece of the overlay but the scoreboard.
fn busy_scene() -> Scene {
    let origin = vec3(0.0, EYE_HEIGHT, -3.0);
    let [shown, judged, now] = [-1.0, 0.0, 1.0].map(|x| standing(Figure::Player, vec3(x, 0.0, -16.0)));
    Scene {
        weapon: Some(HeldWeapon { since_fired: JUST_NOW, ..AT_REST }),
        hud: Hud {
            health: 44,
            ammunition: Some((3, 25)),
            time_left: Some(Duration::from_secs(83)),
            spread: 0.05,
            since_hit: JUST_NOW,
            since_damaged: JUST_NOW,
            damage_yaw: Some(2.0),
            banner: Some("Waiting for an opponent".into()),
            ..Hud::default()
        },
        rewind: Some(RewindView {
            ghosts: Some(Ghosts { shown, judged, now, origin, end: vec3(0.5, 1.0, -14.0) }),
            caption: "basic: miss by 0.41 m, judged 92 ms early".into(),
        }),
        latency_patch: Some(true),
        ..empty_scene(origin, Aim::default())
    }
}

fn kill(seconds_ago: u64) -> Kill {
    Kill {
        killer: "Zoë".into(),
        victim: "A very long name indeed".into(),
        own: true,
        age: Duration::from_secs(seconds_ago),
    }
}

fn score_row(name: &str, own: bool) -> ScoreRow {
    ScoreRow { name: name.into(), own, kills: 3, deaths: 2, points: None, shots: 90, hits: 45 }
}

/// Red, green and blue.
type Pixel = [u8; 3];

struct Picture {
    size: Size,
    pixels: Vec<Pixel>,
    layout: Layout,
}

impl Picture {
    fn of(renderer: &mut Renderer, scene: &Scene, framing: Framing) -> Self {
        let frame = renderer.render(scene, framing).unwrap();
        let size = frame.pixels.size;
        let rows = frame.pixels.data.chunks(frame.pixels.stride);
        let pixels = rows.flat_map(|row| &row.as_chunks::<4>().0[..size.width as usize]);
        Self {
            size,
            pixels: pixels.map(|&[blue, green, red, _]| [red, green, blue]).collect(),
            layout: frame.layout,
        }
    }

    fn at(&self, x: u32, y: u32) -> Pixel {
        self.pixels[(y * self.size.width + x) as usize]
    }

    fn count(&self, colour: Pixel) -> usize {
        self.pixels.iter().filter(|&&pixel| pixel == colour).count()
    }

    /// The places where the two differ.
    fn unlike(&self, other: &Self) -> Vec<(u32, u32)> {
        places(self.size).filter(|&(x, y)| self.at(x, y) != other.at(x, y)).collect()
    }

    /// What a thin client shows if it does not turn the picture.
    fn composed(&self) -> Self {
        let Layout { visible, margin, .. } = self.layout;
        let mut pixels: Vec<_> = places(visible).map(|(x, y)| self.at(x + margin, y + margin)).collect();
        for sprite in &self.layout.sprites {
            let ([left, top, width, height], source) = (sides(sprite.target), sides(sprite.source));
            for (x, y) in places(Size::new(width, height)) {
                let (across, down) =
                    ((2 * x + 1) * source[2] / (2 * width), (2 * y + 1) * source[3] / (2 * height));
                let colour = self.at(source[0] + across, source[1] + down);
                let matte = |(x, y): (u16, u16)| self.at(u32::from(x) + across, u32::from(y) + down)[1];
                let clear = 1.0 - f32::from(sprite.matte.map_or(255, matte)) / 255.0;
                let under = &mut pixels[((top + y) * visible.width + left + x) as usize];
                *under =
                    std::array::from_fn(|i| colour[i].saturating_add((f32::from(under[i]) * clear) as u8));
            }
        }
        Self { size: visible, pixels, layout: Layout { margin: 0, sprites: Vec::new(), ..self.layout } }
    }
}

fn places(size: Size) -> impl Iterator<Item = (u32, u32)> {
    (0..size.height).flat_map(move |y| (0..size.width).map(move |x| (x, y)))
}

fn sides(rect: Rect) -> [u32; 4] {
    [rect.x, rect.y, rect.width, rect.height].map(u32::from)
}

fn difference(one: Pixel, other: Pixel) -> u8 {
    (0..3).map(|channel| one[channel].abs_diff(other[channel])).fold(0, u8::max)
}
