//! A cloud host for a program that is not ours. No game server holds its variables, so it holds them itself.

use std::net::SocketAddr;
use std::process::ExitStatus;
use std::sync::Arc;

use anyhow::Result;
use farshot_capture::{Capture, CaptureError, Target};
use farshot_legs::reachable;
use farshot_protocol::messages::{Reply, Request};
use farshot_protocol::variables::{Assignments, Overrides, Settings, TABLE, Variable, VariableError};
use farshot_protocol::wire;
use farshot_streamer::Streamer;
use farshot_transport::quic::{Admission, Listener, Refusal};
use farshot_transport::{Identity, JoinLink, Role, Secret};
use parking_lot::Mutex;

use super::cloud_host::{CloudHost, run};
use super::validate;

/// Runs `command` in a shell on a display of its own, and waits for a thin client on `listen`. The client is
/// handed `settings` too. They change live by `set` requests to the host's `operator` link, as at a server's.
/// When the program exits the host ends, with an error that [`program_exit`] knows.
pub fn start_program_host(command: &str, settings: Settings, listen: SocketAddr) -> Result<CloudHost> {
    start_capture_host(&Target::Command(command.into()), settings, listen)
}

/// As [`start_program_host`], for any target.
pub fn start_capture_host(target: &Target, mut settings: Settings, listen: SocketAddr) -> Result<CloudHost> {
    let mut assignments = settings.shared();
    for (name, value) in settings.overrides() {
        assignments.assign(Variable::find(&name)?, &value)?;
    }
    settings.receive(assignments.clone());
    let board = Arc::new(Mutex::new(Board { assignments, ..Board::default() }));
    let (listener, operator) = listen_for_operator(board.clone(), SocketAddr::new(listen.ip(), 0))?;
    let capture = Capture::start(target, settings, move |settings| {
        let _lives_as_long = &listener;
        board.lock().exchange(settings);
    })?;
    let what = capture.description();
    Ok(CloudHost { operator: Some(operator), ..run(Streamer::start(capture, listen)?, &what)? })
}

/// The program's status, if that is why a host ended with `error`.
pub fn program_exit(error: &anyhow::Error) -> Option<ExitStatus> {
    match error.downcast_ref()? {
        CaptureError::Exited(status) => Some(*status),
        _ => None,
    }
}

fn listen_for_operator(board: Arc<Mutex<Board>>, address: SocketAddr) -> Result<(Listener, JoinLink)> {
    let (identity, secret) = (Identity::generate(), Secret::random());
    let admit = move |asked: Admission| {
        let request = wire::decode(&asked.hello)
            .ok()
            .filter(|_| (asked.role, asked.secret) == (Role::Operator, secret));
        Ok(wire::encode(&board.lock().operate(request.ok_or(Refusal::WrongLink)?)))
    };
    let listener = Listener::bind(address, &identity, admit, drop)?;
    let address = reachable(listener.local_addr())?;
    Ok((listener, JoinLink { role: Role::Operator, address, secret, fingerprint: identity.fingerprint() }))
}

#[derive(Default)]
struct Board {
    assignments: Assignments,
    is_news: bool,
    /// What the host and its client hold in place of the assignments.
    overrides: Overrides,
}

impl Board {
    fn exchange(&mut self, settings: &mut Settings) {
        if std::mem::take(&mut self.is_news) {
            settings.receive(self.assignments.clone());
        } else {
            self.overrides = settings.overrides();
        }
    }

    fn operate(&mut self, request: Request) -> Reply {
        let reply = match request {
            Request::Set { name, value } => {
                Variable::find(&name).and_then(|variable| self.set(variable, &value))
            }
            Request::Get { name: Some(name) } => {
                Variable::find(&name).map(|variable| self.in_force(variable))
            }
            Request::Get { name: None } => {
                let lines =
                    TABLE.iter().map(|variable| format!("{:<20}{}", variable.name, self.in_force(variable)));
                Ok(lines.collect::<Vec<_>>().join("\n"))
            }
            _ => return Err("A streamed program has variables, but no match".into()),
        };
        reply.map_err(|error| error.to_string())
    }

    fn set(&mut self, variable: &Variable, value: &str) -> Result<String, VariableError> {
        validate(variable, value)?;
        let canonical = variable.canonical(value)?;
        let is_fixed = !variable.live || variable.name == "resolution";
        if is_fixed && canonical != variable.get(&self.assignments.variables()) {
            let remedy = format!("it cannot change while a program runs. Start with --{}", variable.flag());
            return Err(variable.invalid(value, remedy));
        }
        self.assignments.assign(variable, value)?;
        self.overrides.remove(variable.name);
        self.is_news = true;
        Ok(format!("{} {canonical}", variable.name))
    }

    fn in_force(&self, variable: &Variable) -> String {
        let own = self.overrides.get(variable.name).and_then(|value| variable.canonical(value).ok());
        own.unwrap_or_else(|| variable.get(&self.assignments.variables()))
    }
}
