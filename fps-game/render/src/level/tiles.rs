//! The textures, painted at start-up. None comes near magenta, by which bots find the duel's board.

use fontdue::Font;
use glam::Vec2;
use strum::VariantArray;

use super::canvas::{Canvas, Noise, Paint, WHOLE};

const CONCRETE: Paint = [196, 191, 180, 0];
const PLASTER: Paint = [214, 208, 194, 0];
const STEEL: Paint = [84, 96, 106, 0];
const DARK: Paint = [42, 48, 54, 0];
const YELLOW: Paint = [232, 182, 48, 0];
const PALE: Paint = [232, 236, 236, 0];
const GLOW: Paint = [150, 244, 255, 0];
const TINTED: Paint = [222, 222, 222, 255];

/// These two use only part of their tiles. Stretched texels would make the sampler pick a blurrier copy.
pub const PILLAR_WIDTH: usize = 64;
pub const SIGN_HEIGHT: usize = 86;

#[derive(Clone, Copy, VariantArray)]
pub enum Tile {
    Wall,
    Gate,
    Sign,
    Pillar,
    Bunker,
    Container,
    Crate,
    Barrier,
    Kerb,
    Tower,
    Cap,
    Armour,
    Visor,
    Chest,
    Vents,
    Frame,
    Plating,
    Grille,
    /// Nothing but its tint.
    Glow,
    Speed,
    Damage,
}

pub fn paint_all(font: &Font, stains: &Noise) -> Vec<Paint> {
    let mut texels = Vec::new();
    for tile in Tile::VARIANTS {
        let (mut canvas, wear) = match tile {
            Tile::Wall => (wall(), 7.0),
            Tile::Gate => (gate(), 8.0),
            Tile::Sign => (sign(font), 4.0),
            Tile::Pillar => (pillar(), 7.0),
            Tile::Bunker => (bunker(), 8.0),
            Tile::Container => (container(), 10.0),
            Tile::Crate => (wooden_crate(), 11.0),
            Tile::Barrier => (barrier(), 10.0),
            Tile::Kerb => (kerb(), 8.0),
            Tile::Tower => (tower(), 2.0),
            Tile::Cap => (cap(), 8.0),
            Tile::Armour => (armour(), 5.0),
            Tile::Visor => (visor(), 3.0),
            Tile::Chest => (chest(), 4.0),
            Tile::Vents => (vents(), 4.0),
            Tile::Frame => (frame(), 5.0),
            Tile::Plating => (plating(), 7.0),
            Tile::Grille => (grille(), 7.0),
            Tile::Glow => (Canvas::new([255; 4]), 0.0),
            Tile::Speed => (speed(), 0.0),
            Tile::Damage => (damage(font), 0.0),
        };
        canvas.weather(stains, wear);
        canvas.finish(&mut texels);
    }
    texels
}

fn wall() -> Canvas {
    let mut canvas = Canvas::new([140, 136, 126, 0]);
    canvas.plate([1, 16, 255, 72], 1, PLASTER);
    canvas.plate([1, 73, 255, 200], 1, PLASTER);
    canvas.shade([1, 16, 255, 72], 94);
    canvas.fill([0, 84, 256, 108], TINTED);
    canvas.fill([0, 112, 256, 116], TINTED);
    canvas.fill([72, 32, 184, 56], DARK);
    for y in [35, 42, 49] {
        canvas.fill([76, y, 180, y + 4], STEEL);
    }
    canvas.plate([0, 0, 256, 14], 2, STEEL);
    canvas.shade([0, 14, 256, 19], 80);
    canvas.plate([0, 200, 256, 256], 2, [140, 143, 142, 0]);
    canvas.sink([20, 212, 236, 244], 2);
    canvas
}

fn gate() -> Canvas {
    let mut canvas = Canvas::new(DARK);
    for y in (0..7).map(|slat| 4 + slat * 30) {
        canvas.plate([6, y, 250, y + 28], 3, if y == 94 { PALE } else { TINTED });
    }
    for x in [40, 104, 168] {
        canvas.fill([x, 40, x + 48, 56], [24, 44, 60, 0]);
    }
    canvas.fill([6, 216, 250, 252], YELLOW);
    canvas.stripes([6, 216, 250, 252], 64.0, DARK);
    canvas
}

