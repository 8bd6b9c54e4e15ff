//! The hosts file: which machine holds each role.

use std::path::{Path, PathBuf};

use strum::{Display, IntoStaticStr, VariantArray};

use crate::document::{Document, Field, FileError, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    Server,
    CloudHost,
    ThinClient,
    LocalClient,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Host {
    /// `[USER@]HOST`, which never starts with `-`. `None` is the operator's own machine.
    pub ssh: Option<String>,
    pub port: Option<u16>,
    /// On the operator's machine, and absolute.
    pub identity: Option<PathBuf>,
    /// On the operator's machine, and absolute.
    pub config: Option<PathBuf>,
    /// The IP address or name that the other roles reach it by.
    pub address: String,
    /// The program there. It is any text, so quote it for the remote shell.
    pub farshot: String,
    pub display: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hosts {
    path: PathBuf,
    hosts: Vec<(Role, Host)>,
}

impl Hosts {
    pub fn load(path: &Path) -> Result<Self> {
        let document = Document::read(path)?;
        let root = document.root()?;
        let roles: Vec<&str> = Role::VARIANTS.iter().map(Into::into).collect();
        let root = root.with_keys("a role", &roles)?;
        let mut hosts = Vec::new();
        for &role in Role::VARIANTS {
            if let Some(field) = root.get(role.into()) {
                hosts.push((role, host(field, document.folder())?));
            }
        }
        if hosts.is_empty() {
            return Err(
                document.error(format!("It names no machine. Add a table for each of {}", roles.join(", ")))
            );
        }
        Ok(Self { path: path.into(), hosts })
    }

    /// The machine of a role that the plan needs.
    pub fn get(&self, role: Role) -> Result<&Host> {
        let found = self.hosts.iter().find(|(held, _)| *held == role).map(|(_, host)| host);
        found.ok_or_else(|| {
            FileError(format!("{}: The plan needs a [{role}] table here", self.path.display()))
        })
    }
}

impl Host {
    /// What follows `ssh` and comes before the remote command, or `None` for the operator's own machine.
    pub fn ssh_arguments(&self) -> Option<Vec<String>> {
        let path = |path: &PathBuf| path.display().to_string();
        let options = [
            ("-F", self.config.as_ref().map(path)),
            ("-i", self.identity.as_ref().map(path)),
            ("-p", self.port.map(|port| port.to_string())),
            ("--", Some(self.ssh.clone()?)),
        ];
        Some(
            options
                .into_iter()
                .filter_map(|(option, value)| Some([option.into(), value?]))
                .flatten()
                .collect(),
        )
    }
}

fn host(field: &Field, folder: &Path) -> Result<Host> {
    let keys = ["ssh", "port", "identity", "config", "address", "farshot", "display"];
    let table = field.with_keys("a key of a host", &keys)?;
    let ssh = table.read("ssh", destination)?;
    let named = ssh.as_deref().and_then(|ssh| ssh.rsplit('@').next()).map(String::from);
    let address = table.read("address", address)?.or(named);
    Ok(Host {
        port: table.read("port", |port| port.whole(1..=u16::MAX))?,
        identity: table.read("identity", |file| local_file(file, folder))?,
        config: table.read("config", |file| local_file(file, folder))?,
        address: address.ok_or_else(|| {
            field.error(
                "Give this host `ssh = \"USER@HOST\"`, or only an `address` if it is the operator's machine",
            )
        })?,
        farshot: table.read("farshot", Field::line)?.unwrap_or("farshot".into()),
        display: table.read("display", display)?,
        ssh,
    })
}

/// Neither ssh nor a shell finds an option or a command in such a name.
fn is_plain(name: &str) -> bool {
    let plain = |letter: char| letter.is_ascii_alphanumeric() || "._-".contains(letter);
    !name.is_empty() && !name.starts_with('-') && name.chars().all(plain)
}

fn is_machine(name: &str) -> bool {
    is_plain(name) || name.parse::<std::net::IpAddr>().is_ok()
}

fn destination(field: &Field) -> Result<String> {
    let text = field.line()?;
    let (user, machine) =
        text.split_once('@').map_or((None, &*text), |(user, machine)| (Some(user), machine));
    if user.is_none_or(is_plain) && is_machine(machine) {
        return Ok(text);
    }
    Err(field
        .error("Write HOST or USER@HOST. A port goes in `port`, and other ssh options in a `config` file"))
}

fn address(field: &Field) -> Result<String> {
    Some(field.line()?)
        .filter(|text| is_machine(text))
        .ok_or_else(|| field.error("Write an IP address or a host name, without a port"))
}

fn display(field: &Field) -> Result<String> {
    let is_display = |text: &String| {
        text.rsplit_once(':').is_some_and(|(machine, number)| {
            (machine.is_empty() || is_plain(machine))
                && number.split('.').all(|part| part.parse::<u16>().is_ok())
        })
    };
    Some(field.line()?).filter(is_display).ok_or_else(|| field.error("Write an X display, such as \":0\""))
}

fn local_file(field: &Field, folder: &Path) -> Result<PathBuf> {
    crate::document::find_file(&field.line()?, folder).map_err(|reason| field.error(reason))
}
