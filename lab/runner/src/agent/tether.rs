//! An agent's end of the wire. It is served by a thread of its own, so a slow order misses no heartbeat.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use farshot_frontend::Waker;

use crate::control::{News, Order, QUEUE, SILENCE, Wire, edition};

/// For the role to stop in good order once the runner has gone. Then the process ends regardless.
const GRACE: Duration = Duration::from_secs(5);
const LOOK: Duration = Duration::from_millis(100);

#[derive(Default)]
struct Shared {
    cut: AtomicBool,
    waker: OnceLock<Waker>,
}

pub struct Tether {
    orders: Receiver<Order>,
    news: SyncSender<News>,
    shared: Arc<Shared>,
}

impl Tether {
    pub fn tie(mut wire: Wire) -> Result<Self> {
        let theirs: String = wire.receive().ok().context(
            "No runner answered. An agent is started by `farshot run`, or with the whole link that it printed.",
        )?;
        wire.send(&edition())?;
        ensure!(theirs == edition(), "The runner is Farshot {theirs}, and this is {}.", edition());

        let ((give, orders), (news, queue)) = (mpsc::sync_channel(QUEUE), mpsc::sync_channel(QUEUE));
        let (beat, beats) = mpsc::sync_channel(1);
        let shared = Arc::<Shared>::default();
        let (served, watched) = (shared.clone(), shared.clone());
        thread::spawn(move || exchange(wire, &give, &queue, &beat, &served));
        thread::spawn(move || {
            while beats.recv_timeout(SILENCE).is_ok() {}
            watched.cut.store(true, Ordering::Relaxed);
            watched.waker.get().inspect(|waker| waker.wake());
            thread::sleep(GRACE);
            std::process::exit(1);
        });
        Ok(Self { orders, news, shared })
    }

    /// `waker` is called for each batch of orders, and when the runner has gone.
    pub fn wake_with(&self, waker: Waker) {
        self.shared.waker.set(waker).ok();
    }

    pub fn is_cut(&self) -> bool {
        self.shared.cut.load(Ordering::Relaxed)
    }

    pub fn next_order(&self) -> Option<Order> {
        self.orders.try_recv().ok()
    }

    /// `None` once the runner has gone.
    pub fn await_order(&self) -> Option<Order> {
        loop {
            match self.orders.recv_timeout(LOOK) {
                Err(RecvTimeoutError::Timeout) if !self.is_cut() => {}
                order => return order.ok(),
            }
        }
    }

    pub fn tell(&self, news: News) {
        self.teller()(news);
    }

    /// For another thread, which it never holds up.
    pub fn teller(&self) -> impl Fn(News) + Send + use<> {
        let queue = self.news.clone();
        move |news| drop(queue.try_send(news))
    }

    /// Tells the runner why this agent is of no use, and waits to be let go.
    pub fn refuse(&self, error: &anyhow::Error) {
        self.tell(News::Done(Err(format!("{error:#}"))));
        while self.await_order().is_some() {}
    }
}

fn exchange(
    mut wire: Wire,
    orders: &SyncSender<Order>,
    news: &Receiver<News>,
    beat: &SyncSender<()>,
    shared: &Shared,
) -> io::Result<()> {
    loop {
        for order in wire.receive::<Vec<Order>>()? {
            orders.try_send(order).map_err(|_| io::ErrorKind::BrokenPipe)?;
            shared.waker.get().inspect(|waker| waker.wake());
        }
        beat.try_send(()).ok();
        wire.send(&news.try_iter().take(QUEUE).collect::<Vec<_>>())?;
    }
}
