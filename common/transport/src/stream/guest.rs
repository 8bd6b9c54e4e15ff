//! A player that is not ours. It has no QUIC connection to show its address, or that it has gone.

use std::net::SocketAddr;
use std::time::Duration;

use farshot_protocol::time::Time;
use rtc::shared::error::{Error, Result};
use rtc::stun::integrity::MessageIntegrity;
use rtc::stun::message::Message;

use super::negotiation::candidate;

/// How long consent to send lasts (RFC 7675).
const CONSENT: Duration = Duration::from_secs(30);

pub(super) struct Guest {
    /// Our ICE password, which only the holder of the answer knows.
    password: String,
    pub(super) heard: Time,
}

impl Guest {
    pub(super) fn new(now: Time, answer: &str) -> Result<Self> {
        let password = answer.lines().find_map(|line| line.strip_prefix("a=ice-pwd:"));
        Ok(Self { password: password.ok_or(Error::ErrSessionDescriptionMissingIcePwd)?.into(), heard: now })
    }

    /// Whether `datagram` is a connectivity check made with our password.
    pub(super) fn has_sent(&self, datagram: &[u8]) -> bool {
        let mut message = Message::new();
        message.unmarshal_binary(datagram).is_ok()
            && rtc::crypto::default_provider().is_ok_and(|provider| {
                MessageIntegrity::check(&mut message, self.password.as_bytes(), provider.crypto()).is_ok()
            })
    }

    pub(super) fn expiry(&self) -> Time {
        self.heard + CONSENT
    }
}

/// `sdp` with `address` as its only candidate. In an offer, that keeps the host from ever looking up or
/// sending to an address that a guest names. In an answer, it leaves the guest no way round the relay.
pub(super) fn with_candidate(sdp: &str, address: SocketAddr) -> Result<String> {
    let only = format!("a={}\r\na=end-of-candidates\r\n", candidate(address)?.candidate);
    let is_kept = |line: &&str| !line.starts_with("a=candidate:") && *line != "a=end-of-candidates";
    let mut rewritten = String::new();
    for line in sdp.lines().filter(is_kept) {
        rewritten.extend([line, "\r\n"]);
        if line.starts_with("a=mid:") {
            rewritten.push_str(&only);
        }
    }
    Ok(rewritten)
}
