//! The entries of `[[questions]]`.

use strum::{Display, VariantArray};

use super::setting::switch;
use crate::document::{Field, Result, Table, same};
use crate::question::{Kind, Moment, Question, on_scale};

const MOST_QUESTIONS: usize = 200;
/// A page or two, for a consent form.
const LONGEST_PROMPT: usize = 6000;
const LONGEST_ID: usize = 40;
/// As many as fit in a small window.
const MOST_OPTIONS: usize = 12;
/// One for each point of a scale from 0 to 20.
const MOST_ANCHORS: usize = 21;
const MOST_STEPS: f64 = 1000.0;
const MOST_CLICKS: usize = 100;
const LARGEST: f64 = 1e9;
const COMMON_KEYS: [&str; 5] = ["id", "when", "kind", "text", "rating"];

#[derive(Clone, Copy, Display, VariantArray)]
#[strum(serialize_all = "kebab-case")]
enum KindName {
    Instructions,
    Consent,
    Choice,
    YesNo,
    Scale,
    Number,
    Text,
    Reaction,
}

impl KindName {
    fn keys(self) -> &'static [&'static str] {
        match self {
            Self::Choice => &["options"],
            Self::Scale => &["min", "max", "step", "anchors"],
            Self::Number => &["min", "max"],
            Self::Reaction => &["clicks"],
            Self::Instructions | Self::Consent | Self::YesNo | Self::Text => &[],
        }
    }
}

pub(super) fn questions(field: &Field) -> Result<Vec<Question>> {
    let mut questions: Vec<Question> = Vec::new();
    for entry in field.list()? {
        let question = question(entry)?;
        if questions.iter().any(|earlier| same(&earlier.id, &question.id)) {
            return Err(entry.error(format!("Another question already has the id `{}`", question.id)));
        }
        if questions.len() == MOST_QUESTIONS {
            return Err(entry.error(format!("A plan has at most {MOST_QUESTIONS} questions")));
        }
        questions.push(question);
    }
    Ok(questions)
}

fn question(entry: &Field) -> Result<Question> {
    let every_key: Vec<_> =
        KindName::VARIANTS.iter().flat_map(|kind| kind.keys()).chain(&COMMON_KEYS).copied().collect();
    let name: KindName = entry.with_keys("a key of a question", &every_key)?.need("kind")?.word()?;
    let table =
        entry.with_keys(&format!("a key of a {name} question"), &[&COMMON_KEYS, name.keys()].concat())?;
    let kind = match name {
        KindName::Instructions => Kind::Instructions,
        KindName::Consent => Kind::Consent,
        KindName::Choice => Kind::Choice { options: options(table.need("options")?)? },
        KindName::YesNo => Kind::YesNo,
        KindName::Scale => scale(&table)?,
        KindName::Number => range(&table).map(|(min, max)| Kind::Number { min, max })?,
        KindName::Text => Kind::Text,
        KindName::Reaction => Kind::Reaction {
            clicks: table.read("clicks", |clicks| clicks.whole(1..=MOST_CLICKS))?.unwrap_or(10),
        },
    };
    let moment = table.need("when")?.word()?;
    let can_rate = moment == Moment::AfterRound
        && matches!(kind, Kind::Scale { .. } | Kind::Number { .. } | Kind::YesNo);
    let rating = table.read("rating", |field| match switch(field)? {
        true if !can_rate => {
            Err(field.error("A rating is a scale, number or yes-no question with `when = \"after_round\"`"))
        }
        rating => Ok(rating),
    })?;
    let rating = rating.unwrap_or(can_rate && matches!(kind, Kind::Scale { .. }));
    Ok(Question { id: id(table.need("id")?)?, moment, text: prompt(table.need("text")?)?, kind, rating })
}

fn id(field: &Field) -> Result<String> {
    let id = field.line()?;
    if id.len() > LONGEST_ID || !id.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter)) {
        return Err(field.error(format!("An id has up to {LONGEST_ID} letters, digits, `-` and `_`")));
    }
    Ok(id)
}

fn prompt(field: &Field) -> Result<String> {
    let text = field.text()?.trim();
    if !(1..=LONGEST_PROMPT).contains(&text.chars().count()) {
        return Err(field.error(format!("A question's text has from 1 to {LONGEST_PROMPT} characters")));
    }
    Ok(text.into())
}

fn options(field: &Field) -> Result<Vec<String>> {
    if !(2..=MOST_OPTIONS).contains(&field.list()?.len()) {
        return Err(field.error(format!("A choice has from 2 to {MOST_OPTIONS} options")));
    }
    let mut options = Vec::new();
    for item in field.list()? {
        let option = item.line()?;
        if options.contains(&option) {
            return Err(item.error(format!("`{option}` is an option twice")));
        }
        options.push(option);
    }
    Ok(options)
}

fn range(table: &Table) -> Result<(f64, f64)> {
    let (min, max) = (table.need("min")?, table.need("max")?);
    match (min.number(-LARGEST..=LARGEST)?, max.number(-LARGEST..=LARGEST)?) {
        (min, max) if min < max => Ok((min, max)),
        _ => Err(max.error("`max` must be above `min`")),
    }
}

fn scale(table: &Table) -> Result<Kind> {
    let (min, max) = range(table)?;
    let step = table.read("step", |step| step.number(0.001..=LARGEST))?.unwrap_or(1.0);
    if on_scale(max, min, max, step).is_none() || !(1.0..=MOST_STEPS).contains(&((max - min) / step).round())
    {
        let field = table.get("step").map_or_else(|| table.need("max"), Ok)?;
        return Err(
            field.error(format!("Steps of {step} must lead from `min` to `max`, in at most {MOST_STEPS}"))
        );
    }
    let mut anchors = Vec::new();
    // `entries` would take -1 and 1 for one key.
    for anchor in table.read("anchors", Field::exact_entries)?.unwrap_or_default() {
        if anchors.len() == MOST_ANCHORS {
            return Err(anchor.error(format!("A scale has at most {MOST_ANCHORS} anchors")));
        }
        let at = anchor.key.parse().ok().filter(|&at| on_scale(at, min, max, step).is_some());
        match (at, anchor.text()) {
            (Some(at), Ok(_)) => anchors.push((at, anchor.line()?)),
            _ => {
                return Err(anchor
                    .error("An anchor is a point of the scale and its label, as in `\"1.5\" = \"Poor\"`"));
            }
        }
    }
    anchors.sort_by(|one: &(f64, _), other| one.0.total_cmp(&other.0));
    Ok(Kind::Scale { min, max, step, anchors })
}
