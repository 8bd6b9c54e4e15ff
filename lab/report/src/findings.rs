//! The findings in plain words. A difference is stated as one only if it passed Holm's correction.

use std::collections::BTreeSet;

use crate::analysis::{
    Analysis, Cells, Comparison, Family, MOST_LEVELS_IN_PAIRS, Outcome, PREDICTORS, SLOPE_STEP, Trend,
};
use crate::statistics::{Estimate, Interval, average};
use crate::study::{Factor, FactorKind, Measure, Rounds, Study, Topic, UnitKind};
use crate::words::{count, list, p_clause};

/// A measure's name, and what was found of it.
pub struct Finding {
    pub subject: String,
    pub sentences: Vec<String>,
    /// The first measure of each topic leads, whatever was found of it.
    pub leads: bool,
}

/// Whose results these are, and how many.
pub fn scope(study: &Study) -> String {
    let valid: Vec<_> = study.rounds.iter().filter(|round| round.excluded.is_none()).collect();
    if valid.is_empty() {
        return "No valid round has been played yet, so there is nothing to report.".into();
    }
    let units: BTreeSet<_> = valid.iter().map(|round| round.unit).collect();
    let conditions: BTreeSet<_> = valid.iter().map(|round| round.condition).collect();
    let who = match (study.unit, study.simulated) {
        (UnitKind::Repeat, true) => {
            " These are bots' results, simulated in virtual time with no real video or network. They do not show how people play or what they feel."
        }
        (UnitKind::Repeat, false) => {
            " These are bots' results, through the real stream. They do not show how people play or what they feel."
        }
        _ => "",
    };
    let of_all = if conditions.len() < study.conditions.len() {
        format!("{} of ", conditions.len())
    } else {
        String::new()
    };
    let rehearsal = study
        .rehearsal
        .as_ref()
        .map(|changes| format!(" This was a rehearsal, with {changes}."))
        .unwrap_or_default();
    format!(
        "{} from {}, in {of_all}{}.{who}{rehearsal}",
        count(valid.len(), "valid round"),
        study.units(units.len()),
        count(study.conditions.len(), "condition"),
    )
}

pub fn findings(study: &Study, analysis: &Analysis) -> Vec<Finding> {
    let mut topics = BTreeSet::new();
    let mut findings: Vec<_> = (analysis.outcomes.iter())
        .map(|outcome| (outcome.measure, sentences(study, outcome)))
        .filter(|(_, sentences)| !sentences.is_empty())
        .map(|(measure, sentences)| Finding {
            subject: measure.name.clone(),
            sentences,
            leads: topics.insert(measure.topic),
        })
        .collect();
    if study.excluded() > 0 {
        findings.push(Finding {
            subject: "Exclusions".into(),
            sentences: vec![exclusions(study, analysis)],
            leads: true,
        });
    }
    findings
}

pub fn exclusions(study: &Study, analysis: &Analysis) -> String {
    let was = if study.excluded() == 1 { "was" } else { "were" };
    let effect = match analysis.changes.len() {
        0 => "changes no finding".into(),
        changed => format!("changes the result of {}", count(changed, "test")),
    };
    format!(
        "{} of {} {was} excluded. Including those that were played to the end {effect}.",
        study.excluded(),
        count(study.rounds.len(), "attempt")
    )
}

fn sentences(study: &Study, outcome: &Outcome) -> Vec<String> {
    let measure = outcome.measure;
    let (mut sentences, mut undetected) = (Vec::new(), Vec::new());
    if outcome.families.is_empty() && measure.topic != Topic::Stream {
        sentences.extend(level(study, measure));
    }
    let is_remedy = |family: &Family| study.factors[family.factor].kind == FactorKind::Remedy;
    let mut overalls: Vec<_> = outcome.families.iter().filter(|family| family.within.is_none()).collect();
    overalls.sort_by_key(|family| !is_remedy(family));
    for overall in overalls {
        if is_remedy(overall) {
            sentences.extend(ranking(study, measure, overall.factor));
        }
        let apart = outcome
            .families
            .iter()
            .filter(|family| family.factor == overall.factor && family.within.is_some());
        let found = difference(study, measure, overall)
            .or_else(|| apart.clone().find_map(|family| difference(study, measure, family)));
        let said: Vec<_> = found.into_iter().chain(untested(study, measure, overall)).collect();
        if said.is_empty() {
            undetected.push(format!("no difference by {}", study.factors[overall.factor].name));
        }
        sentences.extend(said);
        sentences.extend(apart.filter_map(|family| reversal(study, family)));
    }
    for trend in &outcome.trends {
        sentences.extend([false, true].into_iter().filter_map(|rose| slope(study, measure, trend, rose)));
        sentences.extend(repeated_slopes(study, measure, trend));
        if trend.lines.iter().all(|line| line.holm.is_some() && line.finding().is_none()) {
            undetected.push(format!("no trend with {}", PREDICTORS[trend.predictor].name));
        }
    }
    if !undetected.is_empty() {
        sentences.push(format!("The tests detected {}.", list(&undetected)));
    }
    sentences
}

