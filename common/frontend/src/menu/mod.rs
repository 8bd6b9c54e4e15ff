//! The menu on Escape, which shows and sets the player's own variables.

mod draw;
mod saved;

use farshot_protocol::variables::{Variable, Variables};
use winit::keyboard::KeyCode::*;

pub use self::saved::Saved;
use crate::dialogs::Input;
use crate::form::typed_number;
use crate::line::Line;
use crate::sheet::Spot;

const CENTIMETRES_PER_INCH: f64 = 2.54;
const LONGEST_NUMBER: usize = 7;

/// A number with a slider. The slider covers the usual values; any that the variable takes can be typed.
struct Dial {
    label: &'static str,
    variable: &'static str,
    unit: &'static str,
    least: f64,
    most: f64,
    step: f64,
    decimals: usize,
    /// Whether it shows the sensitivity as the mouse's travel for a whole turn.
    per_turn: bool,
}

enum Row {
    Dial(Dial),
    /// Its label and its variable.
    Switch(&'static str, &'static str),
    Resume,
    Quit,
}

const fn dial(label: &'static str, variable: &'static str, unit: &'static str, span: [f64; 3]) -> Dial {
    let [least, most, step] = span;
    Dial { label, variable, unit, least, most, step, decimals: 0, per_turn: false }
}

const ROWS: [Row; 9] = [
    Row::Dial(Dial { decimals: 4, ..dial("Sensitivity", "sensitivity", "°/count", [0.005, 0.2, 0.001]) }),
    Row::Dial(Dial {
        decimals: 1,
        per_turn: true,
        ..dial("Full turn", "sensitivity", " cm/360", [5.0, 100.0, 1.0])
    }),
    Row::Dial(dial("Your mouse", "mouseDpi", " dpi", [200.0, 6400.0, 50.0])),
    Row::Dial(dial("Field of view", "fieldOfView", "°", [50.0, 120.0, 1.0])),
    Row::Dial(dial("Volume", "volume", "%", [0.0, 100.0, 5.0])),
    Row::Switch("Invert mouse", "invertMouse"),
    Row::Switch("Full screen", "fullScreen"),
    Row::Resume,
    Row::Quit,
];
const RESUME: usize = ROWS.len() - 2;

impl Row {
    fn variable(&self) -> Option<&'static str> {
        match *self {
            Self::Dial(Dial { variable, .. }) | Self::Switch(_, variable) => Some(variable),
            Self::Resume | Self::Quit => None,
        }
    }
}

#[derive(Debug, PartialEq)]
pub enum Choice {
    Set(&'static str, String),
    Resume,
    Quit,
}

pub struct Menu {
    /// As the client last said they were.
    variables: Variables,
    /// Whether the picture is another program's, whose keys are its own.
    pub foreign: bool,
    row: usize,
    typed: Line,
    /// Why the last number typed was refused.
    complaint: Option<String>,
}

impl Default for Menu {
    fn default() -> Self {
        let (variables, foreign, complaint) = Default::default();
        Self { variables, foreign, row: RESUME, typed: Line::new(LONGEST_NUMBER), complaint }
    }
}

impl Menu {
    /// Returns whether they changed.
    pub fn set_variables(&mut self, variables: &Variables) -> bool {
        let changed = self.variables != *variables;
        if changed {
            self.variables.clone_from(variables);
        }
        changed
    }

    pub fn reset(&mut self) {
        self.go_to(RESUME);
    }

    fn go_to(&mut self, row: usize) {
        self.typed.set(Vec::new());
        (self.row, self.complaint) = (row % ROWS.len(), None);
    }

    pub fn input(&mut self, input: Input) -> Option<Choice> {
        if let Input::Click(Some(Spot::Item(row) | Spot::Slider(row)), _) = input {
            self.go_to(row);
        }
        let activates = matches!(
            input,
            Input::Key(Enter | NumpadEnter | Space, _) | Input::Click(Some(Spot::Item(_)), _)
        );
        let sideways = matches!(input, Input::Key(ArrowLeft | ArrowRight, _));
        match (&ROWS[self.row], input) {
            (_, Input::Key(ArrowDown, _)) => self.go_to(self.row + 1),
            (_, Input::Key(ArrowUp, _)) => self.go_to(self.row + ROWS.len() - 1),
            (Row::Dial(dial), _) => return self.turn(dial, input),
            (Row::Switch(_, name), _) if activates || sideways => {
                return self.set(name, if self.is_on(name) { "off" } else { "on" });
            }
            (Row::Resume, _) if activates => return Some(Choice::Resume),
            (Row::Quit, _) if activates => return Some(Choice::Quit),
            (Row::Resume, _) if sideways => self.go_to(RESUME + 1),
            (Row::Quit, _) if sideways => self.go_to(RESUME),
            _ => {}
        }
        None
    }

    fn turn(&mut self, dial: &Dial, input: Input) -> Option<Choice> {
        let now = self.reading(dial);
        let snap = |value: f64| (value / dial.step).round() * dial.step;
        let wanted = match input {
            // A value typed beyond the slider's ends moves by a step too, and does not jump to the end.
            Input::Key(ArrowLeft, _) => snap(now - dial.step).max(dial.least.min(now)),
            Input::Key(ArrowRight, _) => snap(now + dial.step).min(dial.most.max(now)),
            Input::Click(Some(Spot::Slider(_)), along) => {
                snap(dial.least + f64::from(along) * (dial.most - dial.least))
            }
            Input::Key(Enter | NumpadEnter, _) => self.typed.number()?,
            Input::Key(key, text) => {
                self.typed.key(key, &typed_number(key, text));
                return None;
            }
            _ => return None,
        };
        self.go_to(self.row);
        let value = self.converted(dial, wanted);
        self.set(dial.variable, &((value * 1e6).round() / 1e6).to_string())
    }

    /// Between the variable's value and the dial's, in either direction.
    fn converted(&self, dial: &Dial, value: f64) -> f64 {
        let per_turn = 360.0 * CENTIMETRES_PER_INCH / (value * f64::from(self.variables.mouse_dpi));
        if dial.per_turn { per_turn } else { value }
    }

    fn get(&self, name: &str) -> String {
        Variable::find(name).map(|variable| variable.get(&self.variables)).unwrap_or_default()
    }

    fn reading(&self, dial: &Dial) -> f64 {
        self.converted(dial, self.get(dial.variable).parse().unwrap_or(dial.least))
    }

    fn is_on(&self, name: &str) -> bool {
        self.get(name) == "on"
    }

    fn set(&mut self, name: &'static str, value: &str) -> Option<Choice> {
        let outcome = Variable::find(name).and_then(|variable| variable.set(&mut self.variables, value));
        self.complaint = outcome.err().map(|error| error.to_string());
        self.complaint.is_none().then(|| Choice::Set(name, self.get(name)))
    }
}

#[cfg(test)]
mod tests;
