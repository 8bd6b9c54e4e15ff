//! When to ask the encoder for a key frame.

use std::time::Duration;

use farshot_protocol::time::Time;

/// A key frame costs several ordinary ones, so on a bad link more of them would make things worse.
const MIN_INTERVAL: Duration = Duration::from_millis(250);
/// With requests off, this is the only way for a client to recover from a lost frame.
const FIXED_INTERVAL: Duration = Duration::from_secs(2);

pub(super) struct KeyFrames {
    pub(super) on_request: bool,
    wanted: bool,
    earliest: Time,
    last_sent: Option<Time>,
}

impl KeyFrames {
    pub(super) fn new(on_request: bool) -> Self {
        Self { on_request, wanted: true, earliest: Time::ZERO, last_sent: None }
    }

    /// A request made before the last key frame could arrive is already answered.
    pub(super) fn request(&mut self, now: Time, round_trip: Duration) {
        self.wanted |= self.on_request && self.last_sent.is_none_or(|sent| now.since(sent) > round_trip);
    }

    /// Notes a frame, and tells whether it is worth sending: none is before the first key frame.
    pub(super) fn admit(&mut self, now: Time, key: bool) -> bool {
        if key {
            (self.wanted, self.last_sent) = (false, Some(now));
        }
        self.last_sent.is_some()
    }

    pub(super) fn due(&self) -> Option<Time> {
        if self.wanted {
            return Some(self.earliest);
        }
        self.last_sent.filter(|_| !self.on_request).map(|sent| self.earliest.max(sent + FIXED_INTERVAL))
    }

    pub(super) fn take_due(&mut self, now: Time) -> bool {
        let is_due = self.due().is_some_and(|due| due <= now);
        if is_due {
            self.earliest = now + MIN_INTERVAL;
        }
        is_due
    }
}
