//! The tests in full: comparisons, trends, and what the exclusions do to them.

use std::collections::BTreeMap;

use maud::{Html, html};

use super::parts;
use crate::analysis::{Analysis, Comparison, Family, Line, Outcome, PREDICTORS, SLOPE_STEP, Trend};
use crate::chart::{Horizontal, MOST_SERIES, Plot, Point, Series};
use crate::study::{Measure, Study, Table};
use crate::words::{ABSENT, count, fixed, p_value};

fn holm(p: Option<f64>, finding: Option<bool>) -> String {
    p.map_or(ABSENT.into(), |p| format!("{}{}", p_value(p), if finding.is_some() { " *" } else { "" }))
}

pub fn comparisons(study: &Study, outcome: &Outcome) -> Option<Html> {
    let families: Vec<_> = outcome.families.iter().map(|each| family(study, outcome.measure, each)).collect();
    (!families.is_empty())
        .then(|| html! { h3 { (outcome.measure.label()) } @for family in families { (family) } })
}

fn family(study: &Study, measure: &Measure, family: &Family) -> Html {
    let factor = &study.factors[family.factor];
    let within = family.within.map(|other| &study.factors[other]);
    let row = |comparison: &Comparison| {
        let difference = &comparison.difference;
        let (method, effect) = if comparison.paired { ("paired", "dz") } else { ("Welch", "g") };
        let freedom_decimals = usize::from(!comparison.paired);
        let tested = difference.test.map_or([ABSENT; 3].map(String::from), |test| {
            [
                format!("{} {effect}", fixed(test.effect, 2)),
                format!("{} ({}) {method}", fixed(test.t, 2), fixed(test.freedom, freedom_decimals)),
                p_value(test.p),
            ]
        });
        let described = [
            within.zip(comparison.at).map(|(other, at)| other.levels[at].clone()).unwrap_or_default(),
            factor.levels[comparison.levels[0]].clone(),
            factor.levels[comparison.levels[1]].clone(),
            measure.number(comparison.means[0]),
            measure.number(comparison.means[1]),
            measure.number(difference.value),
            parts::interval(difference, |value| measure.number(value)),
            difference.units.to_string(),
        ];
        described.into_iter().chain(tested).chain([holm(comparison.holm, comparison.finding())]).collect()
    };
    let at = within.map_or("", |other| &other.name);
    let head = [
        at,
        "A",
        "B",
        "Mean A",
        "Mean B",
        "B − A",
        "95% interval",
        "n",
        "Effect size",
        "t (df)",
        "p",
        "Holm p",
    ];
    let mut table = Table::new(&head, family.comparisons.iter().map(row));
    if within.is_none() {
        table.remove_column(0);
    }
    let found = family.comparisons.iter().filter(|comparison| comparison.finding().is_some()).count();
    let untested = family.comparisons.iter().filter(|comparison| comparison.holm.is_none()).count();
    html! {
        details {
            summary {
                "By " (factor.name) @if within.is_some() { ", at each level of " (at) }
                ": a family of " (count(family.comparisons.len(), "comparison")) ", " (found) " with a difference"
                @if untested > 0 { ", " (untested) " not tested" }
            }
            (parts::table(&table))
        }
    }
}

pub fn trend(study: &Study, measure: &Measure, trend: &Trend) -> Html {
    let (predictor, other) = (&PREDICTORS[trend.predictor], &PREDICTORS[1 - trend.predictor]);
    let split = trend.split.map(|factor| &study.factors[factor]);
    let name = |line: &Line| split.map(|factor| factor.levels[line.level].clone()).unwrap_or_default();
    let series = |line: &Line| {
        let points =
            line.points.iter().map(|&(x, mean)| Point { x, y: mean.value, interval: mean.interval.bounds() });
        let mut along: Vec<_> = line
            .points
            .iter()
            .map(|&(x, _)| (x, line.intercept + line.slope.value * x / SLOPE_STEP))
            .collect();
        along.sort_by(|a, b| a.0.total_cmp(&b.0));
        Series { name: name(line), points: points.collect(), line: along }
    };
    let title = format!("{} against {}", measure.name, predictor.name);
    let held = if trend.adjusted { format!(", at the mean {}", other.name) } else { String::new() };
    let legend = split.map_or("", |factor| &factor.name);
    let draw = |lines: &[Line]| {
        let plot = Plot {
            heading: String::new(),
            horizontal: Horizontal::Numbers,
            x_label: format!("measured {} ({})", predictor.name, predictor.unit),
            y_label: measure.label(),
            y_range: measure.range,
            legend: legend.into(),
            series: lines.iter().map(series).collect(),
        };
        let means = lines.iter().flat_map(|line| &line.points).map(|(_, mean)| mean);
        plot.draw(&title, &format!("{}{held}", parts::note(study, means)))
    };
    let number = |value| fixed(value, measure.decimals);
    let rows = trend.lines.iter().map(|line| {
        vec![
            name(line),
            number(line.intercept),
            number(line.slope.value),
            parts::interval(&line.slope, number),
            line.slope.units.to_string(),
            holm(line.holm, line.finding()),
        ]
    });
    let mut table = Table::new(&[legend, "At zero", "Slope", "95% interval", "n", "Holm p"], rows);
    if split.is_none() {
        table.remove_column(0);
    }
    let lacking = match split.is_some_and(|factor| factor.levels.len() > trend.lines.len()) {
        true => {
            " A level has no line if its rounds vary too little in a predictor, or in both only together."
        }
        false => "",
    };
    let caption = format!(
        "A point for each network{held}. Slopes are for each {SLOPE_STEP} {}.{lacking}",
        predictor.unit
    );
    parts::figure(&title, &caption, &trend.lines.chunks(MOST_SERIES).map(draw).collect::<Vec<_>>(), &table)
}

pub fn exclusions(study: &Study, analysis: &Analysis) -> Vec<Html> {
    if study.excluded() == 0 {
        return Vec::new();
    }
    let mut tallies = vec![(0, BTreeMap::<&str, usize>::new()); study.conditions.len()];
    for round in &study.rounds {
        let (attempts, reasons) = &mut tallies[round.condition];
        *attempts += 1;
        if let Some(reason) = &round.excluded {
            *reasons.entry(reason).or_default() += 1;
        }
    }
    let rows = (study.conditions.iter().zip(tallies).filter(|(_, (_, reasons))| !reasons.is_empty())).map(
        |(condition, (attempts, reasons))| {
            let listed: Vec<_> =
                reasons.iter().map(|(reason, times)| format!("{reason} (×{times})")).collect();
            vec![
                condition.name.clone(),
                attempts.to_string(),
                reasons.values().sum::<usize>().to_string(),
                listed.join("; "),
            ]
        },
    );
    let mut content =
        vec![parts::table(&Table::new(&["Condition", "Attempts", "Excluded", "Reasons"], rows))];
    let verdict = |finding: Option<bool>| {
        finding.map_or("nothing found", |rose| if rose { "positive" } else { "negative" }).to_owned()
    };
    let changes = analysis.changes.iter().map(|change| {
        vec![
            change.measure.clone(),
            change.test.clone(),
            verdict(change.findings[0]),
            verdict(change.findings[1]),
        ]
    });
    if !analysis.changes.is_empty() {
        let table = Table::new(&["Measure", "Test", "Valid rounds", "All attempts"], changes);
        content.push(html! { h3 { "Tests that depend on the exclusions" } (parts::table(&table)) });
    }
    content
}
