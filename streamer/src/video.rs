//! The source's pictures, on their way into a stream.

use anyhow::Result;
use farshot_codec::{Encoded, Encoder, EncoderChoice, EncoderSettings};
use farshot_protocol::picture::Image;

/// An encoder that is opened afresh when the picture's size or the frame rate changes.
pub struct Video {
    pub(crate) choice: EncoderChoice,
    open: Option<(EncoderSettings, Encoder)>,
}

impl Video {
    pub fn new(choice: EncoderChoice) -> Self {
        Self { choice, open: None }
    }

    pub fn encode<'a>(
        &mut self,
        image: impl Into<Image<'a>>,
        fps: u32,
        bitrate: u32,
        key: bool,
    ) -> Result<Encoded> {
        let image = image.into();
        let wanted = EncoderSettings { size: image.size(), fps, bitrate };
        let (settings, encoder) =
            match self.open.take().filter(|(open, _)| (open.size, open.fps) == (wanted.size, fps)) {
                Some(open) => self.open.insert(open),
                None => self.open.insert((wanted, Encoder::open(&self.choice, wanted)?)),
            };
        if std::mem::replace(&mut settings.bitrate, bitrate) != bitrate {
            encoder.set_bitrate(bitrate);
        }
        encoder.encode(image, key)
    }
}
