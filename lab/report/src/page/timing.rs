//! Latency by stage, and single rounds over time.

use maud::Html;

use super::parts;
use crate::analysis::Cells;
use crate::chart::{Horizontal, Plot, Series, stacked_bars};
use crate::statistics::average;
use crate::study::{FactorKind, Rounds, Study, Table, Timeline, Topic};
use crate::words::fixed;

/// About as many as a chart is wide in pixels.
const MOST_COLUMNS: usize = 450;

/// A chart for each factor that acts on the stream, with a bar for each level.
pub fn stages(study: &Study) -> Vec<Html> {
    let stages: Vec<_> = study.measures_of(Topic::Stage).collect();
    let names: Vec<_> = stages.iter().map(|stage| stage.name.as_str()).collect();
    let cells: Vec<_> = stages.iter().map(|stage| Cells::new(study, stage, Rounds::Valid)).collect();
    let bar = |name: &str, includes: &dyn Fn(&[usize]) -> bool| {
        let conditions: Vec<_> =
            (0..study.conditions.len()).filter(|&index| includes(&study.conditions[index].levels)).collect();
        let means: Option<Vec<_>> =
            cells.iter().map(|cells| Some(cells.estimate(&conditions)?.value)).collect();
        Some((name.to_owned(), means.filter(|means| !means.is_empty())?))
    };
    let mut groups: Vec<(&str, Vec<_>)> = (study.factors.iter().enumerate())
        .filter(|(_, factor)| {
            factor.kind == FactorKind::Network || factor.kind == FactorKind::Remedy && study.varies_stream
        })
        .map(|(index, factor)| {
            let bars = factor
                .levels
                .iter()
                .enumerate()
                .filter_map(|(level, name)| bar(name, &|levels| levels[index] == level));
            (factor.name.as_str(), bars.collect())
        })
        .collect();
    if groups.is_empty() {
        groups.push(("condition", bar("all", &|_| true).into_iter().collect()));
    }
    let figure = |(factor, bars): (&str, Vec<(String, Vec<f64>)>)| {
        let title = format!("Stages by {factor}");
        let chart =
            stacked_bars(&title, &format!("{}By {factor}", study.origin()), "mean time (ms)", &names, &bars);
        let rows = bars.iter().map(|(name, means)| {
            let numbers = means.iter().copied().chain([means.iter().sum()]).map(|mean| fixed(mean, 1));
            [name.clone()].into_iter().chain(numbers).collect()
        });
        let table = Table::new(&[&[factor], &names[..], &["total"]].concat(), rows);
        let modelled = if study.simulated {
            " Render, encode and decode come from the delay model, and are not measurements."
        } else {
            ""
        };
        parts::figure(
            &title,
            &format!("Milliseconds, averaged over the other factors.{modelled}"),
            &[chart],
            &table,
        )
    };
    groups.into_iter().filter(|(_, bars)| !bars.is_empty()).map(figure).collect()
}

/// The lowest and highest of each column's worth of points, so that no spike is lost.
fn thinned(points: &[(f64, f64)]) -> Vec<(f64, f64)> {
    let extremes = |column: &[(f64, f64)]| {
        let by_value = |a: &&(f64, f64), b: &&(f64, f64)| a.1.total_cmp(&b.1);
        let (low, high) = (*column.iter().min_by(by_value)?, *column.iter().max_by(by_value)?);
        Some(if low.0 < high.0 { [low, high] } else { [high, low] })
    };
    points.chunks(points.len().div_ceil(MOST_COLUMNS).max(1)).filter_map(extremes).flatten().collect()
}

pub fn timeline(study: &Study, timeline: &Timeline) -> Html {
    let condition = &study.conditions[study.rounds[timeline.round].condition].name;
    let title = format!("Frames over time, {condition}");
    let curves = [("Frame time (ms)", &timeline.frame_ms), ("Queue depth (frames)", &timeline.queue)];
    let charts = curves.map(|(label, points)| {
        let plot = Plot {
            heading: condition.clone(),
            horizontal: Horizontal::Numbers,
            x_label: "time in the round (s)".into(),
            y_label: label.into(),
            y_range: None,
            legend: String::new(),
            series: vec![Series { line: thinned(points), ..Series::default() }],
        };
        plot.draw(&title, &format!("{}One round", study.origin()))
    });
    let rows = curves.into_iter().filter_map(|(label, points)| {
        let mut values: Vec<_> = points.iter().map(|&(_, value)| value).collect();
        values.sort_by(f64::total_cmp);
        let mean = average(values.iter().copied())?;
        let percentiles = [50, 99, 100].map(|percent| values[(values.len() * percent).div_ceil(100) - 1]);
        Some(
            [label.to_owned()]
                .into_iter()
                .chain([mean].into_iter().chain(percentiles).map(|value| fixed(value, 1)))
                .collect(),
        )
    });
    parts::figure(
        &title,
        timeline.choice,
        &charts,
        &Table::new(&["Measure", "Mean", "Median", "99th percentile", "Highest"], rows),
    )
}