/// All there is to say while nothing can be compared.
fn level(study: &Study, measure: &Measure) -> Option<String> {
    let conditions: Vec<_> = (0..study.conditions.len()).collect();
    let mean = Cells::new(study, measure, Rounds::Valid).estimate(&conditions)?;
    let interval = (mean.interval.bounds())
        .map(|(low, high)| format!(" (95% interval {} to {})", measure.number(low), measure.number(high)));
    Some(format!(
        "Its mean was {}{}, with no matching conditions to compare.",
        measure.amount(mean.value),
        interval.unwrap_or_default()
    ))
}

/// Each level's mean, if there are enough to list and every condition has data to keep the means comparable.
fn ranking(study: &Study, measure: &Measure, factor: usize) -> Option<String> {
    let Factor { name, levels, .. } = &study.factors[factor];
    let cells = Cells::new(study, measure, Rounds::Valid);
    let is_crossed =
        study.conditions.len() == study.factors.iter().map(|factor| factor.levels.len()).product::<usize>();
    if !is_crossed || !(3..=MOST_LEVELS_IN_PAIRS).contains(&levels.len()) {
        return None;
    }
    let mean = |(level, name)| {
        let conditions =
            (0..study.conditions.len()).filter(|&index| study.conditions[index].levels[factor] == level);
        let means: Option<Vec<_>> = conditions.map(|index| Some(cells.estimate(&[index])?.value)).collect();
        Some((name, average(means?)?))
    };
    let mut means: Vec<_> = levels.iter().enumerate().map(mean).collect::<Option<_>>()?;
    means.sort_by(|a, b| b.1.total_cmp(&a.1));
    let listed: Vec<_> =
        means.iter().map(|(level, mean)| format!("{level} {}", measure.amount(*mean))).collect();
    Some(format!("Its means by {name}, over all conditions: {}.", listed.join(", ")))
}

fn largest<'a>(comparisons: impl Iterator<Item = &'a Comparison>) -> Option<&'a Comparison> {
    comparisons.reduce(
        |best, next| if next.difference.value.abs() > best.difference.value.abs() { next } else { best },
    )
}

/// "80% for frame against 40% for off", the higher first.
fn contrast(study: &Study, measure: &Measure, family: &Family, comparison: &Comparison) -> String {
    let side = |side: usize| {
        format!(
            "{} for “{}”",
            measure.amount(comparison.means[side]),
            study.factors[family.factor].levels[comparison.levels[side]]
        )
    };
    let higher = usize::from(comparison.difference.value > 0.0);
    format!("{} against {}", side(higher), side(1 - higher))
}

/// The size of a tested estimate, whichever its sign, with the evidence for it.
fn size(measure: &Measure, estimate: &Estimate, holm: Option<f64>) -> Option<(String, String)> {
    let (low, high) = estimate.interval.bounds()?;
    let (low, high) = if estimate.value < 0.0 { (-high, -low) } else { (low, high) };
    let evidence =
        format!("95% interval {} to {}, Holm {}", measure.number(low), measure.number(high), p_clause(holm?));
    Some((measure.change(estimate.value.abs()), evidence))
}

fn difference(study: &Study, measure: &Measure, family: &Family) -> Option<String> {
    let found = family.comparisons.iter().filter(|comparison| comparison.finding().is_some());
    let best = largest(found.clone())?;
    let (amount, evidence) = size(measure, &best.difference, best.holm)?;
    let place = family.place(study, best);
    let untested = match family.comparisons.iter().filter(|comparison| comparison.holm.is_none()).count() {
        0 => String::new(),
        untested => format!(" ({untested} could not be tested)"),
    };
    let extent = match family.comparisons.len() {
        1 => format!("{place}:"),
        all => format!(" in {} of {all} comparisons{untested}. The widest gap found{place}:", found.count()),
    };
    Some(format!(
        "It differed by {}{extent} {}, a gap of {amount} ({evidence}).",
        study.factors[family.factor].name,
        contrast(study, measure, family, best),
    ))
}

