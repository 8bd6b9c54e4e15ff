//! Decodes frames on a thread of their own, so that neither the socket nor the window waits for a decoder.

use std::sync::mpsc::Receiver;

use farshot_codec::{Decoder, Picture};
use farshot_protocol::frame::FrameInfo;
use farshot_protocol::{clock, wire};
use farshot_transport::stream::ReceivedFrame;

use crate::projector::Decoded;

/// Passes on each frame, or `None` where one could not be decoded and only a key frame will do.
pub(crate) fn decode_all(
    mut decoder: Decoder,
    frames: &Receiver<ReceivedFrame>,
    mut deliver: impl FnMut(Option<Decoded<Picture>>),
) {
    let mut expected = None;
    for frame in frames {
        // A decoder hides a missing reference behind a smeared picture, so the count of frames is checked here.
        let follows = |info: &FrameInfo| frame.key || expected == Some(info.sent_before);
        let decoded = wire::decode(&frame.info).ok().filter(follows).and_then(|info| {
            let (bytes, key, first_packet, arrived) =
                (frame.data.len(), frame.key, frame.first_packet, frame.complete);
            let picture = decoder.decode(frame.data).ok()?;
            Some(Decoded { info, picture, bytes, key, first_packet, arrived, decoded: clock::now() })
        });
        expected = decoded.as_ref().map(|decoded| decoded.info.sent_before.wrapping_add(1));
        deliver(decoded);
    }
}
