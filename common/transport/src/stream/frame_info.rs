//! A frame's info as it travels. Most of it repeats the last frame's, which a client that can decode this
//! frame has, so only the bytes that differ are sent.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Info {
    Whole(Vec<u8>),
    /// One bit for each byte of the info, lowest first, and the new value of each byte whose bit is set.
    Changes {
        length: u16,
        mask: Vec<u8>,
        bytes: Vec<u8>,
    },
}

impl Info {
    /// Whichever form is shorter.
    pub(super) fn new(info: &[u8], previous: &[u8]) -> Self {
        let (mut mask, mut bytes) = (vec![0; info.len().div_ceil(8)], Vec::new());
        for (at, byte) in info.iter().enumerate().filter(|&(at, byte)| previous.get(at) != Some(byte)) {
            mask[at / 8] |= 1 << (at % 8);
            bytes.push(*byte);
        }
        if mask.len() + bytes.len() < info.len() {
            Self::Changes { length: info.len() as u16, mask, bytes }
        } else {
            Self::Whole(info.to_vec())
        }
    }

    pub(super) fn restore(self, previous: &[u8]) -> Option<Vec<u8>> {
        match self {
            Self::Whole(info) => Some(info),
            Self::Changes { length, mask, bytes } => {
                let mut bytes = bytes.into_iter();
                let byte = |at: usize| match mask.get(at / 8)? >> (at % 8) & 1 {
                    0 => previous.get(at).copied(),
                    _ => bytes.next(),
                };
                (0..length.into()).map(byte).collect()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn info_is_restored_whether_it_grows_or_shrinks_and_only_from_its_predecessor() {
        let previous: Vec<u8> = (0..100).collect();
        for length in [0, 1, 50, 100, 120, 255] {
            let info: Vec<u8> = (0..length).map(|at| if at % 7 == 0 { 200 } else { at }).collect();
            assert_eq!(Info::new(&info, &previous).restore(&previous), Some(info));
        }
        assert_eq!(Info::new(&previous, &previous).restore(&[]), None);
    }
}
