//! Takes decrypted RTP and RTCP out of webrtc-rs's pipeline.
//!
//! Left alone, the pipeline drops feedback and parity, and hides whether a packet was retransmitted.

use std::collections::VecDeque;
use std::sync::mpsc::SyncSender;
use std::time::Instant;

use rtc::interceptor::{Interceptor, Packet, StreamInfo, TaggedPacket};
use rtc::sansio::Protocol;
use rtc::shared::error::Error;

pub(super) struct Tap {
    incoming: SyncSender<Packet>,
    outgoing: VecDeque<TaggedPacket>,
}

impl Tap {
    pub(super) fn new(incoming: SyncSender<Packet>) -> Self {
        Self { incoming, outgoing: VecDeque::new() }
    }
}

impl Protocol<TaggedPacket, TaggedPacket, ()> for Tap {
    type Rout = TaggedPacket;
    type Wout = TaggedPacket;
    type Eout = ();
    type Error = Error;
    type Time = Instant;

    fn handle_read(&mut self, packet: TaggedPacket) -> Result<(), Error> {
        self.incoming.try_send(packet.message.packet).map_err(|_| Error::ErrBufferFull)
    }

    fn poll_read(&mut self) -> Option<TaggedPacket> {
        None
    }

    fn handle_write(&mut self, packet: TaggedPacket) -> Result<(), Error> {
        self.outgoing.push_back(packet);
        Ok(())
    }

    fn poll_write(&mut self) -> Option<TaggedPacket> {
        self.outgoing.pop_front()
    }
}

impl Interceptor for Tap {
    fn bind_local_stream(&mut self, _info: &StreamInfo) {}

    fn unbind_local_stream(&mut self, _info: &StreamInfo) {}

    fn bind_remote_stream(&mut self, _info: &StreamInfo) {}

    fn unbind_remote_stream(&mut self, _info: &StreamInfo) {}
}
