//! An experiment's results in the terms of its analysis. Practice rounds are not in it.

use crate::words::{self, fixed};

/// What counts as one independent piece of evidence.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum UnitKind {
    #[default]
    Participant,
    Pair,
    /// One run of bots through the conditions.
    Repeat,
}

impl UnitKind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Participant => "participant",
            Self::Pair => "pair",
            Self::Repeat => "repeat",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unit(pub usize);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FactorKind {
    /// Varies nothing but links.
    Network,
    /// Varies an answer to a bad network, such as the mode or the playout policy. What it does depends on the
    /// circumstances, so it is also compared at each level of the other factors.
    Remedy,
    Other,
}

pub struct Factor {
    pub name: String,
    pub kind: FactorKind,
    pub levels: Vec<String>,
}

pub struct Condition {
    pub name: String,
    /// For each factor, an index into its levels.
    pub levels: Vec<usize>,
}

/// One attempt at a round.
pub struct Round {
    pub condition: usize,
    pub unit: Unit,
    /// Why it does not count.
    pub excluded: Option<String>,
    /// The stream's added delay and interrupt magnitude.
    pub predictors: Option<[f64; 2]>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Rounds {
    Valid,
    WithExcluded,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Rating,
    Performance,
    Stream,
    Corners,
    /// Named for a mode.
    WouldHit,
    /// Named for a stage.
    Stage,
}

#[derive(PartialEq)]
pub struct Observation {
    pub round: usize,
    pub value: f64,
    /// For a percentage of shots, how many it is of. Otherwise zero.
    pub shots: u32,
}

pub struct Measure {
    pub name: String,
    /// The question that was asked, or what is counted.
    pub meaning: String,
    pub topic: Topic,
    pub unit: &'static str,
    pub decimals: usize,
    pub range: Option<(f64, f64)>,
    pub observations: Vec<Observation>,
}

impl Measure {
    pub fn label(&self) -> String {
        if self.unit.is_empty() { self.name.clone() } else { format!("{} ({})", self.name, self.unit) }
    }

    pub fn number(&self, value: f64) -> String {
        fixed(value, self.decimals)
    }

    pub fn amount(&self, value: f64) -> String {
        let space = if matches!(self.unit, "" | "%") { "" } else { " " };
        format!("{}{space}{}", self.number(value), self.unit)
    }

    pub fn change(&self, value: f64) -> String {
        if self.unit == "%" {
            format!("{} percentage points", self.number(value))
        } else {
            self.amount(value)
        }
    }
}

/// Frame times and queue depth through one round, against seconds since its start.
pub struct Timeline {
    pub round: usize,
    /// Why this round of all.
    pub choice: &'static str,
    pub frame_ms: Vec<(f64, f64)>,
    pub queue: Vec<(f64, f64)>,
}

/// Text that goes into the report as it is.
#[derive(Default)]
pub struct Table {
    pub head: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(head: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        Self { head: head.iter().map(|&name| name.into()).collect(), rows: rows.into_iter().collect() }
    }

    pub fn remove_column(&mut self, column: usize) {
        for row in self.rows.iter_mut().chain([&mut self.head]) {
            row.remove(column);
        }
    }
}

#[derive(Default)]
pub struct Study {
    pub title: String,
    pub unit: UnitKind,
    pub simulated: bool,
    /// How the plan was changed, if it was not run as written.
    pub rehearsal: Option<String>,
    /// Whether a factor sets how the stream is sent or played out.
    pub varies_stream: bool,
    pub factors: Vec<Factor>,
    /// The one that sets `cloudRtt`.
    pub mode_factor: Option<usize>,
    pub conditions: Vec<Condition>,
    pub rounds: Vec<Round>,
    pub measures: Vec<Measure>,
    pub timelines: Vec<Timeline>,
    /// What each emulated link was asked for and what it did.
    pub links: Table,
    pub streams: Table,
    /// To the questions that are not ratings of a round.
    pub answers: Table,
    pub provenance: Table,
    pub plan: String,
}

impl Study {
    pub fn observations<'a>(
        &'a self,
        measure: &'a Measure,
        rounds: Rounds,
    ) -> impl Iterator<Item = (&'a Round, &'a Observation)> {
        (measure.observations.iter().map(|observation| (&self.rounds[observation.round], observation)))
            .filter(move |(round, _)| rounds == Rounds::WithExcluded || round.excluded.is_none())
    }

    /// Those with a value from a valid round.
    pub fn measures_of(&self, topic: Topic) -> impl Iterator<Item = &Measure> {
        (self.measures.iter()).filter(move |measure| {
            measure.topic == topic && self.observations(measure, Rounds::Valid).next().is_some()
        })
    }

    pub fn factor_of(&self, kind: FactorKind) -> Option<usize> {
        self.factors.iter().position(|factor| factor.kind == kind)
    }

    pub fn excluded(&self) -> usize {
        self.rounds.iter().filter(|round| round.excluded.is_some()).count()
    }

    /// "cloudRtt frame".
    pub fn level(&self, factor: usize, level: usize) -> String {
        format!("{} {}", self.factors[factor].name, self.factors[factor].levels[level])
    }

    /// "12 pairs".
    pub fn units(&self, count: usize) -> String {
        words::count(count, self.unit.noun())
    }

    /// What every chart must say of where its numbers came from.
    pub fn origin(&self) -> String {
        let who = match (self.unit, self.simulated) {
            (UnitKind::Repeat, true) => "Bots, simulated. ",
            (UnitKind::Repeat, false) => "Bots. ",
            _ => "",
        };
        format!("{}{who}", if self.rehearsal.is_some() { "Rehearsal. " } else { "" })
    }
}
