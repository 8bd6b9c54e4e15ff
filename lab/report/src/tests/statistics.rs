//! Expected values are from SciPy 1.17.1 and statsmodels 0.15.0, by the calls in the comments.

use super::assert_close;
use crate::statistics::{Estimate, Interval, fit, holm, mean, welch, wilson};

pub const A: [f64; 8] = [41.5, 38.2, 52.9, 47.1, 33.4, 45.0, 49.8, 36.6];
pub const B: [f64; 8] = [48.3, 41.0, 55.2, 56.4, 35.1, 52.7, 50.3, 44.9];
pub const C: [f64; 5] = [61.2, 39.5, 70.8, 55.0, 48.1];
pub const X: [[f64; 2]; 6] = [[2., 9.], [53., 11.], [151., 8.], [6., 150.], [12., 330.], [58., 160.]];
pub const Y: [[f64; 6]; 3] =
    [[4.5, 3.9, 2.8, 3.4, 2.2, 3.0], [4.0, 3.8, 2.1, 3.6, 2.6, 2.7], [4.8, 4.1, 3.5, 3.7, 3.1, 3.6]];

pub fn bounds(estimate: &Estimate) -> [f64; 2] {
    estimate.interval.bounds().unwrap().into()
}

#[test]
fn a_mean_and_its_interval_equal_scipys() {
    // r = scipy.stats.ttest_1samp(A, 0); r.confidence_interval(); r.pvalue
    let estimate = mean(&A).unwrap();
    assert_close([estimate.value, estimate.test.unwrap().p], [43.0625, 4.1643456341269077e-7]);
    assert_close(bounds(&estimate), [37.379676720764735, 48.745323279235265]);
    // The same with A[:2], where t has its heaviest tails.
    assert_close(bounds(&mean(&A[..2]).unwrap()), [18.884762185311775, 60.81523781468823]);
}

#[test]
fn wilson_intervals_equal_those_of_statsmodels() {
    // statsmodels.stats.proportion.proportion_confint(hits, shots, method="wilson")
    assert_close(bounds(&wilson(42.5, 40.0)), [28.509392559950374, 57.80493145800893]);
    assert_close(bounds(&wilson(0.0, 25.0)), [0.0, 13.319225093904855]);
    assert_close(bounds(&wilson(100.0, 25.0)), [86.68077490609515, 100.0]);
}

#[test]
fn holm_equals_that_of_statsmodels() {
    // statsmodels.stats.multitest.multipletests([.01, .04, .03, .005, .6, .55], method="holm")[1]
    let adjusted = holm(&[0.01, 0.04, 0.03, 0.005, 0.6, 0.55].map(Some));
    assert_close(adjusted.into_iter().flatten(), [0.05, 0.12, 0.12, 0.03, 1.0, 1.0]);
}

#[test]
fn an_untested_comparison_still_enlarges_its_family() {
    assert_eq!(holm(&[None, Some(0.03)]), [None, Some(0.06)]);
}

#[test]
fn least_squares_equal_those_of_statsmodels() {
    let points: Vec<_> = X.into_iter().zip(Y[0]).collect();
    let parameters =
        |used| fit(&points, used).map(|plane| [plane.intercept, plane.slopes[0], plane.slopes[1]]).unwrap();
    // statsmodels.api.OLS(Y[0], add_constant(X)).fit().params, and then with X[:, 0]
    assert_close(parameters([true, true]), [4.555494612866831, -0.010947327223760902, -0.006655421257635356]);
    assert_close(parameters([true, false]), [3.510707997987929, -0.004483148893360159, 0.0]);
}

#[test]
fn predictors_that_move_together_or_not_at_all_give_no_fit() {
    assert_eq!(fit(&[([0., 1.], 1.), ([50., 102.], 2.), ([100., 200.], 4.)], [true, true]), None);
    assert_eq!(fit(&[([5., 1.], 1.), ([5., 2.], 2.)], [true, false]), None);
    assert_eq!(fit(&[], [true, false]), None);
}

#[test]
fn too_little_data_gives_no_test() {
    let outcome = |estimate: Option<Estimate>| estimate.map(|estimate| (estimate.interval, estimate.test));
    assert_eq!(outcome(mean(&[])), None);
    assert_eq!(outcome(mean(&[3.0])), Some((Interval::OneUnit, None)));
    assert_eq!(outcome(mean(&[0.1 + 0.2, 0.3, 1.0 - 0.7])), Some((Interval::NoSpread, None)));
    assert_eq!(outcome(welch(&A, &[])), None);
    assert_eq!(outcome(welch(&A, &[3.0])), Some((Interval::OneUnit, None)));
    assert_eq!(outcome(welch(&[1.0, 1.0], &[2.0, 2.0])), Some((Interval::NoSpread, None)));
}
