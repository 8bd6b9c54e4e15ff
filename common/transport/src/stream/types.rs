//! What callers hand to the stream and get back from it.

use std::time::Duration;

use bytes::Bytes;
use farshot_protocol::sound::SoundPacket;
use farshot_protocol::time::{FrameId, Time};
use serde::{Deserialize, Serialize};

/// The most bytes in [`VideoFrame::info`]. They fit one packet.
pub const MAX_INFO: usize = 700;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StreamSettings {
    /// Bits per second on the wire from host to client: video, sound, repair, messages and their headers.
    pub bitrate: u32,
    pub fps: u32,
    /// Resend the packets that the client misses.
    pub nack: bool,
    /// Send parity packets with each frame, as many as the measured loss calls for.
    pub fec: bool,
    /// Spread a frame's packets when it is very large or the link has been congested.
    pub pacing: bool,
    /// Lower the bitrate and skip frames when the link cannot carry them.
    pub rate_control: bool,
    /// Want a key frame when the client asks for one. Off, one is wanted every two seconds.
    pub key_frame_requests: bool,
}

impl Default for StreamSettings {
    fn default() -> Self {
        Self {
            bitrate: 3_000_000,
            fps: 60,
            nack: true,
            fec: true,
            pacing: true,
            rate_control: true,
            key_frame_requests: true,
        }
    }
}

impl StreamSettings {
    pub(super) fn frame_period(&self) -> Duration {
        Duration::from_secs(1) / self.fps.max(1)
    }

    /// One frame's share of `bitrate`, in bytes.
    pub(super) fn frame_bytes(&self, bitrate: f64) -> f64 {
        bitrate / 8.0 * self.frame_period().as_secs_f64()
    }
}

/// Every frame that the encoder makes must be sent, in order, since each depends on the one before.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VideoFrame {
    pub id: FrameId,
    pub captured: Time,
    /// An IDR picture, with its SPS and PPS.
    pub key: bool,
    /// One H.264 access unit in Annex B form.
    pub data: Bytes,
    /// Up to [`MAX_INFO`] opaque bytes that arrive with the frame.
    pub info: Bytes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("A frame's info is {0} bytes long, and the stream carries at most {MAX_INFO}.")]
pub struct InfoTooLong(pub usize);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReceivedFrame {
    pub id: FrameId,
    pub key: bool,
    /// The access unit that was sent, less any delimiter and filler.
    pub data: Bytes,
    pub info: Bytes,
    pub first_packet: Time,
    /// When this frame and all that it depends on had arrived.
    pub complete: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// Bits per second of H.264. It moves in steps, so set the encoder only when it differs.
    pub encoder_bitrate: u32,
    /// Do not encode the next frame: a queue stands, the link is silent or no client is connected.
    pub skip_frame: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HostEvent {
    /// A new client, or the same one again after a long outage.
    Connected,
    /// The same for a browser or another player, which came through the [`Door`](super::Door).
    GuestConnected,
    Message(Time, Bytes),
    /// Repeated a few times a second until a key frame is sent.
    KeyFrameWanted,
    /// The client left, was replaced, or has been silent for 30 s.
    Disconnected,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClientEvent {
    /// In decode order, and only if every frame that it depends on was delivered.
    Frame(ReceivedFrame),
    /// This many frames were sent and will never be delivered. The key frame that ends them comes next.
    FramesLost(u32),
    /// As it arrives. Sound is neither repaired nor put in order.
    Sound(SoundPacket),
    Message(Time, Bytes),
    /// The host has been silent for a second. The client keeps trying for as long as it takes.
    Reconnecting,
    Reconnected,
    /// The last event: the host shut down, restarted or took another client.
    Closed(String),
}

/// Counts run from `bind`, across clients. The last two fields describe the present link.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct HostStats {
    pub frames: u64,
    pub key_frames: u64,
    /// Budgets that said to skip while a client was connected.
    pub frames_skipped: u64,
    pub retransmissions: u64,
    pub fec_packets: u64,
    pub malformed: u64,
    pub video_bytes: u64,
    /// With UDP and IPv4 headers.
    pub total_bytes: u64,
    /// Bits per second that the stream now allows itself on the wire.
    pub target_bitrate: u32,
    /// The recent fraction of packets lost, before repair.
    pub loss: f64,
}

/// Counts run from `connect` and never fall. A loss is counted about half a second late, once it is
/// clear that the packet was not just reordered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ClientStats {
    /// Video packets that arrived without repair.
    pub packets: u64,
    /// Video packets that did not, whether or not they were repaired.
    pub lost: u64,
    pub repaired_by_nack: u64,
    pub repaired_by_fec: u64,
    /// Requests for a packet, repeats included.
    pub nacks: u64,
    pub frames: u64,
    pub frames_lost: u64,
    pub malformed: u64,
    /// H.264 in delivered frames.
    pub video_bytes: u64,
    /// With UDP and IPv4 headers.
    pub total_bytes: u64,
    /// Smoothed. Zero until it is first measured.
    pub round_trip: Duration,
}

impl ClientStats {
    /// The fraction of video packets lost before repair.
    pub fn loss(&self) -> f64 {
        self.lost as f64 / (self.packets + self.lost).max(1) as f64
    }
}
