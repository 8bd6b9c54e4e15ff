//! Finds the player's own shots in pictures and in sound, knowing nothing else of the game.

use farshot_frontend::Canvas;
use farshot_protocol::sound::CHANNELS;

/// A flash lights at least this share of the picture.
const FLASH_SHARE: f64 = 0.0005;
/// A quarter of full scale: above every sound of a player who stands still and reloads, but a shot.
const LOUD: u16 = 8000;
/// Samples after a shot in which nothing counts as another: 0.2 s.
const RINGING: usize = 9600;

#[derive(Default)]
pub struct Flashes {
    lit: Option<usize>,
}

impl Flashes {
    /// Whether this picture is the first to show a muzzle flash. The view must be still.
    pub fn see(&mut self, picture: &Canvas) -> bool {
        let pixels = picture.pixels();
        let (width, height) = (pixels.size.width as usize, pixels.size.height as usize);
        let rows = pixels.data.chunks(pixels.stride).take(height * 7 / 8).skip(height / 2);
        let around_muzzle = rows.flat_map(|row| &row.as_chunks::<4>().0[width / 2..width * 3 / 4]);
        let lit = around_muzzle.filter(|[_, green, red, _]| *red > 235 && *green > 200).count();
        let needed = (FLASH_SHARE * (width * height) as f64) as usize;
        self.lit.replace(lit).is_some_and(|before| lit > before + needed)
    }
}

#[derive(Default)]
pub struct Bangs {
    ringing: usize,
}

impl Bangs {
    /// Where a shot starts among these interleaved samples, counted in one channel.
    pub fn hear(&mut self, samples: &[i16]) -> Option<usize> {
        let loud =
            samples.iter().position(|sample| sample.unsigned_abs() > LOUD).filter(|_| self.ringing == 0);
        self.ringing =
            if loud.is_some() { RINGING } else { self.ringing.saturating_sub(samples.len() / CHANNELS) };
        loud.map(|index| index / CHANNELS)
    }
}
