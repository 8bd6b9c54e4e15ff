//! The SDP offer and answer, and how webrtc-rs is set up for them. The client offers, as in WHEP.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::{Duration, Instant};

use farshot_protocol::frame::SAMPLE_RATE;
use farshot_protocol::sound::CHANNELS;
use rtc::data_channel::{RTCDataChannelId, RTCDataChannelInit};
use rtc::ice::mdns::MulticastDnsMode;
use rtc::interceptor::{Registry, Slot};
use rtc::media_stream::MediaStreamTrack;
use rtc::peer_connection::configuration::media_engine::{
    MIME_TYPE_FLEX_FEC03, MIME_TYPE_H264, MIME_TYPE_OPUS, MIME_TYPE_RTX, MediaEngine,
};
use rtc::peer_connection::configuration::setting_engine::{
    SctpSnapMode, SettingEngine, SettingEngineBuilder,
};
use rtc::peer_connection::sdp::RTCSessionDescription;
use rtc::peer_connection::transport::{
    CandidateConfig, CandidateHostConfig, RTCIceCandidate, RTCIceCandidateInit,
};
use rtc::peer_connection::{RTCPeerConnection, RTCPeerConnectionBuilder};
use rtc::rtp_transceiver::rtp_sender::{
    RTCPFeedback, RTCRtpCodec, RTCRtpCodecParameters, RTCRtpCodingParameters, RTCRtpEncodingParameters,
    RTCRtpFecParameters, RTCRtpHeaderExtensionCapability, RTCRtpParameters, RTCRtpRtxParameters,
    RtpCodecKind,
};
use rtc::rtp_transceiver::{RTCRtpTransceiverDirection, RTCRtpTransceiverInit};
use rtc::sdp::extmap::TRANSPORT_CC_URI;
use rtc::shared::error::{Error, Result};

use super::format::{FEC_SSRC, Format, RTX_SSRC, SOUND_SSRC, VIDEO_SSRC};
use super::tap::Tap;
use crate::MAX_DATAGRAM;

/// ICE would find the direct route and go round a relay. So it is given only these two names for the
/// ends, and the driver sends every datagram to the real peer. Nothing is ever sent to them.
pub(super) const HOST_NAME: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 9);
pub(super) const CLIENT_NAME: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 10);

const PLAYOUT_DELAY_URI: &str = "http://www.webrtc.org/experiments/rtp-hdrext/playout-delay";
const VIDEO_TYPE: u8 = 102;
const SOUND_TYPE: u8 = 111;
const DTLS_RECORD_OVERHEAD: usize = 37;
/// The default of 64 packets would reject what jitter has reordered at a high bitrate.
const REPLAY_WINDOW: usize = 4096;
const HANDSHAKE_RETRY: Duration = Duration::from_millis(150);
/// Above the 200 ms for which SCTP may delay an acknowledgement, and with little room to back off, since
/// after an outage no message leaves until this timer fires.
const SCTP_TIMEOUT_MIN: Duration = Duration::from_millis(400);
const SCTP_TIMEOUT_MAX: Duration = Duration::from_millis(700);
/// A message that SCTP has held for this long is stale, and a newer one repeats what it said.
const MESSAGE_LIFETIME_MS: u16 = 50;

pub(super) fn connection(
    now: Instant,
    name: SocketAddr,
    tap: Tap,
) -> Result<(RTCPeerConnection, RTCDataChannelId)> {
    let mut connection = RTCPeerConnectionBuilder::new()
        .with_setting_engine(settings(name == HOST_NAME))
        .with_media_engine(media(name == HOST_NAME)?)
        .with_interceptor_registry(Registry::new().with(Slot::CongestionControl, tap))
        .build(now)?;
    connection.add_local_candidate(candidate(name)?)?;
    let unreliable = RTCDataChannelInit {
        ordered: false,
        max_packet_life_time: Some(MESSAGE_LIFETIME_MS),
        negotiated: Some(0),
        ..RTCDataChannelInit::default()
    };
    let channel = connection.create_data_channel("messages", Some(unreliable))?.id();
    Ok((connection, channel))
}

pub(super) fn candidate(address: SocketAddr) -> Result<RTCIceCandidateInit> {
    let base_config = CandidateConfig {
        network: "udp".to_owned(),
        address: address.ip().to_string(),
        port: address.port(),
        component: 1,
        ..CandidateConfig::default()
    };
    let candidate = CandidateHostConfig { base_config, ..Default::default() }.new_candidate_host()?;
    RTCIceCandidate::from(&candidate).to_json()
}

