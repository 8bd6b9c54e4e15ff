//! The thin client's overlay.

use std::collections::VecDeque;
use std::time::Duration;

use farshot_frontend::{Meter, Rows, Screen, format_rtt};
use farshot_playout::Smoothness;
use farshot_protocol::time::Time;
use farshot_transport::stream::ClientStats;

use crate::client::{Shown, ThinClient};
use crate::uplink::Peer;

/// Interrupts, loss and bitrate are over about this long.
const WINDOW: Duration = Duration::from_secs(4);

#[derive(Default)]
pub(crate) struct Readout {
    meter: Meter,
    /// When each recent frame was captured and presented, and how long it waited.
    frames: VecDeque<(Time, Time, Duration)>,
    stats: VecDeque<(Time, ClientStats)>,
}

impl Readout {
    pub fn shown(&mut self, shown: &Shown) {
        if let Some((captured, waited)) = shown.new_frame {
            self.meter.frame(shown.at);
            // The last frame before the window is kept, as the start of a stall that reaches into it.
            while self.frames.get(1).is_some_and(|(_, presented, _)| shown.at.since(*presented) > WINDOW) {
                self.frames.pop_front();
            }
            self.frames.push_back((captured, shown.at, waited));
        }
        if let Some(stages) = &shown.click {
            self.meter.click(stages.clone());
        }
    }

    pub fn refresh<P>(
        &mut self,
        now: Time,
        screen: &mut dyn Screen,
        client: &ThinClient<P>,
        stats: impl FnOnce() -> ClientStats,
    ) {
        let describe = || {
            let mut rows: Rows = [
                ("tc-cs round trip", client.rtt(Peer::Host)),
                ("cs-gs round trip", client.host_to_server_rtt()),
                ("tc-gs round trip", client.rtt(Peer::Server)),
            ]
            .map(|(name, rtt)| (name.into(), format_rtt(rtt)))
            .into();

            while self.stats.pop_front_if(|(at, _)| now.since(*at) > WINDOW).is_some() {}
            let (_, latest) = *self.stats.push_back_mut((now, stats()));
            let (since, earliest) = self.stats[0];
            let lost = (latest.lost - earliest.lost) as f64;
            let loss = 100.0 * lost / (lost + (latest.packets - earliest.packets) as f64).max(1.0);
            let mbit = (latest.total_bytes - earliest.total_bytes) as f64 * 8e-6
                / now.since(since).as_secs_f64().max(1e-3);
            rows.push(("bitrate".into(), format!("{mbit:.2} Mbit/s")));
            rows.push(("packet loss".into(), format!("{loss:.1}%")));

            let mut smoothness =
                Smoothness::new(self.frames.front().map_or(now, |first| first.1), client.frame_period());
            self.frames
                .iter()
                .for_each(|&(captured, presented, waited)| smoothness.record(captured, presented, waited));
            rows.push((
                "interrupts".into(),
                format!("{:.0} ms/s", smoothness.summary(now).interrupt_magnitude),
            ));
            (format!("cloudRtt {}", client.variables().cloud_rtt), rows)
        };
        self.meter.refresh(now, screen, client.variables(), client.frame_period(), describe);
    }
}
