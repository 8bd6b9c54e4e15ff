//! Times encoding and decoding of a panning, zooming texture at 60 frames a second.
//!
//! `cargo run --release -p farshot-codec --example codec_bench -- [ENCODER] [DECODER]`

use std::time::{Duration, Instant};

use anyhow::Result;
use farshot_codec::{Decoder, DecoderChoice, Encoder, EncoderChoice, EncoderSettings};
use farshot_protocol::picture::{Pixels, Size};
use farshot_protocol::time::millis;

const FPS: u32 = 60;
const FRAMES: u32 = 240;

fn main() -> Result<()> {
    let name = |index| std::env::args().nth(index).unwrap_or("auto".into());
    for (size, bitrate) in [(Size::new(640, 360), 3_000_000), (Size::new(1280, 720), 8_000_000)] {
        let settings = EncoderSettings { size, fps: FPS, bitrate };
        let start = Instant::now();
        let (encoder, decoder) = (EncoderChoice::find(&name(1), settings)?, DecoderChoice::find(&name(2))?);
        println!("{encoder}\n{decoder}\nChosen in {:.0} ms", millis(start.elapsed()));
        measure(Encoder::open(&encoder, settings)?, Decoder::open(&decoder)?, size)?;
    }
    Ok(())
}

fn measure(mut encoder: Encoder, mut decoder: Decoder, size: Size) -> Result<()> {
    let (mut encoding, mut decoding, mut bytes) = (Vec::new(), Vec::new(), 0);
    let mut data = vec![0; size.width as usize * size.height as usize * 4];
    let start = Instant::now();
    for frame in 0..FRAMES {
        paint(&mut data, size, frame);
        // Threads that have gone to sleep between frames cost more than ones kept busy.
        std::thread::sleep((Duration::from_secs(1) * frame / FPS).saturating_sub(start.elapsed()));
        let before = Instant::now();
        let encoded =
            encoder.encode(&Pixels { size, stride: size.width as usize * 4, data: &data }, false)?;
        let between = Instant::now();
        bytes += encoded.data.len();
        decoder.decode(encoded.data)?;
        encoding.push(between - before);
        decoding.push(between.elapsed());
    }
    let megabits = bytes as f64 * 8.0 * f64::from(FPS) / f64::from(FRAMES) / 1e6;
    println!("{size}, {megabits:.2} Mbit/s: encode {}, decode {}\n", summary(encoding), summary(decoding));
    Ok(())
}

fn paint(data: &mut [u8], size: Size, frame: u32) {
    let zoom = 200 + frame / 2;
    for (y, row) in (0..).zip(data.chunks_exact_mut(size.width as usize * 4)) {
        for (x, pixel) in (0..).zip(row.chunks_exact_mut(4)) {
            let (u, v) = (x * zoom / 256 + frame * 3, y * zoom / 256 + frame);
            let noise = |cell: u32| ((u / cell * 7919 + v / cell * 104_729).wrapping_pow(2) >> 9) as u8;
            let shade = noise(32) / 2 + noise(4) / 8;
            pixel.copy_from_slice(&[shade, shade + 30, shade + noise(64) / 4, 0]);
        }
    }
}

fn summary(mut times: Vec<Duration>) -> String {
    times.sort();
    let at = |percent: usize| millis(times[times.len() * percent / 100]);
    format!("{:.2} ms (p5 {:.2}, p95 {:.2})", at(50), at(5), at(95))
}
