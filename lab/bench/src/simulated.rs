//! What needs no video: the server under load, and the simulator.

use std::time::Instant;

use anyhow::Result;
use farshot_lab::bots::{ShooterKind, Technique};
use farshot_lab::duel::Duel;
use farshot_lab::load::{self, Fire};
use farshot_protocol::time::millis;

use crate::Options;
use crate::figures::{Figures, percentile};

const FULL_MATCH: usize = 64;
const SIMULATED_SHOTS: usize = 1000;

pub fn server(options: &Options) -> Result<Figures> {
    let mut figures = Figures::default();
    for (name, fire) in [("free", Fire::Free), ("volleys", Fire::Volleys)] {
        let measure = |players, hertz| {
            options.go_on().and_then(|()| load::measure(players, hertz, fire, options.length))
        };
        let busy = measure(FULL_MATCH, 128)?;
        for percent in [50, 99] {
            let tick = percentile(busy.ticks.iter().copied().map(millis), percent);
            figures.add(format!("{name}_tick_p{percent}_ms"), tick);
        }
        figures.add(format!("{name}_rounds_per_s"), busy.rounds_judged as f64 / options.length.as_secs_f64());
        figures.add(format!("{name}_hits_per_s"), busy.hits as f64 / options.length.as_secs_f64());
        for players in [2, FULL_MATCH] {
            let kbit = measure(players, 60)?.snapshot_bits_per_second / 1e3;
            figures.add(format!("{name}_snapshots_of_{players}_kbit"), kbit);
        }
    }
    Ok(figures)
}

pub fn simulator(options: &Options) -> Result<Figures> {
    let duel = Duel {
        shooter: ShooterKind::Ambush,
        technique: Technique::default(),
        shots: SIMULATED_SHOTS,
        assignments: options.assignments.clone(),
        screenshot: None,
    };
    let start = Instant::now();
    let simulated = duel.simulate(&mut ())?.seconds;
    let mut figures = Figures::default();
    figures.add("times_real_time", simulated / start.elapsed().as_secs_f64());
    Ok(figures)
}
