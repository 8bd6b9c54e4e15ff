//! Where roles that are started by hand join the runner: TLS over TCP, opened by a link.
//!
//! The door first shows its certificate. The dialler checks it against the link's fingerprint and trusts it
//! alone, and only inside TLS presents the secret, which says which role it is.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use farshot_protocol::wire;
use farshot_transport::{Fingerprint, JoinLink, Role, Secret};
use ring::digest::{SHA256, digest};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer};
use rustls::{ClientConfig, ClientConnection, RootCertStore, ServerConfig, ServerConnection, StreamOwned};

use super::SILENCE;
use super::wire::Wire;

const NAME: &str = "farshot";
/// A stranger who says nothing holds the door for this long.
const KNOCK: Duration = Duration::from_secs(3);
const SECRET_BYTES: usize = 16;

/// One role's way in. Its link stays good for the whole run, so a role that died can be started again.
pub struct Entrance {
    pub link: JoinLink,
    pub arrivals: Receiver<Wire>,
}

fn fingerprint(certificate: &[u8]) -> Result<Fingerprint> {
    Ok(wire::decode(digest(&SHA256, certificate).as_ref())?)
}

#[expect(
    deprecated,
    reason = "the provider that every other connection uses has no post-quantum key exchange"
)]
fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

fn set_patience(socket: &TcpStream, patience: Duration) -> Result<()> {
    socket.set_nodelay(true)?;
    socket.set_read_timeout(Some(patience))?;
    Ok(socket.set_write_timeout(Some(patience))?)
}

/// Listens on `address` for as long as the process lives, with an entrance for each of `roles`.
pub fn open(address: SocketAddr, roles: usize) -> Result<Vec<Entrance>> {
    let listener = TcpListener::bind(address)
        .with_context(|| format!("Cannot listen on TCP {address} for the roles that are started by hand"))?;
    let made = rcgen::generate_simple_self_signed([NAME.to_owned()])?;
    let certificate = made.cert.der().clone();
    let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    let config = ServerConfig::builder_with_provider(provider())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth();
    let config = Arc::new(config.with_single_cert(vec![certificate.clone()], key.into())?);

    let (address, fingerprint) = (listener.local_addr()?, fingerprint(&certificate)?);
    let entrance = |_| {
        let (secret, (admit, arrivals)) = (Secret::random(), mpsc::sync_channel(1));
        (
            (secret, admit),
            Entrance { link: JoinLink { role: Role::Operator, address, secret, fingerprint }, arrivals },
        )
    };
    let (keys, entrances): (Vec<_>, Vec<_>) = (0..roles).map(entrance).unzip();
    std::thread::Builder::new().name("door".into()).spawn(move || {
        for socket in listener.incoming().flatten() {
            let Ok((secret, wire)) = answer(socket, &certificate, config.clone()) else { continue };
            keys.iter().find(|(key, _)| *key == secret).map(|(_, admit)| admit.try_send(wire));
        }
    })?;
    Ok(entrances)
}

fn answer(mut socket: TcpStream, certificate: &[u8], config: Arc<ServerConfig>) -> Result<(Secret, Wire)> {
    set_patience(&socket, KNOCK)?;
    socket.write_all(&[&u16::try_from(certificate.len())?.to_be_bytes(), certificate].concat())?;
    let mut stream = StreamOwned::new(ServerConnection::new(config)?, socket);
    let mut secret = [0; SECRET_BYTES];
    stream.read_exact(&mut secret)?;
    set_patience(&stream.sock, SILENCE)?;
    Ok((wire::decode(&secret)?, Wire::new(stream)))
}

pub fn dial(link: &JoinLink) -> Result<Wire> {
    let mut socket = TcpStream::connect_timeout(&link.address, SILENCE).with_context(|| {
        format!("Cannot reach the runner at TCP {}. Check that it is waiting, and its firewall", link.address)
    })?;
    set_patience(&socket, SILENCE)?;
    let mut length = [0; 2];
    socket.read_exact(&mut length)?;
    let mut certificate = vec![0; u16::from_be_bytes(length).into()];
    socket.read_exact(&mut certificate)?;
    ensure!(
        fingerprint(&certificate)? == link.fingerprint,
        "That link is from an earlier run. Use the one that `farshot run` has just printed."
    );
    let mut trusted = RootCertStore::empty();
    trusted.add(CertificateDer::from(certificate))?;
    let config = ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions()?;
    let config = config.with_root_certificates(trusted).with_no_client_auth();
    // The runner speaks only once it needs this role, which may be after the others have been started.
    socket.set_read_timeout(None)?;
    let mut stream = StreamOwned::new(ClientConnection::new(Arc::new(config), NAME.try_into()?)?, socket);
    stream.write_all(&wire::encode(&link.secret))?;
    stream.flush()?;
    Ok(Wire::new(stream))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn door(roles: usize) -> Vec<Entrance> {
        open(farshot_legs::PRIVATE, roles).unwrap()
    }

    #[test]
    fn each_link_lets_in_its_own_role_and_a_wrong_secret_none() {
        let entrances = door(2);
        let forged = JoinLink { secret: Secret::random(), ..entrances[0].link.clone() };
        assert!(dial(&forged).unwrap().receive::<u32>().is_err());

        let mut agent = dial(&entrances[1].link).unwrap();
        entrances[1].arrivals.recv().unwrap().send(&7).unwrap();
        assert_eq!(agent.receive::<u32>().unwrap(), 7);
        assert!(entrances[0].arrivals.try_recv().is_err());
    }

    #[test]
    fn a_link_from_an_earlier_run_is_refused_before_its_secret_is_sent() {
        let stale = JoinLink { address: door(1)[0].link.address, ..door(1)[0].link.clone() };
        assert!(dial(&stale).err().unwrap().to_string().contains("earlier run"));
    }
}
