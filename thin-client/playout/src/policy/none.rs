//! `none`: present the newest frame at once.

use farshot_protocol::time::Time;

use super::{DropCause, Policy, Queue, Verdict};
use crate::settings::Settings;

pub struct Unbuffered;

pub fn build(_: &Settings) -> Unbuffered {
    Unbuffered
}

impl Policy for Unbuffered {
    fn due(&self, queue: &Queue) -> Option<Time> {
        Some(queue[0].ready)
    }

    fn take(&mut self, _: Time, queue: &Queue) -> Verdict {
        if queue.len() > 1 { Verdict::Drop(DropCause::Superseded) } else { Verdict::Present }
    }
}
