//! A message in an application-defined RTCP packet (RFC 3550, 6.7), whose subtype counts the padding.

use bytes::{BufMut, Bytes, BytesMut};
use rtc::rtcp::raw_packet::RawPacket;

use super::session::Rtcp;

const VERSION: u8 = 0x80;
const APPLICATION_DEFINED: u8 = 204;
const NAME: &[u8; 4] = b"FMSG";
const HEADER: usize = 12;

pub(super) fn wrap(ssrc: u32, message: &[u8]) -> Rtcp {
    let length = HEADER + message.len().next_multiple_of(4);
    let mut packet = BytesMut::with_capacity(length);
    packet.put_u8(VERSION | (length - HEADER - message.len()) as u8);
    packet.put_u8(APPLICATION_DEFINED);
    packet.put_u16((length / 4 - 1) as u16);
    packet.put_u32(ssrc);
    packet.put_slice(NAME);
    packet.put_slice(message);
    packet.resize(length, 0);
    Box::new(RawPacket(packet.freeze()))
}

pub(super) fn unwrap(packet: &Rtcp) -> Option<Bytes> {
    let RawPacket(packet) = packet.as_any().downcast_ref()?;
    let (header, body) = packet.split_first_chunk::<HEADER>()?;
    let length = body.len().checked_sub((header[0] & 0x1f).into())?;
    (header[1] == APPLICATION_DEFINED && header.ends_with(NAME))
        .then(|| packet.slice(HEADER..HEADER + length))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_of_any_length_comes_out_unpadded() {
        for length in 0..9 {
            let message = vec![9; length];
            let mut wire = rtc::rtcp::packet::marshal(&[wrap(1, &message)]).unwrap();
            assert_eq!(unwrap(&rtc::rtcp::packet::unmarshal(&mut wire).unwrap()[0]).unwrap(), message);
        }
    }
}
