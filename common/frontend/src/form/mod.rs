//! A page while it is being answered.

mod draw;
mod reaction;
mod scale;

use std::time::Duration;

use farshot_protocol::time::Time;
use winit::keyboard::KeyCode::{self, *};

use self::reaction::Reaction;
use self::scale::Scale;
use crate::dialogs::Input;
use crate::keys::button;
use crate::line::{Line, numeric};
use crate::page::{Answer, Page, Prompt, Value};
use crate::sheet::Spot;

/// A new page takes no input until fire and the game's keys have been left alone for this long. Nobody reads
/// a question sooner, and someone still playing clicks faster.
const QUIET: Duration = Duration::from_millis(400);
const LONGEST_TEXT: usize = 10_000;
const LONGEST_NUMBER: usize = 16;
/// In a sheet's units: two lines of text.
const SCROLL_STEP: f32 = 42.0;

enum Field {
    None,
    Choice { count: usize, chosen: Option<usize> },
    Scale(Scale),
    Typed(Line),
    Reaction(Reaction),
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Unseen,
    DeafUntil(Time),
    Listening,
    Answered,
}

/// How far a long page is scrolled, in a sheet's units. Drawing finds the limits.
#[derive(Default)]
struct Scroll {
    offset: f32,
    most: f32,
    view: f32,
    /// Whether the field was used, and so must be brought into view.
    follow: bool,
}

pub struct Form {
    page: Page,
    field: Field,
    stage: Stage,
    shown: Option<Time>,
    scroll: Scroll,
    /// Whether the last input was an attempt to go on without a valid answer.
    refused: bool,
}

impl Form {
    pub fn new(page: Page) -> Self {
        let field = match page.prompt {
            Prompt::Blank | Prompt::Message | Prompt::Continue => Field::None,
            Prompt::Choice(ref labels) => Field::Choice { count: labels.len(), chosen: None },
            Prompt::Scale { min, max, step, .. } => Field::Scale(Scale::new(min, max, step)),
            Prompt::Number { .. } => Field::Typed(Line::new(LONGEST_NUMBER)),
            Prompt::Text { longest, .. } => Field::Typed(Line::new(longest.min(LONGEST_TEXT))),
            Prompt::Reaction { clicks, seed } => Field::Reaction(Reaction::new(clicks, seed)),
        };
        Self { page, field, stage: Stage::Unseen, shown: None, scroll: Scroll::default(), refused: false }
    }

    pub fn page(&self) -> &Page {
        &self.page
    }

    pub fn listens(&self, now: Time) -> bool {
        self.stage == Stage::Listening || matches!(self.stage, Stage::DeafUntil(end) if now >= end)
    }

    /// Whether an input method may take the keys.
    pub fn wants_text(&self) -> bool {
        matches!(self.page.prompt, Prompt::Text { .. })
    }

    /// What the window is called while the page takes input, for screen readers and scripts.
    pub fn caption(&self) -> Option<&str> {
        let trial = self.trial().map(|reaction| reaction.words().0);
        let caption = trial.unwrap_or(&self.page.title);
        (self.stage == Stage::Listening && self.page.prompt != Prompt::Blank).then_some(caption)
    }

    /// The reaction test, while it has taken over the page.
    fn trial(&self) -> Option<&Reaction> {
        let Field::Reaction(reaction) = &self.field else { return None };
        reaction.is_running().then_some(reaction)
    }

    pub fn presented(&mut self, at: Time) {
        self.shown.get_or_insert(at);
        if self.stage == Stage::Unseen {
            self.stage = Stage::DeafUntil(at + QUIET);
        }
        if let Field::Reaction(reaction) = &mut self.field {
            reaction.presented(at);
        }
    }

    /// It comes back from under another page.
    pub fn resume(&mut self) {
        if self.stage != Stage::Answered {
            self.stage = Stage::Unseen;
        }
        if let Field::Reaction(reaction) = &mut self.field {
            reaction.pause();
        }
    }

    /// When [`Self::advance`] next has something to do.
    pub fn next_due(&self) -> Option<Time> {
        match self.stage {
            Stage::DeafUntil(end) => Some(end),
            _ => self.trial()?.next_due(),
        }
    }

    /// Returns whether its looks changed.
    pub fn advance(&mut self, now: Time) -> bool {
        let due = self.next_due().is_some_and(|due| now >= due);
        match (&mut self.field, self.stage) {
            (_, Stage::DeafUntil(_)) if due => self.stage = Stage::Listening,
            (Field::Reaction(reaction), _) if due => reaction.signal(),
            _ => {}
        }
        due
    }

