//! What participants are asked, and the one spelling of each answer.

use strum::{Display, IntoStaticStr, VariantArray};

/// The most characters in a typed answer.
pub const LONGEST_TEXT: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Moment {
    Before,
    /// Once, after the last practice round.
    AfterPractice,
    /// After every round that is not practice.
    AfterRound,
    End,
}

#[derive(Clone, Debug, PartialEq, Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    Instructions,
    /// Someone who declines takes no further part.
    Consent,
    Choice {
        options: Vec<String>,
    },
    YesNo,
    /// `anchors` are labelled points of the scale, in rising order.
    Scale {
        min: f64,
        max: f64,
        step: f64,
        anchors: Vec<(f64, String)>,
    },
    Number {
        min: f64,
        max: f64,
    },
    Text,
    Reaction {
        clicks: usize,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    pub id: String,
    pub moment: Moment,
    pub text: String,
    pub kind: Kind,
    /// Whether its answers are ratings of a round, to compare by condition.
    pub rating: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// To instructions.
    Read,
    /// To consent, or a yes-no question.
    YesNo(bool),
    /// An index into the options.
    Choice(usize),
    /// To a scale or a number.
    Number(f64),
    Text(String),
    /// Each click's reaction time, in milliseconds.
    Reaction(Vec<f64>),
}

/// An answer as it is stored.
#[derive(Clone, Debug, PartialEq)]
pub struct Spelling {
    pub text: String,
    pub number: Option<f64>,
}

impl Spelling {
    /// Six decimals are more than anyone types, and few enough to lose the error in a sum of steps.
    fn of(number: f64) -> Self {
        let number = (number * 1e6).round() / 1e6 + 0.0;
        Self { text: number.to_string(), number: Some(number) }
    }
}

/// The point of a scale that `value` stands for, if it is within a rounding error of one.
pub(crate) fn on_scale(value: f64, min: f64, max: f64, step: f64) -> Option<f64> {
    let steps = (value - min) / step;
    let within = (0.0..=((max - min) / step).round()).contains(&steps.round());
    (within && (steps - steps.round()).abs() < 1e-3).then(|| min + steps.round() * step)
}

impl Question {
    /// The rows that `answer` is stored as: one for each click of a reaction test, and otherwise one.
    /// `None` if it is no answer to this question.
    pub fn spell(&self, answer: &Answer) -> Option<Vec<Spelling>> {
        let word = |text: &str, number| Spelling { text: text.into(), number };
        let spelling = match (&self.kind, answer) {
            (Kind::Instructions, Answer::Read) => word("read", None),
            (Kind::Consent | Kind::YesNo, Answer::YesNo(true)) => word("yes", Some(1.0)),
            (Kind::Consent | Kind::YesNo, Answer::YesNo(false)) => word("no", Some(0.0)),
            (Kind::Choice { options }, &Answer::Choice(index)) => {
                word(options.get(index)?, Some(index as f64 + 1.0))
            }
            (&Kind::Scale { min, max, step, .. }, &Answer::Number(value)) => {
                Spelling::of(on_scale(value, min, max, step)?)
            }
            (&Kind::Number { min, max }, &Answer::Number(value)) if (min..=max).contains(&value) => {
                Spelling::of(value)
            }
            (Kind::Text, Answer::Text(text)) if text.chars().count() <= LONGEST_TEXT => {
                let plain = text.replace("\r\n", "\n").replace(|c: char| c.is_control() && c != '\n', " ");
                word(plain.trim(), None)
            }
            (Kind::Reaction { clicks }, Answer::Reaction(times))
                if times.len() == *clicks && times.iter().all(|time| (0.0..1e9).contains(time)) =>
            {
                return Some(times.iter().copied().map(Spelling::of).collect());
            }
            _ => return None,
        };
        Some(vec![spelling])
    }
}
