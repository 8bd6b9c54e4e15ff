//! One input as a series of datagrams. A separator, unlike a length, survives the insertion of bytes.

use std::time::Duration;

use farshot_protocol::time::Time;

const SEPARATOR: &[u8] = b"\xfe\xed\xfa";
/// Of the datagrams in a seed.
const PAUSE_MS: u8 = 8;

pub fn write<D: AsRef<[u8]>>(datagrams: impl IntoIterator<Item = D>) -> Vec<u8> {
    datagrams.into_iter().flat_map(|datagram| [&[PAUSE_MS], datagram.as_ref(), SEPARATOR].concat()).collect()
}

/// Each datagram follows a byte with the milliseconds since the one before.
pub fn read(mut input: &[u8]) -> impl Iterator<Item = (Time, &[u8])> {
    let mut now = Time::ZERO;
    std::iter::from_fn(move || {
        let (pause, rest) = input.split_first()?;
        let end = rest.windows(SEPARATOR.len()).position(|bytes| bytes == SEPARATOR).unwrap_or(rest.len());
        input = rest.get(end + SEPARATOR.len()..).unwrap_or_default();
        now += Duration::from_millis((*pause).into());
        Some((now, &rest[..end]))
    })
}