fn sign(font: &Font) -> Canvas {
    let mut canvas = Canvas::new(STEEL);
    canvas.fill([6, 6, 250, SIGN_HEIGHT - 6], [28, 36, 44, 0]);
    canvas.letter([24, 20, 236, 56], font, "FARSHOT", PALE);
    canvas.fill([24, 63, 231, 67], YELLOW);
    canvas
}

fn pillar() -> Canvas {
    let mut canvas = Canvas::new(STEEL);
    canvas.plate([6, 20, PILLAR_WIDTH - 6, 204], 2, CONCRETE);
    canvas.fill([25, 34, 39, 120], DARK);
    canvas.fill([29, 38, 35, 116], GLOW);
    canvas.fill([6, 176, PILLAR_WIDTH - 6, 188], YELLOW);
    canvas.plate([0, 0, 256, 14], 2, DARK);
    canvas.plate([0, 222, 256, 256], 2, [62, 70, 78, 0]);
    canvas.repeat_across(PILLAR_WIDTH);
    canvas
}

fn bunker() -> Canvas {
    let mut canvas = Canvas::new(STEEL);
    canvas.plate([10, 24, 246, 206], 3, CONCRETE);
    canvas.fill([40, 48, 216, 104], DARK);
    for y in [54, 70, 86] {
        canvas.plate([46, y, 210, y + 11], 2, STEEL);
    }
    canvas.shape([48, 128, 208, 184], YELLOW, |at| {
        (((at.x + (at.y - 156.0).abs()) % 56.0 - 28.0).abs() - 14.0) * 0.7
    });
    for (x, y) in [(24, 38), (232, 38), (24, 192), (232, 192)] {
        canvas.disc(x, y, 4, STEEL);
    }
    canvas.plate([0, 0, 256, 16], 3, [62, 70, 78, 0]);
    canvas.plate([0, 216, 256, 256], 3, [62, 70, 78, 0]);
    canvas
}

fn container() -> Canvas {
    let mut canvas = Canvas::new(TINTED);
    for x in (0..8).map(|rib| 14 + rib * 30) {
        canvas.shade([x, 16, x + 5, 238], 68);
        canvas.shade([x + 5, 16, x + 14, 238], 88);
        canvas.shade([x + 14, 16, x + 18, 238], 114);
    }
    canvas.shade([0, 16, 256, 22], 78);
    for rail in [[0, 0, 256, 16], [0, 238, 256, 256], [0, 16, 7, 238], [249, 16, 256, 238]] {
        canvas.plate(rail, 2, [170, 170, 170, 255]);
    }
    for (x, y) in [(0, 0), (240, 0), (0, 238), (240, 238)] {
        canvas.plate([x, y, x + 16, y + 18], 2, STEEL);
    }
    canvas
}

fn wooden_crate() -> Canvas {
    const BATTEN: Paint = [204, 164, 104, 0];
    let mut canvas = Canvas::new([92, 68, 40, 0]);
    for (plank, percent) in [100, 92, 104, 95, 101].into_iter().enumerate() {
        let patch = [28, 29 + plank * 40, 228, 67 + plank * 40];
        canvas.fill(patch, [170, 130, 78, 0]);
        canvas.shade(patch, percent);
    }
    let off_diagonal = |at: Vec2| (at.x + at.y - 256.0).abs() * 0.707;
    canvas.shape([28, 28, 228, 228], [104, 78, 46, 0], |at| off_diagonal(at - 1.5) - 19.0);
    canvas.shape([28, 28, 228, 228], BATTEN, |at| off_diagonal(at) - 15.0);
    canvas.sink([28, 28, 228, 228], 5);
    for batten in [[0, 0, 28, 256], [228, 0, 256, 256], [0, 0, 256, 28], [0, 228, 256, 256]] {
        canvas.plate(batten, 3, BATTEN);
    }
    for (x, y) in [(0, 0), (218, 0), (0, 218), (218, 218)] {
        canvas.plate([x, y, x + 38, y + 38], 3, STEEL);
        canvas.disc(x + 19, y + 19, 5, DARK);
    }
    canvas
}

fn barrier() -> Canvas {
    let mut canvas = Canvas::new(CONCRETE);
    canvas.fill([0, 36, 256, 96], YELLOW);
    canvas.stripes([0, 36, 256, 96], 128.0, DARK);
    canvas.shade([0, 200, 256, 256], 84);
    canvas.shade([56, 132, 200, 168], 88);
    canvas.sink([56, 132, 200, 168], 5);
    canvas.raise(WHOLE, 5);
    canvas
}

