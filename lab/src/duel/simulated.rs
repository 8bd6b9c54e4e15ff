//! A duel in virtual time.

use std::time::Duration;

use anyhow::Result;
use farshot_protocol::time::Time;

use super::duelist::Duelist;
use super::{Duel, NAME, Observer, Summary};
use crate::bots::Sighting;
use crate::sim::Simulation;

/// Virtual time between two looks at the duel's progress.
const STEP: Duration = Duration::from_millis(100);

impl Duel {
    pub fn simulate(&self, observer: &mut dyn Observer) -> Result<Summary> {
        self.simulate_with(observer, |_| Ok(()))
    }

    /// `operator` may change the match ten times in each virtual second.
    pub fn simulate_with(
        &self,
        observer: &mut dyn Observer,
        mut operator: impl FnMut(&mut Simulation) -> Result<()>,
    ) -> Result<Summary> {
        let mut simulation = Simulation::new(self.scenario()?, self.assignments()?);
        let seat = simulation.join(NAME, true)?;
        let mut duelist = Duelist::new(self)?;
        let mut last_picture = Time::ZERO;
        while !duelist.is_done(simulation.now())? && !observer.interrupted() {
            operator(&mut simulation)?;
            simulation.run(STEP, |_, sight| {
                let Some((shown, client)) = sight.stream else { return Vec::new() };
                last_picture = shown.at;
                duelist.see(shown, client, Sighting::in_scene(sight.scene, sight.aim, sight.size.width))
            });
            simulation.server.take_events().into_iter().for_each(|event| duelist.hear(event, observer));
            let frames = simulation.seats[seat].thin_client().map(|client| client.take_records());
            frames.iter().flatten().for_each(|record| observer.frame(record));
        }
        simulation.server.finish();
        simulation.server.take_events().into_iter().for_each(|event| duelist.hear(event, observer));
        Summary::new(self, &duelist, last_picture, simulation.now(), None)
    }
}