/// Where the widest gap could not be tested, to say only that nothing was detected would mislead.
fn untested(study: &Study, measure: &Measure, family: &Family) -> Option<String> {
    let best = largest(family.comparisons.iter()).filter(|best| best.holm.is_none())?;
    let name = &study.factors[family.factor].name;
    if measure.number(best.difference.value) == measure.number(0.0) {
        return Some(format!("Its mean was the same at each level of {name} that was compared."));
    }
    let noun = study.unit.noun();
    let reason = match (best.difference.interval, best.paired) {
        (Interval::NoSpread, _) => {
            format!("every {noun} gave the same gap, which leaves no spread to test it by")
        }
        (_, true) => format!("only one {noun} has both"),
        (_, false) => format!("a group has only one {noun}"),
    };
    Some(format!(
        "The widest gap by {name} was {}. It is not tested: {reason}.",
        contrast(study, measure, family, best)
    ))
}

/// Two levels of which each was found to be the higher somewhere, which an overall mean hides.
fn reversal(study: &Study, family: &Family) -> Option<String> {
    let going = |rose| family.comparisons.iter().filter(move |comparison| comparison.finding() == Some(rose));
    let smaller = |(up, down): &(&Comparison, &Comparison)| up.difference.value.min(-down.difference.value);
    let (up, down) = going(true)
        .flat_map(|up| going(false).filter(|down| down.levels == up.levels).map(move |down| (up, down)))
        .max_by(|a, b| smaller(a).total_cmp(&smaller(b)))?;
    let factor = &study.factors[family.factor];
    let [first, second] = up.levels.map(|level| &factor.levels[level]);
    Some(format!(
        "The order by {} depends on {}: “{second}” was above “{first}”{}, and below it{}.",
        factor.name,
        study.factors[family.within?].name,
        family.place(study, up),
        family.place(study, down),
    ))
}

/// Slopes are not compared with each other, so none is singled out as the steepest.
fn slope(study: &Study, measure: &Measure, trend: &Trend, rose: bool) -> Option<String> {
    let mut lines: Vec<_> = trend.lines.iter().filter(|line| line.finding() == Some(rose)).collect();
    let predictor = &PREDICTORS[trend.predictor];
    let went = format!("It {} as {} grew", if rose { "rose" } else { "fell" }, predictor.name);
    let step = format!("for each {SLOPE_STEP} {}", predictor.unit);
    if let [line] = lines[..] {
        let (amount, evidence) = size(measure, &line.slope, line.holm)?;
        return Some(format!("{went}{}, by {amount} {step} ({evidence}).", trend.place(study, line)));
    }
    let factor = &study.factors[trend.split?];
    let levels: Vec<_> = lines.iter().map(|line| factor.levels[line.level].clone()).collect();
    let place = match levels.len() == factor.levels.len() {
        true => format!("at every level of {}", factor.name),
        false => format!("with {} {}", factor.name, list(&levels)),
    };
    lines.sort_by(|a, b| a.slope.value.abs().total_cmp(&b.slope.value.abs()));
    let (least, most) = (lines.first()?.slope.value.abs(), lines.last()?.slope.value.abs());
    Some(format!("{went} {place}, by between {} and {} {step}.", measure.number(least), measure.change(most)))
}

/// Simulated bots often repeat a slope exactly, and it would mislead to name only those that could be tested.
fn repeated_slopes(study: &Study, measure: &Measure, trend: &Trend) -> Option<String> {
    let slopes: Vec<_> = (trend.lines.iter())
        .filter(|line| {
            line.slope.interval == Interval::NoSpread
                && measure.number(line.slope.value) != measure.number(0.0)
        })
        .map(|line| format!("{}{}", measure.change(line.slope.value), trend.place(study, line)))
        .collect();
    let (predictor, noun) = (&PREDICTORS[trend.predictor], study.unit.noun());
    (!slopes.is_empty()).then(|| {
        format!(
            "For each {SLOPE_STEP} {} of {} it changed by {}, alike in every {noun} and so not tested.",
            predictor.unit,
            predictor.name,
            list(&slopes),
        )
    })
}
