//! One role's process: it obeys a runner's orders, and ends when they stop.

mod board;
mod host;
mod local;
mod seat;
mod server;
mod shell;
mod tether;
mod thin;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use farshot_frontend::{App, Event, Next, Screen, Waker, Window, WindowOptions};
use farshot_protocol::picture::{Layout, Pixels, Warp};
use farshot_protocol::time::Time;
use farshot_protocol::variables::Assignments;
use farshot_protocol::{clock, resolution};
use farshot_transport::JoinLink;

use crate::control::{News, Order, Pipes, Reply, Wire, door};
use crate::recorder::LONGEST_SLEEP;
use crate::{files, machine};
use host::Host;
use seat::Seat;
use server::Server;
use tether::Tether;

/// Serves the runner that printed `link`, or else the one on standard input and output. Call it on the main
/// thread, which a window needs.
pub fn serve(link: Option<&JoinLink>) -> Result<()> {
    let wire = match link {
        Some(link) => door::dial(link)?,
        None => Wire::new(Pipes(std::io::stdin(), std::io::stdout())),
    };
    let tether = Tether::tie(wire)?;
    let Some(Order::Equip { files, window }) = tether.await_order() else { return Ok(()) };
    let home = std::env::current_dir()?;
    let equip = || Ok((files::unpack(&files)?, window.as_ref().map(open_window).transpose()?));
    let (_folder, display) = equip().inspect_err(|error: &anyhow::Error| tether.refuse(error))?;

    let thread = std::thread::current();
    let waker = display.as_ref().map_or(Waker::new(move || thread.unpark()), Window::waker);
    tether.wake_with(waker.clone());
    let properties = machine::properties().into_iter().chain(window.is_some().then(machine::audio));
    tether.tell(News::Done(Ok(Reply::Described(properties.collect()))));
    let mut agent = Agent { tether, home, server: None, host: None, seat: Seat::new(window, waker) };
    match display {
        Some(display) => display.run(&mut agent)?,
        None => {
            while let Next::WakeAt(due) = agent.update(&mut Unseen)? {
                std::thread::park_timeout(due.since(clock::now()));
            }
        }
    }
    Ok(())
}

fn open_window(assignments: &Assignments) -> Result<Window> {
    let size = Some(assignments.variables().resolution.unwrap_or(resolution::BASE));
    Window::open(WindowOptions { title: "Farshot".into(), size, locked: true, ..WindowOptions::default() })
}

/// When a client next wants an update. It has no say in when the agent ends.
fn due(next: Next) -> Result<Time> {
    let Next::WakeAt(due) = next else { bail!("The client closed.") };
    Ok(due)
}

/// The screen of an agent that has no window.
struct Unseen;

impl Screen for Unseen {
    fn present(&mut self, _: &Pixels, _: &Layout, _: Option<Warp>) -> Result<Time> {
        Ok(clock::now())
    }
}

/// It holds one of the three kinds of role at a time.
struct Agent {
    seat: Seat,
    host: Option<Host>,
    server: Option<Server>,
    /// Where the plan's commands run.
    home: PathBuf,
    tether: Tether,
}

impl Agent {
    fn obey(&mut self, order: Order) -> Result<Reply> {
        match (order, &mut self.server, &mut self.host) {
            (Order::Stop, ..) => {
                (self.server, self.host) = (None, None);
                self.seat.stop();
            }
            (Order::Serve { listen, assignments }, server @ None, _) => {
                return Ok(server
                    .insert(Server::start(listen, assignments, self.tether.teller())?)
                    .serving());
            }
            (Order::Host { listen, source }, _, host @ None) => {
                return Ok(host.insert(Host::start(listen, source, &self.home)?).hosting());
            }
            (Order::TryCodec { variable, value }, ..) => machine::try_codec(&variable, &value)?,
            (Order::Shell { command, environment }, ..) => {
                shell::run(&command, environment, &self.home, || self.tether.is_cut())?
            }
            (order, Some(server), _) => return server.obey(order),
            (order, _, Some(host)) => return host.obey(order),
            (order, None, None) => return self.seat.obey(order),
        }
        Ok(Reply::Nothing)
    }

    /// Fails, once, if the role has ended by itself.
    fn run_role(&mut self, screen: &mut dyn Screen) -> Result<Option<Time>> {
        if self.server.take_if(|server| server.has_ended()).is_some() {
            bail!("The server crashed.");
        }
        if let Some(host) = self.host.take_if(|host| host.has_ended()) {
            return Err(host.cause_of_end());
        }
        self.seat.update(screen)
    }
}

impl App for Agent {
    fn event(&mut self, now: Time, event: Event) {
        match event {
            Event::Answer(answer) => self.tether.tell(News::Answer(answer)),
            Event::Withdraw => self.tether.tell(News::Withdraw),
            event => self.seat.event(now, event),
        }
    }

    fn update(&mut self, screen: &mut dyn Screen) -> Result<Next> {
        if self.tether.is_cut() {
            return Ok(Next::Exit);
        }
        // One order at a time, so that a page is up before the next order blocks.
        let order = self.tether.next_order();
        let is_busy = order.is_some();
        if let Some(order) = order {
            let reply = self.obey(order).map_err(|error| format!("{error:#}"));
            self.tether.tell(News::Done(reply));
        }
        let due = self.run_role(screen).unwrap_or_else(|error| {
            self.tether.tell(News::Failed(format!("{error:#}")));
            None
        });
        // Even with nothing to do, it looks at whether its role still runs.
        let soon = clock::now() + if is_busy { Duration::ZERO } else { LONGEST_SLEEP };
        Ok(Next::WakeAt(due.map_or(soon, |due| due.min(soon))))
    }
}