fn kerb() -> Canvas {
    let mut canvas = Canvas::new(CONCRETE);
    canvas.stripes(WHOLE, 128.0, YELLOW);
    canvas
}

/// In the colours of distant haze, so that it never reads as part of the arena.
fn tower() -> Canvas {
    let mut canvas = Canvas::new([152, 180, 204, 0]);
    for (x, y) in (0..2).flat_map(|x| (0..3).map(move |y| (x, y))) {
        let window = [14 + x * 128, 26 + y * 85, 114 + x * 128, 66 + y * 85];
        canvas.fill(window, if (x + y) % 3 == 0 { [134, 168, 200, 0] } else { [120, 152, 184, 0] });
    }
    canvas
}

/// Darker than the ground, so that walls and cover stand out from above.
fn cap() -> Canvas {
    let mut canvas = Canvas::new(STEEL);
    canvas.raise(WHOLE, 5);
    canvas
}

fn armour() -> Canvas {
    let mut canvas = Canvas::new([130, 130, 130, 255]);
    canvas.plate([12, 10, 244, 246], 14, TINTED);
    canvas.fill([26, 56, 230, 88], PALE);
    canvas
}

fn visor() -> Canvas {
    let mut canvas = Canvas::new(PALE);
    canvas.fill([88, 0, 168, 60], TINTED);
    canvas.fill([16, 68, 240, 164], [18, 22, 28, 0]);
    canvas.fill([40, 96, 216, 134], GLOW);
    canvas.fill([72, 184, 184, 256], STEEL);
    for x in [88, 120, 152] {
        canvas.fill([x, 196, x + 16, 244], DARK);
    }
    canvas.raise(WHOLE, 10);
    canvas
}

fn chest() -> Canvas {
    let mut canvas = Canvas::new(DARK);
    canvas.plate([6, 6, 250, 180], 10, TINTED);
    canvas.plate([40, 188, 216, 250], 8, TINTED);
    canvas.shape([16, 16, 240, 170], PALE, |at| {
        ((at.y - 136.0 + (at.x - 128.0).abs() * 0.7).abs() - 18.0) * 0.8
    });
    canvas.disc(128, 64, 32, DARK);
    canvas.disc(128, 64, 21, GLOW);
    canvas
}

fn vents() -> Canvas {
    let mut canvas = Canvas::new(PALE);
    canvas.fill([0, 0, 256, 64], TINTED);
    for y in [100, 146, 192] {
        canvas.fill([56, y, 200, y + 24], DARK);
    }
    canvas.raise(WHOLE, 12);
    canvas
}

fn frame() -> Canvas {
    let mut canvas = Canvas::new([28, 32, 38, 0]);
    for y in [4, 88, 172] {
        canvas.plate([10, y, 246, y + 78], 12, [66, 74, 84, 0]);
    }
    canvas
}

fn plating() -> Canvas {
    let mut canvas = Canvas::new([84, 84, 84, 255]);
    canvas.plate([12, 12, 244, 244], 14, TINTED);
    for (x, y) in [(48, 48), (208, 48), (48, 208), (208, 208)] {
        canvas.disc(x, y, 11, DARK);
    }
    canvas
}

fn grille() -> Canvas {
    let mut canvas = plating();
    for y in [84, 120, 156] {
        canvas.fill([64, y, 192, y + 20], DARK);
    }
    canvas
}

fn power_up() -> Canvas {
    let mut canvas = Canvas::new(PALE);
    canvas.plate([16, 16, 240, 240], 6, [255; 4]);
    canvas
}

fn speed() -> Canvas {
    let mut canvas = power_up();
    canvas.shape([56, 24, 200, 232], DARK, |at| {
        let along = at.y - (at.x - 128.0).abs() * 0.8;
        ((along - 62.0).abs().min((along - 134.0).abs()) - 20.0) * 0.8
    });
    canvas
}

fn damage(font: &Font) -> Canvas {
    let mut canvas = power_up();
    canvas.letter([44, 108, 136, 196], font, "X", DARK);
    canvas.letter([130, 60, 226, 196], font, "2", DARK);
    canvas
}
