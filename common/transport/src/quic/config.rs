//! quinn and rustls, set up for game traffic and for a certificate known only by its fingerprint.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use quinn::congestion::{Controller, ControllerFactory};
use quinn::crypto::rustls::{QuicClientConfig, QuicServerConfig};
use quinn::{ClientConfig, EndpointConfig, ServerConfig, TransportConfig, VarInt};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, ring, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{CertificateError, DigitallySignedStruct, SignatureScheme};

use super::admission::MAX_ENCODED;
use crate::{Fingerprint, Identity, MAX_DATAGRAM};

const ALPN: &[u8] = b"farshot";
const IDLE_TIMEOUT_MS: u32 = 30_000;
const KEEP_ALIVE: Duration = Duration::from_secs(1);
/// A low guess, so that a lost first flight is repeated five times before a dial gives up.
const INITIAL_ROUND_TRIP: Duration = Duration::from_millis(50);
/// One tick's burst. When it is full the oldest datagram goes, so nothing stale waits here.
const SEND_BUFFER: usize = 16 * MAX_DATAGRAM;
const RECEIVE_BUFFER: usize = 256 * MAX_DATAGRAM;
/// quinn paces at a window per round trip, in bursts of 2 ms. At a 1 s round trip this window still lets
/// the whole send buffer go at once.
const WINDOW: u64 = 16 << 20;
const TLS_IS_SUPPORTED: &str = "ring supports TLS 1.3, QUIC's cipher suite and the generated key";

#[expect(deprecated, reason = "ring has no post-quantum key exchange, and neither has the DTLS beside it")]
fn provider() -> Arc<CryptoProvider> {
    Arc::new(ring::default_provider())
}

pub(super) fn endpoint() -> EndpointConfig {
    let mut config = EndpointConfig::default();
    // RFC 9443 tells QUIC from RTP, DTLS and STUN by the bit that greasing would scramble.
    config.grease_quic_bit(false);
    config
}

fn transport(incoming_streams: u32) -> Arc<TransportConfig> {
    let mut config = TransportConfig::default();
    config
        .max_concurrent_bidi_streams(incoming_streams.into())
        .max_concurrent_uni_streams(VarInt::from_u32(0))
        .receive_window(VarInt::from_u32(2 * MAX_ENCODED as u32))
        .max_idle_timeout(Some(VarInt::from_u32(IDLE_TIMEOUT_MS).into()))
        .keep_alive_interval(Some(KEEP_ALIVE))
        .initial_rtt(INITIAL_ROUND_TRIP)
        .initial_mtu(MAX_DATAGRAM as u16)
        .mtu_discovery_config(None)
        .enable_segmentation_offload(false)
        .datagram_send_buffer_size(SEND_BUFFER)
        .datagram_receive_buffer_size(Some(RECEIVE_BUFFER))
        .congestion_controller_factory(Arc::new(FixedWindow));
    Arc::new(config)
}

pub(super) fn server(identity: &Identity) -> ServerConfig {
    let mut tls = rustls::ServerConfig::builder_with_provider(provider())
        .with_protocol_versions(&[&rustls::version::TLS13])
        .expect(TLS_IS_SUPPORTED)
        .with_no_client_auth()
        .with_single_cert(vec![identity.certificate.clone()], identity.key.clone_key())
        .expect(TLS_IS_SUPPORTED);
    tls.alpn_protocols = vec![ALPN.to_vec()];
    let tls = QuicServerConfig::try_from(tls).expect(TLS_IS_SUPPORTED);
    let mut config = ServerConfig::with_crypto(Arc::new(tls));
    config.transport_config(transport(1)).max_incoming(256).incoming_buffer_size(8 * MAX_DATAGRAM as u64);
    config
}

pub(super) fn client(pin: Arc<Pin>) -> ClientConfig {
    let mut tls = rustls::ClientConfig::builder_with_provider(pin.provider.clone())
        .with_protocol_versions(&[&rustls::version::TLS13])
        .expect(TLS_IS_SUPPORTED)
        .dangerous()
        .with_custom_certificate_verifier(pin)
        .with_no_client_auth();
    tls.alpn_protocols = vec![ALPN.to_vec()];
    let mut config = ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls).expect(TLS_IS_SUPPORTED)));
    config.transport_config(transport(0));
    config
}

/// Accepts one certificate, from a server that proves it holds the key.
#[derive(Debug)]
pub(super) struct Pin {
    expected: Fingerprint,
    saw_another: AtomicBool,
    provider: Arc<CryptoProvider>,
}

impl Pin {
    pub(super) fn new(expected: Fingerprint) -> Arc<Self> {
        Arc::new(Self { expected, saw_another: false.into(), provider: provider() })
    }

    pub(super) fn saw_another(&self) -> bool {
        self.saw_another.load(Ordering::Relaxed)
    }
}

impl ServerCertVerifier for Pin {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        _intermediates: &[CertificateDer<'_>],
        _name: &ServerName<'_>,
        _ocsp: &[u8],
        _now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if Fingerprint::of(certificate) == self.expected {
            return Ok(ServerCertVerified::assertion());
        }
        self.saw_another.store(true, Ordering::Relaxed);
        Err(CertificateError::ApplicationVerificationFailure.into())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(
            message,
            certificate,
            signature,
            &self.provider.signature_verification_algorithms,
        )
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(
            message,
            certificate,
            signature,
            &self.provider.signature_verification_algorithms,
        )
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}

/// Game traffic is small and paced by the tick. Backing off on an emulated loss would only add a delay
/// that the experiment did not ask for.
struct FixedWindow;

impl Controller for FixedWindow {
    fn on_congestion_event(&mut self, _now: Instant, _sent: Instant, _persistent: bool, _lost_bytes: u64) {}

    fn on_mtu_update(&mut self, _mtu: u16) {}

    fn window(&self) -> u64 {
        WINDOW
    }

    fn initial_window(&self) -> u64 {
        WINDOW
    }

    fn clone_box(&self) -> Box<dyn Controller> {
        Box::new(Self)
    }

    fn into_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }
}

impl ControllerFactory for FixedWindow {
    fn build(self: Arc<Self>, _now: Instant, _mtu: u16) -> Box<dyn Controller> {
        Box::new(Self)
    }
}
