//! The first packet of every frame: an H.264 SEI of unregistered user data, which decoders ignore.
//!
//! ```text
//! 06 | 05 | size | UUID | postcard of FrameHeader | 80      (ITU-T H.264, 7.3.2.3 and D.1.7)
//! ```

use bytes::Bytes;
use farshot_protocol::time::FrameId;
use serde::{Deserialize, Serialize};

use super::frame_info::Info;

const SEI_NAL: u8 = 6;
const UNREGISTERED_USER_DATA: u8 = 5;
const UUID: &[u8; 16] = b"farshot.frame.v1";
const STOP_BIT: u8 = 0x80;
const ESCAPE: u8 = 3;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct FrameHeader {
    /// Counts the frames sent to this client. Unlike `id`, it has gaps only where frames were lost.
    pub(super) number: u32,
    pub(super) id: FrameId,
    pub(super) key: bool,
    /// Whether the host answers NACKs, so that the client knows whether to wait for a missing packet.
    pub(super) nack: bool,
    pub(super) info: Info,
}

impl FrameHeader {
    pub(super) fn to_nal(&self) -> Bytes {
        let body = postcard::to_extend(self, UUID.to_vec()).expect("a vector grows to fit");
        let mut plain = vec![SEI_NAL, UNREGISTERED_USER_DATA];
        plain.resize(2 + body.len() / 255, 0xff);
        plain.push((body.len() % 255) as u8);
        plain.extend(body);
        plain.push(STOP_BIT);

        let mut escaped = Vec::with_capacity(plain.len() + 16);
        for byte in plain {
            if byte <= ESCAPE && escaped.ends_with(&[0, 0]) {
                escaped.push(ESCAPE);
            }
            escaped.push(byte);
        }
        escaped.into()
    }

    pub(super) fn from_nal(nal: &[u8]) -> Option<Self> {
        let sized = nal.strip_prefix(&[SEI_NAL, UNREGISTERED_USER_DATA])?;
        let size_length = sized.iter().position(|&byte| byte != 0xff)? + 1;
        let escaped = sized[size_length..].strip_prefix(UUID)?;
        let is_escape = |at: usize| escaped[..=at].ends_with(&[0, 0, ESCAPE]);
        let plain: Vec<u8> = (0..escaped.len()).filter(|&at| !is_escape(at)).map(|at| escaped[at]).collect();
        postcard::from_bytes(&plain).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stream::MAX_INFO;
    use crate::stream::format::MAX_PAYLOAD;

    #[test]
    fn any_info_fits_one_packet_and_imitates_no_start_code() {
        for pattern in [&[0][..], &[0, 0, 1], &[0, 0, 3], &[0, 0, 3, 3, 0], &[0xff]] {
            for length in 0..=MAX_INFO {
                let info = Info::Whole(pattern.iter().copied().cycle().take(length).collect());
                let header =
                    FrameHeader { number: u32::MAX, id: FrameId(u64::MAX), key: false, nack: false, info };
                let nal = header.to_nal();
                assert!(nal.len() <= MAX_PAYLOAD);
                assert!(!nal.windows(3).any(|bytes| matches!(bytes, [0, 0, 0..=2])));
                assert_eq!(FrameHeader::from_nal(&nal), Some(header));
            }
        }
    }
}
