//! Runs a client in its window, with the console and the cloudRtt key wired to the operator's link.

use std::sync::mpsc::{self, Receiver, Sender};

use anyhow::{Context, Result};
use farshot_frontend::{App, Event, Next, Screen, Window, WindowOptions};
use farshot_protocol::messages::Request;
use farshot_protocol::time::Time;
use farshot_protocol::variables::{TABLE, Variable, Variables};
use farshot_transport::{JoinLink, Role};

use crate::flags::join_link;
use crate::interrupt;
use crate::operator::ask;

pub const KEYS: &str =
    "Click to take the mouse, Escape for the menu. WASD move, Space jump, Shift sprint, R reload, Tab scores
F1 overlay, F2 next cloudRtt, ` or F3 console, V rewind view, F11 full screen, F12 screenshot
Another program gets all of these keys itself; Ctrl+Alt+M is then the menu";
const HELP: &str =
    "NAME VALUE sets a variable, NAME prints it, get lists all, help NAME explains one, quit leaves";

#[derive(clap::Args)]
pub struct OperatorFlag {
    /// The operator's link, which lets the console and F2 change variables
    #[arg(long, value_name = "JOIN_LINK")]
    operator: Option<String>,
}

impl OperatorFlag {
    pub fn link(&self) -> Result<Option<JoinLink>> {
        self.operator.as_deref().map(|link| join_link(link, Role::Operator)).transpose()
    }
}

pub fn open_window() -> Result<Window> {
    let words = TABLE.iter().map(|variable| variable.name).chain(["set", "get", "help", "quit"]);
    let completions = words.map(String::from).collect();
    let menu_file = dirs::config_dir().map(|folder| folder.join("farshot").join("menu.txt"));
    Window::open(WindowOptions {
        title: "Farshot".into(),
        completions,
        menu_file,
        ..WindowOptions::default()
    })
}

/// Returns when the window is closed, at Ctrl-C, or once `ended` is true.
pub fn run(
    window: Window,
    app: &mut dyn App,
    operator: Option<JoinLink>,
    ended: &dyn Fn() -> bool,
) -> Result<()> {
    let (orders, queue) = mpsc::channel();
    let (replies, answers) = mpsc::channel();
    let waker = window.waker();
    // A request crosses the network, and the picture must not wait for it.
    std::thread::spawn(move || {
        for order in queue {
            let answer = obey(&order, operator.as_ref()).unwrap_or_else(|error| format!("{error:#}"));
            replies.send((order, answer)).ok();
            waker.wake();
        }
    });
    window.run(&mut Console { app, orders, answers, quit: false, ended })
}

enum Order {
    NextCloudRtt,
    Line(String),
}

fn obey(order: &Order, operator: Option<&JoinLink>) -> Result<String> {
    let ask =
        |request| ask(operator.context("That takes the operator's link: start with --operator")?, &request);
    let Order::Line(line) = order else {
        let (variable, mut variables) = (Variable::find("cloudRtt")?, Variables::default());
        variable.set(&mut variables, &ask(Request::Get { name: Some(variable.name.into()) })?)?;
        return ask(Request::Set {
            name: variable.name.into(),
            value: variables.cloud_rtt.next().to_string(),
        });
    };
    let (mut name, mut value) = first_word(line);
    match name {
        "help" | "?" | "set" if value.is_empty() => return Ok(HELP.into()),
        "help" => {
            return Ok(Variable::find(value)
                .map(|found| format!("{} {}: {}", found.name, found.syntax, found.help))?);
        }
        "get" => return ask(Request::Get { name: Some(value.to_owned()).filter(|name| !name.is_empty()) }),
        "set" => (name, value) = first_word(value),
        _ => {}
    }
    let value = value.trim_start_matches('=').trim_start();
    let unquoted = value.strip_prefix('"').and_then(|inner| inner.strip_suffix('"')).unwrap_or(value);
    ask(match unquoted {
        "" => Request::Get { name: Some(name.into()) },
        _ => Request::Set { name: name.into(), value: unquoted.into() },
    })
}

fn first_word(line: &str) -> (&str, &str) {
    let line = line.trim();
    line.split_once([' ', '=']).map_or((line, ""), |(word, rest)| (word, rest.trim()))
}

struct Console<'a> {
    app: &'a mut dyn App,
    orders: Sender<Order>,
    answers: Receiver<(Order, String)>,
    quit: bool,
    ended: &'a dyn Fn() -> bool,
}

impl App for Console<'_> {
    fn event(&mut self, now: Time, event: Event) {
        match event {
            Event::Console(line) if matches!(line.trim(), "quit" | "exit") => self.quit = true,
            Event::Console(line) => drop(self.orders.send(Order::Line(line))),
            Event::NextCloudRtt => drop(self.orders.send(Order::NextCloudRtt)),
            event => self.app.event(now, event),
        }
    }

    fn update(&mut self, screen: &mut dyn Screen) -> Result<Next> {
        if self.quit || interrupt::caught() || (self.ended)() {
            return Ok(Next::Exit);
        }
        for (order, answer) in self.answers.try_iter() {
            match order {
                Order::NextCloudRtt => screen.notice(&answer),
                Order::Line(_) => answer.lines().for_each(|line| screen.print(line)),
            }
        }
        self.app.update(screen)
    }
}
