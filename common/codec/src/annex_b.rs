//! Just enough of H.264's byte stream (Annex B) to tell what kind of frame an access unit holds.

pub const SLICE: u8 = 1;
pub const IDR_SLICE: u8 = 5;
pub const SEQUENCE_PARAMETERS: u8 = 7;
pub const PICTURE_PARAMETERS: u8 = 8;

/// The type of each NAL unit, and everything that follows its header byte.
pub fn units(data: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    let starts = data.windows(4).enumerate().filter(|(_, bytes)| bytes[..3] == [0, 0, 1]);
    starts.map(|(at, bytes)| (bytes[3] & 0x1f, &data[at + 4..]))
}

/// Whether decoding can start here. It stops at the first slice, so it never scans a whole frame.
pub fn is_key(data: &[u8]) -> bool {
    let (mut sequence, mut picture) = (false, false);
    for (kind, _) in units(data) {
        match kind {
            SEQUENCE_PARAMETERS => sequence = true,
            PICTURE_PARAMETERS => picture = true,
            IDR_SLICE => return sequence && picture,
            SLICE => return false,
            _ => {}
        }
    }
    false
}
