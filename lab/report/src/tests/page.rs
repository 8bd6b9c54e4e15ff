use data_encoding::BASE64;

use super::statistics::{A, B};
use super::{study, two_modes};
use crate::page::render;
use crate::study::{FactorKind, Study, Table, Timeline, UnitKind};

fn page(study: &Study) -> String {
    render(study).into_string()
}

fn saved_charts(page: &str) -> Vec<String> {
    let decode = |link: &str| BASE64.decode(link.split('"').next().unwrap().as_bytes()).unwrap();
    page.split("href=\"data:image/svg+xml;base64,")
        .skip(1)
        .map(|link| String::from_utf8(decode(link)).unwrap())
        .collect()
}

#[test]
fn each_chart_saves_as_the_svg_that_is_shown_and_says_whose_results_it_has() {
    let mut study = Study { unit: UnitKind::Repeat, simulated: true, ..two_modes() };
    study.play_all(0, 0, &A);
    study.play_all(1, 0, &B);
    let page = page(&study);
    let [chart] = &saved_charts(&page)[..] else { panic!("not one chart") };
    assert!(page.contains(chart) && page.contains("These are bots' results, simulated"));
    assert!(
        chart.starts_with("<svg xmlns=\"http://www.w3.org/2000/svg\"") && chart.contains("Bots, simulated.")
    );
}

#[test]
fn typed_text_stays_text() {
    let typed = "</svg><script>x</script>\"&\u{1}";
    let mut study = study(&[(typed, FactorKind::Other, &[typed, "plain"])]);
    (study.title, study.plan) = (typed.into(), typed.into());
    study.answers = Table::new(&["Answer"], [vec![typed.into()]]);
    study.play_all(0, 0, &A);
    study.play_all(1, 0, &B);
    study.play(0, 0, 1.0).excluded = Some(typed.into());
    let page = page(&study);
    assert!(!page.contains("<script") && page.contains("<td>&lt;/svg&gt;&lt;script&gt;x"));
    assert!(!saved_charts(&page)[0].contains(['\u{1}']) && !saved_charts(&page)[0].contains("<script"));
}

#[test]
fn without_rounds_only_how_it_was_run_is_left() {
    let page = page(&two_modes());
    assert!(page.contains("No valid round has been played yet"));
    assert_eq!(page.matches("<h2>").count(), 2);
}

#[test]
fn sparse_or_constant_data_draws_no_nan() {
    for rounds in 1..=8 {
        let mut study =
            study(&[("mode", FactorKind::Remedy, &["a", "b"]), ("delay", FactorKind::Network, &["0", "99"])]);
        study.measures[0].range = None;
        for round in 0..rounds {
            study.play(round % 4, round / 4, 0.0).predictors = Some([(round % 2 * 99) as f64, 0.0]);
        }
        let page = page(&study);
        let shown: String = page.split('"').filter(|piece| !piece.starts_with("data:")).collect();
        assert!(!shown.contains("NaN") && !shown.contains("inf") && !shown.contains("differed"), "{shown}");
    }
}

#[test]
fn a_long_round_is_drawn_small_and_keeps_its_one_spike() {
    let mut study = two_modes();
    study.play(0, 0, 50.0);
    let frame_ms = (0..100_000)
        .map(|frame| (f64::from(frame) / 60.0, if frame == 54_321 { 500.0 } else { 16.7 }))
        .collect();
    study.timelines.push(Timeline { round: 0, choice: "", frame_ms, queue: Vec::new() });
    let chart = &saved_charts(&page(&study))[1];
    assert!(chart.len() < 20_000 && chart.contains(">500</text>"));
}
