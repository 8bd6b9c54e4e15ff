//! Proof that an element works here. Being listed is none: a driver can be missing, busy or too new.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use farshot_protocol::picture::{Pixels, Size};

use crate::catalogue::{Element, EncoderElement};
use crate::decoder::Decoder;
use crate::encoder::{Encoder, EncoderSettings};

/// Time for a cold GPU to wake and load its driver on a busy machine.
const TIME_LIMIT: Duration = Duration::from_secs(10);

/// The sample's height is not a whole number of macroblocks, so a decoder has to crop it.
const SAMPLE_SIZE: Size = Size::new(320, 180);
const ORANGE: [u8; 3] = [30, 120, 230];
const TEAL: [u8; 3] = [160, 180, 20];
/// A key frame and the next from [`Encoder`], each with the blue, green and red of its left and right
/// halves. They are stored because a thin client need not have an encoder.
const SAMPLE: [(&[u8], [[u8; 3]; 2]); 2] = [
    (include_bytes!("../sample/key.h264"), [ORANGE, TEAL]),
    (include_bytes!("../sample/delta.h264"), [TEAL, ORANGE]),
];
/// Rounding stays well under this. The wrong matrix or range does not.
const COLOUR_TOLERANCE: u8 = 6;

/// Each frame must come out before the next goes in, and be a key frame just when one was asked for.
pub fn encoder(known: &'static EncoderElement, settings: EncoderSettings) -> Result<()> {
    within_time_limit(move || {
        let mut encoder = Encoder::with(known, settings)?;
        let stride = settings.size.width as usize * 4;
        let grey = vec![128; stride * settings.size.height as usize];
        for key in [true, false, true] {
            let encoded = encoder.encode(&Pixels { size: settings.size, stride, data: &grey }, key)?;
            ensure!(encoded.key == key, "it does not give key frames when asked, and only then");
        }
        Ok(())
    })
}

/// Each frame of the sample must come out, with the right colours, before the next goes in.
pub fn decoder(known: &'static Element) -> Result<()> {
    within_time_limit(move || {
        let mut decoder = Decoder::with(known)?;
        for (data, [left, right]) in SAMPLE {
            let picture = decoder.decode(Bytes::from_static(data))?;
            ensure!(picture.size() == SAMPLE_SIZE, "it decoded {SAMPLE_SIZE} as {}", picture.size());
            let pixels = picture.pixels().data;
            for (corner, colour) in [(pixels, left), (&pixels[pixels.len() - 4..], right)] {
                let close =
                    corner.iter().zip(colour).all(|(got, want)| got.abs_diff(want) <= COLOUR_TOLERANCE);
                ensure!(close, "it decoded the wrong picture");
            }
        }
        Ok(())
    })
}

/// A driver that hangs keeps the trial's thread, and start-up goes on without it.
fn within_time_limit(trial: impl FnOnce() -> Result<()> + Send + 'static) -> Result<()> {
    let (sender, receiver) = mpsc::sync_channel(1);
    thread::Builder::new().name("codec-trial".into()).spawn(move || sender.send(trial()))?;
    receiver.recv_timeout(TIME_LIMIT).context("its trial did not finish")?
}
