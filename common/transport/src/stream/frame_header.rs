//! The first packet of every frame: a NAL unit of a type that H.264 leaves to applications (table 7-1), with
//! the postcard of a [`FrameHeader`]. It reaches no decoder, so it needs no escaping.

use bytes::Bytes;
use farshot_protocol::time::FrameId;
use serde::{Deserialize, Serialize};

use super::frame_info::Info;

/// RFC 6184 has no use for this one either.
const NAL_TYPE: u8 = 30;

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
        let mut nal = vec![NAL_TYPE];
        postcard::to_extend(self, &mut nal).expect("a vector grows to fit");
        nal.into()
    }

    pub(super) fn from_nal(nal: &[u8]) -> Option<Self> {
        postcard::from_bytes(nal.strip_prefix(&[NAL_TYPE])?).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stream::MAX_INFO;
    use crate::stream::format::MAX_PAYLOAD;

    #[test]
    fn the_longest_header_fits_one_packet() {
        let info = Info::Whole(vec![0; MAX_INFO]);
        let header = FrameHeader { number: u32::MAX, id: FrameId(u64::MAX), key: false, nack: false, info };
        assert!(header.to_nal().len() <= MAX_PAYLOAD);
        assert_eq!(FrameHeader::from_nal(&header.to_nal()), Some(header));
    }
}
