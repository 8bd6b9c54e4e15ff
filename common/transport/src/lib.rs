//! QUIC, WebRTC and join links.
