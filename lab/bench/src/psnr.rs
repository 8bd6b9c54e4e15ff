//! The peak signal-to-noise ratio of luma, over any number of pictures.

use farshot_protocol::picture::Pixels;

/// Blue, green and red in BT.709.
const WEIGHTS: [f32; 3] = [0.0722, 0.7152, 0.2126];

/// From 0 to 255, row after row.
pub struct Luma(Vec<f32>);

impl Luma {
    pub fn of(Pixels { size, stride, data }: &Pixels) -> Self {
        let rows = data.chunks(*stride).take(size.height as usize);
        let pixels = rows.flat_map(|row| row[..size.width as usize * 4].as_chunks::<4>().0);
        let luma =
            |pixel: &[u8; 4]| WEIGHTS.iter().zip(pixel).map(|(weight, &part)| weight * f32::from(part)).sum();
        Self(pixels.map(luma).collect())
    }

    pub fn mean_squared_error(&self, other: &Self) -> f64 {
        let squares = self.0.iter().zip(&other.0).map(|(ours, theirs)| f64::from(ours - theirs).powi(2));
        squares.sum::<f64>() / self.0.len() as f64
    }
}

/// Of the mean of the pictures' errors, so that a few bad ones count in full.
pub fn decibels(mean_squared_errors: &[f64]) -> f64 {
    let error = mean_squared_errors.iter().sum::<f64>() / mean_squared_errors.len() as f64;
    10.0 * (255.0 * 255.0 / error).log10()
}
