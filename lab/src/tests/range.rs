//! A streamed shooter on the range, with a note of what every picture had under the crosshair.

use std::collections::BTreeMap;

use farshot_frontend::Event;
use farshot_game_server::ShotRecord;
use farshot_protocol::input::Button;
use farshot_protocol::messages::Scenario;

use super::{assignments, seconds, take_shots};
use crate::bots::{Shooter, ShooterKind, Sighting, Technique};
use crate::sim::{Simulation, Skew};

pub struct Range {
    pub simulation: Simulation,
    shooter: Shooter,
    /// By the first trigger sample that could have been taken while each picture was on screen.
    pictures: BTreeMap<u64, bool>,
    pub clicks: usize,
    /// Whether the shooter clicks, and what else it does at the next picture.
    pub armed: bool,
    pub extra: Vec<Event>,
}

impl Range {
    /// Warmed up, with the shooter armed and sweeping its aim.
    pub fn new(kind: ShooterKind, variables: &str) -> Self {
        Self::skewed(kind, variables, Skew::default())
    }

    pub fn skewed(kind: ShooterKind, variables: &str, skew: Skew) -> Self {
        let assignments = assignments(variables);
        let shooter = Shooter::new(
            kind,
            Technique { sweep: true, ..Technique::default() },
            assignments.variables().seed,
        );
        let mut simulation = Simulation::new(Scenario::Duel(kind.course(seconds(0.4))), assignments);
        simulation.skew = skew;
        simulation.join("bot", true).unwrap();
        let mut range = Self {
            simulation,
            shooter,
            pictures: BTreeMap::new(),
            clicks: 0,
            armed: false,
            extra: Vec::new(),
        };
        range.run(2.0);
        range.armed = true;
        range
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.simulation.set(name, value).unwrap();
    }

    pub fn run(&mut self, duration: f32) {
        self.simulation.run(seconds(duration), |_, sight| {
            let sighting = Sighting::in_scene(sight.scene, sight.aim, sight.size.width);
            let next_sample = sight.stream.unwrap().1.last_sample().next();
            self.pictures
                .insert(next_sample.0, sighting.is_some_and(|sighting| sighting.is_under_crosshair()));
            let mut events = self.shooter.see(&sight.feel, sighting, self.armed);
            self.clicks += usize::from(events.contains(&Event::Button(Button::Fire, true)));
            events.append(&mut self.extra);
            events
        });
    }

    /// Holds the trigger for `duration` in place of clicking, and calls `meanwhile` ten times a second.
    pub fn hold_fire(&mut self, duration: f32, mut meanwhile: impl FnMut(&mut Self, usize)) {
        self.armed = false;
        self.extra.push(Event::Button(Button::Fire, true));
        for step in 0..(duration * 10.0) as usize {
            self.run(0.1);
            meanwhile(self, step);
        }
        self.extra.push(Event::Button(Button::Fire, false));
    }

    /// Stops firing and waits for every record. Each comes with whether its picture showed a hit.
    pub fn finish(&mut self) -> Vec<(ShotRecord, bool)> {
        self.armed = false;
        self.run(5.0);
        let records = take_shots(&mut self.simulation.server);
        assert!(records.is_sorted_by(|first, second| first.sample < second.sample), "a sample fired twice");
        let pictured = |record: &ShotRecord| *self.pictures.range(..=record.sample).next_back().unwrap().1;
        records
            .into_iter()
            .map(|record| (pictured(&record), record))
            .map(|(seen, record)| (record, seen))
            .collect()
    }
}
