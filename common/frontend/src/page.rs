//! What a participant is shown between rounds, and what they answer.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// A screenful that the window draws itself, in place of the picture.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Page {
    /// Comes back in the [`Answer`]. It also makes a page that reads like the one before a new page.
    pub id: u64,
    pub title: String,
    /// A blank line ends a paragraph. It is wrapped, and scrolls if it is long.
    pub text: String,
    pub progress: Option<Progress>,
    pub prompt: Prompt,
    /// Whether it offers to withdraw from the study.
    pub withdraw: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// Such as "Round 3 of 42".
    pub label: String,
    /// How much of the bar is filled, from 0 to 1.
    pub fraction: f32,
}

/// What a page asks for. Nothing is ever chosen beforehand.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Prompt {
    /// An empty screen: not even the title is drawn.
    #[default]
    Blank,
    /// Something to read while waiting, which cannot be answered.
    Message,
    Continue,
    /// One of these labels.
    Choice(Vec<String>),
    /// One of `min`, `min + step` and so on up to `max`. Each anchor labels a value.
    Scale {
        min: f64,
        max: f64,
        step: f64,
        anchors: Vec<(f64, String)>,
    },
    /// A typed number from `min` to `max`.
    Number {
        min: f64,
        max: f64,
        whole: bool,
    },
    /// Up to `longest` characters.
    Text {
        longest: usize,
        required: bool,
    },
    /// A reaction test. `seed` decides the waits.
    Reaction {
        clicks: usize,
        seed: u64,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// The [`Page::id`] of the page that it answers.
    pub page: u64,
    pub value: Value,
    /// From when the page was first presented.
    pub took: Duration,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    Continued,
    /// An index into the labels.
    Choice(usize),
    /// From a scale or a typed number.
    Number(f64),
    Text(String),
    /// Each time runs from presenting the change of colour to the click. A false start is repeated.
    Reactions {
        times: Vec<Duration>,
        false_starts: u32,
    },
}
