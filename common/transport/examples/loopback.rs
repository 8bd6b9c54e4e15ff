//! Times the stream on loopback: joining, `send_frame`, and a frame from that call to the client's callback.

use std::error::Error;
use std::sync::mpsc::channel;
use std::time::Duration;

use farshot_protocol::clock;
use farshot_protocol::time::{FrameId, millis};
use farshot_transport::stream::{ClientEvent, StreamClient, StreamHost, StreamSettings, VideoFrame};
use farshot_transport::{Identity, JoinLink, Role, Secret};

const FRAMES: u64 = 300;

fn main() -> Result<(), Box<dyn Error>> {
    for bitrate in [3_000_000, 20_000_000] {
        let settings = StreamSettings { bitrate, ..StreamSettings::default() };
        let (identity, secret) = (Identity::generate(), Secret::random());
        let host = StreamHost::bind("127.0.0.1:0".parse()?, &identity, secret, settings, |_| {})?;
        let link = JoinLink {
            role: Role::Stream,
            address: host.local_addr(),
            secret,
            fingerprint: identity.fingerprint(),
        };
        let (deliver, delivered) = channel();
        let dialled = clock::now();
        let _client = StreamClient::connect(&link, move |event| {
            if matches!(event, ClientEvent::Frame(_)) {
                deliver.send(clock::now()).ok();
            }
        })?;
        println!("{} Mbit/s: joined in {:.1} ms", bitrate / 1_000_000, millis(clock::now().since(dialled)));

        let (sender, mut calls, mut trips) = (host.sender(), Vec::new(), Vec::new());
        for number in 1..=FRAMES {
            std::thread::sleep(Duration::from_secs(1) / settings.fps);
            let mut data = vec![0, 0, 0, 1, 0x41];
            data.resize((sender.budget().encoder_bitrate / 8 / settings.fps) as usize, 0x55);
            let (info, captured) = (vec![1; 200].into(), clock::now());
            sender.send_frame(VideoFrame {
                id: FrameId(number),
                captured,
                key: number == 1,
                data: data.into(),
                info,
            })?;
            calls.push(clock::now().since(captured));
            trips.push(delivered.recv_timeout(Duration::from_secs(5))?.since(captured));
        }
        for (name, mut times) in [("send_frame", calls), ("to the callback", trips)] {
            times.sort();
            let [median, p99] = [50, 99].map(|rank| millis(times[times.len() * rank / 100]));
            println!("  {name}: median {median:.3} ms, p99 {p99:.3} ms");
        }
    }
    Ok(())
}
