//! Means by condition, as charts with the network across, a factor as series, and a chart for each of the rest.

use std::collections::BTreeMap;

use maud::Html;

use super::parts;
use crate::analysis::Cells;
use crate::chart::{Horizontal, MOST_SERIES, Plot, Point, Series};
use crate::statistics::Estimate;
use crate::study::{FactorKind, Measure, Rounds, Study, Table, Topic};

/// More would leave no room for their names.
const MOST_CATEGORIES: usize = 8;

/// What the series of a chart are.
struct Legend<'a> {
    title: &'a str,
    names: Vec<String>,
}

/// Each factor that is neither across nor the series, with its level in one chart.
type Panel = Vec<(usize, usize)>;
/// By category and series.
type Points = BTreeMap<(usize, usize), Estimate>;
type Estimates = BTreeMap<Panel, Points>;

fn across(study: &Study) -> Option<usize> {
    let others = study.factor_of(FactorKind::Other);
    study.factor_of(FactorKind::Network).or(others).or(study.factor_of(FactorKind::Remedy))
}

/// The conditions of each chart, category and level of `series`. A factor that is `pooled` gets no charts.
fn arrange(
    study: &Study,
    series: Option<usize>,
    pooled: impl Fn(usize) -> bool,
) -> BTreeMap<(Panel, usize, usize), Vec<usize>> {
    let across = across(study);
    let mut places = BTreeMap::<_, Vec<_>>::new();
    for (index, condition) in study.conditions.iter().enumerate() {
        let level = |factor: Option<usize>| factor.map_or(0, |factor| condition.levels[factor]);
        let chart = (condition.levels.iter().copied().enumerate())
            .filter(|&(factor, _)| ![across, series].contains(&Some(factor)) && !pooled(factor))
            .collect();
        places.entry((chart, level(across), level(series))).or_default().push(index);
    }
    places
}

pub fn by_condition(study: &Study, measure: &Measure) -> Vec<Html> {
    let series = (0..study.factors.len())
        .filter(|&factor| Some(factor) != across(study) && study.factors[factor].levels.len() <= MOST_SERIES)
        .min_by_key(|&factor| {
            (Some(factor) != study.mode_factor, study.factors[factor].kind != FactorKind::Remedy)
        });
    let cells = Cells::new(study, measure, Rounds::Valid);
    let mut estimates = Estimates::new();
    // A chart for each shooter or camera would show much the same stream again and again.
    let pooled =
        |factor: usize| measure.topic == Topic::Stream && study.factors[factor].kind == FactorKind::Other;
    for ((chart, category, level), conditions) in arrange(study, series, pooled) {
        if let Some(estimate) = cells.estimate(&conditions) {
            estimates.entry(chart).or_default().insert((category, level), estimate);
        }
    }
    let legend = match series.map(|factor| &study.factors[factor]) {
        Some(factor) => Legend { title: &factor.name, names: factor.levels.clone() },
        None => Legend { title: "", names: vec![String::new()] },
    };
    figures(study, measure, &measure.name, &legend, &estimates)
}

/// The same shots as each mode would have judged them, whichever mode was in force. A plan that is not about
/// modes gets one chart.
pub fn would_hit(study: &Study) -> Vec<Html> {
    let modes: Vec<_> = study.measures_of(Topic::WouldHit).collect();
    let places = arrange(study, None, |factor| study.mode_factor.is_none_or(|mode| mode == factor));
    let mut estimates = Estimates::new();
    for (series, mode) in modes.iter().enumerate() {
        let cells = Cells::new(study, mode, Rounds::Valid);
        for ((chart, category, _), conditions) in &places {
            if let Some(estimate) = cells.estimate(conditions) {
                estimates.entry(chart.clone()).or_default().insert((*category, series), estimate);
            }
        }
    }
    let legend = Legend { title: "judged by", names: modes.iter().map(|mode| mode.name.clone()).collect() };
    modes
        .first()
        .map_or(Vec::new(), |mode| figures(study, mode, "Shots that would have hit", &legend, &estimates))
}

/// Whether the names count upwards, as "0ms", "50ms" and "100ms" do, so that lines between them mean something.
fn is_ascending(names: &[String]) -> bool {
    let number = |name: &String| {
        name.split(|letter: char| !letter.is_ascii_digit()).find_map(|digits| digits.parse().ok())
    };
    names.iter().map(number).is_sorted_by(|a: &Option<u64>, b| a < b)
}

fn figures(
    study: &Study,
    measure: &Measure,
    name: &str,
    legend: &Legend,
    estimates: &Estimates,
) -> Vec<Html> {
    let (x_label, categories) = match across(study).map(|factor| &study.factors[factor]) {
        Some(factor) => (factor.name.as_str(), factor.levels.clone()),
        None => {
            ("condition", study.conditions.iter().take(1).map(|condition| condition.name.clone()).collect())
        }
    };
    let y_label = if measure.unit.is_empty() { name.into() } else { format!("{name} ({})", measure.unit) };
    let figure = |(chart, estimates): (&Panel, &Points)| {
        let levels: Vec<_> = chart.iter().map(|&(factor, level)| study.level(factor, level)).collect();
        let title = [vec![name.to_owned()], levels.clone()].concat().join(", ");
        let note = parts::note(study, estimates.values());
        let draw = |(index, names): (usize, &[String])| {
            let first = index * MOST_CATEGORIES;
            let series = |(series, name): (usize, &String)| {
                let point = |x: usize| {
                    let estimate = estimates.get(&(first + x, series))?;
                    Some(Point { x: x as f64, y: estimate.value, interval: estimate.interval.bounds() })
                };
                let points: Vec<_> = (0..names.len()).filter_map(point).collect();
                let line = points
                    .iter()
                    .filter(|_| is_ascending(&categories))
                    .map(|point| (point.x, point.y))
                    .collect();
                Series { name: name.clone(), points, line }
            };
            let plot = Plot {
                heading: levels.join(", "),
                horizontal: Horizontal::Categories(names.to_vec()),
                x_label: x_label.into(),
                y_label: y_label.clone(),
                y_range: measure.range,
                legend: legend.title.into(),
                series: legend.names.iter().enumerate().map(series).collect(),
            };
            plot.draw(&title, &note)
        };
        let charts: Vec<_> = categories.chunks(MOST_CATEGORIES).enumerate().map(draw).collect();
        let rows = estimates.iter().map(|(&(category, series), estimate)| {
            vec![
                categories[category].clone(),
                legend.names[series].clone(),
                measure.number(estimate.value),
                parts::interval(estimate, |value| measure.number(value)),
                estimate.units.to_string(),
            ]
        });
        let mut table = Table::new(&[x_label, legend.title, "Mean", "95% interval", "n"], rows);
        if legend.title.is_empty() {
            table.remove_column(1);
        }
        parts::figure(&title, &measure.meaning, &charts, &table)
    };
    estimates.iter().map(figure).collect()
}
