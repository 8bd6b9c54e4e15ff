//! Gathers the figures of the overlay that every client has.

use std::collections::VecDeque;
use std::time::Duration;

use farshot_protocol::time::{Time, millis};
use farshot_protocol::variables::Variables;

use crate::app::Screen;
use crate::overlay::Overlay;

/// Slow enough to read.
const REFRESH: Duration = Duration::from_millis(250);
/// Two seconds at 60 fps.
const FRAMES: usize = 120;
/// The stages are means over this many clicks, so that they add up to the mean click-to-photon time.
const CLICKS: usize = 8;

pub type Stages = Vec<(&'static str, Duration)>;
pub type Rows = Vec<(String, String)>;

pub fn format_rtt(rtt: Option<Duration>) -> String {
    rtt.map_or("-".into(), |rtt| format!("{:.1} ms", millis(rtt)))
}

#[derive(Default)]
pub struct Meter {
    last_frame: Option<Time>,
    frame_times: VecDeque<Duration>,
    clicks: VecDeque<Stages>,
    /// When the overlay was last set, while it is shown.
    shown: Option<Time>,
}

impl Meter {
    pub fn frame(&mut self, presented: Time) {
        if self.frame_times.len() == FRAMES {
            self.frame_times.pop_front();
        }
        self.frame_times.extend(self.last_frame.replace(presented).map(|last| presented.since(last)));
    }

    /// Every click must list the same stages.
    pub fn click(&mut self, stages: Stages) {
        self.clicks.truncate(CLICKS - 1);
        self.clicks.push_front(stages);
    }

    /// Tells the screen the variables, and shows, renews or hides the overlay, as is due. `describe` gives
    /// the overlay's title and the client's own rows.
    pub fn refresh(
        &mut self,
        now: Time,
        screen: &mut dyn Screen,
        variables: &Variables,
        frame_period: Duration,
        describe: impl FnOnce() -> (String, Rows),
    ) {
        screen.set_variables(variables);
        if !variables.overlay {
            self.shown.take().inspect(|_| screen.set_overlay(None));
        } else if self.shown.is_none_or(|shown| now.since(shown) >= REFRESH) {
            self.shown = Some(now);
            let (title, mut rows) = describe();
            let span = self.frame_times.iter().sum::<Duration>()
                + now.since(self.last_frame.unwrap_or(now) + frame_period);
            rows.push((
                "frame rate".into(),
                format!("{:.1} fps", self.frame_times.len() as f64 / span.as_secs_f64().max(1e-3)),
            ));
            if self.clicks.is_empty() {
                rows.push(("click to photon".into(), "fire".into()));
            }
            let frame_times = self.frame_times.iter().copied().collect();
            screen.set_overlay(Some(Overlay {
                title,
                rows,
                stages: self.mean_stages(),
                frame_times,
                frame_period,
            }));
        }
    }

    fn mean_stages(&self) -> Stages {
        let mean = |index: usize| {
            self.clicks.iter().map(|click| click[index].1).sum::<Duration>() / self.clicks.len() as u32
        };
        self.clicks
            .front()
            .into_iter()
            .flatten()
            .enumerate()
            .map(|(index, (name, _))| (*name, mean(index)))
            .collect()
    }
}
