//! What travels with each frame, and the trait through which the streamer gets frames.

use std::time::Duration;

use serde::{Deserialize, Serialize, Serializer};

use crate::input::{InputState, Look};
use crate::keys::Keys;
use crate::picture::{Image, Layout, Pixels};
use crate::ticket::SignedTicket;
use crate::time::Time;
use crate::trigger::TriggerSample;
use crate::variables::Settings;

/// Hertz: Opus's own rate.
pub const SAMPLE_RATE: u32 = 48_000;

/// The game's account of one frame.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrameStamp {
    pub ticket: SignedTicket,
    pub look: Look,
    pub late_warp: bool,
    /// The input that the frame includes. Its raw keys do not travel.
    #[serde(serialize_with = "without_keys")]
    pub input: InputState,
    /// How long the latest press of fire waited at the game for a frame to start.
    pub click_wait: Duration,
    /// For a streamed bot, the input that it is to have made once it has seen this frame.
    pub cue: Option<InputState>,
}

/// A frame's info must fit one packet, and no client reads the keys back.
fn without_keys<S: Serializer>(input: &InputState, serializer: S) -> Result<S::Ok, S::Error> {
    let mut input = *input;
    input.keys = Keys::default();
    input.serialize(serializer)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrameInfo {
    pub stamp: FrameStamp,
    pub layout: Layout,
    /// When the frame was due, on the host's clock.
    pub captured: Time,
    /// How many frames were sent before this one, which tells a frame that was lost from one that was skipped.
    pub sent_before: u64,
    pub render: Duration,
    pub encode: Duration,
}

/// Input as it reaches a game: in order, and with each sample once.
#[derive(Clone, Debug, Default)]
pub struct PlayerInput {
    pub state: InputState,
    pub samples: Vec<TriggerSample>,
    /// The client's clock at the moment of arrival, as well as the round trip lets it be known.
    pub client_clock: Time,
    /// The measured tc-cs round trip; zero for a local player.
    pub cloud_rtt: Duration,
}

/// What a streamed source knows of the match that it is part of.
#[derive(Clone, Debug, Default)]
pub struct MatchStatus {
    /// The link by which the thin client reaches the game server.
    pub direct_link: Option<String>,
    pub server_rtt: Option<Duration>,
}

/// Something that a player's input drives.
pub trait Playable {
    fn input(&mut self, arrived: Time, input: PlayerInput);

    fn settings(&mut self) -> &mut Settings;

    fn status(&self) -> MatchStatus;
}

/// Something that draws frames: the game, behind the streamer or in a window.
pub trait FrameSource {
    type Error: std::error::Error + Send + Sync + 'static;

    fn playable(&mut self) -> &mut dyn Playable;

    /// A source that draws by a clock of its own returns `true`, and from then on calls `changed` after each
    /// new picture. It is then given input as it arrives, and asked for a frame as soon as it has one.
    fn announce_pictures(&mut self, _changed: Box<dyn Fn() + Send>) -> Result<bool, Self::Error> {
        Ok(false)
    }

    /// Runs up to `due`. Called once per frame period, whether or not the frame is then drawn.
    fn advance(&mut self, due: Time) -> Result<(), Self::Error>;

    /// The sound that has become due since the last call, as interleaved stereo samples at [`SAMPLE_RATE`]. It
    /// lasts until one frame period after the current frame is due. Call it after every `advance`.
    fn sound(&mut self) -> &[i16] {
        &[]
    }

    /// Draws the frame, unless there is nothing to show yet.
    fn draw(&mut self) -> Result<Option<Drawn<'_>>, Self::Error>;

    /// As `draw`, for a source that may be able to convert the picture more cheaply than an encoder can.
    fn draw_for_encoder(&mut self) -> Result<Option<Stamped<Image<'_>>>, Self::Error> {
        let drawn = self.draw()?;
        Ok(drawn.map(|Stamped { pixels, layout, stamp }| Stamped {
            pixels: Image::Bgrx(pixels),
            layout,
            stamp,
        }))
    }
}

pub type Drawn<'a> = Stamped<Pixels<'a>>;

pub struct Stamped<P> {
    pub pixels: P,
    pub layout: Layout,
    pub stamp: FrameStamp,
}
