//! The queue of decoded frames, and the one place where a policy is asked what to do with them.

use std::collections::VecDeque;
use std::time::Duration;

use farshot_protocol::time::Time;

use crate::policy::{self, Arrival, DropCause, Policy, Queue, Verdict};
use crate::settings::Settings;

/// The most video that the queue holds. A decoded 720p frame is over a megabyte.
const CAPACITY: Duration = Duration::from_secs(3);

/// A frame on its way out of the buffer. Every frame that was pushed comes out once, in order.
#[derive(Debug, PartialEq, Eq)]
pub enum Out<F> {
    Present {
        frame: F,
        /// From its push to this poll.
        waited: Duration,
        /// The frames still queued behind it.
        depth: usize,
    },
    Drop {
        frame: F,
        cause: DropCause,
    },
}

/// A playout buffer for frames of any type.
///
/// After each [`push`](Self::push), and whenever [`next_due`](Self::next_due) comes, call
/// [`poll`](Self::poll) until it returns `None`.
pub struct Buffer<F> {
    settings: Settings,
    name: &'static str,
    policy: Box<dyn Policy>,
    /// When `policy` took over. Nothing falls due before that.
    since: Time,
    arrivals: Queue,
    frames: VecDeque<F>,
}

impl<F> Buffer<F> {
    /// A policy that is not in [`NAMES`](crate::NAMES) gives `none`, as [`policy`](Self::policy) shows.
    pub fn new(settings: &Settings) -> Self {
        let settings = settings.in_range();
        let (name, policy) = policy::build(&settings);
        let since = Time::from_micros(i64::MIN);
        Self { settings, name, policy, since, arrivals: Queue::new(), frames: VecDeque::new() }
    }

    /// If the settings have changed, starts their policy afresh and hands it the queued frames.
    pub fn configure(&mut self, now: Time, settings: &Settings) {
        let settings = settings.in_range();
        if settings == self.settings {
            return;
        }
        (self.name, self.policy) = policy::build(&settings);
        self.settings = settings;
        self.since = now;
        for arrival in std::mem::take(&mut self.arrivals) {
            self.enqueue(arrival);
        }
    }

    /// Queues a frame that is ready to present at `now`. `captured` is on the sender's clock.
    ///
    /// A full buffer makes room by returning its oldest frame, dropped as an overflow.
    pub fn push(&mut self, now: Time, captured: Time, frame: F) -> Option<Out<F>> {
        let full = self.len() as f64 >= CAPACITY.div_duration_f64(self.settings.frame_period);
        let evicted = if full { self.dequeue(now, Verdict::Drop(DropCause::Overflow)) } else { None };
        self.frames.push_back(frame);
        self.enqueue(Arrival { captured, ready: now });
        evicted
    }

    /// The oldest frame, if its time has come.
    pub fn poll(&mut self, now: Time) -> Option<Out<F>> {
        if self.next_due()? > now {
            return None;
        }
        let verdict = self.policy.take(now, &self.arrivals);
        self.dequeue(now, verdict)
    }

    /// When `poll` will next return a frame, unless a push comes first. It may be in the past.
    pub fn next_due(&self) -> Option<Time> {
        let oldest = self.arrivals.front()?;
        Some(self.policy.due(&self.arrivals)?.max(oldest.ready).max(self.since))
    }

    /// When the oldest frame was captured.
    pub fn next_captured(&self) -> Option<Time> {
        Some(self.arrivals.front()?.captured)
    }

    /// The name of the policy in force.
    pub fn policy(&self) -> &'static str {
        self.name
    }

    pub fn len(&self) -> usize {
        self.frames.len()
    }

    pub fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }

    fn enqueue(&mut self, arrival: Arrival) {
        self.arrivals.push_back(arrival);
        self.policy.arrived(arrival, &self.arrivals);
    }

    fn dequeue(&mut self, now: Time, verdict: Verdict) -> Option<Out<F>> {
        let (arrival, frame) = self.arrivals.pop_front().zip(self.frames.pop_front())?;
        Some(match verdict {
            Verdict::Present => Out::Present { frame, waited: now.since(arrival.ready), depth: self.len() },
            Verdict::Drop(cause) => Out::Drop { frame, cause },
        })
    }
}
