//! The hello and its reply, each the whole of one direction of a QUIC stream.
//!
//! The hello's version and the reply's [`Reply::OtherVersion`] come first, so that any two builds can
//! tell that they differ.

use serde::{Deserialize, Serialize};

use crate::{ConnectError, PROTOCOL_VERSION, Role, Secret};

/// The most bytes in a hello or a welcome.
pub const MAX_GREETING: usize = 64 << 10;

/// A greeting and the few fields around it.
pub(super) const MAX_ENCODED: usize = MAX_GREETING + 64;

/// Why a listener turns a dialler away.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The secret is wrong for the role.
    WrongLink,
    /// The dialler shows this text as it is, so it should name the remedy.
    Other(String),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Hello {
    pub(super) version: u16,
    pub(super) role: Role,
    pub(super) secret: Secret,
    pub(super) body: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Reply {
    OtherVersion(u16),
    WrongLink,
    Refused(String),
    Welcome(Vec<u8>),
}

impl Hello {
    pub(super) fn decode(bytes: &[u8]) -> Result<Self, Reply> {
        match postcard::take_from_bytes::<u16>(bytes) {
            Ok((PROTOCOL_VERSION, _)) => postcard::from_bytes(bytes).map_err(|_| Reply::WrongLink),
            _ => Err(Reply::OtherVersion(PROTOCOL_VERSION)),
        }
    }
}

impl Reply {
    pub(super) fn new(decision: Result<Vec<u8>, Refusal>) -> Self {
        match decision {
            Ok(welcome) => Self::Welcome(welcome),
            Err(Refusal::WrongLink) => Self::WrongLink,
            Err(Refusal::Other(text)) => Self::Refused(text),
        }
    }

    pub(super) fn into_welcome(self) -> Result<Vec<u8>, ConnectError> {
        match self {
            Self::OtherVersion(theirs) => Err(ConnectError::OtherVersion { theirs }),
            Self::WrongLink => Err(ConnectError::WrongSecret),
            Self::Refused(text) => Err(ConnectError::Refused(text)),
            Self::Welcome(welcome) => Ok(welcome),
        }
    }
}
