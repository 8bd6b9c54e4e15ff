//! One WebRTC session: ICE, DTLS, SRTP and the data channel, with datagrams in and datagrams out.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::{Duration, Instant};

use bytes::{Bytes, BytesMut};
use farshot_protocol::clock::instant;
use farshot_protocol::time::Time;
use rtc::data_channel::RTCDataChannelId;
use rtc::interceptor::Packet;
use rtc::peer_connection::RTCPeerConnection;
use rtc::peer_connection::event::{RTCDataChannelEvent, RTCPeerConnectionEvent};
use rtc::peer_connection::message::{RTCMessage, TaggedRTCMessage};
use rtc::peer_connection::state::RTCPeerConnectionState;
use rtc::sansio::Protocol;
use rtc::shared::error::Result;
use rtc::shared::{TaggedBytesMut, TransportContext, TransportProtocol};
use rtc::{rtcp, rtp};

use super::app_packet;
use super::format::{CLIENT_SSRC, Format, VIDEO_SSRC};
use super::negotiation::{self, CLIENT_NAME, HOST_NAME};
use super::tap::Tap;
use crate::{MAX_DATAGRAM, MAX_MESSAGE};

/// Unacknowledged bytes on the data channel past which new messages are dropped.
const MAX_MESSAGE_BACKLOG: usize = 256 << 10;
/// How many packets back a copy is still recognised as a duplicate and not counted as malformed.
const REMEMBERED_TAGS: usize = 512;

pub(super) type Rtcp = Box<dyn rtcp::Packet>;

/// What a datagram held, apart from messages.
pub(super) enum Received {
    Rtp(rtp::Packet),
    Rtcp(Vec<Rtcp>),
    Malformed,
    /// ICE, DTLS, a duplicate, or media that overtook the handshake.
    Other,
}

/// How messages are sent. Both lanes are unordered and unreliable, and both are always read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lane {
    /// One datagram for each message, at once.
    Rtcp,
    /// All that a browser can use. SCTP's congestion window holds messages back after a loss, or while its
    /// acknowledgements wait behind video, which would add a delay that no link was asked for.
    DataChannel,
}

pub(super) struct Session {
    /// Turns to the data channel once the peer has used it.
    pub(super) lane: Lane,
    messages: VecDeque<Bytes>,
    connection: RTCPeerConnection,
    channel: RTCDataChannelId,
    tapped: Receiver<Packet>,
    transport: TransportContext,
    recent_tags: VecDeque<[u8; 8]>,
    /// Whether the peer has a data channel, which then opens last.
    has_channel: bool,
    open: bool,
}

impl Session {
    fn new(now: Time, local_addr: SocketAddr, peer_addr: SocketAddr) -> Result<Self> {
        // The tap is emptied after each datagram, and a datagram yields one packet.
        let (tap, tapped) = sync_channel(1);
        let (connection, channel) = negotiation::connection(instant(now), local_addr, Tap::new(tap))?;
        let transport =
            TransportContext { local_addr, peer_addr, ecn: None, transport_protocol: TransportProtocol::UDP };
        let (messages, recent_tags) = Default::default();
        Ok(Self {
            lane: Lane::Rtcp,
            messages,
            connection,
            channel,
            tapped,
            transport,
            recent_tags,
            has_channel: true,
            open: false,
        })
    }

    pub(super) fn offer(now: Time) -> Result<(Self, String)> {
        let mut session = Self::new(now, CLIENT_NAME, HOST_NAME)?;
        let offer = negotiation::offer(instant(now), &mut session.connection)?;
        Ok((session, offer))
    }

    pub(super) fn answer(now: Time, offer: &str) -> Result<(Self, Format, String)> {
        let mut session = Self::new(now, HOST_NAME, CLIENT_NAME)?;
        let (answer, format) = negotiation::answer(instant(now), &mut session.connection, offer)?;
        session.has_channel = answer.contains("a=sctp-port:");
        Ok((session, format, answer))
    }

    pub(super) fn accept(&mut self, now: Time, answer: &str) -> Result<Format> {
        negotiation::accept(instant(now), &mut self.connection, answer)
    }

    /// Whether the handshakes are done, so that video and messages can be sent.
    pub(super) fn is_open(&self) -> bool {
        self.open
    }

