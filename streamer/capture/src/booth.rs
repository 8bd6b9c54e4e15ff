//! A program with a display and speakers of its own, which no other user can reach.

use std::fs::{self, File, Permissions};
use std::io::{BufRead, BufReader, ErrorKind};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{SocketAddr, UnixStream};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use farshot_protocol::frame::SAMPLE_RATE;
use farshot_protocol::picture::Size;
use tempfile::TempDir;
use x11rb::protocol::xproto::{ConnectionExt, Family, HostMode};
use x11rb::rust_connection::{DefaultStream, RustConnection};

use crate::error::{CaptureError, Result};
use crate::group::Group;
use crate::microphone::Speakers;

const COOKIE_KIND: &[u8] = b"MIT-MAGIC-COOKIE-1";
/// In an authority file, the address family that matches every host.
const ANY_HOST: u16 = 0xffff;
const SINK: &str = "farshot";
const SOUND_PATIENCE: Duration = Duration::from_secs(20);

pub struct Booth {
    // Dropped first: its processes use the folder.
    group: Group,
    _folder: TempDir,
    display: String,
    sound_server: Option<String>,
}

impl Booth {
    /// Runs `command` in a shell. Also returns a connection to its display.
    pub fn start(command: &str, size: Size) -> Result<(Self, RustConnection)> {
        let private = Permissions::from_mode(0o700);
        let folder = tempfile::Builder::new().prefix("farshot-").permissions(private).tempdir()?;
        let mut group = Group::new(folder.path())?;
        let (authority, socket) = (folder.path().join("authority"), folder.path().join("sound"));
        let (display, connection) = start_display(&mut group, &authority, size)?;
        let has_sound = start_sound(&mut group, &socket)?;
        let server = format!("unix:{}", socket.display());

        let mut shell = Command::new("sh");
        shell.args(["-c", command]).env("DISPLAY", &display).env("XAUTHORITY", authority);
        // Even with no server there, this keeps the program off the host's own speakers.
        shell.env("PULSE_SERVER", &server).env("SDL_AUDIODRIVER", if has_sound { "pulse" } else { "dummy" });
        shell.env_remove("WAYLAND_DISPLAY").env("XDG_SESSION_TYPE", "x11");
        group.spawn(&mut shell)?;
        Ok((Self { group, _folder: folder, display, sound_server: has_sound.then_some(server) }, connection))
    }

    pub fn display(&self) -> &str {
        &self.display
    }

    pub(crate) fn speakers(&self) -> Option<Speakers> {
        Some(Speakers { server: Some(self.sound_server.clone()?), monitor: format!("{SINK}.monitor") })
    }

    /// Fails once the program has exited.
    pub fn check(&mut self) -> Result<()> {
        let status = self.group.newest().map(|program| program.try_wait()).transpose()?.flatten();
        status.map_or(Ok(()), |status| Err(CaptureError::Exited(status)))
    }
}

fn start_display(group: &mut Group, authority: &Path, size: Size) -> Result<(String, RustConnection)> {
    let failed =
        |cause| CaptureError::Start { program: "Xvfb", cause, remedy: "Check that xvfb is installed" };
    let cookie: [u8; 16] = rand::random();
    fs::write(authority, authority_entry(&cookie))?;
    let log = authority.with_file_name("xvfb.log");
    let mut xvfb = Command::new("Xvfb");
    xvfb.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-s", "0", "-auth"]).arg(authority);
    xvfb.args(["-screen", "0", &format!("{size}x24")]).stdout(Stdio::piped()).stderr(File::create(&log)?);
    let output = group.spawn(&mut xvfb).map_err(|error| failed(error.to_string()))?.stdout.take();
    let Some(Ok(number)) = output.and_then(|output| BufReader::new(output).lines().next()) else {
        return Err(failed(last_words(&log)));
    };

    // The abstract socket is there even where /tmp/.X11-unix cannot be written to.
    let address = SocketAddr::from_abstract_name(format!("/tmp/.X11-unix/X{number}"))?;
    let (stream, _) = DefaultStream::from_unix_stream(UnixStream::connect_addr(&address)?)?;
    let connection =
        RustConnection::connect_to_stream_with_auth_info(stream, 0, COOKIE_KIND.into(), cookie.into())?;
    // ximagesrc would look for the cookie in this process's environment. So our user, who can read the cookie
    // anyway, is let in by id (Xsecurity(7), "server interpreted").
    let us = format!("localuser\0#{}", nix::unistd::geteuid());
    connection.change_hosts(HostMode::INSERT, Family::SERVER_INTERPRETED, us.as_bytes())?.check()?;
    Ok((format!(":{number}"), connection))
}

/// A family, then an address, a display number, a name and the secret, each after its length.
fn authority_entry(cookie: &[u8]) -> Vec<u8> {
    let mut entry = ANY_HOST.to_be_bytes().to_vec();
    for field in [&[], &[], COOKIE_KIND, cookie] {
        entry.extend((field.len() as u16).to_be_bytes());
        entry.extend(field);
    }
    entry
}

/// Returns `false` if PulseAudio is not installed.
fn start_sound(group: &mut Group, socket: &Path) -> Result<bool> {
    let (home, log) = (socket.with_file_name("pulse"), socket.with_file_name("pulse.log"));
    fs::create_dir(&home)?;
    let mut pulse = Command::new("pulseaudio");
    pulse.args(["-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "--log-target=stderr"]);
    // A sink that may rewind runs two seconds ahead until it is first listened to.
    pulse.arg(format!("--load=module-null-sink sink_name={SINK} rate={SAMPLE_RATE} channels=2 norewinds=1"));
    // The folder's permissions are what keeps others out.
    let door = format!("socket=\"{}\" auth-anonymous=1 auth-cookie-enabled=0", socket.display());
    pulse.arg(format!("--load=module-native-protocol-unix {door}"));
    pulse.envs(["HOME", "PULSE_RUNTIME_PATH", "PULSE_STATE_PATH"].map(|name| (name, &home)));
    // On the session's bus it would claim the name of the user's own sound server.
    pulse.env("DBUS_SESSION_BUS_ADDRESS", "disabled:").stdout(Stdio::null()).stderr(File::create(&log)?);

    let server = match group.spawn(&mut pulse) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
        server => server?,
    };
    let started = Instant::now();
    while !socket.exists() {
        if server.try_wait()?.is_some() || started.elapsed() > SOUND_PATIENCE {
            let remedy = "Reinstall it, or remove it to stream without sound";
            return Err(CaptureError::Start { program: "pulseaudio", cause: last_words(&log), remedy });
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    Ok(true)
}

fn last_words(log: &Path) -> String {
    let log = fs::read_to_string(log).unwrap_or_default();
    let lines: Vec<_> = log.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    lines[lines.len().saturating_sub(3)..].join(" ")
}
