use rand::{RngExt, SeedableRng};

use super::statistics::{A, B, C, X, Y, bounds};
use super::{assert_close, study, two_modes};
use crate::analysis::{Analysis, Cells};
use crate::statistics::{Estimate, Interval};
use crate::study::FactorKind::{Network, Other, Remedy};
use crate::study::{Rounds, Study, UnitKind};

const SIX: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

fn first_difference(study: &Study) -> Estimate {
    Analysis::new(study).outcomes[0].families[0].comparisons[0].difference
}

fn test_figures(estimate: &Estimate) -> [f64; 4] {
    estimate.test.map(|test| [test.t, test.freedom, test.p, test.effect]).unwrap()
}

#[test]
fn a_paired_comparison_equals_scipys_however_many_rounds_each_participant_played() {
    let mut study = two_modes();
    study.play_all(0, 0, &A);
    study.play_all(1, 0, &B.map(|value| value - 7.0));
    study.play_all(1, 0, &B.map(|value| value + 7.0));
    study.play(1, 99, 100.0);
    // r = scipy.stats.ttest_rel(B, A); r.confidence_interval(); (B - A).mean() / (B - A).std(ddof=1)
    let difference = first_difference(&study);
    assert_close(
        test_figures(&difference),
        [4.0421115799962575, 7.0, 0.004919691701569471, 1.429102254264012],
    );
    assert_close(bounds(&difference), [2.043888430312643, 7.806111569687356]);
    assert_eq!(
        study.said(),
        "It differed by mode: 48.0% for “frame” against 43.1% for “off”, a gap of 4.9 percentage points \
         (95% interval 2.0 to 7.8, Holm p = 0.005)."
    );
}

#[test]
fn separate_groups_get_welchs_test_as_scipy_gives_it() {
    let mut study = two_modes();
    study.play_all(0, 0, &A);
    study.play_all(1, A.len(), &C);
    // r = scipy.stats.ttest_ind(C, A, equal_var=False); r.confidence_interval()
    // statsmodels.stats.meta_analysis.effectsize_smd(C.mean(), C.std(ddof=1), 5, A.mean(), A.std(ddof=1), 8)[0]
    let difference = first_difference(&study);
    assert_close(
        test_figures(&difference),
        [2.016678111591222, 5.635973053244943, 0.09337820005668043, 1.2198808869924458],
    );
    assert_close(bounds(&difference), [-2.757940495444762, 26.472940495444767]);
    assert_eq!(study.said(), "The tests detected no difference by mode.");
}

#[test]
fn slopes_are_each_participants_own_with_both_predictors_fitted() {
    let mut study = study(&[("network", Network, &SIX)]);
    for (unit, values) in Y.into_iter().enumerate() {
        for (condition, value) in values.into_iter().enumerate() {
            study.play(condition, unit, value).predictors = Some(X[condition]);
        }
    }
    // P = array([OLS(y, add_constant(X)).fit().params for y in Y]); ttest_1samp(100 * P[:, column], 0)
    let expected = [
        [-1.0739053034169103, 0.026995172484596215, -1.848865535619095, -0.298945071214726],
        [-0.5295131705536698, 0.016106091902452047, -0.8222006205793237, -0.23682572052801587],
    ];
    let analysis = Analysis::new(&study);
    let slopes = analysis.outcomes[0].trends.iter().map(|trend| trend.lines[0].slope);
    let figures = slopes.flat_map(|slope| [[slope.value, slope.test.unwrap().p], bounds(&slope)]);
    assert_close(figures.flatten(), expected.into_iter().flatten());
    assert!(study.said().contains("It fell as added delay grew, by 1.1 percentage points for each 100 ms"));
}

#[test]
fn noise_in_a_delay_that_nothing_varied_gives_no_trend() {
    let mut study = two_modes();
    for (round, value) in A.into_iter().enumerate() {
        study.play(0, round / 4, value).predictors = Some([value * 3.0, 0.0]);
    }
    assert!(Analysis::new(&study).outcomes[0].trends.is_empty());
}

#[test]
fn a_missing_round_does_not_pass_one_factors_effect_off_as_anothers() {
    let mut study = study(&[("mode", Remedy, &["off", "frame"]), ("latency", Network, &["0", "200"])]);
    for condition in [0, 2] {
        study.play_all(condition, 0, &A);
    }
    study.play_all(1, 0, &A.map(|value| value - 30.0));
    assert_eq!(first_difference(&study).value, 0.0);
}

