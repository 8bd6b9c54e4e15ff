//! What participants read between rounds, and what their answers mean.

use farshot_frontend::{Page, Prompt, Value};
use farshot_plan::{Answer, Kind, LONGEST_TEXT, Plan, Question};
use farshot_protocol::time::millis;

/// The place of yes among the choices of a yes-no question or of consent.
const YES: usize = 0;

fn message(title: &str, text: &str, withdraw: bool) -> Page {
    Page { title: title.into(), text: text.into(), prompt: Prompt::Message, withdraw, ..Page::default() }
}

pub fn getting_ready() -> Page {
    message("One moment", "The game is being set up.", true)
}

/// The blank screen. Another program takes Escape, so its players are told how else to leave.
pub fn before_round(plan: &Plan) -> Page {
    let keys = "During the round, Escape goes to the game. To withdraw, press Ctrl+Alt+M.";
    if plan.program.is_some() { message("Get ready", keys, false) } else { Page::default() }
}

pub fn waiting() -> Page {
    message("One moment", "The other player has not finished yet.", true)
}

pub fn paused() -> Page {
    message("A short break", "The study will carry on in a moment.", true)
}

pub fn finished() -> Page {
    message("Thank you", "That was the last step.", false)
}

pub fn ended() -> Page {
    message("Thank you", "The session has ended.", false)
}

pub fn seat(participant: &str) -> Page {
    let text = format!("This seat is for {participant}. Continue when you are in it and ready.");
    Page { prompt: Prompt::Continue, ..message("Take your seat", &text, true) }
}

/// `seed` decides the waits of a reaction test.
pub fn question(plan: &Plan, question: &Question, seed: u64) -> Page {
    let choice = |labels: [&str; 2]| Prompt::Choice(labels.map(String::from).into());
    let prompt = match question.kind.clone() {
        Kind::Instructions => Prompt::Continue,
        Kind::Consent => choice(["I agree to take part", "I do not agree"]),
        Kind::YesNo => choice(["Yes", "No"]),
        Kind::Choice { options } => Prompt::Choice(options),
        Kind::Scale { min, max, step, anchors } => Prompt::Scale { min, max, step, anchors },
        Kind::Number { min, max } => Prompt::Number { min, max, whole: false },
        Kind::Text => Prompt::Text { longest: LONGEST_TEXT, required: false },
        Kind::Reaction { clicks } => Prompt::Reaction { clicks, seed },
    };
    let title = match question.kind {
        Kind::Instructions => "Instructions".into(),
        Kind::Consent => "Consent".into(),
        _ => {
            let is_counted = |other: &&Question| {
                other.moment == question.moment && !matches!(other.kind, Kind::Instructions | Kind::Consent)
            };
            let counted = || plan.questions.iter().filter(is_counted);
            let before = counted().take_while(|other| other.id != question.id).count();
            format!("Question {} of {}", before + 1, counted().count())
        }
    };
    Page { title, text: question.text.clone(), prompt, withdraw: true, ..Page::default() }
}

pub fn answer(question: &Question, value: Value) -> Answer {
    match (value, &question.kind) {
        (Value::Continued, _) => Answer::Read,
        (Value::Choice(index), Kind::Consent | Kind::YesNo) => Answer::YesNo(index == YES),
        (Value::Choice(index), _) => Answer::Choice(index),
        (Value::Number(number), _) => Answer::Number(number),
        (Value::Text(text), _) => Answer::Text(text),
        (Value::Reactions { times, .. }, _) => Answer::Reaction(times.into_iter().map(millis).collect()),
    }
}
