//! The raw keyboard and mouse buttons, for a streamed program whose bindings we do not know.

use serde::{Deserialize, Serialize};

/// Linux's codes for the mouse's buttons, from `input-event-codes.h`.
pub const BUTTON_LEFT: u16 = 0x110;
pub const BUTTON_RIGHT: u16 = 0x111;
pub const BUTTON_MIDDLE: u16 = 0x112;
pub const BUTTON_SIDE: u16 = 0x113;
pub const BUTTON_EXTRA: u16 = 0x114;
/// `KEY_MAX`.
const LAST_CODE: u16 = 0x2ff;
/// More keys than two hands hold, and more edges than they make in half a second of lost packets.
const CAPACITY: usize = 16;

/// Keys by their Linux evdev codes. A later value tells everything that happened since an earlier one: the
/// latest edges in their order, so that a lost tap is still typed, and what is held however many were lost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Keys {
    /// Presses plus releases of all keys.
    edges: u32,
    /// Twice the code, plus one for a press.
    latest: Short,
    held: Short,
    /// Steps of the wheel, away from the player positive.
    pub wheel: i32,
}

impl Keys {
    pub fn held(&self) -> impl Iterator<Item = u16> + use<> {
        self.held.iter()
    }

    pub fn is_held(&self, code: u16) -> bool {
        self.held().any(|held| held == code)
    }

    /// Returns whether this changed the key. A keyboard's repeats do not, nor does a code that Linux lacks.
    pub fn set(&mut self, code: u16, down: bool) -> bool {
        let full = down && self.held.iter().count() == CAPACITY;
        if !(1..=LAST_CODE).contains(&code) || self.is_held(code) == down || full {
            return false;
        }
        self.held = self.held.iter().filter(|&held| held != code).chain(down.then_some(code)).collect();
        let forgotten = usize::from(self.latest.iter().count() == CAPACITY);
        self.latest = self.latest.iter().skip(forgotten).chain([code << 1 | u16::from(down)]).collect();
        self.edges = self.edges.wrapping_add(1);
        true
    }

    /// Counts no edge, so that a host may do this to its copy while the client is unheard.
    pub fn release_all(&mut self) {
        self.held = Short::default();
    }

    /// The presses (`true`) and releases that lead from `earlier` to this, in order.
    pub fn changes_since(&self, earlier: &Self) -> Vec<(u16, bool)> {
        let missed = self.edges.wrapping_sub(earlier.edges) as usize;
        let known = self.latest.iter().skip(self.latest.iter().count().saturating_sub(missed));
        let mut replayed = *earlier;
        let mut changes: Vec<_> = known.map(|edge| (edge >> 1, edge & 1 == 1)).collect();
        changes.retain(|&(code, down)| replayed.set(code, down));

        let releases = replayed.held.iter().filter(|&code| !self.is_held(code)).map(|code| (code, false));
        let corrections: Vec<_> = releases.chain(self.held.iter().map(|code| (code, true))).collect();
        changes.extend(corrections.into_iter().filter(|&(code, down)| replayed.set(code, down)));
        changes
    }
}

/// A list of non-zero numbers that is `Copy`, and as short on the wire as its contents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<u16>", into = "Vec<u16>")]
struct Short([u16; CAPACITY]);

impl Short {
    fn iter(self) -> impl Iterator<Item = u16> {
        self.0.into_iter().take_while(|&number| number != 0)
    }
}

impl FromIterator<u16> for Short {
    fn from_iter<I: IntoIterator<Item = u16>>(numbers: I) -> Self {
        let mut numbers = numbers.into_iter().fuse();
        Self(std::array::from_fn(|_| numbers.next().unwrap_or(0)))
    }
}

impl From<Vec<u16>> for Short {
    fn from(numbers: Vec<u16>) -> Self {
        numbers.into_iter().collect()
    }
}

impl From<Short> for Vec<u16> {
    fn from(short: Short) -> Self {
        short.iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire;

    const SHIFT: u16 = 42;
    const A: u16 = 30;

    fn after(mut keys: Keys, edges: &[(u16, bool)]) -> Keys {
        edges.iter().for_each(|&(code, down)| assert!(keys.set(code, down)));
        wire::decode(&wire::encode(&keys)).unwrap()
    }

    #[test]
    fn taps_whose_packets_were_all_lost_are_replayed_in_order() {
        let earlier = after(Keys::default(), &[(A, true), (A, false)]);
        let lost = [(SHIFT, true), (A, true), (A, false), (SHIFT, false), (BUTTON_LEFT, true)];
        let later = after(earlier, &lost);
        assert_eq!(later.changes_since(&earlier), lost);
        assert_eq!(later.changes_since(&later), []);
    }

    #[test]
    fn what_is_held_is_right_however_many_edges_were_lost() {
        let earlier = after(Keys::default(), &[(SHIFT, true)]);
        let mut lost = vec![(SHIFT, false), (BUTTON_RIGHT, true)];
        lost.extend([(A, true), (A, false)].repeat(40));
        let changes = after(earlier, &lost).changes_since(&earlier);
        assert_eq!(changes[CAPACITY..], [(SHIFT, false), (BUTTON_RIGHT, true)]);
    }

    #[test]
    fn a_key_let_go_during_an_outage_is_pressed_again_and_nothing_is_typed_twice() {
        let client = after(Keys::default(), &[(A, true), (A, false), (SHIFT, true)]);
        let mut host = client;
        host.release_all();
        assert_eq!(host.changes_since(&client), [(SHIFT, false)]);
        assert_eq!(client.changes_since(&host), [(SHIFT, true)]);
    }

    #[test]
    fn untouched_keys_cost_four_bytes() {
        assert_eq!(wire::encode(&Keys::default()).len(), 4);
    }
}
