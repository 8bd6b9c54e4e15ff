//! From rounds to comparisons and trends, with and without the excluded rounds.

mod cells;
mod comparisons;
mod trends;

pub use cells::Cells;
pub use comparisons::{Comparison, Family, MOST_LEVELS_IN_PAIRS};
pub use trends::{Line, PREDICTORS, SLOPE_STEP, Trend};

use crate::study::{FactorKind, Measure, Rounds, Study, Topic};

/// Everything that was tested of one measure.
pub struct Outcome<'a> {
    pub measure: &'a Measure,
    pub families: Vec<Family>,
    pub trends: Vec<Trend>,
}

/// A test that comes out differently once the excluded rounds count.
pub struct Change {
    pub measure: String,
    pub test: String,
    /// Without them and with them: whether it rose, if anything was found.
    pub findings: [Option<bool>; 2],
}

pub struct Analysis<'a> {
    pub outcomes: Vec<Outcome<'a>>,
    pub changes: Vec<Change>,
}

impl<'a> Outcome<'a> {
    fn new(study: &Study, measure: &'a Measure, rounds: Rounds) -> Self {
        let mut families = comparisons::families(study, &Cells::new(study, measure, rounds));
        if measure.topic != Topic::Stream {
            return Self { measure, families, trends: trends::trends(study, measure, rounds) };
        }
        // That a worse link gives a worse stream is the plan's premise and no finding.
        families
            .retain(|family| study.factors[family.factor].kind == FactorKind::Remedy && study.varies_stream);
        Self { measure, families, trends: Vec::new() }
    }

    /// Each test under a name of its own, with what it found.
    fn verdicts(&self, study: &Study) -> Vec<(String, Option<bool>)> {
        let comparisons = self.families.iter().flat_map(|family| {
            family.comparisons.iter().map(|comparison| {
                let [first, second] = comparison.levels.map(|level| study.level(family.factor, level));
                (format!("{second} against {first}{}", family.place(study, comparison)), comparison.finding())
            })
        });
        let slopes = self.trends.iter().flat_map(|trend| {
            let name = PREDICTORS[trend.predictor].name;
            trend
                .lines
                .iter()
                .map(move |line| (format!("slope on {name}{}", trend.place(study, line)), line.finding()))
        });
        comparisons.chain(slopes).collect()
    }

    fn changes(&self, study: &Study) -> Vec<Change> {
        let mut findings = std::collections::BTreeMap::<String, [Option<bool>; 2]>::new();
        for (side, outcome) in
            [self, &Self::new(study, self.measure, Rounds::WithExcluded)].into_iter().enumerate()
        {
            for (test, finding) in outcome.verdicts(study) {
                findings.entry(test).or_default()[side] = finding;
            }
        }
        (findings.into_iter().filter(|(_, findings)| findings[0] != findings[1]))
            .map(|(test, findings)| Change { measure: self.measure.name.clone(), test, findings })
            .collect()
    }
}

impl Family {
    /// " with latency 50ms", or nothing.
    pub fn place(&self, study: &Study, comparison: &Comparison) -> String {
        with_level(study, self.within.zip(comparison.at))
    }
}

impl Trend {
    pub fn place(&self, study: &Study, line: &Line) -> String {
        with_level(study, self.split.map(|factor| (factor, line.level)))
    }
}

fn with_level(study: &Study, level: Option<(usize, usize)>) -> String {
    level.map(|(factor, level)| format!(" with {}", study.level(factor, level))).unwrap_or_default()
}

impl<'a> Analysis<'a> {
    pub fn new(study: &'a Study) -> Self {
        let outcomes: Vec<_> = [Topic::Rating, Topic::Performance, Topic::Stream]
            .into_iter()
            .flat_map(|topic| study.measures_of(topic))
            .map(|measure| Outcome::new(study, measure, Rounds::Valid))
            .collect();
        let changes = outcomes.iter().flat_map(|outcome| outcome.changes(study)).collect();
        Self { outcomes, changes }
    }
}
