//! The trait that a playout policy implements, and the list of policies.

use std::collections::VecDeque;
use std::fmt;

use farshot_protocol::time::Time;

use crate::settings::Settings;

type Build = fn(&Settings) -> Box<dyn Policy>;

/// Declares each policy's module and gives its `build` function a name.
macro_rules! policies {
    ($($name:literal => $module:ident,)*) => {
        $(mod $module;)*

        /// The name of every policy.
        pub const NAMES: &[&str] = &[$($name),*];
        const BUILDERS: &[Build] = &[$(|settings| Box::new($module::build(settings))),*];
    };
}

policies! {
    "none" => none,
    "fill-play" => fill_play,
    "fixed" => fixed,
    "elastic" => elastic,
    "queue-monitor" => queue_monitor,
    "adaptive" => adaptive,
}

/// The policy that `settings` names, or else the first.
pub fn build(settings: &Settings) -> (&'static str, Box<dyn Policy>) {
    let index = NAMES.iter().position(|name| *name == settings.policy).unwrap_or(0);
    (NAMES[index], BUILDERS[index](settings))
}

/// Decides when the oldest queued frame leaves, and how. No method is called with an empty queue.
pub trait Policy: Send {
    /// `frame` has just joined the back of `queue`.
    fn arrived(&mut self, _frame: Arrival, _queue: &Queue) {}

    /// When `queue[0]` leaves, or `None` to wait for more frames.
    fn due(&self, queue: &Queue) -> Option<Time>;

    /// `queue[0]` is due and leaves now, which may be well after its time.
    fn take(&mut self, now: Time, queue: &Queue) -> Verdict;
}

/// The waiting frames, oldest first.
pub type Queue = VecDeque<Arrival>;

/// What a policy knows of a frame.
#[derive(Clone, Copy, Debug)]
pub struct Arrival {
    /// On the sender's clock, which has its own start and drifts.
    pub captured: Time,
    /// When it was decoded, on this machine's clock.
    pub ready: Time,
}

impl Arrival {
    /// Microseconds from capture to ready, plus the unknown offset between the clocks.
    pub fn transit(self) -> i64 {
        self.ready.micros_after(self.captured)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Present,
    Drop(DropCause),
}

/// Why a decoded frame was never presented.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DropCause {
    /// A newer frame was due as well.
    Superseded,
    /// It arrived too long after its time.
    Late,
    /// The policy shortened a queue that had stood for too long.
    Trimmed,
    /// The buffer was full.
    Overflow,
}

impl fmt::Display for DropCause {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Superseded => "superseded",
            Self::Late => "late",
            Self::Trimmed => "trimmed",
            Self::Overflow => "overflow",
        })
    }
}
