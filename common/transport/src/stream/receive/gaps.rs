//! The video packets that are missing: when to ask for each, and when to stop hoping.

use std::collections::BTreeMap;
use std::time::Duration;

use farshot_protocol::time::Time;

use crate::stream::format::FIRST_SEQUENCE;
use crate::stream::types::ClientStats;

/// Time for the parity that follows a frame to arrive, on a link that has never reordered.
const MIN_WAIT: Duration = Duration::from_millis(1);
const MAX_WAIT: Duration = Duration::from_millis(150);
/// The first request waits this many times the worst reordering lately seen.
const REORDERING_MARGIN: f64 = 1.25;
const REORDERING_MEMORY: Duration = Duration::from_secs(10);
/// At 10% loss each way, one packet in 20,000 is still missing after this many requests.
const MAX_REQUESTS: u32 = 6;
/// On a short link the requests are spent in a moment, so the last one gets this long to outlast a stall.
const MIN_HOPE: Duration = Duration::from_millis(300);
/// On a long link, a key frame is quicker than waiting longer than this.
const MAX_HOPE: Duration = Duration::from_millis(1500);
/// Without NACK, how long a packet may still turn up through reordering or parity, at the least.
const UNAIDED_HOPE: Duration = Duration::from_millis(40);
/// A closed gap is counted as a loss only after this long, since the original may yet arrive.
const COUNT_AFTER: Duration = Duration::from_millis(500);
const MAX_GAPS: u64 = 1024;
/// What one datagram can name, however scattered.
const MAX_PER_NACK: usize = 250;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    Original,
    Retransmission,
    Parity,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Open,
    Filled(Source),
    Abandoned,
}

struct Gap {
    noticed: Time,
    requests: u32,
    last_request: Time,
    state: State,
}

pub(super) struct Gaps {
    /// Whether the host answers NACKs.
    pub(super) nack: bool,
    gaps: BTreeMap<u64, Gap>,
    /// The highest sequence number known to have been sent.
    highest: u64,
    /// The longest that an original has lately come after its gap was noticed, and when that was.
    reordering: (Duration, Time),
}

/// What [`Gaps::review`] decided.
#[derive(Default)]
pub(super) struct Review {
    pub(super) requests: Vec<u16>,
    /// The highest packet that was given up.
    pub(super) abandoned: Option<u64>,
}

impl Gaps {
    pub(super) fn new() -> Self {
        let reordering = (Duration::ZERO, Time::ZERO);
        Self { nack: true, gaps: BTreeMap::new(), highest: FIRST_SEQUENCE - 1, reordering }
    }

    pub(super) fn highest(&self) -> u64 {
        self.highest
    }

    /// Whether there is room to ask for everything before `sequence`.
    pub(super) fn can_track(&self, sequence: u64) -> bool {
        self.gaps.len() as u64 + sequence.saturating_sub(self.highest + 1) <= MAX_GAPS
    }

    /// Notes that every packet up to `sequence` has been sent.
    pub(super) fn expect(&mut self, now: Time, sequence: u64) {
        for missing in self.highest + 1..=sequence {
            self.gaps
                .insert(missing, Gap { noticed: now, requests: 0, last_request: now, state: State::Open });
        }
        self.highest = self.highest.max(sequence);
    }

    pub(super) fn fill(&mut self, now: Time, sequence: u64, source: Source) {
        self.expect(now, sequence);
        if source == Source::Original {
            let lateness = self.gaps.remove(&sequence).map_or(Duration::ZERO, |gap| now.since(gap.noticed));
            if lateness > self.reordering_at(now) {
                self.reordering = (lateness, now);
            }
        } else if let Some(gap) = self.gaps.get_mut(&sequence).filter(|gap| gap.state == State::Open) {
            gap.state = State::Filled(source);
        }
    }

    /// Stops asking for anything before `sequence`.
    pub(super) fn abandon_before(&mut self, sequence: u64, stats: &mut ClientStats) {
        for (_, gap) in self.gaps.range_mut(..sequence).filter(|(_, gap)| gap.state == State::Open) {
            gap.state = State::Abandoned;
        }
        let never_tracked = sequence.saturating_sub(self.highest + 1);
        stats.lost += never_tracked;
        self.highest += never_tracked;
    }

    /// `patience` is a round trip and its margin.
    pub(super) fn due(&self, patience: Duration) -> Option<Time> {
        self.open().map(|(_, gap)| self.next_step(gap, patience).0).min()
    }

    pub(super) fn review(&mut self, now: Time, patience: Duration, stats: &mut ClientStats) -> Review {
        let steps = self.open().map(|(&sequence, gap)| (sequence, self.next_step(gap, patience)));
        let due: Vec<_> = steps.filter(|(_, (at, _))| *at <= now).take(MAX_PER_NACK).collect();
        let mut review = Review::default();
        for (sequence, (_, step)) in due {
            match (step, self.gaps.get_mut(&sequence)) {
                (Step::Request, Some(gap)) => {
                    (gap.requests, gap.last_request) = (gap.requests + 1, now);
                    review.requests.push(sequence as u16);
                }
                _ => review.abandoned = Some(sequence),
            }
        }
        if let Some(abandoned) = review.abandoned {
            self.abandon_before(abandoned + 1, stats);
        }
        let is_final =
            |_: &u64, gap: &mut Gap| gap.state != State::Open && now.since(gap.noticed) > COUNT_AFTER;
        for (_, gap) in self.gaps.extract_if(.., is_final) {
            stats.lost += 1;
            stats.repaired_by_nack += u64::from(gap.state == State::Filled(Source::Retransmission));
            stats.repaired_by_fec += u64::from(gap.state == State::Filled(Source::Parity));
        }
        stats.nacks += review.requests.len() as u64;
        review
    }

    fn open(&self) -> impl Iterator<Item = (&u64, &Gap)> {
        self.gaps.iter().filter(|(_, gap)| gap.state == State::Open)
    }

    fn next_step(&self, gap: &Gap, patience: Duration) -> (Time, Step) {
        let wait = self.reordering_at(gap.noticed).mul_f64(REORDERING_MARGIN).clamp(MIN_WAIT, MAX_WAIT);
        let unanswered = gap.last_request + patience;
        match gap.requests {
            _ if !self.nack => (gap.noticed + UNAIDED_HOPE.max(2 * wait), Step::Abandon),
            0 => (gap.noticed + wait, Step::Request),
            1..MAX_REQUESTS if unanswered < gap.noticed + MAX_HOPE => (unanswered, Step::Request),
            _ => (unanswered.max(gap.noticed + MIN_HOPE), Step::Abandon),
        }
    }

    fn reordering_at(&self, now: Time) -> Duration {
        let (worst, seen) = self.reordering;
        worst.mul_f64((-now.since(seen).div_duration_f64(REORDERING_MEMORY)).exp())
    }
}

#[derive(Clone, Copy)]
enum Step {
    Request,
    Abandon,
}
