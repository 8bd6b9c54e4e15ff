//! Measures any X11 program from outside, with synthetic input and the pixels on its display.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use farshot_protocol::picture::{Pixels, Size};
use farshot_protocol::time::millis;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, ConnectionExt as _, ImageFormat, KEY_PRESS_EVENT,
    KEY_RELEASE_EVENT, MOTION_NOTIFY_EVENT, Window,
};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::rust_connection::RustConnection;

use crate::figures::{Figures, median, percentile};
use crate::psnr::{Luma, decibels};

/// The middle of the latency patch.
const PATCH: (i16, i16) = (32, 32);
const POLL: Duration = Duration::from_micros(500);
const CLICK_PATIENCE: Duration = Duration::from_secs(2);
const START_PATIENCE: Duration = Duration::from_secs(60);
/// Six frames and a golden section of one at 60 Hz, so that clicks fall evenly over the frame period. Random
/// ones would need far more clicks for as steady a median.
const CLICK_PERIOD: Duration = Duration::from_micros(110_301);
const HOLD: Duration = Duration::from_millis(20);
/// X's codes for A and D.
const STRAFE_KEYS: [u8; 2] = [38, 40];
const STRAFE: Duration = Duration::from_millis(500);
const CLICKS_PER_STRAFE: usize = 8;
const COMPARISONS: usize = 16;
/// Longer than any stream on one machine takes, so the picture shown was drawn within it.
const LOOK_BACK: Duration = Duration::from_millis(200);
const GLANCE: Duration = Duration::from_millis(5);

pub struct Probe {
    connection: RustConnection,
    root: Window,
    size: Size,
}

impl Probe {
    pub fn open(display: &str) -> Result<Self> {
        let (connection, _) =
            x11rb::connect(Some(display)).with_context(|| format!("Cannot open the display {display}"))?;
        Self::over(connection)
    }

    pub(crate) fn over(connection: RustConnection) -> Result<Self> {
        let screen = connection.setup().roots.first().context("The display has no screen")?;
        ensure!(screen.root_depth == 24, "The display must be 24 bits deep.");
        let (root, size) =
            (screen.root, Size::new(screen.width_in_pixels.into(), screen.height_in_pixels.into()));
        Ok(Self { connection, root, size })
    }

    fn grab(&self, (x, y): (i16, i16), size: Size) -> Result<Vec<u8>> {
        let (width, height) = (size.width as u16, size.height as u16);
        Ok(self
            .connection
            .get_image(ImageFormat::Z_PIXMAP, self.root, x, y, width, height, !0)?
            .reply()?
            .data)
    }

    fn send(&self, event: u8, detail: u8, (x, y): (i16, i16)) -> Result<()> {
        self.connection.xtest_fake_input(event, detail, 0, self.root, x, y, 0)?;
        Ok(self.connection.flush()?)
    }

    fn centre(&self) -> (i16, i16) {
        ((self.size.width / 2) as i16, (self.size.height / 2) as i16)
    }

    /// Turns the player to the right.
    pub(crate) fn move_mouse(&self, counts: i16) -> Result<()> {
        const RELATIVE: u8 = 1;
        self.send(MOTION_NOTIFY_EVENT, RELATIVE, (counts, 0))
    }

    /// Whether the middle row shows anything. An empty display is black.
    pub(crate) fn has_picture(&self) -> Result<bool> {
        let row = self.grab((0, self.centre().1), Size::new(self.size.width, 1))?;
        Ok(row.chunks(4).any(|pixel| pixel[..3] != [0; 3]))
    }

    /// Sets the button, and times how long the patch takes to follow. `None` if it never does, or was there first.
    fn time_button(&self, down: bool) -> Result<Option<Duration>> {
        let follows = || anyhow::Ok((self.grab(PATCH, Size::new(1, 1))?[1] > 127) == down);
        let (was_there, start) = (follows()?, Instant::now());
        self.send(if down { BUTTON_PRESS_EVENT } else { BUTTON_RELEASE_EVENT }, 1, (0, 0))?;
        while !was_there && start.elapsed() < CLICK_PATIENCE {
            if follows()? {
                return Ok(Some(start.elapsed()));
            }
            sleep(POLL);
        }
        Ok(None)
    }

    fn click(&self) -> Result<Option<Duration>> {
        let time = self.time_button(true)?;
        sleep(HOLD);
        self.time_button(false)?;
        Ok(time)
    }

