use farshot_protocol::picture::Size;
use glam::Vec2;

use super::*;
use crate::app::Event;
use crate::dialogs::{Dialogs, Gesture, Outcome};
use crate::page::Progress;
use crate::text::Typeface;

const WINDOW: Size = Size::new(640, 360);

/// A locked window, under virtual time.
struct Seat {
    dialogs: Dialogs,
    typeface: Typeface,
    now: Time,
    events: Vec<Event>,
}

impl Seat {
    fn new() -> Self {
        let (dialogs, typeface) = (Dialogs::new(true), Typeface::load().unwrap());
        Self { dialogs, typeface, now: Time::ZERO, events: Vec::new() }
    }

    /// With a page up that has been there for a second.
    fn asked(prompt: Prompt) -> Self {
        let mut seat = Self::new();
        seat.show(page(prompt));
        seat.wait(1000);
        seat
    }

    fn show(&mut self, page: Page) {
        self.dialogs.show_page(Some(page));
        self.wait(0);
    }

    fn wait(&mut self, millis: u64) {
        self.now += Duration::from_millis(millis);
        if self.dialogs.advance(self.now) {
            self.dialogs.draw(&mut self.typeface, WINDOW);
            self.dialogs.presented(self.now);
        }
    }

    fn gesture(&mut self, gesture: Gesture) {
        if let Some(Outcome::Send(event)) = self.dialogs.gesture(self.now, &gesture) {
            self.events.push(event);
        }
        self.wait(0);
    }

    fn press(&mut self, keys: &[KeyCode]) {
        keys.iter().for_each(|&key| self.gesture(Gesture::Key(key, String::new())));
    }

    fn write(&mut self, text: &str) {
        text.chars().for_each(|character| self.gesture(Gesture::Key(KeyQ, character.into())));
    }

    /// Clicks `along` the width of `spot`.
    fn click(&mut self, spot: Spot, along: f32) {
        let rect = self.dialogs.place_of(spot);
        let point = Vec2::new(rect.x + along * (rect.width - 1.0), rect.centre().y);
        for gesture in [Gesture::Point(Some(point)), Gesture::Button(true), Gesture::Button(false)] {
            self.gesture(gesture);
        }
    }

    /// Presses Enter, and returns the answer if there has been one.
    fn enter(&mut self) -> Option<Value> {
        self.press(&[Enter]);
        match self.events.pop()? {
            Event::Answer(answer) => Some(answer.value),
            event => panic!("{event:?}"),
        }
    }

    fn form(&self) -> &Form {
        self.dialogs.form().unwrap()
    }

    fn wait_for_signal(&mut self) -> Duration {
        let wait = self.form().next_due().unwrap().since(self.now);
        self.wait(wait.as_millis() as u64);
        wait
    }
}

fn page(prompt: Prompt) -> Page {
    Page { id: 7, title: "How was it?".into(), prompt, withdraw: true, ..Page::default() }
}

fn scale(min: f64, max: f64, step: f64) -> Prompt {
    Prompt::Scale { min, max, step, anchors: vec![(min, "Bad".into()), (max, "Excellent".into())] }
}

fn yes_or_no() -> Prompt {
    Prompt::Choice(vec!["Yes".into(), "No".into()])
}

#[test]
fn a_page_is_answered_once_with_its_id_and_the_time_taken() {
    let mut seat = Seat::asked(Prompt::Continue);
    seat.show(page(Prompt::Continue));
    seat.press(&[Enter, Enter]);
    seat.show(page(Prompt::Continue));
    seat.wait(1000);
    seat.press(&[Enter]);
    let answer = Answer { page: 7, value: Value::Continued, took: Duration::from_secs(1) };
    assert_eq!(seat.events, [Event::Answer(answer)]);
}

#[test]
fn nothing_is_chosen_beforehand() {
    let required = Prompt::Text { longest: 9, required: true };
    let number = Prompt::Number { min: 0.0, max: 9.0, whole: true };
    let unanswerable = [Prompt::Message, Prompt::Blank];
    for prompt in [yes_or_no(), scale(1.0, 5.0, 1.0), scale(1.0, 5.0, 0.1), required, number]
        .iter()
        .chain(&unanswerable)
    {
        assert_eq!(Seat::asked(prompt.clone()).enter(), None, "{prompt:?}");
    }
}

