//! Every packet sent, and what the client's transport-wide feedback (TWCC) says became of it.
//!
//! webrtc-rs's own history calls a packet lost as soon as a later one arrives. This one waits, so that
//! reordering is not mistaken for loss.

use std::collections::VecDeque;
use std::time::Duration;

use farshot_protocol::time::Time;
use rtc::interceptor::convert_twcc;
use rtc::rtcp::transport_feedbacks::transport_layer_cc::TransportLayerCc;

use crate::stream::format::unwrap_sequence;

/// Well inside the half of the 16-bit numbers within which feedback is unambiguous.
const MAX_ENTRIES: usize = 16_384;
/// A packet's fate is final once one sent this much later has arrived.
const SETTLE_AFTER: Duration = Duration::from_millis(150);
/// Losses that run unbroken for this long are an outage, which says nothing about the link that follows.
const OUTAGE: Duration = Duration::from_millis(100);
/// The loss estimate forgets with this time constant. At 3 Mbit/s it spans about 1,200 packets.
const LOSS_MEMORY: Duration = Duration::from_secs(3);
/// Feedback that is this much overdue is more than a stall or a busy processor.
const SILENCE: Duration = Duration::from_millis(350);
/// Assumed until the first feedback.
const FIRST_FEEDBACK_DELAY: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    /// Still on its way, or named only in feedback that was lost.
    Unreported,
    Missing,
    Arrived,
}

#[derive(Clone, Copy)]
struct Entry {
    departure: Time,
    bytes: usize,
    fate: Fate,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Arrival {
    pub(super) departure: Time,
    /// On the client's clock.
    pub(super) arrival: Time,
    pub(super) bytes: usize,
}

/// What one report added.
#[derive(Default)]
pub(super) struct News {
    /// In order of arrival.
    pub(super) arrivals: Vec<Arrival>,
    pub(super) tally: Tally,
}

/// Packets whose fate became final.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    /// These two leave out an outage.
    pub(super) settled: usize,
    pub(super) lost: usize,
    /// What was sent is these two, and what was named only in feedback that was lost.
    pub(super) arrived_bytes: usize,
    pub(super) missing_bytes: usize,
    pub(super) sent_bytes: usize,
}

impl Tally {
    pub(super) fn add(&mut self, more: Self) {
        self.settled += more.settled;
        self.lost += more.lost;
        self.arrived_bytes += more.arrived_bytes;
        self.missing_bytes += more.missing_bytes;
        self.sent_bytes += more.sent_bytes;
    }

    pub(super) fn loss(self) -> f64 {
        self.lost as f64 / self.settled.max(1) as f64
    }

    /// By bytes, since a full link passes more packets when they are smaller.
    pub(super) fn delivered_share(self) -> f64 {
        self.arrived_bytes as f64 / (self.arrived_bytes + self.missing_bytes).max(1) as f64
    }
}

#[derive(Default)]
pub(super) struct Ledger {
    entries: VecDeque<Entry>,
    /// The number of the first entry.
    first: u64,
    /// One more than the highest number that has arrived.
    frontier: u64,
    /// The unbroken losses last settled: their count, and when the first and the last were sent.
    run: Option<(usize, Time, Time)>,
    recent_settled: f64,
    recent_lost: f64,
    last_report: Time,
    feedback_delay: Option<Duration>,
}

impl Ledger {
    /// Returns the packet's transport-wide number.
    pub(super) fn record(&mut self, now: Time, bytes: usize) -> u16 {
        if self.entries.len() == MAX_ENTRIES {
            self.entries.pop_front();
            self.first += 1;
        }
        let number = self.first + self.entries.len() as u64;
        self.entries.push_back(Entry { departure: now, bytes, fate: Fate::Unreported });
        number as u16
    }

    pub(super) fn on_report(&mut self, now: Time, report: &TransportLayerCc) -> News {
        let mut news = News::default();
        let end = self.first + self.entries.len() as u64;
        for status in convert_twcc(report).into_iter().take(report.packet_status_count.into()) {
            let Some(number) = unwrap_sequence(status.sequence_number, end) else { continue };
            let entry = number.checked_sub(self.first).and_then(|index| self.entries.get_mut(index as usize));
            let Some(entry) = entry.filter(|entry| entry.fate != Fate::Arrived) else { continue };
            entry.fate = if status.arrived { Fate::Arrived } else { Fate::Missing };
            if let Some(arrival) = status.arrival {
                let Entry { departure, bytes, .. } = *entry;
                news.arrivals.push(Arrival { departure, arrival: Time::ZERO + arrival, bytes });
                self.frontier = self.frontier.max(number + 1);
            }
        }
        news.arrivals.sort_by_key(|packet| packet.arrival);
        if let Some(newest) = news.arrivals.iter().map(|packet| packet.departure).max() {
            let sample = now.since(newest);
            self.feedback_delay = Some(self.feedback_delay.map_or(sample, |mean| (7 * mean + sample) / 8));
            self.settle(newest - SETTLE_AFTER, &mut news.tally);
        }
        let kept = (-now.since(self.last_report).div_duration_f64(LOSS_MEMORY)).exp();
        self.recent_settled = self.recent_settled * kept + news.tally.settled as f64;
        self.recent_lost = self.recent_lost * kept + news.tally.lost as f64;
        self.last_report = now;
        news
    }

    fn settle(&mut self, before: Time, tally: &mut Tally) {
        while let Some(Entry { departure, fate, bytes }) =
            self.entries.pop_front_if(|entry| entry.departure < before)
        {
            self.first += 1;
            tally.sent_bytes += bytes;
            match fate {
                Fate::Unreported => {}
                Fate::Missing => {
                    tally.missing_bytes += bytes;
                    let (count, first, _) = self.run.unwrap_or((0, departure, departure));
                    self.run = Some((count + 1, first, departure));
                }
                Fate::Arrived => {
                    let run = self.run.take().filter(|(_, first, last)| last.since(*first) < OUTAGE);
                    let lost = run.map_or(0, |(count, ..)| count);
                    tally.arrived_bytes += bytes;
                    tally.lost += lost;
                    tally.settled += lost + 1;
                }
            }
        }
    }

    /// The departure and size of each packet sent after the last to arrive.
    pub(super) fn in_flight(&self) -> impl Iterator<Item = (Time, usize)> {
        let arrived = self.frontier.saturating_sub(self.first) as usize;
        self.entries.iter().skip(arrived).map(|entry| (entry.departure, entry.bytes))
    }

    /// Whether nothing at all is getting through, as opposed to getting through late.
    pub(super) fn is_silent(&self, now: Time) -> bool {
        let patience = self.feedback_delay.unwrap_or(FIRST_FEEDBACK_DELAY) + SILENCE;
        self.in_flight().next().is_some_and(|(departure, _)| now.since(departure) > patience)
            && now.since(self.last_report) > SILENCE
    }

    pub(super) fn loss(&self) -> f64 {
        self.recent_lost / self.recent_settled.max(1.0)
    }

    pub(super) fn feedback_delay(&self) -> Duration {
        self.feedback_delay.unwrap_or_default()
    }
}
