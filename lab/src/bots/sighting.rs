//! Where the duel's target stands in a presented picture. Neither way of finding it uses the server's hit test.

use farshot_protocol::picture::{Aim, Pixels};
use farshot_world::figure;
use farshot_world::scene::Scene;
use glam::Vec3;

/// Rows searched above and below the crosshair, as a share of the focal length: most of the board's height.
/// The crosshair and the tracers cover only a few of them.
const BAND: f32 = 0.05;
/// Pure magenta scores 255 and the scenery about 0, so this is where an edge is half covered.
const EDGE: f32 = 127.0;
/// Rows that must agree on a column, so that a speck of coding noise is not a target.
const WITNESSES: usize = 4;

/// The target's left and right edges, in pixels to the right of the crosshair.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sighting {
    pub left: f32,
    pub right: f32,
    pub focal: f32,
}

impl Sighting {
    /// Finds the magenta board in the pixels on screen.
    pub fn in_pixels(screen: &Pixels, focal: f32) -> Option<Self> {
        let (width, middle) = (screen.size.width as usize, screen.size.height as usize / 2);
        let band = ((focal * BAND) as usize).clamp(WITNESSES, middle);
        let mut scores = Vec::with_capacity(2 * band);
        let mut column = |x: usize| {
            scores.clear();
            scores.extend((middle - band..middle + band).map(|y| {
                let pixel = &screen.data[y * screen.stride + 4 * x..][..3];
                i16::from(pixel[0].min(pixel[2])) - i16::from(pixel[1])
            }));
            f32::from(*scores.select_nth_unstable(2 * band - WITNESSES).1)
        };
        let columns: Vec<f32> = (0..width).map(&mut column).collect();
        let first = columns.iter().position(|score| *score > EDGE).filter(|first| *first > 0)?;
        let last = columns.iter().rposition(|score| *score > EDGE).filter(|last| last + 1 < width)?;
        let beyond =
            |inside: usize, outside: usize| (columns[inside] - EDGE) / (columns[inside] - columns[outside]);
        let from_centre = |x: usize| x as f32 + 0.5 - width as f32 / 2.0;
        Some(Self {
            left: from_centre(first) - beyond(first, first - 1),
            right: from_centre(last) + beyond(last, last + 1),
            focal,
        })
    }

    /// Projects the board that `scene` draws, as a picture `width` pixels wide shows it when looking along `aim`.
    pub fn in_scene(scene: &Scene, aim: Aim, width: u32) -> Option<Self> {
        let focal = scene.camera.focal(width);
        let board = figure::parts(&scene.actors.first()?.pose).next()?;
        let (mut left, mut right) = (f32::INFINITY, f32::NEG_INFINITY);
        for (x, z) in [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)] {
            let corner = board.centre + board.rotation * (board.half * Vec3::new(x, 0.0, z));
            let seen = aim.rotation().inverse() * (corner - scene.camera.eye);
            let across = Some(focal * seen.x / -seen.z)
                .filter(|across| seen.z < 0.0 && across.abs() < width as f32 / 2.0)?;
            (left, right) = (left.min(across), right.max(across));
        }
        Some(Self { left, right, focal })
    }

    pub fn is_under_crosshair(&self) -> bool {
        (self.left..=self.right).contains(&0.0)
    }

    /// Pixels from the crosshair to the target's outline.
    pub fn margin(&self) -> f32 {
        self.left.abs().min(self.right.abs())
    }

    /// Radians from the crosshair to the target's centre, positive to the left like a yaw.
    pub fn bearing(&self) -> f32 {
        -((self.left / self.focal).atan() + (self.right / self.focal).atan()) / 2.0
    }
}
