//! Where each role runs, and how its agent is started.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs, UdpSocket};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use farshot_legs::PRIVATE;
use farshot_plan::{Client, Host, Hosts, Plan, Role};

/// UDP. The server takes the next three too.
pub const SERVER_PORT: u16 = 47800;
pub const STREAM_PORT: u16 = 47810;
/// TCP, on the operator's machine.
const DOOR_PORT: u16 = 47820;

/// With neither field set, every role is a child of this process.
#[derive(Default)]
pub struct Site {
    pub hosts: Option<Hosts>,
    /// The roles that the operator starts.
    pub by_hand: Vec<Role>,
}

pub fn role_of(client: Client) -> Role {
    match client {
        Client::Streamed => Role::ThinClient,
        Client::Local => Role::LocalClient,
    }
}

/// The roles that `plan` needs.
pub fn roles(plan: &Plan) -> Vec<Role> {
    let mut roles: Vec<_> = plan.seats.iter().map(|seat| role_of(seat.client)).collect();
    roles.extend(roles.contains(&Role::ThinClient).then_some(Role::CloudHost));
    roles.extend(plan.program.is_none().then_some(Role::Server));
    roles.sort();
    roles
}

/// `cloud host` for `cloud_host`.
pub fn spoken(role: Role) -> String {
    role.to_string().replace('_', " ")
}

impl Site {
    pub(crate) fn is_local(&self) -> bool {
        self.hosts.is_none() && self.by_hand.is_empty()
    }

    fn host(&self, role: Role) -> Result<Option<&Host>> {
        Ok(self.hosts.as_ref().map(|hosts| hosts.get(role)).transpose()?)
    }

    /// Finds what is wrong with the hosts for `plan`, before anything is started.
    pub(crate) fn check(&self, plan: &Plan) -> Result<()> {
        let roles = roles(plan);
        for role in &self.by_hand {
            ensure!(roles.contains(role), "This plan has no {}. Leave out --by-hand {role}.", spoken(*role));
        }
        for role in roles {
            self.host(role)?;
            if matches!(role, Role::Server | Role::CloudHost) {
                self.listen(role)?;
            }
        }
        Ok(())
    }

    /// The role and its machine, for a message.
    pub(crate) fn name(&self, role: Role) -> String {
        let place = self.host(role).ok().flatten().map(|host| format!(" on {}", host.address));
        format!("{}{}", spoken(role), place.unwrap_or_default())
    }

    /// Names are looked up here, since a machine often knows its own as a loopback address.
    fn ip(&self, role: Role) -> Result<Option<IpAddr>> {
        let Some(Host { address, .. }) = self.host(role)? else { return Ok(None) };
        let found = (address.as_str(), 0).to_socket_addrs().ok().and_then(Iterator::min);
        let unknown =
            || format!("`{address}` has no IP address. Give [{role}] an `address` in the hosts file");
        Ok(Some(found.with_context(unknown)?.ip()))
    }

    pub(crate) fn listen(&self, role: Role) -> Result<SocketAddr> {
        let port = if role == Role::Server { SERVER_PORT } else { STREAM_PORT };
        Ok(self.ip(role)?.map_or(PRIVATE, |ip| SocketAddr::new(ip, port)))
    }

    /// This machine's address on the way to the roles that are started by hand.
    pub(crate) fn door(&self) -> Result<SocketAddr> {
        let ips =
            self.by_hand.iter().filter_map(|role| self.ip(*role).transpose()).collect::<Result<Vec<_>>>()?;
        let Some(ip) = ips.into_iter().find(|ip| !ip.is_loopback()) else { return Ok(PRIVATE) };
        let any: IpAddr = if ip.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { [0; 16].into() };
        // Connecting a UDP socket picks the route, and sends nothing.
        let socket = UdpSocket::bind((any, 0))?;
        socket.connect((ip, DOOR_PORT)).with_context(|| format!("This machine has no route to {ip}"))?;
        Ok(SocketAddr::new(socket.local_addr()?.ip(), DOOR_PORT))
    }

    pub(crate) fn command(&self, role: Role) -> Result<Command> {
        let host = self.host(role)?;
        let Some((host, arguments)) = host.and_then(|host| Some((host, host.ssh_arguments()?))) else {
            let mut agent = Command::new(std::env::current_exe()?);
            agent.args(["agent", "--role", role.into()]);
            agent.envs(host.and_then(|host| host.display.as_ref()).map(|display| ("DISPLAY", display)));
            return Ok(agent);
        };
        let mut ssh = Command::new("ssh");
        // A prompt for a password would have no terminal to appear on.
        ssh.args(["-T", "-o", "BatchMode=yes", "-o", "ConnectTimeout=10"]);
        ssh.args(arguments).arg(remote_command(host, role));
        Ok(ssh)
    }
}

/// All that a remote shell ever reads. Nothing in it comes from a plan or a participant.
pub(crate) fn remote_command(host: &Host, role: Role) -> String {
    // A quoted `~` would not be expanded, and ssh starts in the home folder.
    let program = host.farshot.strip_prefix("~/").map_or(host.farshot.clone(), |rest| format!("./{rest}"));
    let display = host.display.iter().flat_map(|display| ["env".into(), format!("DISPLAY={display}")]);
    shell_words::join(display.chain([program, "agent".into(), "--role".into(), role.to_string()]))
}
