//! Why listening or dialling failed, in words that name the remedy.

use std::io;
use std::net::SocketAddr;

use crate::PROTOCOL_VERSION;

#[derive(Debug, thiserror::Error)]
pub enum BindError {
    #[error("UDP address {0} is in use. Stop the program that holds it, or choose another port.")]
    InUse(SocketAddr),
    #[error("Cannot listen on {0}: {1}. Choose an address of this machine and a port above 1023.")]
    Other(SocketAddr, io::Error),
}

impl BindError {
    pub(crate) fn new(address: SocketAddr, error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::AddrInUse => Self::InUse(address),
            _ => Self::Other(address, error),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ConnectError {
    #[error(
        "Nobody answers at {0}. Check that the role which printed this link is still running, and that \
         its UDP port can be reached from here."
    )]
    NoAnswer(SocketAddr),
    #[error(
        "This link is stale: what answers at {0} has another fingerprint. Each start prints a new link, \
         so copy the latest one."
    )]
    StaleLink(SocketAddr),
    #[error(
        "The link's secret is wrong, or is for another role. Copy the whole link that was printed for \
         this role."
    )]
    WrongSecret,
    #[error(
        "The other end speaks protocol version {theirs} and this one speaks {PROTOCOL_VERSION}. Run the \
         same build of Farshot at both ends."
    )]
    OtherVersion { theirs: u16 },
    #[error("{0}")]
    Refused(String),
    #[error("Connecting to {0} failed: {1}. Check the network and try again.")]
    Failed(SocketAddr, String),
}

impl ConnectError {
    pub(crate) fn failed(address: SocketAddr, cause: impl ToString) -> Self {
        Self::Failed(address, cause.to_string())
    }

    /// Whether dialling the same link again may succeed.
    pub(crate) fn is_transient(&self) -> bool {
        matches!(self, Self::NoAnswer(_) | Self::Failed(..))
    }
}
