//! What proves each end to the other: the listener's certificate and the dialler's secret.

use std::fmt;

use data_encoding::BASE64URL_NOPAD;
use ring::digest::{SHA256, digest};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, PrivatePkcs8KeyDer};
use serde::{Deserialize, Serialize};

/// 128 random bits that admit their holder.
#[derive(Clone, Copy, Eq, Serialize, Deserialize)]
pub struct Secret(pub(crate) [u8; 16]);

impl Secret {
    pub fn random() -> Self {
        Self(rand::random())
    }

    /// As it stands in a link.
    pub fn reveal(&self) -> String {
        BASE64URL_NOPAD.encode(&self.0)
    }

    pub fn read(text: &str) -> Option<Self> {
        Some(Self(BASE64URL_NOPAD.decode(text.as_bytes()).ok()?.try_into().ok()?))
    }
}

impl PartialEq for Secret {
    fn eq(&self, other: &Self) -> bool {
        rtc::crypto::constant_time_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}

/// The SHA-256 digest of a listener's certificate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint(pub(crate) [u8; 32]);

impl Fingerprint {
    pub(crate) fn of(certificate: &CertificateDer<'_>) -> Self {
        let mut bytes = [0; 32];
        bytes.copy_from_slice(digest(&SHA256, certificate).as_ref());
        Self(bytes)
    }
}

/// A self-signed certificate and its key. It lives only in memory, so a restart makes old links stale.
pub struct Identity {
    pub(crate) certificate: CertificateDer<'static>,
    pub(crate) key: PrivateKeyDer<'static>,
}

impl Identity {
    pub fn generate() -> Self {
        let made = rcgen::generate_simple_self_signed(["farshot".to_owned()])
            .expect("the name is valid and the system has a source of randomness");
        let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der()).into();
        Self { certificate: made.cert.der().clone(), key }
    }

    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(&self.certificate)
    }
}
