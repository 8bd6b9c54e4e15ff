//! Measures the relay from outside, beside Debian's `wirefilter` (package vde-wirefilter).
//!
//! Run it on an idle Linux machine: `cargo run --release -p farshot-netem --example bench`.
//!
//! One thread sends stamped packets at a steady rate and another receives them. The relay gets them over
//! loopback UDP. `wirefilter` gets them over pipes, which cost less than UDP and
//! slow the sender down where UDP would drop.

use std::{
    fs,
    io::{self, BufReader, ErrorKind, Read, Write},
    net::UdpSocket,
    path::PathBuf,
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use farshot_netem::{LinkPair, Relay};

const PACKET_BYTES: usize = 1200;
const DELAY_MS: u64 = 10;
const GIGABIT_PACKETS_PER_SECOND: f64 = 1e9 / 8.0 / PACKET_BYTES as f64;
const RUN: Duration = Duration::from_secs(4);
const IDLE: Duration = Duration::from_secs(2);
/// Follows the last packet.
const END: [u8; PACKET_BYTES] = [0xff; PACKET_BYTES];
/// Long enough for anything in flight to arrive, should UDP lose the end marker.
const DRAINED: Duration = Duration::from_millis(300);

type SendPacket = Box<dyn FnMut(&[u8]) -> io::Result<()> + Send>;
type ReceivePacket = Box<dyn FnMut(&mut [u8]) -> io::Result<()>>;

/// Something to send packets through.
struct Path {
    send: SendPacket,
    receive: ReceivePacket,
    middle: Middle,
    delay_ms: u64,
}

enum Middle {
    Nothing,
    Relay(Relay),
    Wirefilter(Child),
}

impl Drop for Middle {
    fn drop(&mut self) {
        if let Middle::Wirefilter(child) = self {
            _ = child.kill();
            _ = child.wait();
        }
    }
}

impl Middle {
    /// The processor time of the relay's thread or the `wirefilter` process, system calls included.
    fn processor_time(&self) -> Result<Duration> {
        let task: PathBuf = match self {
            Middle::Nothing => return Ok(Duration::ZERO),
            Middle::Wirefilter(child) => format!("/proc/{}", child.id()).into(),
            Middle::Relay(_) => fs::read_dir("/proc/self/task")?
                .filter_map(|task| Some(task.ok()?.path()))
                .find(|task| fs::read_to_string(task.join("comm")).is_ok_and(|name| name.trim() == "netem"))
                .context("the relay's thread is missing")?,
        };
        let counters = fs::read_to_string(task.join("schedstat"))?;
        Ok(Duration::from_nanos(counters.split(' ').next().unwrap_or_default().parse()?))
    }
}

/// Loopback UDP, through a relay if it has a delay to apply.
fn udp(relay_delay_ms: Option<u64>) -> Result<Path> {
    let (sender, receiver) = (UdpSocket::bind("127.0.0.1:0")?, UdpSocket::bind("127.0.0.1:0")?);
    socket2::SockRef::from(&receiver).set_recv_buffer_size(8 << 20)?;
    receiver.set_read_timeout(Some(DRAINED))?;
    let (mut middle, mut to) = (Middle::Nothing, receiver.local_addr()?);
    if let Some(delay_ms) = relay_delay_ms {
        // At 1 Gbit/s, 10 ms is more packets than the default limit.
        let link = format!("delay {delay_ms}ms limit 100000").parse()?;
        let relay = Relay::start("127.0.0.1:0".parse()?, to, LinkPair::both(&link), 1)?;
        to = relay.local_addr();
        middle = Middle::Relay(relay);
    }
    sender.connect(to)?;
    Ok(Path {
        send: Box::new(move |packet| sender.send(packet).map(drop)),
        receive: Box::new(move |packet| receiver.recv(packet).map(drop)),
        middle,
        delay_ms: relay_delay_ms.unwrap_or(0),
    })
}

/// On a pipe, VDE puts two bytes of length before each packet.
fn wirefilter(delay_ms: u64) -> Result<Path> {
    let ((input, mut sender), (receiver, output)) = (io::pipe()?, io::pipe()?);
    let child = Command::new("wirefilter")
        .args(["-d", &delay_ms.to_string()])
        .stdin(input)
        .stdout(output)
        .stderr(Stdio::null())
        .spawn()
        .context("cannot run wirefilter; install vde-wirefilter")?;
    let mut receiver = BufReader::new(receiver);
    Ok(Path {
        send: Box::new(move |packet| {
            sender.write_all(&[&(packet.len() as u16).to_be_bytes(), packet].concat())
        }),
        receive: Box::new(move |packet| {
            receiver.read_exact(&mut [0; 2]).and_then(|()| receiver.read_exact(packet))
        }),
        middle: Middle::Wirefilter(child),
        delay_ms,
    })
}

/// Sends on a fixed schedule, catching up after each sleep, and returns the number sent.
fn send_steadily(send: &mut SendPacket, start: Instant, per_second: f64) -> io::Result<usize> {
    let mut packet = [0; PACKET_BYTES];
    let mut sent = 0;
    while start.elapsed() < RUN {
        thread::sleep(Duration::from_secs_f64(sent as f64 / per_second).saturating_sub(start.elapsed()));
        packet[..8].copy_from_slice(&start.elapsed().as_secs_f64().to_le_bytes());
        send(&packet)?;
        sent += 1;
    }
    send(&END)?;
    Ok(sent)
}

/// One row of the table.
fn measure(mut path: Path, per_second: f64) -> Result<String> {
    thread::sleep(DRAINED);
    let before = path.middle.processor_time()?;
    let start = Instant::now();
    let mut errors_ms = Vec::with_capacity((per_second * RUN.as_secs_f64()) as usize + 1);
    let mut busy = RUN;
    let sent = thread::scope(|scope| -> Result<usize> {
        let sender = scope.spawn(|| send_steadily(&mut path.send, start, per_second));
        let mut packet = [0; PACKET_BYTES];
        loop {
            match (path.receive)(&mut packet) {
                Ok(()) if packet == END => break,
                Ok(()) => {}
                Err(error) if error.kind() == ErrorKind::WouldBlock && sender.is_finished() => break,
                Err(error) if error.kind() == ErrorKind::WouldBlock => continue,
                Err(error) => return Err(error.into()),
            }
            let now = start.elapsed();
            let delay_ms = (now.as_secs_f64() - f64::from_le_bytes(packet[..8].try_into()?)) * 1e3;
            errors_ms.push((delay_ms - path.delay_ms as f64).abs());
            busy = now.saturating_sub(Duration::from_millis(path.delay_ms));
        }
        Ok(sender.join().expect("the sender does not panic")?)
    })?;
    let share = (path.middle.processor_time()? - before).div_duration_f64(busy);
    errors_ms.sort_by(f64::total_cmp);
    let percentile =
        |share: f64| errors_ms.get((errors_ms.len() as f64 * share) as usize).context("nothing arrived");
    let own_drops = match &path.middle {
        Middle::Relay(relay) => relay.report().up.own_drops.total().to_string(),
        _ => "-".into(),
    };
    Ok(format!(
        "{:.3} | {:.3} | {:.0} | {:.1}% | {} | {own_drops}",
        percentile(0.5)?,
        percentile(0.99)?,
        (errors_ms.len() * PACKET_BYTES * 8) as f64 / 1e6 / busy.as_secs_f64(),
        share * 100.0,
        sent - errors_ms.len(),
    ))
}

/// Processor time used in silence, after a packet has passed.
fn idle(mut path: Path) -> Result<String> {
    (path.send)(&[0; PACKET_BYTES])?;
    (path.receive)(&mut [0; PACKET_BYTES])?;
    thread::sleep(DRAINED);
    let before = path.middle.processor_time()?;
    thread::sleep(IDLE);
    Ok(format!("{:?} of processor time in {IDLE:?}", path.middle.processor_time()? - before))
}

fn print_row(name: &str, row: Result<String>) {
    println!("| {name} | {} |", row.unwrap_or_else(|error| format!("not measured: {error:#}")));
}

fn main() {
    for (load, per_second) in [("5,000 packets/s", 5000.0), ("1 Gbit/s", GIGABIT_PACKETS_PER_SECOND)] {
        println!("| {load} | Median error (ms) | p99 (ms) | Mbit/s | One core | Lost | Own drops |");
        println!("|---|---|---|---|---|---|---|");
        let row =
            |name: &str, path: Result<Path>| print_row(name, path.and_then(|path| measure(path, per_second)));
        row("No relay", udp(None));
        row("Farshot, unimpaired", udp(Some(0)));
        row(&format!("Farshot, {DELAY_MS} ms"), udp(Some(DELAY_MS)));
        row(&format!("wirefilter, {DELAY_MS} ms"), wirefilter(DELAY_MS));
        println!();
    }
    println!("| Idle | Cost |\n|---|---|");
    print_row("Farshot", udp(Some(DELAY_MS)).and_then(idle));
    print_row("wirefilter", wirefilter(DELAY_MS).and_then(idle));
}