pub(super) fn offer(now: Instant, client: &mut RTCPeerConnection) -> Result<String> {
    for kind in [RtpCodecKind::Video, RtpCodecKind::Audio] {
        let receive_only = RTCRtpTransceiverInit {
            direction: RTCRtpTransceiverDirection::Recvonly,
            streams: Vec::new(),
            send_encodings: Vec::new(),
        };
        client.add_transceiver_from_kind(kind, Some(receive_only))?;
    }
    let offer = client.create_offer(None)?;
    client.set_local_description(now, offer.clone())?;
    Ok(offer.sdp)
}

pub(super) fn answer(now: Instant, host: &mut RTCPeerConnection, offer: &str) -> Result<(String, Format)> {
    let rtp_coding_parameters = RTCRtpCodingParameters {
        ssrc: Some(VIDEO_SSRC),
        rtx: Some(RTCRtpRtxParameters { ssrc: RTX_SSRC }),
        fec: Some(RTCRtpFecParameters { ssrc: FEC_SSRC }),
        ..RTCRtpCodingParameters::default()
    };
    let video = host.add_track(track(RtpCodecKind::Video, h264(), rtp_coding_parameters))?;
    let sound_coding = RTCRtpCodingParameters { ssrc: Some(SOUND_SSRC), ..RTCRtpCodingParameters::default() };
    let sound = host.add_track(track(RtpCodecKind::Audio, opus(), sound_coding))?;
    host.set_remote_description(now, RTCSessionDescription::offer(offer.to_owned())?)?;
    let answer = host.create_answer(None)?;
    host.set_local_description(now, answer.clone())?;
    let mut agreed = |sender| Some(host.rtp_sender(sender)?.get_parameters().rtp_parameters.clone());
    let format = agreed(video).and_then(|video| format(&video)).ok_or(Error::ErrCodecNotFound)?;
    let sound = agreed(sound).filter(|_| answer.sdp.contains("m=audio"));
    let format = Format {
        sound: sound.as_ref().and_then(|sound| payload_type(sound, MIME_TYPE_OPUS)),
        reports_sound: sound.and_then(|sound| extension(&sound, TRANSPORT_CC_URI))
            == format.transport_sequence,
        ..format
    };
    Ok((answer.sdp, format))
}

/// Each track is a media stream of its own, so that a browser does not delay one to match the other.
fn track(kind: RtpCodecKind, codec: RTCRtpCodec, coding: RTCRtpCodingParameters) -> MediaStreamTrack {
    let encoding = RTCRtpEncodingParameters { rtp_coding_parameters: coding, codec, ..Default::default() };
    let name = || format!("farshot-{kind}");
    MediaStreamTrack::new(name(), name(), name(), kind, vec![encoding])
}

pub(super) fn accept(now: Instant, client: &mut RTCPeerConnection, answer: &str) -> Result<Format> {
    client.set_remote_description(now, RTCSessionDescription::answer(answer.to_owned())?)?;
    let receiver = client.get_receivers().next();
    receiver
        .and_then(|receiver| format(&client.rtp_receiver(receiver)?.get_parameters().rtp_parameters))
        .ok_or(Error::ErrCodecNotFound)
}

fn payload_type(agreed: &RTCRtpParameters, mime: &str) -> Option<u8> {
    let codec = agreed.codecs.iter().find(|codec| codec.rtp_codec.mime_type.eq_ignore_ascii_case(mime))?;
    Some(codec.payload_type)
}

fn extension(agreed: &RTCRtpParameters, uri: &str) -> Option<u8> {
    let id = agreed.header_extensions.iter().find(|extension| extension.uri == uri)?.id;
    u8::try_from(id).ok().filter(|id| (1..=14).contains(id))
}

