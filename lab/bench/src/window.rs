//! This very program, run as a user runs it on a display of its own, and measured from outside.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use farshot_capture::Booth;
use farshot_protocol::picture::Size;
use farshot_protocol::time::millis;
use farshot_protocol::variables::{Assignments, TABLE};

use crate::figures::{Figures, median};
use crate::{Options, Probe};

const STARTS: usize = 5;
const PATIENCE: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(4);

fn flags(assignments: &Assignments) -> Vec<String> {
    let (variables, assigned) =
        (assignments.variables(), TABLE.iter().filter(|known| assignments.contains(known.name)));
    assigned.map(|variable| format!("--{}={}", variable.flag(), variable.get(&variables))).collect()
}

struct Seat {
    probe: Probe,
    booth: Booth,
    /// From starting the program to its first picture.
    took: Duration,
    /// Of the program's process.
    id: String,
}

/// Sends SIGTERM, so that the process tidies up.
fn ask_to_end(id: &str) -> bool {
    Command::new("sh").args(["-c", "kill $0", id]).status().is_ok_and(|status| status.success())
}

/// The program goes first, or it would complain of losing its display.
impl Drop for Seat {
    fn drop(&mut self) {
        let start = Instant::now();
        if self.booth.check().is_ok() && ask_to_end(&self.id) {
            while self.booth.check().is_ok() && start.elapsed() < PATIENCE {
                sleep(POLL);
            }
        }
    }
}

impl Seat {
    fn open(command: &[&str], flags: &[String], size: Size, options: &Options) -> Result<Self> {
        let (program, id) = (std::env::current_exe()?, tempfile::NamedTempFile::new()?);
        let quoted = |path: &Path| shell_words::quote(&path.to_string_lossy()).into_owned();
        let words = shell_words::join(command.iter().copied().chain(flags.iter().map(String::as_str)));
        let line = format!("echo $$ >{}; exec {} {words} >/dev/null", quoted(id.path()), quoted(&program));
        let (mut booth, connection) = Booth::start(&line, size)?;
        let (start, probe) = (Instant::now(), Probe::over(connection)?);
        while !probe.has_picture()? {
            options.go_on()?;
            booth.check()?;
            ensure!(start.elapsed() < PATIENCE, "`farshot {}` showed no picture.", command[0]);
            sleep(POLL);
        }
        Ok(Self { probe, booth, took: start.elapsed(), id: std::fs::read_to_string(id)?.trim().into() })
    }
}

pub fn clicks(options: &Options) -> Result<Figures> {
    let mut figures = Figures::default();
    for (name, command, warp) in [
        ("local_", &["play", "--local"][..], "off"),
        ("streamed_", &["play"], "off"),
        ("warped_", &["play"], "on"),
    ] {
        let flags = flags(&options.with(&[("latencyPatch", "on"), ("lateWarp", warp)])?);
        let seat = Seat::open(command, &flags, options.size(), options)?;
        figures.add_all(name, seat.probe.time_clicks(options.clicks, &|| options.go_on())?);
    }
    Ok(figures)
}

/// With only the user's own flags, so `play` times the machine to pick a size unless one was named.
pub fn start(options: &Options) -> Result<Figures> {
    let flags = flags(&options.assignments);
    let start = |_| Ok(millis(Seat::open(&["play"], &flags, options.size(), options)?.took));
    let times: Vec<_> = (0..STARTS).map(start).collect::<Result<_>>()?;
    let mut figures = Figures::default();
    figures.add("first_picture_median_ms", median(times.clone()));
    figures.add("first_picture_slowest_ms", times.into_iter().fold(0.0, f64::max));
    Ok(figures)
}

/// A role in a process of its own, which ends when this is dropped.
struct Role(Child);

impl Role {
    /// Also returns the link that it prints for the command `next`.
    fn start(command: &[&str], flags: &[String], next: &str) -> Result<(Self, String)> {
        let mut program = Command::new(std::env::current_exe()?);
        program.args(command).args(["--listen", "0"]).args(flags).stdin(Stdio::null()).stdout(Stdio::piped());
        let mut role = Self(program.spawn()?);
        let (output, lead) = (role.0.stdout.take().context("no output")?, format!("farshot {next} "));
        let mut lines = BufReader::new(output).lines().map_while(Result::ok);
        let link = lines.find_map(|line| Some(line.split_once(&lead)?.1.to_owned()));
        Ok((role, link.with_context(|| format!("`farshot {}` did not start.", command[0]))?))
    }
}

impl Drop for Role {
    fn drop(&mut self) {
        if ask_to_end(&self.0.id().to_string()) || self.0.kill().is_ok() {
            self.0.wait().ok();
        }
    }
}

/// The most memory that a process has had resident.
fn peak_megabytes(id: &str) -> Result<f64> {
    let status = std::fs::read_to_string(format!("/proc/{id}/status"))?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("the role has ended")?;
    Ok(line.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0 / 1e6)
}

pub fn memory(options: &Options) -> Result<Figures> {
    let mut shared = options.with(&[])?;
    let own = shared.take(|variable| variable.name == "decoder");
    let (server, link) = Role::start(&["server", "--bots", "1"], &flags(&shared), "stream")?;
    let (host, link) = Role::start(&["stream", &link], &[], "client")?;
    let mut seat = Seat::open(&["client", &link], &flags(&own), options.size(), options)?;
    let start = Instant::now();
    while start.elapsed() < options.length {
        options.go_on()?;
        seat.booth.check()?;
        seat.probe.move_mouse(6)?;
        sleep(POLL);
    }
    let mut figures = Figures::default();
    figures.add("server_mb", peak_megabytes(&server.0.id().to_string())?);
    figures.add("cloud_host_mb", peak_megabytes(&host.0.id().to_string())?);
    figures.add("thin_client_mb", peak_megabytes(&seat.id)?);
    drop((seat, host, server));

    let (server, _) = Role::start(&["server", "--bots", "63"], &flags(&shared), "stream")?;
    let start = Instant::now();
    while start.elapsed() < options.length {
        options.go_on()?;
        sleep(POLL);
    }
    figures.add("server_and_its_63_bots_mb", peak_megabytes(&server.0.id().to_string())?);
    Ok(figures)
}
