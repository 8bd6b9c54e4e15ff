//! Which of the page, the question about withdrawing and the menu has the keys and the pointer.

use farshot_protocol::picture::Size;
use farshot_protocol::time::Time;
use farshot_protocol::variables::Variables;
use glam::Vec2;
use winit::keyboard::KeyCode;

use crate::app::Event;
use crate::form::Form;
use crate::layer::{Colour, Layer};
use crate::menu::{Choice, Menu};
use crate::page::{Page, Prompt, Value};
use crate::sheet::{Rect, Sheet, Spot};
use crate::text::Typeface;

const WITHDRAW: usize = 1;

/// What the hands did, as the window saw it.
#[derive(Clone, Debug, PartialEq)]
pub enum Gesture {
    /// A key went down, with the text that it types.
    Key(KeyCode, String),
    /// The same again, because it is being held.
    Repeat(KeyCode, String),
    /// Text from an input method.
    Text(String),
    /// Where the pointer is in the window, in pixels.
    Point(Option<Vec2>),
    Button(bool),
    /// Steps away from the player.
    Wheel(f32),
}

/// What the hands did, as a page or the menu sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input<'a> {
    Key(KeyCode, &'a str),
    Text(&'a str),
    /// What was clicked or is being dragged, and how far along it.
    Click(Option<Spot>, f32),
    Wheel(f32),
}

#[derive(Debug, PartialEq)]
pub enum Outcome {
    Send(Event),
    Quit,
}

#[derive(Default)]
pub struct Dialogs {
    locked: bool,
    page: Option<Form>,
    /// The question whether to withdraw, which goes over a page or a round.
    leaving: Option<Form>,
    pub menu: Menu,
    menu_open: bool,
    /// The last key pressed since the dialog opened. No other may repeat, as it was held from before.
    repeatable: Option<KeyCode>,
    pointer: Option<Vec2>,
    /// Whether the pointer has moved since then. What it merely rests on must not look suggested.
    pointed: bool,
    dragged: Option<(Spot, Rect)>,
    spots: Vec<(Spot, Rect)>,
    changed: bool,
}

impl Dialogs {
    pub fn new(locked: bool) -> Self {
        Self { locked, ..Self::default() }
    }

    pub fn is_open(&self) -> bool {
        self.menu_open || self.form().is_some()
    }

    pub fn has_page(&self) -> bool {
        self.page.is_some()
    }

    /// The form that fills the window, if one does.
    pub fn form(&self) -> Option<&Form> {
        self.leaving.as_ref().or(self.page.as_ref())
    }

    fn form_mut(&mut self) -> Option<&mut Form> {
        self.leaving.as_mut().or(self.page.as_mut())
    }

    pub fn show_page(&mut self, page: Option<Page>) {
        if self.page.as_ref().map(Form::page) != page.as_ref() {
            self.page = page.map(Form::new);
            self.menu_open = false;
            self.start_afresh();
        }
    }

    pub fn set_variables(&mut self, variables: &Variables) {
        self.changed |= self.menu.set_variables(variables) && self.menu_open;
    }

    fn start_afresh(&mut self) {
        self.spots.clear();
        (self.repeatable, self.dragged, self.pointed, self.changed) = (None, None, false, true);
    }

    pub fn gesture(&mut self, now: Time, gesture: &Gesture) -> Option<Outcome> {
        let click = |target: Option<(Spot, Rect)>, pointer: Option<Vec2>| {
            let fraction = target.zip(pointer).map_or(0.0, |((_, rect), point)| rect.fraction(point));
            Input::Click(target.map(|(spot, _)| spot), fraction)
        };
        let input = match gesture {
            Gesture::Key(KeyCode::Escape, _) => {
                self.escape();
                return None;
            }
            Gesture::Key(key, text) => {
                self.repeatable = self.form().is_none_or(|form| form.listens(now)).then_some(*key);
                Input::Key(*key, text)
            }
            Gesture::Repeat(KeyCode::Enter | KeyCode::NumpadEnter | KeyCode::Space, _) => return None,
            Gesture::Repeat(key, text) => Input::Key(self.repeatable.filter(|held| held == key)?, text),
            Gesture::Text(text) => Input::Text(text),
            Gesture::Point(pointer) => {
                let before = self.hover();
                (self.pointer, self.pointed) = (*pointer, true);
                self.changed |= self.hover() != before;
                click(Some(self.dragged?), Some((*pointer)?))
            }
            Gesture::Button(down) => {
                let target = self.under_pointer();
                self.dragged =
                    target.filter(|(spot, _)| *down && matches!(spot, Spot::Slider(_) | Spot::Scrollbar));
                down.then(|| click(target, self.pointer))?
            }
            Gesture::Wheel(steps) => Input::Wheel(*steps),
        };
        self.input(now, input)
    }

    fn input(&mut self, now: Time, input: Input) -> Option<Outcome> {
        self.changed |= self.is_open();
        if let Some(leaving) = &mut self.leaving {
            let withdraws = leaving.input(now, input)?.value == Value::Choice(WITHDRAW);
            self.escape();
            withdraws.then_some(Outcome::Send(Event::Withdraw))
        } else if let Some(page) = &mut self.page {
            if matches!(input, Input::Click(Some(Spot::Withdraw), _)) && page.listens(now) {
                self.escape();
                return None;
            }
            page.input(now, input).map(Event::Answer).map(Outcome::Send)
        } else {
            match self.menu_open.then(|| self.menu.input(input))?? {
                Choice::Set(name, value) => Some(Outcome::Send(Event::Set(name, value))),
                Choice::Quit => Some(Outcome::Quit),
                Choice::Resume => {
                    self.escape();
                    None
                }
            }
        }
    }

    fn escape(&mut self) {
        if self.leaving.take().is_some() {
            self.page.iter_mut().for_each(Form::resume);
        } else if self.page.as_ref().map_or(self.locked, |form| form.page().withdraw) {
            self.leaving = Some(Form::new(leaving_page()));
        } else if self.page.is_none() {
            self.menu_open = !self.menu_open;
            self.menu.reset();
        }
        self.start_afresh();
    }

    fn under_pointer(&self) -> Option<(Spot, Rect)> {
        self.spots.iter().rfind(|(_, rect)| self.pointer.is_some_and(|point| rect.contains(point))).copied()
    }

    fn hover(&self) -> Option<Spot> {
        self.under_pointer().filter(|_| self.pointed).map(|(spot, _)| spot)
    }

    #[cfg(test)]
    pub fn place_of(&self, spot: Spot) -> Rect {
        self.spots.iter().rfind(|(drawn, _)| *drawn == spot).expect("it was drawn").1
    }

    /// Does what is due, and says whether anything needs drawing again.
    pub fn advance(&mut self, now: Time) -> bool {
        self.form_mut().is_some_and(|form| form.advance(now)) | std::mem::take(&mut self.changed)
    }

    /// What was last drawn has reached the display.
    pub fn presented(&mut self, at: Time) {
        self.form_mut().into_iter().for_each(|form| form.presented(at));
    }

    pub fn draw(&mut self, typeface: &mut Typeface, window: Size) -> Option<Layer> {
        let hover = self.hover();
        let background = self.form().map_or(Colour::SHADE, Form::background);
        let mut sheet = self.is_open().then(|| Sheet::new(typeface, window, background, hover))?;
        match self.form_mut() {
            Some(form) => form.draw(&mut sheet),
            None => self.menu.draw(&mut sheet),
        }
        let layer;
        (layer, self.spots) = sheet.finish();
        Some(layer)
    }
}

fn leaving_page() -> Page {
    Page {
        title: "Withdraw from the study?".into(),
        text: "You may stop at any time, without giving a reason. If you withdraw, your data is deleted."
            .into(),
        prompt: Prompt::Choice(vec!["No, carry on".into(), "Yes, withdraw".into()]),
        ..Page::default()
    }
}
