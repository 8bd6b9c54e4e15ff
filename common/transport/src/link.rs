//! The one word that a role prints and the next role is given: `farshot://ROLE@ADDRESS/SECRET/FINGERPRINT`.

use std::fmt;
use std::net::SocketAddr;
use std::str::FromStr;

use data_encoding::BASE64URL_NOPAD;
use serde::{Deserialize, Serialize};

use crate::identity::{Fingerprint, Secret};

const SCHEME: &str = "farshot://";

/// What the holder of a link joins as.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Role {
    Operator,
    Stream,
    Game,
    Direct,
    Client,
}

/// `Display` and serde give the whole link, secret included. `Debug` hides the secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct JoinLink {
    pub role: Role,
    pub address: SocketAddr,
    pub secret: Secret,
    pub fingerprint: Fingerprint,
}

/// No message quotes the link, since a damaged one may hold its secret in any part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    #[error("This is not a join link. Copy the whole word that starts with {SCHEME}")]
    Scheme,
    #[error("The link is incomplete. Copy all of it: {SCHEME}ROLE@ADDRESS/SECRET/FINGERPRINT")]
    Incomplete,
    #[error("The link's role is unknown. It must be operator, stream, game, direct or client.")]
    Role,
    #[error("The link's address must be an IP address and a port, such as 127.0.0.1:47801.")]
    Address,
    #[error("The link's secret is damaged. Copy the link again.")]
    Secret,
    #[error("The link's fingerprint is damaged or cut short. Copy the link again, to its end.")]
    Fingerprint,
}

impl fmt::Display for JoinLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let secret = self.secret.reveal();
        let fingerprint = BASE64URL_NOPAD.encode(&self.fingerprint.0);
        write!(f, "{SCHEME}{}@{}/{secret}/{fingerprint}", self.role, self.address)
    }
}

impl FromStr for JoinLink {
    type Err = LinkError;

    fn from_str(text: &str) -> Result<Self, LinkError> {
        let text = text.trim_matches(|c: char| c.is_whitespace() || "\"'`“”‘’<>\u{feff}".contains(c));
        let rest = text.strip_prefix(SCHEME).ok_or(LinkError::Scheme)?;
        let (role, rest) = rest.split_once('@').ok_or(LinkError::Incomplete)?;
        let (address, rest) = rest.split_once('/').ok_or(LinkError::Incomplete)?;
        let (secret, fingerprint) = rest.split_once('/').ok_or(LinkError::Incomplete)?;
        Ok(Self {
            role: role.parse().map_err(|_| LinkError::Role)?,
            address: address.parse().map_err(|_| LinkError::Address)?,
            secret: Secret::read(secret).ok_or(LinkError::Secret)?,
            fingerprint: read_fingerprint(fingerprint).ok_or(LinkError::Fingerprint)?,
        })
    }
}

fn read_fingerprint(text: &str) -> Option<Fingerprint> {
    Some(Fingerprint(BASE64URL_NOPAD.decode(text.as_bytes()).ok()?.try_into().ok()?))
}

impl From<JoinLink> for String {
    fn from(link: JoinLink) -> Self {
        link.to_string()
    }
}

impl TryFrom<String> for JoinLink {
    type Error = LinkError;

    fn try_from(text: String) -> Result<Self, LinkError> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn link(address: &str) -> JoinLink {
        let (secret, fingerprint) = (Secret([0xfb; 16]), Fingerprint([0xff; 32]));
        JoinLink { role: Role::Stream, address: address.parse().unwrap(), secret, fingerprint }
    }

    #[test]
    fn a_link_survives_printing_quoting_and_serde() {
        for link in [link("127.0.0.1:47801"), link("[::1]:47801")] {
            assert_eq!(format!(" \"{link}\"\r\n").parse(), Ok(link.clone()));
            assert_eq!(postcard::from_bytes(&postcard::to_vec(&link).unwrap()), Ok(link));
        }
    }

    #[test]
    fn an_ipv4_link_needs_no_shell_quoting() {
        let text = link("127.0.0.1:47801").to_string();
        assert!(text.chars().all(|c| c.is_ascii_alphanumeric() || ":/@.-_".contains(c)), "{text}");
    }

    #[test]
    fn a_damaged_link_names_the_damaged_part() {
        let text = link("127.0.0.1:47801").to_string();
        for (damaged, error) in [
            (text.replace("farshot", "https"), LinkError::Scheme),
            (text[..40].to_owned(), LinkError::Incomplete),
            (text.replace("stream", "viewer"), LinkError::Role),
            (text.replace(":47801", ""), LinkError::Address),
            (text.replace("47801/", "47801/é"), LinkError::Secret),
            (text[..text.len() - 3].to_owned(), LinkError::Fingerprint),
        ] {
            assert_eq!(damaged.parse::<JoinLink>(), Err(error));
        }
    }

    #[test]
    fn debug_output_hides_the_secret() {
        assert!(format!("{:?}", link("127.0.0.1:1")).contains("secret: Secret(..)"));
    }
}
