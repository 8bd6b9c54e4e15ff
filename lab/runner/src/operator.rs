//! The operator's terminal: progress and health going out, and typed commands coming in.

use std::fmt::Display;
use std::io::{BufRead, Read, Write};
use std::str::FromStr;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::{Result, ensure};
use farshot_plan::spell_duration;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub(crate) const HELP: &str = "Type pause, resume, redo [ROUND], withdraw ID, drop ID or stop, and Enter.";
pub(crate) const STOPPED: &str =
    "Stopped. Every finished round and answer is saved, and the same command resumes. Leave out any --redo.";
/// Lines that may be typed ahead.
const QUEUE: usize = 64;
const LONGEST_LINE: u64 = 200;

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Command {
    /// Before the next round.
    Pause,
    Resume,
    /// `None` is the round in play, or else the last.
    Redo(Option<u32>),
    /// Deletes a participant's data.
    Withdraw(String),
    /// Ends a participant's session for good, and keeps the data.
    Drop(String),
    Stop,
}

impl FromStr for Command {
    type Err = &'static str;

    fn from_str(line: &str) -> Result<Self, Self::Err> {
        let mut words = line.split_whitespace();
        let verb = words.next().unwrap_or_default().to_lowercase();
        match (verb.as_str(), words.next(), words.next()) {
            ("pause", None, _) => Ok(Self::Pause),
            ("resume", None, _) => Ok(Self::Resume),
            ("redo", round, None) => round.map(str::parse).transpose().map(Self::Redo).map_err(|_| HELP),
            ("withdraw", Some(id), None) => Ok(Self::Withdraw(id.into())),
            ("drop", Some(id), None) => Ok(Self::Drop(id.into())),
            ("stop", None, _) => Ok(Self::Stop),
            _ => Err(HELP),
        }
    }
}

pub struct Operator {
    /// It draws only on a terminal.
    bar: ProgressBar,
    lines: std::cell::OnceCell<Receiver<String>>,
    pub(crate) is_interrupted: fn() -> bool,
}

impl Operator {
    pub fn new(is_interrupted: fn() -> bool) -> Self {
        let style = ProgressStyle::with_template("{bar:8} {prefix} {wide_msg}").expect("a valid template");
        let bar = ProgressBar::new(1).with_style(style).with_finish(ProgressFinish::AndClear);
        Self { bar, lines: Default::default(), is_interrupted }
    }

    /// Fails once the operator has pressed Ctrl-C.
    pub(crate) fn check(&self) -> Result<()> {
        ensure!(!(self.is_interrupted)(), STOPPED);
        Ok(())
    }

    pub fn say(&self, line: impl Display) {
        // A closed pipe is no reason to stop a session.
        self.bar.suspend(|| writeln!(std::io::stdout(), "{line}").ok());
    }

    pub(crate) fn show_progress(&self, done: usize, all: usize, left: Option<Duration>) {
        let left = left.map(|left| format!(", {} left", spell_duration(left))).unwrap_or_default();
        self.bar.update(|state| {
            state.set_len(all as u64);
            state.set_pos(done as u64);
        });
        self.bar.set_prefix(format!("{done} of {all} rounds{left}"));
    }

    /// Where there is no terminal to show progress on, writes it as a line.
    pub(crate) fn log_progress(&self) {
        if self.bar.is_hidden() {
            writeln!(std::io::stderr(), "{}", self.bar.prefix()).ok();
        }
    }

    pub(crate) fn show_activity(&self, activity: impl Display) {
        self.bar.set_message(format!("| {activity}"));
    }

    /// The next command that has been typed. Standard input is left alone until this is first called.
    pub(crate) fn command(&self) -> Option<Command> {
        let lines = self.lines.get_or_init(|| {
            let (typed, lines) = mpsc::sync_channel(QUEUE);
            std::thread::spawn(move || {
                let (mut input, mut line) = (std::io::stdin().lock(), Vec::new());
                while (&mut input).take(LONGEST_LINE).read_until(b'\n', &mut line).is_ok_and(|read| read > 0)
                {
                    typed.send(String::from_utf8_lossy(&std::mem::take(&mut line)).into_owned()).ok();
                }
            });
            lines
        });
        lines.try_iter().find_map(|line| line.parse().inspect_err(|help| self.say(help)).ok())
    }
}
