//! A player's seat: a thin or a local client, for a person or a bot, and the pages between rounds.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use farshot_codec::DecoderChoice;
use farshot_fps_game::Joined;
use farshot_frontend::{Event, Page, Screen, Waker};
use farshot_lab::roles::{Running, start_bot};
use farshot_protocol::clock;
use farshot_protocol::time::Time;
use farshot_protocol::variables::{Assignments, Settings, Variables};
use farshot_transport::{JoinLink, Role};

use super::local::Local;
use super::thin::Thin;
use crate::control::{Order, Reply};
use crate::recorder::Recorder;

enum Client {
    Thin(Box<Thin>),
    Local(Box<Local>),
    LocalBot(Running<()>),
}

pub struct Seat {
    client: Option<Client>,
    /// The window's variables while no client sets them. A bot has no window.
    window: Option<Variables>,
    waker: Waker,
    /// The variable's value, and what it came to. Finding a decoder takes a trial.
    decoder: Option<(String, DecoderChoice)>,
    /// `None` during a round.
    page: Option<Page>,
    recorder: Option<Recorder>,
    frame_period: Duration,
}

impl Seat {
    pub fn new(window: Option<Assignments>, waker: Waker) -> Self {
        Self {
            client: None,
            window: window.map(|assignments| assignments.variables()),
            waker,
            decoder: None,
            page: Some(Page::default()),
            recorder: None,
            frame_period: Duration::ZERO,
        }
    }

    pub fn stop(&mut self) {
        (self.client, self.recorder) = (None, None);
        self.page.get_or_insert_default();
    }

    pub fn obey(&mut self, order: Order) -> Result<Reply> {
        match order {
            Order::Join { link, assignments } => return self.join(&link, assignments).map(Reply::Described),
            Order::Check { assignments, needs_direct_leg } => {
                let wanted = assignments.variables();
                self.frame_period = wanted.frame_period();
                let lacking = match self.client.as_mut().context("It has not joined the match.")? {
                    Client::Thin(thin) => thin.lacks(&wanted, needs_direct_leg),
                    Client::Local(local) => local.lacks(&wanted),
                    Client::LocalBot(_) => None,
                };
                self.window.iter_mut().for_each(|window| *window = wanted.clone());
                return Ok(lacking.map_or(Reply::Nothing, Reply::Lacking));
            }
            Order::Show(page) => self.page = Some(page),
            Order::Begin => self.begin(),
            Order::Health => {
                let health = self.recorder.as_ref().map(|recorder| recorder.health(clock::now()));
                return Ok(health.map_or(Reply::Nothing, Reply::Health));
            }
            Order::End => return Ok(self.end()),
            _ => bail!("That role is not running."),
        }
        Ok(Reply::Nothing)
    }

    /// Returns what it runs on.
    fn join(&mut self, link: &JoinLink, assignments: Assignments) -> Result<Vec<(String, String)>> {
        self.client = None;
        let name = farshot_plan::Client::Local.to_string();
        let (client, properties) = if link.role == Role::Client {
            let asked = assignments.variables().decoder;
            let (_, decoder) = match self.decoder.take().filter(|(found, _)| *found == asked) {
                Some(found) => self.decoder.insert(found),
                None => self.decoder.insert((asked.clone(), DecoderChoice::find(&asked)?)),
            };
            let waker = self.window.is_some().then(|| self.waker.clone());
            let thin = Thin::connect(link, assignments, decoder, waker)?;
            (Client::Thin(thin.into()), vec![("decoder".into(), decoder.name().into())])
        } else if self.window.is_some() {
            let local = Local::new(Joined::open(link, name.as_str(), Settings::default())?)?;
            let renderer = local.adapter.clone();
            (Client::Local(local.into()), vec![("renderer".into(), renderer)])
        } else {
            (Client::LocalBot(start_bot(link, name.as_str(), Settings::default())?), Vec::new())
        };
        self.client = Some(client);
        Ok(properties)
    }

    fn begin(&mut self) {
        self.page = None;
        if let Some(Client::Thin(thin)) = &mut self.client {
            thin.begin();
        }
        let draws = matches!(self.client, Some(Client::Thin(_) | Client::Local(_)));
        self.recorder = draws.then(|| Recorder::new(clock::now(), self.frame_period));
    }

    fn end(&mut self) -> Reply {
        let mut recording = self.recorder.take().map(|recorder| recorder.finish(clock::now()));
        self.page.get_or_insert_default();
        match &mut self.client {
            // The next round's stream starts with a new buffer, and a new rate controller at the cloud host.
            Some(Client::Thin(thin)) => {
                recording.iter_mut().for_each(|recording| recording.received = Some(thin.received()));
                self.client = None;
            }
            Some(Client::Local(local)) => local.event(clock::now(), Event::ReleaseAll),
            _ => {}
        }
        recording.map_or(Reply::Nothing, |recording| Reply::Played(recording.into()))
    }

    /// Only play gets through: nothing that would change a variable.
    pub fn event(&mut self, now: Time, event: Event) {
        let is_play = matches!(
            event,
            Event::Mouse { .. } | Event::Button(..) | Event::Key(..) | Event::Wheel(_) | Event::ReleaseAll
        );
        let Some(recorder) = self.recorder.as_mut().filter(|_| is_play) else { return };
        recorder.input(now, &event);
        match &mut self.client {
            Some(Client::Thin(thin)) => thin.event(now, event),
            Some(Client::Local(local)) => local.event(now, event),
            _ => {}
        }
    }

    /// Returns when it next has something to do. After a failure it has no client, and keeps its records.
    pub fn update(&mut self, screen: &mut dyn Screen) -> Result<Option<Time>> {
        screen.show_page(self.page.clone());
        let due = match &mut self.client {
            Some(Client::Thin(thin)) => thin.update(screen, self.recorder.as_mut()).map(Some),
            Some(Client::Local(local)) => local.update(screen, self.recorder.as_mut()).map(Some),
            Some(Client::LocalBot(bot)) if !bot.has_ended() => Ok(None),
            Some(Client::LocalBot(_)) => match self.client.take() {
                Some(Client::LocalBot(bot)) => bot.stop().map(|()| None),
                _ => Ok(None),
            },
            None => {
                self.window.iter().for_each(|variables| screen.set_variables(variables));
                Ok(None)
            }
        };
        due.inspect_err(|_| self.client = None)
    }
}
