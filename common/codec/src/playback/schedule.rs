//! Which sample should go to the device now.
//!
//! Sound has no playout policy of its own. It takes its delay from the frames that were last presented, so
//! it follows every policy, and the host's clock too. Only when it has not arrived by then does it lag.

use std::collections::VecDeque;
use std::time::Duration;

use farshot_protocol::sound::{SoundTime, samples};
use farshot_protocol::time::Time;

/// The picture's delay is the median of this many frames, so that two late ones do not move the sound.
const FRAMES: usize = 5;
/// How long sound waits is judged from this many chunks: two seconds of them at 60 fps.
const ARRIVALS: usize = 120;
/// The end of a stall's backlog brings this many that are only a little late. They are not waited for.
const STRAGGLERS: usize = 3;
/// A chunk must be there a block before its turn, and a little more.
const MARGIN: Duration = Duration::from_millis(7);
/// Sound goes to the device at most this long after its picture. What comes later is concealed.
const LONGEST_WAIT: Duration = Duration::from_millis(18);
/// How far sound may run into a frame that is waiting to be presented.
const LEAD: Duration = Duration::from_millis(25);
/// Sound plays on through a frozen picture for this long.
const LONGEST_FREEZE: Duration = Duration::from_secs(1);

/// The state of the picture that sound keeps step with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Showing {
    /// When the frame on screen was due on the host's clock, and when it was first presented on ours.
    pub captured: Time,
    pub presented: Time,
    /// When the next frame was due, if the playout buffer holds one.
    pub waiting: Option<Time>,
}

/// Delays are in samples, from the host's clock to ours. They include the offset between the two, and wrap.
#[derive(Default)]
pub(super) struct Schedule {
    showing: Option<Showing>,
    picture_delays: VecDeque<SoundTime>,
    arrival_delays: VecDeque<SoundTime>,
}

fn remember(delays: &mut VecDeque<SoundTime>, most: usize, from: SoundTime, to: Time) {
    delays.truncate(most - 1);
    delays.push_front(SoundTime::from(to).shifted(-i64::from(from.0)));
}

impl Schedule {
    pub fn has_begun(&self) -> bool {
        self.showing.is_some() && !self.arrival_delays.is_empty()
    }

    pub fn arrived(&mut self, at: Time, start: SoundTime) {
        remember(&mut self.arrival_delays, ARRIVALS, start, at);
    }

    pub fn follow(&mut self, showing: Showing) {
        if self.showing.replace(showing).is_none_or(|before| before.captured != showing.captured) {
            remember(&mut self.picture_delays, FRAMES, showing.captured.into(), showing.presented);
        }
    }

    /// After a stall the policy may catch up or stay behind, so sound waits for a new frame to show which.
    pub fn stalled(&mut self) {
        self.picture_delays.clear();
    }

    /// `None` while sound must wait for the picture. `latency` is the device's.
    pub fn wanted(&self, now: Time, latency: Duration) -> Option<SoundTime> {
        let showing = self.showing.filter(|showing| now.since(showing.presented) < LONGEST_FREEZE)?;
        let mut delays = Vec::from(self.picture_delays.clone());
        let newest = *delays.first()?;
        delays.sort_by_key(|delay| delay.samples_after(newest));
        let picture = delays[delays.len() / 2];

        let waits = self.arrival_delays.iter().map(|delay| delay.samples_after(picture) + samples(MARGIN));
        let mut waits: Vec<i64> = waits.filter(|wait| *wait <= samples(LONGEST_WAIT)).collect();
        waits.sort_unstable();
        let wait = waits
            .iter()
            .nth_back(STRAGGLERS)
            .map_or(samples(LONGEST_WAIT), |&wait| wait.max(-samples(latency)));
        let wanted = SoundTime::from(now).shifted(-i64::from(picture.0) - wait);
        let is_early = |next: Time| wanted.samples_after((next + latency + LEAD).into()) > 0;
        (!showing.waiting.is_some_and(is_early)).then_some(wanted)
    }
}