#[test]
fn mashing_from_the_round_before_answers_nothing_however_long_it_lasts() {
    let mut seat = Seat::new();
    seat.show(page(Prompt::Continue));
    for _ in 0..20 {
        seat.wait(300);
        seat.click(Spot::Confirm, 0.5);
        seat.wait(300);
        seat.press(&[Space, Enter]);
    }
    assert_eq!((seat.events.len(), seat.form().caption()), (0, None));
    seat.wait(400);
    assert_eq!(seat.form().caption(), Some("How was it?"));
    assert_eq!(seat.enter(), Some(Value::Continued));
}

#[test]
fn a_key_held_from_before_does_not_repeat_into_a_page_but_a_new_one_does() {
    let mut seat = Seat::asked(scale(1.0, 5.0, 1.0));
    seat.gesture(Gesture::Repeat(ArrowRight, String::new()));
    assert_eq!(seat.enter(), None);
    seat.press(&[ArrowRight]);
    seat.gesture(Gesture::Repeat(ArrowRight, String::new()));
    seat.gesture(Gesture::Repeat(Enter, String::new()));
    assert_eq!(seat.events, []);
    assert_eq!(seat.enter(), Some(Value::Number(4.0)));
}

#[test]
fn a_choice_is_made_by_digit_arrow_or_click() {
    for keys in [&[Digit2][..], &[Digit2, Digit3, Digit0], &[ArrowUp], &[ArrowDown; 5]] {
        let mut seat = Seat::asked(yes_or_no());
        seat.press(keys);
        assert_eq!(seat.enter(), Some(Value::Choice(1)));
    }
    let mut seat = Seat::asked(yes_or_no());
    seat.click(Spot::Item(0), 0.5);
    seat.click(Spot::Confirm, 0.5);
    assert!(matches!(seat.events[..], [Event::Answer(Answer { value: Value::Choice(0), .. })]));
}

#[test]
fn a_scale_takes_typed_values_exactly_and_only_on_its_steps() {
    for (prompt, typed, value) in [
        (scale(1.0, 5.0, 0.1), "3.7", Some(3.7)),
        (scale(1.0, 5.0, 0.1), "2,3", Some(2.3)),
        (scale(1.0, 5.0, 0.1), "5", Some(5.0)),
        (scale(1.0, 5.0, 1.0), "24", Some(4.0)),
        (scale(1.0, 5.0, 1.0), "6", None),
        (scale(0.0, 10.0, 1.0), "10", Some(10.0)),
        (scale(10.0, 100.0, 10.0), "5", None),
        (scale(-3.0, 3.0, 1.0), "-2", Some(-2.0)),
    ] {
        let mut seat = Seat::asked(prompt);
        seat.write(typed);
        assert_eq!(seat.enter(), value.map(Value::Number), "{typed}");
    }
}

#[test]
fn a_slider_reaches_both_ends_and_follows_a_drag_until_it_is_let_go() {
    for (along, value) in [(0.0, 1.0), (0.5, 3.0), (1.0, 5.0)] {
        let mut seat = Seat::asked(scale(1.0, 5.0, 0.1));
        seat.click(Spot::Slider(0), along);
        seat.gesture(Gesture::Point(Some(Vec2::new(200.0, 0.0))));
        assert_eq!(seat.enter(), Some(Value::Number(value)));
    }
    let mut seat = Seat::asked(scale(1.0, 5.0, 0.1));
    seat.click(Spot::Slider(0), 0.5);
    seat.gesture(Gesture::Button(true));
    seat.gesture(Gesture::Point(Some(Vec2::new(9000.0, 0.0))));
    seat.press(&[ArrowLeft]);
    assert_eq!(seat.enter(), Some(Value::Number(4.9)));
}

#[test]
fn a_number_must_be_in_bounds_and_whole_if_asked() {
    for (typed, value) in [("17", None), ("100", None), ("20.5", None), ("2-", None), ("age 31", Some(31.0))]
    {
        let mut seat = Seat::asked(Prompt::Number { min: 18.0, max: 99.0, whole: true });
        seat.write(typed);
        assert_eq!(seat.enter(), value.map(Value::Number), "{typed}");
    }
}

#[test]
fn text_keeps_any_script_and_is_bounded_in_characters() {
    let mut seat = Seat::asked(Prompt::Text { longest: 8, required: true });
    seat.write("ığ\u{0}<b>");
    seat.gesture(Gesture::Text("日本🙂語".into()));
    assert_eq!(seat.enter(), Some(Value::Text("ığ<b>日本🙂".into())));
}

