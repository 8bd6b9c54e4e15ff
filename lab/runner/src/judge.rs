//! Flags an attempt in which the machines fell short of the plan's tolerances. What a link does on purpose is
//! never held against it.

use farshot_plan::{Client, Tolerances};
use farshot_protocol::time::millis;
use farshot_results::{LinkFigures, Outcome};

use crate::recorder::Recording;

pub struct Judge<'a> {
    pub tolerances: Tolerances,
    /// The variable's value.
    pub fps: u32,
    pub outcome: &'a mut Outcome,
}

impl Judge<'_> {
    fn least_fps(&self) -> f64 {
        f64::from(self.fps) * self.tolerances.frame_rate_percent / 100.0
    }

    pub fn frame_rate(&mut self, role: &str, drawn: f64) {
        if drawn < self.least_fps() {
            let (fps, least) = (self.fps, self.least_fps());
            let detail = format!("The {role} drew {drawn:.1} fps of {fps}, and the plan needs {least:.1}");
            self.outcome.flag("frame rate", detail);
        }
    }

    pub fn decoding(&mut self, median_ms: Option<f64>) {
        if let Some(took) = median_ms.filter(|took| took * self.least_fps() > 1e3) {
            let detail =
                format!("The thin client took {took:.1} ms to decode a frame, too long for {} fps", self.fps);
            self.outcome.flag("frame rate", detail);
        }
    }

    pub fn seat(&mut self, client: Client, recording: &Recording) {
        match client {
            Client::Local => self.frame_rate("local client", recording.fps),
            Client::Streamed => self.decoding(recording.decode_ms),
        }
        let (stalled, allowed) = (recording.stall_percent, self.tolerances.stall_percent);
        if stalled > allowed {
            let detail = format!(
                "The {client} seat stalled for {stalled:.1}% of the round, and the plan allows {allowed}%"
            );
            self.outcome.flag("seat stall", detail);
        }
        if recording.overflowed {
            self.outcome.flag("too long", format!("The {client} seat made more records than a round keeps"));
        }
    }

    pub fn links(&mut self) {
        for link in self.outcome.links.clone() {
            let LinkFigures { leg, direction, own_drops, .. } = &link;
            let (added, allowed) = (link.delay_ms - link.model_delay_ms, millis(self.tolerances.link_delay));
            if added > allowed {
                let detail = format!(
                    "{leg} {direction} added {added:.2} ms of its own, and the plan allows {allowed} ms"
                );
                self.outcome.flag("link delay", detail);
            }
            let offered = link.packets + own_drops;
            if 100.0 * *own_drops as f64 > self.tolerances.link_drops_percent * offered as f64 {
                let detail =
                    format!("{leg} {direction} lost {own_drops} of {offered} packets without being asked to");
                self.outcome.flag("link drops", detail);
            }
        }
    }
}

/// Why an attempt is not valid, in sentences.
pub fn faults(outcome: &Outcome) -> Option<String> {
    let mut faults: Vec<_> = outcome.flags.iter().map(|flag| flag.detail.trim_end_matches('.')).collect();
    faults.extend((faults.is_empty() && !outcome.complete).then_some("It was cut short"));
    (!faults.is_empty()).then(|| faults.join(". ") + ".")
}

pub fn verdict(outcome: &Outcome) -> String {
    faults(outcome).map_or("valid".into(), |faults| format!("flagged. {faults}"))
}
