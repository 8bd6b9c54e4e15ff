//! Puts packets back into frames, and lets through only those that can be decoded.
//!
//! A frame runs from its header packet to the next marker bit. It can be decoded if it is a key frame, or
//! if it starts right after the last frame delivered.

use std::collections::BTreeMap;

use bytes::{Bytes, BytesMut};
use farshot_protocol::time::Time;
use rtc::rtp::codec::h264::H264Packet;
use rtc::rtp::packetizer::Depacketizer;

use crate::stream::format::FIRST_SEQUENCE;
use crate::stream::frame_header::FrameHeader;
use crate::stream::types::ReceivedFrame;

/// Only packets this close to the newest are held, which also limits a frame to about 4.5 MB.
const WINDOW: u64 = 4096;

pub(super) struct Piece {
    pub(super) payload: Bytes,
    pub(super) ends_frame: bool,
    pub(super) arrived: Time,
}

pub(super) enum Assembled {
    Frame {
        frame: ReceivedFrame,
        /// Frames between the last one delivered and this.
        skipped: u32,
    },
    Malformed,
}

pub(super) struct Assembler {
    pieces: BTreeMap<u64, Piece>,
    /// Where each frame that could be decoded starts, and how far its packets run without a gap.
    starts: BTreeMap<u64, u64>,
    /// Everything before this has been delivered or given up.
    floor: u64,
    next_number: u32,
    last_info: Bytes,
}

impl Assembler {
    pub(super) fn new() -> Self {
        let starts = BTreeMap::from([(FIRST_SEQUENCE, FIRST_SEQUENCE)]);
        Self {
            pieces: BTreeMap::new(),
            starts,
            floor: FIRST_SEQUENCE,
            next_number: 0,
            last_info: Bytes::new(),
        }
    }

    pub(super) fn floor(&self) -> u64 {
        self.floor
    }

    /// Whether nothing more can be delivered until a new key frame is sent.
    pub(super) fn is_broken(&self) -> bool {
        self.starts.is_empty()
    }

    pub(super) fn insert(&mut self, sequence: u64, piece: Piece, starts_key_frame: bool) {
        if sequence >= self.floor {
            self.pieces.entry(sequence).or_insert(piece);
            if starts_key_frame {
                self.starts.entry(sequence).or_insert(sequence);
            }
            self.discard_before(sequence.saturating_sub(WINDOW));
        }
    }

    pub(super) fn discard_before(&mut self, sequence: u64) {
        if sequence > self.floor {
            self.floor = sequence;
            self.pieces = self.pieces.split_off(&sequence);
            self.starts = self.starts.split_off(&sequence);
        }
    }

    pub(super) fn pop(&mut self, now: Time) -> Option<Assembled> {
        let (start, end) = self.starts.iter_mut().find_map(|(&start, reached)| {
            while !self.pieces.get(reached)?.ends_frame {
                *reached += 1;
            }
            Some((start, *reached))
        })?;
        let assembled = self.assemble(now, start, end);
        self.discard_before(end + 1);
        let Some((number, frame)) = assembled else { return Some(Assembled::Malformed) };
        self.starts.entry(end + 1).or_insert(end + 1);
        let skipped = number.wrapping_sub(self.next_number);
        self.next_number = number.wrapping_add(1);
        self.last_info = frame.info.clone();
        Some(Assembled::Frame { frame, skipped })
    }

    fn assemble(&self, now: Time, start: u64, end: u64) -> Option<(u32, ReceivedFrame)> {
        let pieces = || self.pieces.range(start..=end).map(|(_, piece)| piece);
        let header = FrameHeader::from_nal(&pieces().next()?.payload)?;
        let mut depacketiser = H264Packet::default();
        let mut data = BytesMut::with_capacity(pieces().map(|piece| piece.payload.len() + 4).sum());
        for piece in pieces().skip(1) {
            data.extend_from_slice(&depacketiser.depacketize(&piece.payload).ok()?);
        }
        let frame = ReceivedFrame {
            id: header.id,
            key: header.key,
            data: data.freeze(),
            info: header.info.restore(&self.last_info)?.into(),
            first_packet: pieces().map(|piece| piece.arrived).min()?,
            complete: now,
        };
        Some((header.number, frame))
    }
}
