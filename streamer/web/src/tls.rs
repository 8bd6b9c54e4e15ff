//! HTTPS with a certificate made at each start.

use std::net::IpAddr;
use std::sync::Arc;

use anyhow::Result;
use data_encoding::HEXLOWER;
use ring::digest::{SHA256, digest};
use rustls::ServerConfig;
use rustls::pki_types::PrivatePkcs8KeyDer;
use tokio_rustls::TlsAcceptor;

/// Also returns the certificate's SHA-256 fingerprint, as a browser shows it.
pub(crate) fn self_signed(address: IpAddr) -> Result<(TlsAcceptor, String)> {
    let made = rcgen::generate_simple_self_signed([address.to_string()])?;
    let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    #[expect(deprecated, reason = "ring has no post-quantum key exchange")]
    let provider = rustls::crypto::ring::default_provider();
    let config = ServerConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(vec![made.cert.der().clone()], key.into())?;
    Ok((Arc::new(config).into(), HEXLOWER.encode(digest(&SHA256, made.cert.der()).as_ref())))
}
