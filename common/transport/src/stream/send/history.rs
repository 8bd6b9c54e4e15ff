//! The packets most recently sent, kept to answer NACKs.

use std::collections::VecDeque;

use rtc::rtp::Packet;

use crate::stream::format::Format;

/// Over 300 ms at 100 Mbit/s.
const KEPT_PACKETS: usize = 4096;
/// More than a client asks for on any link that works, and a bound on what its NACKs can cost.
const MAX_REPEATS: u8 = 8;

pub(super) struct History {
    format: Format,
    packets: VecDeque<(Packet, u8)>,
    sequence: u16,
}

impl History {
    pub(super) fn new(format: Format) -> Self {
        Self { format, packets: VecDeque::new(), sequence: 0 }
    }

    pub(super) fn remember(&mut self, packets: &[Packet]) {
        self.packets.extend(packets.iter().map(|packet| (packet.clone(), 0)));
        self.packets.drain(..self.packets.len().saturating_sub(KEPT_PACKETS));
    }

    pub(super) fn retransmit(&mut self, sequence: u16) -> Option<Packet> {
        let index = sequence.wrapping_sub(self.packets.front()?.0.header.sequence_number);
        let (packet, repeats) =
            self.packets.get_mut(index.into()).filter(|(_, repeats)| *repeats < MAX_REPEATS)?;
        *repeats += 1;
        self.sequence = self.sequence.wrapping_add(1);
        Some(self.format.retransmission(packet, self.sequence))
    }
}
