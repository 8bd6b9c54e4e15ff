//! Values to bytes and back.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("malformed message")]
pub struct Malformed;

/// Most messages fit, and need no second allocation.
const USUAL_BYTES: usize = 1000;

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::serialize_with_flavor(value, Vec::with_capacity(USUAL_BYTES))
        .expect("messages hold only types that postcard can write")
}

pub fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, Malformed> {
    match postcard::take_from_bytes(bytes) {
        Ok((value, [])) => Ok(value),
        _ => Err(Malformed),
    }
}