    pub(super) fn receive(&mut self, now: Time, datagram: &[u8]) -> Received {
        // RFC 9443: the first byte tells STUN, DTLS and RTP apart.
        let is_media = match datagram.first() {
            Some(0..=3 | 20..=63) => false,
            Some(128..=191) => true,
            _ => return Received::Malformed,
        };
        let message =
            TaggedBytesMut { now: instant(now), transport: self.transport, message: datagram.into() };
        if self.connection.handle_read(message).is_err() {
            return Received::Malformed;
        }
        if !is_media {
            self.take_events();
            self.read_data_channel();
            return Received::Other;
        }
        let Some(&tag) = datagram.last_chunk() else { return Received::Malformed };
        let received = match self.tapped.try_recv() {
            _ if !self.open => return Received::Other,
            Ok(Packet::Rtp(packet)) => Received::Rtp(packet),
            Ok(Packet::Rtcp(packets)) => {
                self.messages.extend(packets.iter().filter_map(app_packet::unwrap));
                Received::Rtcp(packets)
            }
            _ if self.recent_tags.contains(&tag) => return Received::Other,
            _ => return Received::Malformed,
        };
        self.recent_tags.truncate(REMEMBERED_TAGS);
        self.recent_tags.push_front(tag);
        received
    }

    fn read_data_channel(&mut self) {
        while let Some(read) = self.connection.poll_read() {
            if let RTCMessage::DataChannelMessage(_, message) = read.message {
                self.lane = Lane::DataChannel;
                self.messages.push_back(message.data.freeze());
            }
        }
    }

    /// To be emptied after each datagram.
    pub(super) fn poll_message(&mut self) -> Option<Bytes> {
        self.messages.pop_front()
    }

    pub(super) fn send_message(&mut self, now: Time, message: &[u8]) {
        if !self.open || !self.has_channel || message.len() > MAX_MESSAGE {
            return;
        }
        if self.lane == Lane::Rtcp {
            let ssrc = if self.transport.local_addr == HOST_NAME { VIDEO_SSRC } else { CLIENT_SSRC };
            self.send_rtcp(now, app_packet::wrap(ssrc, message));
        } else if let Some(mut channel) = self.connection.data_channel(self.channel)
            && channel.outstanding_bytes() < MAX_MESSAGE_BACKLOG
        {
            // This fails only if the peer has closed the channel, and a message may be lost anyway.
            channel.send(instant(now), message.into()).ok();
        }
    }

    pub(super) fn send_rtp(&mut self, now: Time, packet: rtp::Packet) {
        self.write(now, RTCMessage::RtpPacket(String::new(), packet));
    }

    pub(super) fn send_rtcp(&mut self, now: Time, packet: Rtcp) {
        self.write(now, RTCMessage::RtcpPacket(String::new(), vec![packet]));
    }

    fn write(&mut self, now: Time, message: RTCMessage) {
        // The call only queues, and an error could mean no more than one lost packet.
        self.connection.handle_write(TaggedRTCMessage { now: instant(now), message }).ok();
    }

    pub(super) fn poll_transmit(&mut self) -> Option<BytesMut> {
        // Only feedback about a huge span of reordered packets can be too long, and it can be spared.
        std::iter::from_fn(|| self.connection.poll_write())
            .map(|datagram| datagram.message)
            .find(|datagram| datagram.len() <= MAX_DATAGRAM)
    }

    pub(super) fn poll_timeout(&mut self) -> Option<Time> {
        self.connection.poll_timeout().map(deadline)
    }

    pub(super) fn handle_timeout(&mut self, now: Time) {
        // A handshake that has run out of retries never opens, which is how the client learns of it.
        self.connection.handle_timeout(instant(now)).ok();
        self.take_events();
    }

    fn take_events(&mut self) {
        while let Some(event) = self.connection.poll_event() {
            self.open |= match event {
                RTCPeerConnectionEvent::OnDataChannel(RTCDataChannelEvent::OnOpen(_)) => true,
                RTCPeerConnectionEvent::OnConnectionStateChangeEvent(RTCPeerConnectionState::Connected) => {
                    !self.has_channel
                }
                _ => false,
            };
        }
    }
}

/// The first [`Time`] that is not before `due`.
pub(super) fn deadline(due: Instant) -> Time {
    Time::ZERO + (due.saturating_duration_since(instant(Time::ZERO)) + Duration::from_nanos(999))
}
