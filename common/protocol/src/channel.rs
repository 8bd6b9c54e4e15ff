//! One end of a leg. It wraps messages for unreliable datagrams, measures the round trip with them, and
//! keeps the peer supplied with the latest *note*: slow-changing state such as variables and names.
//!
//! ```text
//! datagram = number, part, parts, bytes          a message too long for one datagram takes several
//! bytes    = sent, echo, note ack, note?, message
//! ```

use std::collections::VecDeque;
use std::marker::PhantomData;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::median::RunningMedian;
use crate::time::{Time, micros};
use crate::wire::{self, Malformed};

/// With this header and QUIC's or SCTP's and DTLS's, a part stays under the 1,200 bytes that tunnels carry.
const PART_BYTES: usize = 980;
const MOST_PARTS: u8 = 32;
/// Split messages awaiting their other parts. Older ones are stale by the time this many follow.
const MOST_PARTIAL: usize = 8;
/// A longer echo comes from before an outage or from a confused peer.
const LONGEST_RTT: Duration = Duration::from_secs(10);

pub type Datagram = Vec<u8>;

/// What one end of a leg sends.
pub trait Sender {
    type Message: Serialize + DeserializeOwned;
    type Note: Serialize + DeserializeOwned + PartialEq + Clone;
}

#[derive(Serialize, Deserialize)]
struct Part<'a> {
    number: u64,
    index: u8,
    count: u8,
    #[serde(with = "serde_bytes")]
    bytes: &'a [u8],
}

#[derive(Serialize, Deserialize)]
struct Envelope<M, N> {
    sent: Time,
    /// The peer's last `sent`, advanced by how long we held it, so that the peer subtracts it from its clock.
    echo: Option<Time>,
    note_ack: u32,
    note: Option<(u32, N)>,
    message: M,
}

pub struct Received<S: Sender> {
    pub message: S::Message,
    /// Present when the peer's note has changed.
    pub note: Option<S::Note>,
    /// On the peer's clock.
    pub sent: Time,
    /// The same moment on our clock, taking the two directions as equally long on the whole.
    pub sent_here: Time,
    /// False for a duplicate, and for a message that a later one overtook.
    pub newest: bool,
}

struct Partial {
    number: u64,
    parts: Vec<Option<Vec<u8>>>,
}

#[derive(Default)]
struct Peer {
    newest: Option<u64>,
    /// Its last `sent`, and when that arrived.
    heard: Option<(Time, Time)>,
    note_revision: u32,
    note_ack: u32,
    partial: VecDeque<Partial>,
    round_trips: RunningMedian<Duration>,
    /// Our clock less its clock, in microseconds.
    offsets: RunningMedian<i64>,
}

pub struct Channel<Us: Sender, Them: Sender> {
    number: u64,
    note: Option<(u32, Us::Note)>,
    peer: Peer,
    malformed: u64,
    them: PhantomData<fn() -> Them>,
}

impl<Us: Sender, Them: Sender> Default for Channel<Us, Them> {
    fn default() -> Self {
        Self { number: 0, note: None, peer: Peer::default(), malformed: 0, them: PhantomData }
    }
}

impl<Us: Sender, Them: Sender> Channel<Us, Them> {
    /// Call when a connection is replaced: the new peer may have another clock and lack our note.
    pub fn forget_peer(&mut self) {
        self.peer = Peer::default();
    }

    pub fn rtt(&self) -> Option<Duration> {
        self.peer.round_trips.get()
    }

    /// Half the round trip, and zero until that is known.
    pub fn one_way(&self) -> Duration {
        self.rtt().unwrap_or_default() / 2
    }

    pub fn last_heard(&self) -> Option<Time> {
        self.peer.heard.map(|(_, arrived)| arrived)
    }

    /// How many datagrams were dropped because they could not be read.
    pub fn malformed(&self) -> u64 {
        self.malformed
    }

    /// Every message carries `note` until the peer has it.
    pub fn publish(&mut self, note: &Us::Note) {
        if self.note.as_ref().is_none_or(|(_, current)| current != note) {
            self.note = Some((self.note.as_ref().map_or(1, |(revision, _)| revision + 1), note.clone()));
        }
    }

    pub fn send(&mut self, now: Time, message: &Us::Message) -> Vec<Datagram> {
        let note = self.note.as_ref().filter(|(revision, _)| *revision != self.peer.note_ack);
        let bytes = wire::encode(&Envelope {
            sent: now,
            echo: self.peer.heard.map(|(sent, arrived)| sent.shifted(now.micros_after(arrived))),
            note_ack: self.peer.note_revision,
            note: note.map(|(revision, note)| (*revision, note)),
            message,
        });
        self.number += 1;
        let count = u8::try_from(bytes.len().div_ceil(PART_BYTES)).unwrap_or(u8::MAX);
        (0..count)
            .zip(bytes.chunks(PART_BYTES))
            .map(|(index, bytes)| wire::encode(&Part { number: self.number, index, count, bytes }))
            .collect()
    }

    /// `None` if the datagram was malformed or is only part of a message.
    pub fn receive(&mut self, arrived: Time, datagram: &[u8]) -> Option<Received<Them>> {
        self.read(arrived, datagram).inspect_err(|Malformed| self.malformed += 1).ok().flatten()
    }

