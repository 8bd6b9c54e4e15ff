//! The source's sound, on its way into the stream.

use anyhow::Result;
use farshot_codec::SoundEncoder;
use farshot_protocol::frame::FrameSource;
use farshot_protocol::sound::SoundPacket;
use farshot_protocol::time::Time;

/// The encoder is opened only once `sound` is on, so a machine without Opus can still stream.
pub(crate) struct Sound(Option<SoundEncoder>);

impl Sound {
    /// Fails now, and not in mid-match, if sound is wanted and cannot be encoded.
    pub fn start(wanted: bool) -> Result<Self> {
        Ok(Self(wanted.then(SoundEncoder::open).transpose()?))
    }

    /// The sound of the frame that was due at `due`.
    pub fn encode(&mut self, source: &mut impl FrameSource, due: Time) -> Result<Vec<SoundPacket>> {
        let variables = source.playable().settings().variables();
        let (wanted, end) = (variables.sound, due + variables.frame_period());
        let samples = source.sound();
        if !wanted || samples.is_empty() {
            return Ok(Vec::new());
        }
        let encoder = self.0.take().map_or_else(SoundEncoder::open, Ok)?;
        self.0.insert(encoder).encode(samples, end.into())
    }
}
