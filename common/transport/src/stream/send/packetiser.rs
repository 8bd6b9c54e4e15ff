//! Cuts an access unit into RTP packets, behind the packet that holds its [`FrameHeader`].

use bytes::Bytes;
use rtc::rtp::Packet;
use rtc::rtp::codec::h264::{
    AUD_NALU_TYPE, FILLER_NALU_TYPE, FUA_HEADER_SIZE, H264Payloader, NALU_TYPE_BITMASK,
};
use rtc::rtp::packetizer::Payloader;

use crate::stream::format::{FIRST_SEQUENCE, Format, MAX_PAYLOAD, rtp_timestamp};
use crate::stream::frame_header::FrameHeader;
use crate::stream::frame_info::Info;
use crate::stream::types::VideoFrame;

/// No picture needs a unit this short, and webrtc-rs's depacketiser rejects one.
const TOO_SHORT: usize = 2;
/// Smaller packets make parity cheaper and a double loss likelier. A sixth of a frame balances the two,
/// down to the size at which headers eat the saving.
const PROTECTED_PARTS: usize = 6;
const MIN_PROTECTED_PAYLOAD: usize = 400;

pub(super) struct Packetiser {
    format: Format,
    sequence: u16,
    number: u32,
    last_info: Bytes,
}

impl Packetiser {
    pub(super) fn new(format: Format) -> Self {
        Self { format, sequence: FIRST_SEQUENCE as u16, number: 0, last_info: Bytes::new() }
    }

    /// `protected` says that parity will follow the frame.
    pub(super) fn packetise(&mut self, frame: &VideoFrame, nack: bool, protected: bool) -> Vec<Packet> {
        let limit = if protected {
            (frame.data.len() / PROTECTED_PARTS).clamp(MIN_PROTECTED_PAYLOAD, MAX_PAYLOAD)
        } else {
            MAX_PAYLOAD
        };
        let header = FrameHeader {
            number: self.number,
            id: frame.id,
            key: frame.key,
            nack,
            info: Info::new(&frame.info, if frame.key { &[] } else { &self.last_info }),
        };
        self.last_info = frame.info.clone();
        self.number = self.number.wrapping_add(1);
        let mut payloads = Vec::from_iter(self.format.frame_headers.then(|| header.to_nal()));
        for unit in cut(&frame.data, frame.data.len()).iter().filter(|unit| is_needed(unit)) {
            payloads.extend(cut(unit, even_size(unit.len(), limit)));
        }

        let timestamp = rtp_timestamp(frame.captured);
        let last = payloads.len().saturating_sub(1);
        let packets = payloads.into_iter().enumerate().map(|(index, payload)| {
            let packet = self.format.video_packet(self.sequence, timestamp, index == last, payload);
            self.sequence = self.sequence.wrapping_add(1);
            packet
        });
        packets.collect()
    }
}

/// Splits at start codes, and fragments the units that are longer than `size`.
fn cut(data: &Bytes, size: usize) -> Vec<Bytes> {
    // By default the payloader would drop a PPS that comes without an SPS.
    H264Payloader::default().with_preserve_nalus(true).payload(size, data).unwrap_or_default()
}

fn is_needed(unit: &[u8]) -> bool {
    unit.len() > TOO_SHORT && !matches!(unit[0] & NALU_TYPE_BITMASK, AUD_NALU_TYPE | FILLER_NALU_TYPE)
}

/// A parity packet is as long as the longest that it covers, so fragments of one size make it cheapest.
fn even_size(unit: usize, limit: usize) -> usize {
    if unit <= limit {
        return limit;
    }
    unit.div_ceil(unit.div_ceil(limit - FUA_HEADER_SIZE)) + FUA_HEADER_SIZE
}

#[cfg(test)]
mod tests {
    use farshot_protocol::time::{FrameId, Time};

    use super::*;

    #[test]
    fn only_delimiters_and_filler_are_left_out() {
        let (delimiter, lone_pps, filler, slice) = ([9, 0xf0], [0x68, 1, 2], [12, 0xff, 0x80], [0x41, 3, 4]);
        let units: [&[u8]; 5] = [&[], &delimiter, &lone_pps, &filler, &slice];
        let data = units.join(&[0, 0, 1][..]).into();
        let frame = VideoFrame { id: FrameId(1), captured: Time::ZERO, key: false, data, info: Bytes::new() };
        let packets = Packetiser::new(Format::OWN).packetise(&frame, true, false);
        let sent: Vec<_> =
            packets.iter().skip(1).map(|packet| (&packet.payload[..], packet.header.marker)).collect();
        assert_eq!(sent, [(&lone_pps[..], false), (&slice[..], true)]);
    }
}
