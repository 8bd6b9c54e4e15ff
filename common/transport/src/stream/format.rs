//! The RTP packets of the stream: video (RFC 6184), its retransmissions (RFC 4588), FlexFEC parity, and
//! sound (RFC 7587).

use bytes::{BufMut, Bytes, BytesMut};
use farshot_protocol::sound::SoundPacket;
use farshot_protocol::time::Time;
use rtc::rtp::{Header, Packet};
use rtc::shared::marshal::MarshalSize;

use crate::MAX_DATAGRAM;

pub(super) const VIDEO_SSRC: u32 = 0x4653_0001;
pub(super) const RTX_SSRC: u32 = 0x4653_0002;
pub(super) const FEC_SSRC: u32 = 0x4653_0003;
pub(super) const CLIENT_SSRC: u32 = 0x4653_0004;
pub(super) const SOUND_SSRC: u32 = 0x4653_0005;

/// Fixed, so that the client can miss the very first packet too.
pub(super) const FIRST_SEQUENCE: u64 = 1;

pub(super) const UDP_IP_HEADERS: usize = 28;
const SRTP_TAG: usize = 16;
const EXTENSIONS: usize = 12;
const RTP_HEADER: usize = 12 + EXTENSIONS;
const FEC_HEADER: usize = 24;
/// The most packets that a parity packet with a header of [`FEC_HEADER`] bytes can cover.
pub(super) const FEC_GROUP: usize = 46;
/// A parity packet is the largest kind: it holds a video packet's extensions and payload.
pub(super) const MAX_PAYLOAD: usize = MAX_DATAGRAM - SRTP_TAG - RTP_HEADER - FEC_HEADER - EXTENSIONS;

/// The payload types and extension ids that the SDP exchange settled on. Another player may lack any of the
/// optional ones.
#[derive(Clone, Copy, Debug)]
pub(super) struct Format {
    pub(super) video: u8,
    pub(super) rtx: Option<u8>,
    pub(super) fec: Option<u8>,
    pub(super) transport_sequence: Option<u8>,
    pub(super) playout_delay: Option<u8>,
    /// Whether each frame starts with its header, which only our own client reads.
    pub(super) frame_headers: bool,
    /// `None` if the client did not ask for sound.
    pub(super) sound: Option<u8>,
    /// Whether the client gives transport-wide feedback on sound too. Not every browser does.
    pub(super) reports_sound: bool,
}

impl Format {
    /// What our own two ends agree on.
    pub(super) const OWN: Self = Self {
        video: 102,
        rtx: Some(103),
        fec: Some(104),
        transport_sequence: Some(1),
        playout_delay: None,
        frame_headers: true,
        sound: Some(111),
        reports_sound: true,
    };

    /// Its transport-wide number is zero until it leaves. Parity covers it in this form, as in libwebrtc.
    pub(super) fn video_packet(&self, sequence: u16, timestamp: u32, marker: bool, payload: Bytes) -> Packet {
        let mut header = Header {
            version: 2,
            marker,
            payload_type: self.video,
            sequence_number: sequence,
            timestamp,
            ssrc: VIDEO_SSRC,
            ..Header::default()
        };
        extend(&mut header, self.transport_sequence, Bytes::from_static(&[0; 2]));
        // A delay of zero tells a browser to show each frame as soon as it is decoded.
        extend(&mut header, self.playout_delay, Bytes::from_static(&[0; 3]));
        Packet { header, payload }
    }

    /// Its timestamp is the host's clock itself. No sender report ties it to the video's, since a browser
    /// would then hold the picture back for the sound.
    pub(super) fn sound_packet(&self, sequence: u16, sound: &SoundPacket) -> Option<Packet> {
        let header = Header {
            version: 2,
            payload_type: self.sound?,
            sequence_number: sequence,
            timestamp: sound.start.0,
            ssrc: SOUND_SSRC,
            ..Header::default()
        };
        Some(Packet { header, payload: Bytes::copy_from_slice(&sound.data) })
    }

    pub(super) fn retransmission(&self, original: &Packet, sequence: u16) -> Packet {
        let Some(payload_type) = self.rtx else { return original.clone() };
        let mut payload = BytesMut::with_capacity(2 + original.payload.len());
        payload.put_u16(original.header.sequence_number);
        payload.put_slice(&original.payload);
        let header =
            Header { payload_type, ssrc: RTX_SSRC, sequence_number: sequence, ..original.header.clone() };
        Packet { header, payload: payload.freeze() }
    }

    /// The video packet that `received` is or repeats, as [`Self::video_packet`] made it.
    pub(super) fn original(&self, received: &Packet) -> Option<Packet> {
        let Packet { header, payload } = received;
        let (sequence, payload) = match header.ssrc {
            VIDEO_SSRC => (header.sequence_number, payload.clone()),
            RTX_SSRC => (u16::from_be_bytes(*payload.first_chunk()?), payload.slice(2..)),
            _ => return None,
        };
        Some(self.video_packet(sequence, header.timestamp, header.marker, payload))
    }

    pub(super) fn stamp(&self, packet: &mut Packet, transport_sequence: u16) {
        let number = Bytes::copy_from_slice(&transport_sequence.to_be_bytes());
        extend(&mut packet.header, self.transport_sequence, number);
    }
}

fn extend(header: &mut Header, id: Option<u8>, value: Bytes) {
    let Some(id) = id else { return };
    header.set_extension(id, value).expect("the session accepts only ids that fit a one-byte extension");
}

/// RTP counts video time at 90 kHz, and wraps. A browser names a frame by this.
pub fn rtp_timestamp(captured: Time) -> u32 {
    (captured.micros().wrapping_mul(9) / 100) as u32
}

pub(super) fn wire_bytes(packet: &Packet) -> usize {
    packet.marshal_size() + SRTP_TAG + UDP_IP_HEADERS
}

/// The number nearest to `near` whose low 16 bits are `sequence`, unless that is below zero.
pub(super) fn unwrap_sequence(sequence: u16, near: u64) -> Option<u64> {
    near.checked_add_signed(sequence.wrapping_sub(near as u16).cast_signed().into())
}