#[test]
fn forty_two_conditions_give_thirty_six_comparisons() {
    let mut study =
        study(&[("network", Network, &SIX), ("setting", Other, &["1", "2", "3", "4", "5", "6", "7"])]);
    (0..42).for_each(|condition| study.play_all(condition, 0, &A));
    let analysis = Analysis::new(&study);
    assert_eq!(
        analysis.outcomes[0].families.iter().map(|family| family.comparisons.len()).collect::<Vec<_>>(),
        [15, 21]
    );
}

#[test]
fn pure_noise_gives_a_finding_in_about_one_family_of_twenty() {
    let mut random = rand_pcg::Pcg64::seed_from_u64(1);
    let mut has_finding = || {
        let mut study = study(&[("setting", Other, &SIX)]);
        for unit in 0..10 {
            let skill = random.random_range(20.0..60.0);
            for round in 0..18 {
                study.play(round % 6, unit, skill + random.random_range(-10.0..10.0));
            }
        }
        study.said().contains("differed")
    };
    let false_findings = (0..400).filter(|_| has_finding()).count();
    assert!((5..=28).contains(&false_findings), "{false_findings} of 400");
}

#[test]
fn a_mode_that_wins_for_one_shooter_and_loses_for_another_is_said_to() {
    let mut study = study(&[("mode", Remedy, &["off", "basic"]), ("shooter", Other, &["ambush", "track"])]);
    for (condition, values) in [A, B, B, A].iter().enumerate() {
        study.play_all(condition, 0, values);
    }
    let expected = "“basic” was above “off” with shooter ambush, and below it with shooter track.";
    assert!(study.said().contains(expected), "{}", study.said());
}

#[test]
fn one_participant_or_no_spread_is_described_and_not_tested() {
    let mut study = two_modes();
    study.play(0, 0, 10.0);
    assert_eq!(study.said(), "Its mean was 10.0%, with no matching conditions to compare.");
    study.play(1, 0, 90.0);
    let gap = "The widest gap by mode was 90.0% for “frame” against 10.0% for “off”. It is not tested: ";
    assert_eq!(study.said(), format!("{gap}only one participant has both."));
    study.play(0, 1, 10.0);
    study.play(1, 1, 90.0);
    assert_eq!(
        study.said(),
        format!("{gap}every participant gave the same gap, which leaves no spread to test it by.")
    );
}

#[test]
fn only_a_bots_single_run_gets_an_interval_over_shots() {
    let mut study = two_modes();
    study.play(0, 0, 42.5);
    let interval =
        |study: &Study| Cells::new(study, &study.measures[0], Rounds::Valid).estimate(&[0]).unwrap().interval;
    assert_eq!(interval(&study), Interval::OneUnit);
    study.unit = UnitKind::Repeat;
    assert!(matches!(interval(&study), Interval::Wilson(..)));
    study.play(0, 1, 50.0);
    assert!(matches!(interval(&study), Interval::T(..)));
}

#[test]
fn an_exclusion_that_changes_a_finding_is_named() {
    let with_excluded = |value| {
        let mut study = two_modes();
        study.play_all(0, 0, &A);
        study.play_all(1, 0, &B);
        study.play(1, 3, value).excluded = Some("too few frames".into());
        assert_close([first_difference(&study).value], [4.925]);
        study.said()
    };
    assert!(with_excluded(55.0).ends_with("changes no finding."));
    assert!(with_excluded(0.0).ends_with("changes the result of 1 test."));
}

#[test]
fn modes_are_ranked_only_once_every_condition_has_data() {
    let mut study =
        study(&[("mode", Remedy, &["off", "basic", "frame"]), ("latency", Network, &["0", "200"])]);
    for (condition, value) in [80.0, 20.0, 70.0, 10.0, 100.0].into_iter().enumerate() {
        study.play(condition, 0, value);
    }
    assert!(!study.said().contains("Its means"));
    study.play(5, 0, 80.0);
    assert!(
        study
            .said()
            .starts_with("Its means by mode, over all conditions: frame 90.0%, off 50.0%, basic 40.0%.")
    );
}

#[test]
fn a_slope_that_every_unit_repeats_exactly_is_stated_without_a_test() {
    let mut study = study(&[("latency", Network, &["0", "200"])]);
    for unit in 0..3 {
        study.play(0, unit, 90.0).predictors = Some([0.0, 0.0]);
        study.play(1, unit, 30.0).predictors = Some([200.0, 0.0]);
    }
    assert!(
        study.said().ends_with("by −30.0 percentage points, alike in every participant and so not tested.")
    );
}