    /// Click-to-photon of a program that paints the latency patch, and the load that it makes.
    pub fn time_clicks(&self, clicks: usize, go_on: &dyn Fn() -> Result<()>) -> Result<Figures> {
        self.send(MOTION_NOTIFY_EVENT, 0, self.centre())?;
        // A program may take its first clicks to gain the focus or the pointer.
        let (start, mut answered) = (Instant::now(), 0);
        while answered < 10 {
            go_on()?;
            ensure!(start.elapsed() < START_PATIENCE, "The latency patch does not follow the left button.");
            answered = if self.click()?.is_some() { answered + 1 } else { 0 };
            sleep(CLICK_PERIOD);
        }

        // First, since a peer that sends the pointer's position with each click slowly turns the game to the floor.
        let cores = self.load(clicks.div_ceil(CLICKS_PER_STRAFE), go_on)?;
        let (start, mut times) = (Instant::now(), Vec::new());
        for _ in 0..clicks {
            go_on()?;
            let late = start.elapsed().as_micros() % CLICK_PERIOD.as_micros();
            sleep(CLICK_PERIOD - Duration::from_micros(late as u64));
            times.extend(self.click()?.map(millis));
        }
        let mut figures = Figures::default();
        figures.add("p50_ms", median(times.clone()));
        figures.add("p95_ms", percentile(times.clone(), 95));
        figures.add("missed", (clicks - times.len()) as f64);
        figures.add("cores", cores);
        Ok(figures)
    }

    /// The cores that the whole machine keeps busy while the player runs from side to side. Watching for clicks
    /// would add a load of its own, and most for the slowest program.
    fn load(&self, strafes: usize, go_on: &dyn Fn() -> Result<()>) -> Result<f64> {
        let (start, busy_before) = (Instant::now(), busy_seconds()?);
        for key in STRAFE_KEYS.into_iter().cycle().take(strafes) {
            go_on()?;
            self.send(KEY_PRESS_EVENT, key, (0, 0))?;
            sleep(STRAFE);
            self.send(KEY_RELEASE_EVENT, key, (0, 0))?;
        }
        Ok((busy_seconds()? - busy_before) / start.elapsed().as_secs_f64())
    }

    /// Of a picture of this size, all but a tenth at each side, where a client may draw things of its own.
    fn middle(&self, Size { width, height }: Size) -> Result<(Size, Vec<u8>)> {
        let size = Size::new(width * 8 / 10, height * 8 / 10);
        Ok((size, self.grab(((width / 10) as i16, (height / 10) as i16), size)?))
    }

    /// Runs the player on `source` from side to side, and compares the top left of this display with whichever
    /// recent picture there is most like it.
    pub fn compare_with(&self, source: &Self, go_on: &dyn Fn() -> Result<()>) -> Result<Figures> {
        let fits = self.size.width >= source.size.width && self.size.height >= source.size.height;
        ensure!(fits, "A display of {} cannot show all of one of {}.", self.size, source.size);
        let luma = |(size, data): &(Size, Vec<u8>)| {
            Luma::of(&Pixels { size: *size, stride: size.width as usize * 4, data })
        };
        // A streamer may draw the pointer in, and a grab of the source never holds it.
        source.send(MOTION_NOTIFY_EVENT, 0, (0, 0))?;
        let mut errors = Vec::new();
        for key in STRAFE_KEYS.into_iter().cycle().take(COMPARISONS) {
            go_on()?;
            source.send(KEY_PRESS_EVENT, key, (0, 0))?;
            sleep(STRAFE - LOOK_BACK);
            let (start, mut drawn) = (Instant::now(), Vec::new());
            while start.elapsed() < LOOK_BACK {
                drawn.push(source.middle(source.size)?);
                drawn.dedup();
                sleep(GLANCE);
            }
            let shown = self.middle(source.size)?;
            drawn.push(source.middle(source.size)?);
            source.send(KEY_RELEASE_EVENT, key, (0, 0))?;
            let shown = luma(&shown);
            errors.extend(
                drawn.iter().map(|drawn| shown.mean_squared_error(&luma(drawn))).min_by(f64::total_cmp),
            );
        }
        let mut figures = Figures::default();
        figures.add("median_psnr_db", decibels(&[median(errors)]));
        Ok(figures)
    }
}

/// Processor time that the whole machine has spent at work.
fn busy_seconds() -> Result<f64> {
    let stat = std::fs::read_to_string("/proc/stat").context("Cannot read the machine's load")?;
    let ticks: Vec<f64> =
        stat.split_whitespace().skip(1).take(7).map(str::parse).collect::<Result<_, _>>()?;
    // User, nice, system, idle, waiting, interrupts and soft interrupts, in hundredths of a second (proc_stat(5)).
    Ok((ticks.iter().sum::<f64>() - ticks[3] - ticks[4]) / 100.0)
}