#[test]
fn reactions_are_timed_from_the_present_and_a_false_start_is_repeated() {
    let mut seat = Seat::asked(Prompt::Reaction { clicks: 2, seed: 1 });
    seat.press(&[Enter]);
    seat.wait(1000);
    seat.gesture(Gesture::Button(true));
    seat.wait_for_signal();
    seat.wait(210);
    seat.gesture(Gesture::Button(true));
    // The window is 90 ms late with the second signal, which is not the participant's doing.
    let wait = seat.form().next_due().unwrap().since(seat.now);
    seat.wait(wait.as_millis() as u64 + 90);
    seat.wait(180);
    let times = [210, 180].map(Duration::from_millis).into();
    assert_eq!(seat.enter(), Some(Value::Reactions { times, false_starts: 1 }));
}

#[test]
fn the_seed_decides_the_waits() {
    let waits = |seed| {
        let mut seat = Seat::asked(Prompt::Reaction { clicks: 9, seed });
        [(); 4].map(|()| {
            seat.press(&[Enter]);
            seat.wait_for_signal()
        })
    };
    let first = waits(1);
    assert_eq!(first, waits(1));
    assert_ne!(first, waits(2));
    assert_ne!(first[0], first[1]);
}

#[test]
fn withdrawing_takes_a_confirmation_and_saying_no_keeps_the_answer_so_far() {
    let mut seat = Seat::asked(yes_or_no());
    seat.press(&[Digit2]);
    seat.click(Spot::Withdraw, 0.5);
    seat.wait(1000);
    seat.press(&[Enter, Digit1, Enter]);
    seat.wait(1000);
    assert_eq!(seat.enter(), Some(Value::Choice(1)));

    seat.dialogs.show_page(None);
    seat.press(&[Escape]);
    seat.wait(1000);
    seat.press(&[Digit2, Enter]);
    assert_eq!((seat.events, seat.dialogs.is_open()), (vec![Event::Withdraw], false));
}

#[test]
fn escape_does_nothing_on_a_page_that_does_not_offer_withdrawal() {
    let mut seat = Seat::new();
    seat.show(Page { withdraw: false, ..page(Prompt::Continue) });
    seat.wait(1000);
    seat.press(&[Escape]);
    assert_eq!(seat.enter(), Some(Value::Continued));
}

#[test]
fn a_long_text_scrolls_to_its_choices_by_arrow_wheel_or_digit() {
    let gestures =
        [Gesture::Key(ArrowDown, "".into()), Gesture::Wheel(-1.0), Gesture::Key(Digit2, "".into())];
    for gesture in gestures {
        let mut seat = Seat::new();
        seat.show(Page { text: "Please read this. ".repeat(70), ..page(yes_or_no()) });
        seat.wait(1000);
        assert!(seat.dialogs.place_of(Spot::Item(1)).height <= 0.0);
        (0..8).for_each(|_| seat.gesture(gesture.clone()));
        seat.click(Spot::Item(1), 0.5);
        assert_eq!(seat.enter(), Some(Value::Choice(1)), "{gesture:?}");
    }
}

#[test]
fn a_senseless_page_is_drawn_at_any_size_and_gives_no_senseless_number() {
    let mut seat = Seat::new();
    let prompts = [
        scale(5.0, 1.0, 1.0),
        scale(1.0, 5.0, 0.0),
        scale(f64::NAN, f64::INFINITY, -1.0),
        Prompt::Choice(Vec::new()),
        Prompt::Choice(vec!["w".repeat(500), String::new()]),
        Prompt::Number { min: f64::NAN, max: 1.0, whole: false },
        Prompt::Text { longest: usize::MAX, required: false },
        Prompt::Reaction { clicks: 0, seed: 0 },
    ];
    for prompt in prompts {
        let progress = Some(Progress { label: "\u{202e}\n".into(), fraction: f32::NAN });
        seat.show(Page { title: "x".repeat(900), progress, ..page(prompt) });
        seat.wait(1000);
        for size in [Size::new(1, 1), Size::new(90, 900), Size::new(1400, 40)] {
            assert_eq!(seat.dialogs.draw(&mut seat.typeface, size).unwrap().area.width, size.width as usize);
        }
        seat.press(&[End, ArrowUp, Digit1, PageDown, PageUp]);
        assert!(!matches!(seat.enter(), Some(Value::Number(number)) if !number.is_finite()));
    }
}
