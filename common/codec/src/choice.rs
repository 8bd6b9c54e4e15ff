//! Picks the first element that passes its trial, and says why.

use std::fmt;

use anyhow::{Result, bail, ensure};
use gstreamer as gst;

use crate::catalogue::{DECODERS, ENCODERS, Element, EncoderElement};
use crate::encoder::EncoderSettings;
use crate::{pipeline, trial};

const AUTO: &str = "auto";

/// How one element fared in its trial.
#[derive(Clone, Debug)]
pub struct Status {
    /// GStreamer's name for it.
    pub name: &'static str,
    pub hardware: bool,
    /// Whether GStreamer lists it. It lists hardware elements only where it found the hardware.
    pub present: bool,
    /// Why it cannot be used and what it needs, or `None` if it works.
    pub problem: Option<String>,
}

impl Status {
    fn of(element: &Element, trial: impl FnOnce() -> Result<()>) -> Self {
        let present = gst::ElementFactory::find(element.name).is_some();
        let problem =
            if present { trial().err().map(|error| format!("{error:#}")) } else { Some(element.remedy()) };
        Self { name: element.name, hardware: element.is_hardware(), present, problem }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.problem.as_deref().unwrap_or("works"))
    }
}

/// An encoder that has passed a trial. It displays as one line that says which and why.
#[derive(Clone)]
pub struct EncoderChoice {
    known: &'static EncoderElement,
    reason: String,
}

impl EncoderChoice {
    /// `name` is `auto`, an element's name, or an alias such as `x264` or `nvenc`. Only `auto` falls back.
    pub fn find(name: &str, settings: EncoderSettings) -> Result<Self> {
        settings.check()?;
        let trial = |known| trial::encoder(known, settings);
        let (known, reason) = choose("encoder", name, &ENCODERS, |known| &known.element, trial)?;
        Ok(Self { known, reason })
    }

    /// Tries every encoder, best first.
    pub fn survey(settings: EncoderSettings) -> Result<Vec<Status>> {
        pipeline::init()?;
        Ok(ENCODERS
            .iter()
            .map(|known| Status::of(&known.element, || trial::encoder(known, settings)))
            .collect())
    }

    pub fn name(&self) -> &'static str {
        self.known.element.name
    }

    pub fn is_hardware(&self) -> bool {
        self.known.element.is_hardware()
    }

    pub(crate) fn known(&self) -> &'static EncoderElement {
        self.known
    }
}

/// A decoder that has passed a trial. It displays as one line that says which and why.
#[derive(Clone)]
pub struct DecoderChoice {
    known: &'static Element,
    reason: String,
}

impl DecoderChoice {
    /// `name` is `auto`, an element's name, or an alias such as `libav` or `vaapi`. Only `auto` falls back.
    pub fn find(name: &str) -> Result<Self> {
        let (known, reason) = choose("decoder", name, &DECODERS, |known| known, trial::decoder)?;
        Ok(Self { known, reason })
    }

    /// Tries every decoder, best first.
    pub fn survey() -> Result<Vec<Status>> {
        pipeline::init()?;
        Ok(DECODERS.iter().map(|known| Status::of(known, || trial::decoder(known))).collect())
    }

    pub fn name(&self) -> &'static str {
        self.known.name
    }

    pub fn is_hardware(&self) -> bool {
        self.known.is_hardware()
    }

    pub(crate) fn known(&self) -> &'static Element {
        self.known
    }
}

impl fmt::Display for EncoderChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Encoding with {} {}", self.name(), self.reason)
    }
}

impl fmt::Display for DecoderChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Decoding with {} {}", self.name(), self.reason)
    }
}

/// The first entry of `catalogue` that `name` allows and that passes `trial`, with the reason for it.
pub(crate) fn choose<T>(
    job: &str,
    name: &str,
    catalogue: &'static [T],
    element: fn(&T) -> &Element,
    trial: impl Fn(&'static T) -> Result<()>,
) -> Result<(&'static T, String)> {
    pipeline::init()?;
    let is_named = |known: &str| known.eq_ignore_ascii_case(name);
    let automatic = is_named(AUTO);
    let allowed = |known: &&T| automatic || is_named(element(known).name) || is_named(element(known).alias);
    let mut passed_over = Vec::new();
    for known in catalogue.iter().filter(allowed) {
        let status = Status::of(element(known), || trial(known));
        if status.problem.is_none() {
            let place = if status.hardware { "hardware" } else { "software" };
            let why = if automatic { reason(job, &status, &passed_over) } else { "as asked".into() };
            return Ok((known, format!("in {place}: {why}")));
        }
        passed_over.push(status);
    }

    let mut aliases: Vec<_> = catalogue.iter().map(|known| element(known).alias).collect();
    aliases.dedup();
    ensure!(
        !passed_over.is_empty(),
        "There is no {job} called {name:?}. Use {AUTO}, {}.",
        aliases.join(", ")
    );
    if automatic {
        bail!("No H.264 {job} works ({}).", notable(&passed_over).join("; "));
    }
    let problems: Vec<_> = passed_over.iter().map(Status::to_string).collect();
    bail!("The {job} {name} does not work ({}). Use {AUTO} to take one that does.", problems.join("; "))
}

fn reason(job: &str, chosen: &Status, passed_over: &[Status]) -> String {
    let mut reasons = notable(passed_over);
    if chosen.hardware {
        reasons.insert(0, "it passed its trial".into());
    } else if !passed_over.iter().any(|status| status.hardware && status.present) {
        reasons.insert(0, format!("no hardware {job} was found"));
    }
    reasons.join("; ")
}

/// Hardware that the machine does not have is not worth a line.
fn notable(statuses: &[Status]) -> Vec<String> {
    statuses.iter().filter(|status| status.present || !status.hardware).map(Status::to_string).collect()
}