/// The video's part of the format.
fn format(agreed: &RTCRtpParameters) -> Option<Format> {
    let named = |mime| {
        let codecs = agreed.codecs.iter();
        codecs.filter(move |codec| codec.rtp_codec.mime_type.eq_ignore_ascii_case(mime))
    };
    let has = |codec: &RTCRtpCodecParameters, parameter: &str| {
        codec.rtp_codec.sdp_fmtp_line.split(';').any(|given| given.trim() == parameter)
    };
    // In the other mode a unit cannot span packets. Every profile's decoder reads constrained baseline.
    let video = named(MIME_TYPE_H264).find(|codec| has(codec, "packetization-mode=1"))?.payload_type;
    let rtx = named(MIME_TYPE_RTX).find(|codec| has(codec, &format!("apt={video}")));
    Some(Format {
        video,
        rtx: rtx.map(|codec| codec.payload_type),
        fec: payload_type(agreed, MIME_TYPE_FLEX_FEC03),
        transport_sequence: extension(agreed, TRANSPORT_CC_URI),
        playout_delay: extension(agreed, PLAYOUT_DELAY_URI),
        frame_headers: true,
        sound: None,
        reports_sound: false,
    })
}

fn settings(is_host: bool) -> SettingEngine {
    // Zero turns ICE's own timeouts off: the client decides when an outage calls for a new session.
    let never = Some(Duration::ZERO);
    SettingEngineBuilder::new()
        .with_lite(is_host)
        .with_multicast_dns_mode(MulticastDnsMode::Disabled)
        .with_ice_timeouts(never, never, None)
        .with_ice_connection_attempts(Some(HANDSHAKE_RETRY), Some(u16::MAX))
        .with_dtls_flight_interval(HANDSHAKE_RETRY)
        .with_dtls_replay_protection_window(REPLAY_WINDOW)
        .with_srtp_replay_protection_window(REPLAY_WINDOW)
        .with_srtcp_replay_protection_window(REPLAY_WINDOW)
        .with_sctp_snap(SctpSnapMode::Enabled)
        .with_sctp_rack_tlp(true)
        .with_sctp_mtu((MAX_DATAGRAM - DTLS_RECORD_OVERHEAD) as u32)
        .with_sctp_rto(SCTP_TIMEOUT_MAX, SCTP_TIMEOUT_MIN, SCTP_TIMEOUT_MAX)
        .build()
}

fn codec(mime_type: &str, parameters: &str) -> RTCRtpCodec {
    RTCRtpCodec {
        mime_type: mime_type.to_owned(),
        clock_rate: 90_000,
        sdp_fmtp_line: parameters.to_owned(),
        ..RTCRtpCodec::default()
    }
}

fn h264() -> RTCRtpCodec {
    let feedback = [("nack", ""), ("nack", "pli"), ("transport-cc", "")]
        .map(|(kind, parameter)| RTCPFeedback { typ: kind.to_owned(), parameter: parameter.to_owned() });
    let parameters = "level-asymmetry-allowed=1;packetization-mode=1;profile-level-id=42e01f";
    RTCRtpCodec { rtcp_feedback: feedback.into(), ..codec(MIME_TYPE_H264, parameters) }
}

fn opus() -> RTCRtpCodec {
    let parameters = "minptime=10;stereo=1;sprop-stereo=1";
    let rtcp_feedback = vec![RTCPFeedback { typ: "transport-cc".to_owned(), parameter: String::new() }];
    RTCRtpCodec {
        rtcp_feedback,
        clock_rate: SAMPLE_RATE,
        channels: CHANNELS as u16,
        ..codec(MIME_TYPE_OPUS, parameters)
    }
}

fn media(is_host: bool) -> Result<MediaEngine> {
    let mut media = MediaEngine::default();
    let rtx = codec(MIME_TYPE_RTX, &format!("apt={VIDEO_TYPE}"));
    let fec = codec(MIME_TYPE_FLEX_FEC03, "repair-window=10000000");
    for (payload_type, rtp_codec) in (VIDEO_TYPE..).zip([h264(), rtx, fec]) {
        media.register_codec(RTCRtpCodecParameters { rtp_codec, payload_type }, RtpCodecKind::Video)?;
    }
    let sound = RTCRtpCodecParameters { rtp_codec: opus(), payload_type: SOUND_TYPE };
    media.register_codec(sound, RtpCodecKind::Audio)?;
    // Our own client has no use for a playout delay, which costs four bytes a packet.
    let for_browsers = is_host.then_some((PLAYOUT_DELAY_URI, RtpCodecKind::Video));
    let feedback = [(TRANSPORT_CC_URI, RtpCodecKind::Video), (TRANSPORT_CC_URI, RtpCodecKind::Audio)];
    for (uri, kind) in feedback.into_iter().chain(for_browsers) {
        let extension = RTCRtpHeaderExtensionCapability { uri: uri.to_owned() };
        media.register_header_extension(extension, kind, None)?;
    }
    Ok(media)
}
