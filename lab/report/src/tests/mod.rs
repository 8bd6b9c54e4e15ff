mod analysis;
mod page;
mod results;
mod statistics;

use crate::study::{Condition, Factor, FactorKind, Measure, Observation, Round, Study, Topic, Unit};

#[track_caller]
fn assert_close(actual: impl IntoIterator<Item = f64>, expected: impl IntoIterator<Item = f64>) {
    let (actual, expected): (Vec<_>, Vec<_>) = (actual.into_iter().collect(), expected.into_iter().collect());
    let close = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-7 * b.abs() + 1e-13;
    assert!(
        actual.len() == expected.len() && actual.iter().zip(&expected).all(close),
        "{actual:?} is not {expected:?}"
    );
}

/// Crosses the factors, the last varying fastest, and measures accuracy.
fn study(factors: &[(&str, FactorKind, &[&str])]) -> Study {
    let mut study = Study::default();
    let mut crossed = vec![Vec::new()];
    for &(name, kind, levels) in factors {
        study.factors.push(Factor {
            name: name.into(),
            kind,
            levels: levels.iter().map(|&level| level.into()).collect(),
        });
        crossed = crossed
            .iter()
            .flat_map(|before| (0..levels.len()).map(|level| [&before[..], &[level]].concat()))
            .collect();
    }
    study.conditions =
        crossed.into_iter().map(|levels| Condition { name: format!("{levels:?}"), levels }).collect();
    study.measures.push(Measure {
        name: "Accuracy".into(),
        meaning: String::new(),
        topic: Topic::Performance,
        unit: "%",
        decimals: 1,
        range: Some((0.0, 100.0)),
        observations: Vec::new(),
    });
    study
}

fn two_modes() -> Study {
    study(&[("mode", FactorKind::Remedy, &["off", "frame"])])
}

impl Study {
    fn play(&mut self, condition: usize, unit: usize, value: f64) -> &mut Round {
        self.measures[0].observations.push(Observation { round: self.rounds.len(), value, shots: 40 });
        self.rounds.push_mut(Round { condition, unit: Unit(unit), excluded: None, predictors: None })
    }

    fn play_all(&mut self, condition: usize, first_unit: usize, values: &[f64]) {
        for (index, &value) in values.iter().enumerate() {
            self.play(condition, first_unit + index, value);
        }
    }

    fn said(&self) -> String {
        let findings = crate::findings::findings(self, &crate::analysis::Analysis::new(self));
        findings.into_iter().flat_map(|finding| finding.sentences).collect::<Vec<_>>().join(" ")
    }
}