    fn read(&mut self, arrived: Time, datagram: &[u8]) -> Result<Option<Received<Them>>, Malformed> {
        let part: Part = wire::decode(datagram)?;
        if part.index >= part.count || part.count > MOST_PARTS || part.bytes.len() > PART_BYTES {
            return Err(Malformed);
        }
        let envelope: Envelope<Them::Message, Them::Note> = if part.count == 1 {
            wire::decode(part.bytes)?
        } else {
            let Some(whole) = self.peer.join(&part)? else { return Ok(None) };
            wire::decode(&whole)?
        };

        let peer = &mut self.peer;
        let newest = peer.newest < Some(part.number);
        if newest {
            (peer.newest, peer.note_ack) = (Some(part.number), envelope.note_ack);
        }
        // Overtaken messages are timed too: leaving out the slow ones would shorten the round trip.
        peer.heard = Some((envelope.sent, arrived));
        if let Some(echo) = envelope.echo {
            peer.time_echo(echo, envelope.sent, arrived);
        }
        let note =
            envelope.note.filter(|(revision, _)| *revision > peer.note_revision).map(|(revision, note)| {
                peer.note_revision = revision;
                note
            });
        let sent_here =
            peer.offsets.get().map_or(arrived, |offset| envelope.sent.shifted(offset).min(arrived));
        Ok(Some(Received { message: envelope.message, note, sent: envelope.sent, sent_here, newest }))
    }
}

impl Peer {
    fn join(&mut self, part: &Part) -> Result<Option<Vec<u8>>, Malformed> {
        let position =
            self.partial.iter().position(|partial| partial.number == part.number).unwrap_or_else(|| {
                self.partial.truncate(MOST_PARTIAL - 1);
                self.partial
                    .push_front(Partial { number: part.number, parts: vec![None; part.count.into()] });
                0
            });
        let parts = &mut self.partial[position].parts;
        *parts.get_mut(usize::from(part.index)).ok_or(Malformed)? = Some(part.bytes.to_vec());
        if parts.contains(&None) {
            return Ok(None);
        }
        Ok(self.partial.remove(position).map(|whole| whole.parts.into_iter().flatten().flatten().collect()))
    }

    fn time_echo(&mut self, echo: Time, sent: Time, arrived: Time) {
        let elapsed = arrived.micros_after(echo);
        if (0..=micros(LONGEST_RTT)).contains(&elapsed) {
            self.round_trips.push(Duration::from_micros(elapsed.unsigned_abs()));
            self.offsets.push(arrived.shifted(-elapsed / 2).micros_after(sent));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Text;

    impl Sender for Text {
        type Message = String;
        type Note = String;
    }

    type End = Channel<Text, Text>;

    fn at(millis: i64) -> Time {
        Time::from_micros(millis * 1000)
    }

    fn pass(from: &mut End, sent: Time, to: &mut End, arrived: Time) -> Received<Text> {
        from.send(sent, &String::new()).iter().find_map(|datagram| to.receive(arrived, datagram)).unwrap()
    }

    #[test]
    fn the_round_trip_leaves_out_holding_time_and_the_offset_between_clocks() {
        let (mut near, mut far) = (End::default(), End::default());
        pass(&mut near, at(0), &mut far, at(900_030));
        pass(&mut far, at(900_045), &mut near, at(115));
        assert_eq!(near.rtt(), Some(Duration::from_millis(100)));
    }

    #[test]
    fn a_message_that_was_held_up_is_still_dated_from_when_it_was_sent() {
        let (mut near, mut far) = (End::default(), End::default());
        for start in [0, 100, 200] {
            pass(&mut near, at(start), &mut far, at(900_020 + start));
            pass(&mut far, at(900_030 + start), &mut near, at(50 + start));
        }
        assert_eq!(pass(&mut far, at(900_300), &mut near, at(700)).sent_here, at(300));
    }

    #[test]
    fn a_long_message_arrives_whole_from_parts_in_any_order() {
        let (mut near, mut far) = (End::default(), End::default());
        let text = "farshot ".repeat(500);
        let datagrams = near.send(at(0), &text);
        assert!(datagrams.len() > 4 && datagrams.iter().all(|datagram| datagram.len() <= 1000));
        let received: Vec<_> = datagrams.iter().rev().filter_map(|part| far.receive(at(1), part)).collect();
        assert_eq!(received.iter().map(|received| &received.message).collect::<Vec<_>>(), [&text]);
    }

    #[test]
    fn a_note_is_repeated_until_acknowledged_and_again_for_a_new_peer() {
        let (mut near, mut far) = (End::default(), End::default());
        near.publish(&"a long note about the variables".to_owned());
        let with_note = near.send(at(0), &String::new())[0].len();
        assert!(pass(&mut near, at(1), &mut far, at(1)).note.is_some());
        assert!(pass(&mut near, at(2), &mut far, at(2)).note.is_none());
        pass(&mut far, at(3), &mut near, at(3));
        assert!(near.send(at(4), &String::new())[0].len() < with_note - 20);

        near.forget_peer();
        assert!(pass(&mut near, at(5), &mut End::default(), at(5)).note.is_some());
    }

    #[test]
    fn every_truncation_of_a_datagram_is_counted_and_dropped() {
        let datagram = End::default().send(at(0), &"hello".to_owned()).remove(0);
        let mut far = End::default();
        assert!((0..datagram.len()).all(|length| far.receive(at(0), &datagram[..length]).is_none()));
        assert_eq!(far.malformed(), datagram.len() as u64);
    }
}
