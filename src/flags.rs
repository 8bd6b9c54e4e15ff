//! The table of variables as command-line flags, and the other values that several commands take.

use std::ffi::OsString;
use std::marker::PhantomData;
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};

use anyhow::{Result, ensure};
use clap::error::ErrorKind;
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};
use farshot_lab::roles::validate;
use farshot_protocol::variables::{Assignments, Scope, Settings, TABLE, Variable};
use farshot_transport::{JoinLink, Role};

/// Which variables a command takes.
pub trait Takes {
    fn takes(variable: &Variable) -> bool;
}

macro_rules! takers {
    ($($name:ident: $variable:ident => $test:expr;)*) => {$(
        pub struct $name;

        impl Takes for $name {
            fn takes($variable: &Variable) -> bool {
                $test
            }
        }
    )*};
}

takers! {
    EveryRole: _variable => true;
    // The server hands every role its variables, but a thin client picks its decoder before it connects.
    ServerRole: variable => variable.name != "decoder";
    CloudHostRole: variable => matches!(variable.scope, Scope::Player | Scope::Game | Scope::Streamer);
    ThinClientRole: variable => matches!(variable.scope, Scope::Player | Scope::ThinClient | Scope::Window);
    LocalClientRole: variable => matches!(variable.scope, Scope::Player | Scope::Game | Scope::Window);
}

pub struct Flags<T> {
    pub assignments: Assignments,
    takes: PhantomData<T>,
}

impl<T> Flags<T> {
    pub fn settings(&self) -> Settings {
        Settings::new(&self.assignments)
    }
}

/// Spells `--cloudRtt` and `--CLOUD_RTT` as `--cloud-rtt`.
pub fn respell(argument: OsString) -> OsString {
    let respelt = argument.to_str().and_then(|text| text.strip_prefix("--")).and_then(|text| {
        let (name, value) = text.split_at(text.find('=').unwrap_or(text.len()));
        Some(format!("--{}{value}", Variable::find(name).ok()?.flag()))
    });
    respelt.map_or(argument, OsString::from)
}

impl<T: Takes> Args for Flags<T> {
    /// Another role's variables are there too, hidden, so that giving one says where it belongs.
    fn augment_args(command: Command) -> Command {
        let flag = |variable: &'static Variable| {
            let flag = Arg::new(variable.name)
                .long(variable.flag())
                .value_name(variable.syntax)
                .help(format!("{} [default: {}]", variable.help, variable.default))
                .help_heading("Variables")
                .hide(!T::takes(variable));
            match variable.syntax {
                "on|off" => flag.num_args(0..=1).default_missing_value("on"),
                "TIME" => flag.allow_hyphen_values(true),
                _ => flag,
            }
        };
        command.args(TABLE.iter().map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<T: Takes> FromArgMatches for Flags<T> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut assignments = Assignments::default();
        for (variable, value) in
            TABLE.iter().filter_map(|variable| Some((variable, matches.get_one::<String>(variable.name)?)))
        {
            if !T::takes(variable) {
                return Err(clap::Error::raw(ErrorKind::UnknownArgument, misplaced(variable)));
            }
            let assigned = validate(variable, value).and_then(|()| assignments.assign(variable, value));
            assigned.map_err(|error| clap::Error::raw(ErrorKind::InvalidValue, error))?;
        }
        Ok(Self { assignments, takes: PhantomData })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

fn misplaced(variable: &Variable) -> String {
    let owner = match variable.scope {
        Scope::Server => "`farshot server`",
        Scope::Game | Scope::Streamer => "`farshot stream`",
        Scope::Player | Scope::ThinClient | Scope::Window => "`farshot client`",
    };
    let live =
        if variable.live { format!(", or run `farshot set {} VALUE`", variable.name) } else { String::new() };
    format!("--{} belongs to another role. Give it to {owner}{live}", variable.flag())
}

/// `HOST:PORT`, a bare port on loopback, or a bare host on `default_port`.
pub fn listen_address(text: &str, default_port: u16) -> Result<SocketAddr, String> {
    if let Ok(port) = text.parse() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    let addresses = text.to_socket_addrs().or_else(|_| (text, default_port).to_socket_addrs());
    addresses.ok().and_then(|addresses| addresses.min()).ok_or("use HOST:PORT, HOST or PORT".into())
}

/// Reads a join link that must be for `role`. It is parsed here because clap would echo a bad one, secret and all.
pub fn join_link(text: &str, role: Role) -> Result<JoinLink> {
    let link: JoinLink = text.parse()?;
    let printer = if role == Role::Client { "stream" } else { "server" };
    ensure!(
        link.role == role,
        "That is the {} link. Use the farshot://{role}@ link that `farshot {printer}` printed.",
        link.role
    );
    Ok(link)
}
