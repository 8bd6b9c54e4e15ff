//! What `resolution auto` comes to: the largest size that this machine is measured to hold.

use std::thread::sleep;
use std::time::Duration;

use crate::clock;
use crate::frame::FrameSource;
use crate::picture::Size;

pub const BASE: Size = Size::new(640, 360);
/// Larger than these, a window no longer fits on a laptop's screen.
const LARGER: [Size; 2] = [Size::new(960, 540), Size::new(1280, 720)];
/// The share of a frame period that making a frame may take. Decoding and presenting it need the rest.
const SHARE: f64 = 0.35;
/// The first frames at a size pay for its buffers and its key frame, so only the quickest counts.
const TRIAL_FRAMES: usize = 5;

/// Pins `resolution` if it is `auto`, by timing `make_frame` at ever larger sizes. That returns whether there
/// was anything to draw.
pub fn fit<S: FrameSource, E: From<S::Error>>(
    source: &mut S,
    mut make_frame: impl FnMut(&mut S) -> Result<bool, E>,
) -> Result<(), E> {
    let variables = source.playable().settings().variables();
    if variables.resolution.is_some() {
        return Ok(());
    }
    let budget = variables.frame_period().mul_f64(SHARE);
    let mut fitting = BASE;
    for size in LARGER {
        source.playable().settings().pin("resolution", size.to_string());
        let mut times = Vec::new();
        while times.len() < TRIAL_FRAMES {
            let start = clock::now();
            source.advance(start)?;
            if make_frame(source)? {
                times.push(clock::now().since(start));
            } else {
                sleep(Duration::from_millis(2));
            }
        }
        if times.iter().all(|time| *time > budget) {
            break;
        }
        fitting = size;
    }
    source.playable().settings().pin("resolution", fitting.to_string());
    Ok(())
}