    pub fn input(&mut self, now: Time, input: Input) -> Option<Answer> {
        if !self.listens(now) {
            let playing = matches!(input, Input::Click(..))
                || matches!(input, Input::Key(key, _) if button(key).is_some());
            if playing && matches!(self.stage, Stage::DeafUntil(_)) {
                self.stage = Stage::DeafUntil(now + QUIET);
            }
            return None;
        }
        (self.stage, self.refused) = (Stage::Listening, false);
        let confirms =
            matches!(input, Input::Key(Enter | NumpadEnter, _) | Input::Click(Some(Spot::Confirm), _));
        let value = match &mut self.field {
            Field::Reaction(reaction) if confirms || reaction.is_running() => {
                let clicks = confirms || matches!(input, Input::Click(..) | Input::Key(Space, _));
                clicks.then(|| reaction.click(now))??
            }
            _ if confirms => {
                self.refused = self.value().is_none();
                self.scroll.follow = self.refused;
                self.value()?
            }
            _ => {
                self.edit(input);
                return None;
            }
        };
        self.stage = Stage::Answered;
        Some(Answer { page: self.page.id, value, took: now.since(self.shown?) })
    }

    /// The answer as it stands, if it is a valid one.
    fn value(&self) -> Option<Value> {
        match (&self.field, &self.page.prompt) {
            (Field::None, Prompt::Continue) => Some(Value::Continued),
            (Field::Choice { chosen, .. }, _) => chosen.map(Value::Choice),
            (Field::Scale(scale), _) => scale.value().map(Value::Number),
            (Field::Typed(line), &Prompt::Number { min, max, whole }) => {
                let valid = |number: &f64| (min..=max).contains(number) && !(whole && number.fract() != 0.0);
                line.number().filter(valid).map(Value::Number)
            }
            (Field::Typed(line), Prompt::Text { required, .. }) => {
                Some(line.trimmed()).filter(|text| !(*required && text.is_empty())).map(Value::Text)
            }
            _ => None,
        }
    }

    fn edit(&mut self, input: Input) {
        // On a consent form, Down reads on to the end before it chooses.
        let picks = match self.field {
            Field::Choice { chosen, .. } => chosen.is_some() || self.scroll.offset >= self.scroll.most,
            _ => false,
        };
        let Scroll { offset, most, view, .. } = self.scroll;
        let offset = match input {
            Input::Wheel(steps) => offset - steps * SCROLL_STEP,
            Input::Key(ArrowDown, _) if !picks => offset + SCROLL_STEP,
            Input::Key(ArrowUp, _) if !picks => offset - SCROLL_STEP,
            Input::Key(PageDown, _) => offset + view - SCROLL_STEP,
            Input::Key(PageUp, _) => offset - view + SCROLL_STEP,
            Input::Click(Some(Spot::Scrollbar), fraction) => fraction * most,
            _ => return self.edit_field(input),
        };
        self.scroll.offset = offset.clamp(0.0, most);
    }

    fn edit_field(&mut self, input: Input) {
        let wants_text = self.wants_text();
        match (&mut self.field, input) {
            (Field::Choice { count, chosen }, Input::Key(key, text)) => {
                *chosen = pick(*chosen, *count, key, text).or(*chosen);
            }
            (Field::Choice { chosen, .. }, Input::Click(Some(Spot::Item(index)), _)) => *chosen = Some(index),
            (Field::Scale(scale), Input::Key(key, text)) => scale.key(key, &typed_number(key, text)),
            (Field::Scale(scale), Input::Click(Some(Spot::Item(index)), _)) => scale.choose(index),
            (Field::Scale(scale), Input::Click(Some(Spot::Slider(_)), fraction)) => scale.slide(fraction),
            (Field::Typed(line), Input::Key(key, text)) if wants_text => line.key(key, text),
            (Field::Typed(line), Input::Text(text)) if wants_text => line.replace(line.cursor, text),
            (Field::Typed(line), Input::Key(key, text)) => line.key(key, &typed_number(key, text)),
            _ => return,
        }
        // What was just clicked must stay under the pointer.
        self.scroll.follow = !matches!(input, Input::Click(..));
    }
}

/// What a key types of a number. The row of digits counts even on layouts where it needs Shift.
pub fn typed_number(key: KeyCode, text: &str) -> String {
    const ROW: [KeyCode; 10] =
        [Digit0, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9];
    ROW.iter().position(|&digit| digit == key).map_or_else(|| numeric(text), |digit| digit.to_string())
}

/// Which of `count` labels a key picks. They are numbered from 1.
fn pick(chosen: Option<usize>, count: usize, key: KeyCode, text: &str) -> Option<usize> {
    let index = match key {
        ArrowDown | ArrowRight => chosen.map_or(0, |index| index + 1),
        ArrowUp | ArrowLeft => chosen.unwrap_or(count).checked_sub(1)?,
        _ => typed_number(key, text).parse::<usize>().ok()?.checked_sub(1)?,
    };
    (index < count).then_some(index)
}

#[cfg(test)]
mod tests;
