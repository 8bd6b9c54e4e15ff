//! Merges the relayed and the direct copies of one client's trigger samples, so that each sample is decided
//! once and in order, however the mode changes while its copies are in flight.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::time::Duration;

use farshot_protocol::picture::Aim;
use farshot_protocol::sequence::LIFETIME;
use farshot_protocol::time::{SampleId, Time, WorldTime};
use farshot_protocol::trigger::{DirectCopy, RelayedCopy, TriggerSample};
use farshot_protocol::variables::CloudRtt;
use glam::Vec3;

use crate::record::Path;

/// How long after it was due the chosen copy is given up for the other.
const LATE: Duration = Duration::from_millis(100);
/// A relayed sample's usual wait for the cloud's next frame and the server's next tick.
const QUEUEING: Duration = Duration::from_millis(25);
/// More samples than a client takes within their lifetime.
const MOST_OPEN: usize = 1024;

/// A moment at the server, on its clock and in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Moment {
    pub time: Time,
    pub world: WorldTime,
}

/// The measured one-way delays: half of each leg's round trip.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Delays {
    /// a + b.
    pub relayed: Duration,
    /// c.
    pub direct: Duration,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Relayed {
    pub copy: RelayedCopy,
    /// When its command was run.
    pub ready: Moment,
    pub clicked: Time,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Direct {
    pub copy: DirectCopy,
    pub ready: Moment,
    pub clicked: Time,
    /// The player's latest eye and aim at the server when the copy came.
    pub eye: Vec3,
    pub aim: Aim,
}

/// What has come of one sample, and how things stood when the first of it came.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Copies {
    pub relayed: Option<Relayed>,
    pub direct: Option<Direct>,
    pub opened: Time,
    pub delays: Delays,
    /// The path that `combined` takes.
    pub combined: Path,
}

impl Copies {
    /// The sample as `path` brought it, and when that copy was ready.
    pub fn by(&self, path: Path) -> Option<(&TriggerSample, Moment)> {
        match path {
            Path::Relayed => self.relayed.as_ref().map(|relayed| (&relayed.copy.sample, relayed.ready)),
            Path::Direct => self.direct.as_ref().map(|direct| (&direct.copy.sample, direct.ready)),
        }
    }

    /// The path that `mode` wants the sample by.
    fn chosen(&self, mode: CloudRtt) -> Path {
        let first =
            |direct: Direct| self.relayed.is_none_or(|relayed| direct.ready.time <= relayed.ready.time);
        match mode {
            CloudRtt::Off | CloudRtt::Basic => Path::Relayed,
            CloudRtt::Direct => Path::Direct,
            CloudRtt::Combined => self.combined,
            CloudRtt::Frame if self.direct.is_some_and(first) => Path::Direct,
            CloudRtt::Frame => Path::Relayed,
        }
    }

    /// The path that decides the sample at `now`, if one can yet. `off` and `basic` never take a direct
    /// copy: it would slip compensation into a condition that is meant to lack it.
    pub fn deciding(&self, now: Time, mode: CloudRtt) -> Option<Path> {
        let chosen = self.chosen(mode);
        if self.by(chosen).is_some() {
            return Some(chosen);
        }
        let (relayed, direct) = (self.delays.relayed + QUEUEING, self.delays.direct);
        let (other, lag) = match (mode, chosen) {
            (CloudRtt::Off | CloudRtt::Basic, _) => return None,
            (_, Path::Relayed) => (Path::Direct, relayed.saturating_sub(direct)),
            (_, Path::Direct) => (Path::Relayed, direct.saturating_sub(relayed)),
        };
        self.by(other).filter(|(_, ready)| now >= ready.time + lag + LATE).map(|_| other)
    }
}

/// `R` is what a decided round leaves behind until its other copy has come.
pub(crate) struct Arbiter<R> {
    open: BTreeMap<SampleId, (Copies, Option<R>)>,
    decided: SampleId,
    /// Each path delivers in order, so a lower sample that it has not brought is never coming by it.
    relayed_reach: SampleId,
}

impl<R> Default for Arbiter<R> {
    fn default() -> Self {
        Self { open: BTreeMap::new(), decided: SampleId(0), relayed_reach: SampleId(0) }
    }
}

impl<R> Arbiter<R> {
    pub fn decided(&self) -> SampleId {
        self.decided
    }

    pub fn held(&self) -> usize {
        self.open.len()
    }

    /// Adds the copies in `arrival` to sample `id`. An arrival with neither, as an invalid copy makes, still
    /// holds the sample's place in the order for the other path.
    pub fn add(&mut self, id: SampleId, path: Path, arrival: Copies) {
        if path == Path::Relayed {
            self.relayed_reach = self.relayed_reach.max(id);
        }
        if let Some((copies, _)) = self.open.get_mut(&id) {
            copies.relayed = copies.relayed.or(arrival.relayed);
            copies.direct = copies.direct.or(arrival.direct);
        } else if id > self.decided && self.open.len() < MOST_OPEN {
            self.open.insert(id, (arrival, None));
        }
    }

    /// The next sample in order, if it can be decided, and the path that decides it.
    pub fn next(&mut self, now: Time, mode: CloudRtt) -> Option<(Copies, Path)> {
        loop {
            let (&id, &(copies, _)) =
                self.open.range((Bound::Excluded(self.decided), Bound::Unbounded)).next()?;
            let path = copies.deciding(now, mode);
            let may_fall_back = copies.direct.is_some() && !matches!(mode, CloudRtt::Off | CloudRtt::Basic);
            let hopeless = self.relayed_reach >= id && copies.relayed.is_none() && !may_fall_back;
            if path.is_none() && !hopeless && now.since(copies.opened) <= LIFETIME + copies.delays.relayed {
                return None;
            }
            self.decided = id;
            if let Some(path) = path {
                return Some((copies, path));
            }
        }
    }

    /// Keeps `round` with the sample that [`Self::next`] last gave.
    pub fn keep(&mut self, round: R) {
        if let Some((_, kept)) = self.open.get_mut(&self.decided) {
            *kept = Some(round);
        }
    }

    /// The oldest kept round, once `complete` says that no more copies of it are worth waiting for.
    pub fn settle(&mut self, complete: impl Fn(&Copies) -> bool) -> Option<(Copies, R)> {
        loop {
            let entry = self.open.first_entry().filter(|entry| *entry.key() <= self.decided)?;
            if entry.get().1.is_some() && !complete(&entry.get().0) {
                return None;
            }
            if let (copies, Some(round)) = entry.remove() {
                return Some((copies, round));
            }
        }
    }
}
