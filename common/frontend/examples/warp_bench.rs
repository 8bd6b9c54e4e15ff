//! Times the late warp for turns of several sizes.
//!
//! `cargo run --release -p farshot-frontend --example warp_bench`

use std::time::Instant;

use anyhow::Result;
use farshot_frontend::{Canvas, compose};
use farshot_protocol::picture::{Aim, Layout, Pixels, Size, Warp};
use farshot_protocol::time::millis;

const MARGIN: u32 = 16;
const RUNS: usize = 300;

fn main() -> Result<()> {
    let mut canvas = Canvas::default();
    for visible in [Size::new(640, 360), Size::new(1280, 720)] {
        let size = Size::new(visible.width + 2 * MARGIN, visible.height + 2 * MARGIN);
        let stride = size.width as usize * 4;
        let data = vec![128; stride * size.height as usize];
        let layout =
            Layout { visible, margin: MARGIN, focal: visible.width as f32 / 2.0, sprites: Vec::new() };
        for degrees in [0.0_f32, 0.3, 2.0, 10.0] {
            let (rendered, turn) = (Aim { yaw: 0.0, pitch: 0.3 }, degrees.to_radians());
            let warp = Warp { rendered, shown: Aim { yaw: turn, pitch: rendered.pitch + turn / 3.0 } };
            let mut times = Vec::new();
            for _ in 0..RUNS {
                let start = Instant::now();
                compose(&Pixels { size, stride, data: &data }, &layout, Some(warp), &mut canvas)?;
                times.push(start.elapsed());
            }
            times.sort();
            println!("{visible}, turning {degrees}°: {:.2} ms", millis(times[RUNS / 2]));
        }
    }
    Ok(())
}
