//! The shooter's side of a duel, the same through the real stream and in virtual time: it plays, and notes
//! what the picture showed at each click.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Result, ensure};
use farshot_frontend::Event;
use farshot_game_server::{Event as ServerEvent, ShotRecord};
use farshot_playout::Smoothness;
use farshot_protocol::input::Button;
use farshot_protocol::time::{Time, millis};
use farshot_thin_client::{Peer, Shown, ThinClient};

use super::{Duel, Observer};
use crate::bots::{Feel, Shooter, Sighting};

/// From the last leg's first measured round trip to the first shot, by which every estimate has settled.
const WARM_UP: Duration = Duration::from_millis(600);
/// The longest wait for the direct leg, which may have been blocked on purpose.
const DIRECT_WAIT: Duration = Duration::from_secs(3);
/// The longest that a shot's record can follow its click, beyond the links' latency.
const LAST_RECORD: Duration = Duration::from_secs(5);
/// Several times the longest that any shooter waits for its target.
const PATIENCE: Duration = Duration::from_secs(45);

pub(super) struct Duelist {
    shooter: Shooter,
    wanted: usize,
    latency: Duration,
    first_picture: Option<Time>,
    armed_at: Option<Time>,
    /// By trigger sample, where the target was in the picture on screen.
    pub clicks: BTreeMap<u64, Option<Sighting>>,
    pub records: Vec<ShotRecord>,
    pub refused: BTreeMap<String, u32>,
    /// These run from the end of the warm-up.
    pub smoothness: Option<Smoothness>,
    pub round_trips: Vec<f64>,
    pub click_to_photon: Vec<f64>,
    /// How many clicks there had been when progress was last looked at, and since when.
    progress: (usize, Duration),
}

impl Duelist {
    pub fn new(duel: &Duel) -> Result<Self> {
        Ok(Self {
            shooter: Shooter::new(duel.shooter, duel.technique, duel.assignments.variables().seed),
            wanted: duel.shots,
            latency: duel.latency()?,
            first_picture: None,
            armed_at: None,
            clicks: BTreeMap::new(),
            records: Vec::new(),
            refused: BTreeMap::new(),
            smoothness: None,
            round_trips: Vec::new(),
            click_to_photon: Vec::new(),
            progress: (0, Duration::ZERO),
        })
    }

    pub fn see<P>(
        &mut self,
        shown: &Shown,
        client: &ThinClient<P>,
        sighting: Option<Sighting>,
    ) -> Vec<Event> {
        let waited = shown.at.since(*self.first_picture.get_or_insert(shown.at));
        let direct_settled = client.rtt(Peer::Server).is_some() || waited > DIRECT_WAIT + 4 * self.latency;
        if client.rtt(Peer::Host).is_some() && direct_settled {
            self.armed_at.get_or_insert(shown.at + WARM_UP + self.latency);
        }
        let armed = self.armed_at.is_some_and(|at| shown.at >= at);
        if let Some((captured, waited)) = shown.new_frame.filter(|_| armed) {
            match &mut self.smoothness {
                Some(smoothness) => smoothness.record(captured, shown.at, waited),
                None => self.smoothness = Some(Smoothness::new(shown.at, client.frame_period())),
            }
        }
        self.click_to_photon.extend(
            shown.click.iter().map(|stages| stages.iter().map(|(_, time)| millis(*time)).sum::<f64>()),
        );

        let feel = Feel::of(shown, client);
        let events = self.shooter.see(&feel, sighting, armed && self.clicks.len() < self.wanted);
        if events.contains(&Event::Button(Button::Fire, true)) {
            self.clicks.insert(client.last_sample().next().0, sighting);
            self.round_trips.push(millis(feel.round_trip));
        }
        events
    }

    pub fn hear(&mut self, event: ServerEvent, observer: &mut dyn Observer) {
        match event {
            ServerEvent::Shot(record) => {
                observer.shot(&record);
                self.records.push(record);
            }
            ServerEvent::RoundOver(summary) => {
                let refused = summary.players.iter().flat_map(|player| &player.refused);
                self.refused.extend(refused.map(|(reason, count)| (reason.to_string(), *count)));
            }
            _ => {}
        }
    }

    /// Whether every shot has been fired and its record has come or never will, `elapsed` into the duel.
    pub fn is_done(&mut self, elapsed: Duration) -> Result<bool> {
        if self.clicks.len() != self.progress.0 {
            self.progress = (self.clicks.len(), elapsed);
        }
        let idle = (elapsed - self.progress.1).saturating_sub(self.latency);
        ensure!(
            idle < PATIENCE,
            "The shooter found no shot in {} s, after {} of {}. Give it links and a frame rate that let a steady picture through.",
            PATIENCE.as_secs(),
            self.clicks.len(),
            self.wanted
        );
        Ok(self.clicks.len() == self.wanted && (self.records.len() >= self.wanted || idle > LAST_RECORD))
    }
}
