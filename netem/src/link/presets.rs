//! Named links. A preset fills in whatever the words around it leave unsaid.

use super::{Link, LinkError};

pub(super) struct Preset {
    pub name: &'static str,
    pub words: &'static str,
    pub downstream_only: bool,
}

/// The first two take their stall sizes from Darcy, O'Connor and Zhang, and their frequencies make an
/// unbuffered 60 fps stream measure that study's 152 and 334 ms/s. The rest are round figures, not
/// measurements.
pub(super) const PRESETS: [Preset; 6] = [
    Preset { name: "jitter-low", words: "stall 30ms 60ms 7.6/s", downstream_only: true },
    Preset { name: "jitter-high", words: "stall 60ms 120ms 5.15/s", downstream_only: true },
    Preset { name: "cable", words: "delay 8ms slot 1ms 3ms rate 50mbit", downstream_only: false },
    Preset {
        name: "wifi",
        words: "delay 2ms slot 500us 4ms packets 42 stall 20ms 80ms every 5s loss 0.1% rate 80mbit",
        downstream_only: false,
    },
    Preset {
        name: "lte",
        words: "delay 25ms 8ms ordered loss gemodel 0.1% 30% rate 20mbit",
        downstream_only: false,
    },
    Preset { name: "satellite", words: "delay 300ms loss 0.5% rate 15mbit", downstream_only: false },
];

pub(super) fn find(name: &str) -> Option<&'static Preset> {
    PRESETS.iter().find(|preset| preset.name.eq_ignore_ascii_case(name))
}

impl Preset {
    pub fn fill_in(&self, link: &mut Link) -> Result<(), LinkError> {
        let preset: Link = self.words.parse()?;
        link.delay = link.delay.or(preset.delay);
        link.ordered |= preset.ordered;
        link.loss = link.loss.or(preset.loss);
        link.rate = link.rate.or(preset.rate);
        link.slot = link.slot.take().or(preset.slot);
        link.stalls = link.stalls.or(preset.stalls);
        link.upstream_stalls = link.upstream_stalls.or(preset.stalls.filter(|_| !self.downstream_only));
        Ok(())
    }
}
