//! The page: its sections, in order.

mod inference;
mod means;
mod parts;
mod timing;

use maud::{DOCTYPE, Html, html};

use self::parts::{Section, slug};
use crate::analysis::{Analysis, MOST_LEVELS_IN_PAIRS};
use crate::findings::{self, Finding};
use crate::study::{Measure, Rounds, Study, Table, Topic, UnitKind};
use crate::words::count;

/// No script runs and nothing is fetched, whatever text the results hold.
const CONTENT_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

pub fn render(study: &Study) -> Html {
    let analysis = Analysis::new(study);
    let mut sections = sections(study, &analysis);
    sections.retain(|section| !section.content.is_empty());
    let (leading, further): (Vec<_>, Vec<_>) =
        findings::findings(study, &analysis).into_iter().partition(|finding| finding.leads);
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(CONTENT_POLICY);
                title { (study.title) ": Farshot report" }
                style { (Html::from_already_escaped_const(include_str!("style.css"))) }
            }
            body {
                h1 { (study.title) }
                section #findings {
                    h2 { "Findings" }
                    p { strong { (findings::scope(study)) } }
                    @if !leading.is_empty() {
                        (definitions(&leading))
                        @if !further.is_empty() {
                            details { summary { "Findings for " (count(further.len(), "more measure")) } (definitions(&further)) }
                        }
                        p {
                            "A difference that was not detected may still exist. Each family of tests is corrected on its "
                            "own, so among many families some may show one by chance, and a gap picked as the largest "
                            "tends to be overestimated."
                        }
                    }
                }
                nav { @for section in &sections { a href={ "#" (slug(section.title)) } { (section.title) } } }
                @for section in &sections {
                    section id=(slug(section.title)) {
                        h2 { (section.title) }
                        @if !section.introduction.is_empty() { p { (section.introduction) } }
                        @for part in &section.content { (part) }
                    }
                }
            }
        }
    }
}

fn definitions(findings: &[Finding]) -> Html {
    html! { dl { @for finding in findings {
        dt { (finding.subject) }
        @for sentence in &finding.sentences { dd { (sentence) } }
    } } }
}

fn sections(study: &Study, analysis: &Analysis) -> Vec<Section> {
    let section =
        |title, introduction: &str, content| Section { title, introduction: introduction.into(), content };
    let by_condition =
        |topic| study.measures_of(topic).flat_map(|measure| means::by_condition(study, measure)).collect();
    let table =
        |table: &Table| table.rows.first().map(|_| parts::table(table)).into_iter().collect::<Vec<_>>();
    let noun = study.unit.noun();
    let counts = format!("n counts {noun}s.");
    let outcomes = || analysis.outcomes.iter();
    let trends = outcomes().flat_map(|outcome| {
        outcome.trends.iter().map(|trend| inference::trend(study, outcome.measure, trend))
    });
    vec![
        section("Ratings", &counts, by_condition(Topic::Rating)),
        section("Accuracy, score and damage", &counts, by_condition(Topic::Performance)),
        section("Exclusions", &findings::exclusions(study, analysis), inference::exclusions(study, analysis)),
        section(
            "Comparisons",
            &format!(
                "Each table is one family for Holm's correction, and * marks a corrected p below 0.05. The intervals are not corrected. {counts}"
            ),
            outcomes().filter_map(|outcome| inference::comparisons(study, outcome)).collect(),
        ),
        section(
            "Trends",
            &format!(
                "Each line is the mean of the {noun}s' own least-squares lines, over any factor that the chart does not show. A straight line can hide a step, such as the one at the rollback threshold, so look at the points too."
            ),
            trends.collect(),
        ),
        section("Shots around corners", "", briefly(study, Topic::Corners)),
        section(
            "What each mode would have hit",
            "The server judges each streamed shot in every mode whose copy of the shot arrived. The shooter aimed under the mode in force, and might have aimed differently under another. Means are over any factor that a chart does not show.",
            means::would_hit(study),
        ),
        section(
            "The stream",
            &format!("Means are over any factor that a chart does not show. {counts}"),
            briefly(study, Topic::Stream),
        ),
        section(
            "Latency by stage",
            "The round trip between thin client and cloud host, and then the stages of a presented frame. Click-to-photon also holds the wait for the next frame.",
            timing::stages(study),
        ),
        section(
            "Frames over time",
            "",
            study.timelines.iter().map(|timeline| timing::timeline(study, timeline)).collect(),
        ),
        section(
            "Asked and achieved",
            "What each link and stream was asked for, beside the mean of what it did in the valid rounds.",
            [table(&study.links), table(&study.streams)].concat(),
        ),
        section("Other answers", "", table(&study.answers)),
        section("How it was run", "", vec![how_it_was_run(study)]),
    ]
}

/// A side measure that never varied needs a sentence and no chart.
fn briefly(study: &Study, topic: Topic) -> Vec<Html> {
    let show = |measure: &Measure| {
        let mut values = study
            .observations(measure, Rounds::Valid)
            .map(|(_, observation)| measure.number(observation.value));
        match values.next().filter(|first| values.all(|value| value == *first)) {
            Some(value) => vec![
                html! { p { strong { (measure.label()) ":" } " " (value) " in every valid round that has it." } },
            ],
            None => means::by_condition(study, measure),
        }
    };
    study.measures_of(topic).flat_map(show).collect()
}

fn how_it_was_run(study: &Study) -> Html {
    let noun = study.unit.noun();
    html! {
        (parts::table(&study.provenance))
        h3 { "Methods" }
        ul {
            li {
                "The unit of analysis is the " (noun) ": its rounds in a condition are averaged first, and 95% t intervals "
                "are taken over " (noun) "s. Practice rounds are left out, and the valid rounds of an unfinished session count. A whisker with no cap goes on past the end of the scale."
                @if study.unit == UnitKind::Repeat {
                    " A percentage from a single run has Wilson's interval over its shots, which treats them as independent."
                }
            }
            li {
                "Levels of a factor are compared in pairs, or against the first if there are more than " (MOST_LEVELS_IN_PAIRS)
                ", over conditions that are otherwise alike. The test is a two-sided paired t test with Cohen's dz, or "
                "between groups Welch's with Hedges' g. Ratings are treated as numbers on an interval scale."
            }
            li {
                "Holm's correction covers a family: one measure by one factor, overall or at each level of another, or "
                "the slopes of one chart. Nothing is tested where there is one " (noun) " or no spread."
            }
            li {
                "Trends are fitted for each " (noun) ", on added delay and interrupt magnitude together where both vary. "
                "The slopes are then tested against zero. Both predictors are measured, so a slope is an association."
            }
        }
        details { summary { "The plan" } pre { (study.plan) } }
    }
}
