//! The game's signed statement of what one frame showed. The thin client echoes it with each trigger
//! sample, so the server can judge the picture without trusting the thin client.

use glam::Vec3;
use ring::hmac;
use serde::{Deserialize, Serialize};

use crate::picture::Aim;
use crate::snapshot::{Life, View};
use crate::time::{CommandId, FrameId};
use crate::variables::Perspective;
use crate::wire;

/// Counts the thin clients that have used one game. Each numbers its samples afresh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Seat(pub u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ticket {
    pub frame: FrameId,
    /// The last command that moved `eye`.
    pub command: CommandId,
    pub eye: Vec3,
    pub aim: Aim,
    /// The eye and the aim are the player's own. With this, they give the line that the crosshair showed.
    pub perspective: Perspective,
    pub view: View,
    pub life: Life,
    pub alive: bool,
    pub seat: Seat,
}

/// 96 bits of HMAC-SHA-256, as IPsec truncates its tags: every sample in flight repeats one.
type Tag = [u8; 12];

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SignedTicket {
    pub ticket: Ticket,
    tag: Tag,
}

/// Shared by the server and one player's game, and never by the thin client.
pub type KeyBytes = [u8; 32];

pub struct TicketKey(hmac::Key);

impl TicketKey {
    pub fn new(bytes: &KeyBytes) -> Self {
        Self(hmac::Key::new(hmac::HMAC_SHA256, bytes))
    }

    pub fn sign(&self, ticket: Ticket) -> SignedTicket {
        SignedTicket { ticket, tag: self.mac(&wire::encode(&ticket)) }
    }

    pub fn verifies(&self, signed: &SignedTicket) -> bool {
        // Comparing MACs of the tags tells a guesser nothing about how many of its bytes were right.
        self.mac(&self.sign(signed.ticket).tag) == self.mac(&signed.tag)
    }

    /// A number that the thin client cannot predict, to scatter the round that `sample` fires.
    pub fn scatter_seed(&self, sample: crate::time::SampleId) -> u64 {
        let [bytes @ .., _, _, _, _] = self.mac(&sample.0.to_le_bytes());
        u64::from_le_bytes(bytes)
    }

    fn mac(&self, bytes: &[u8]) -> Tag {
        *hmac::sign(&self.0, bytes).as_ref().first_chunk().expect("SHA-256 is longer than a tag")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ticket_holds_only_unchanged_and_under_its_own_key() {
        let key = TicketKey::new(&[1; 32]);
        let signed = key.sign(Ticket { frame: FrameId(7), ..Ticket::default() });
        let mut moved = signed;
        moved.ticket.eye.x += 0.001;

        assert!(key.verifies(&signed));
        assert!(!key.verifies(&moved));
        assert!(!TicketKey::new(&[2; 32]).verifies(&signed));
    }
}
