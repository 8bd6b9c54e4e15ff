//! What the roles say to each other, and what a browser says to the cloud host.

/// The streamer keeps this to itself.
#[path = "../../../streamer/src/page.rs"]
#[expect(dead_code, reason = "what the host writes is not input")]
mod page;

use std::num::NonZeroU16;
use std::time::Duration;

use farshot_protocol::channel::{Channel, Sender};
use farshot_protocol::frame::{FrameInfo, FrameStamp};
use farshot_protocol::input::{Button, ClientId, InputState, Look};
use farshot_protocol::keys::{BUTTON_LEFT, Keys};
use farshot_protocol::level::{LevelState, RoomState, Thing};
use farshot_protocol::messages::{
    Beacon, DirectMessage, GameMessage, Hello, HostMessage, HostNote, InputMessage, Reply, Request, Scenario,
    ServerMessage, ServerNote, Shots, Welcome,
};
use farshot_protocol::picture::{Layout, Size};
use farshot_protocol::sequence::{Ack, Batch, Inbox, Outbox};
use farshot_protocol::snapshot::{ActorState, Delta, OwnState, Slot, Snapshot};
use farshot_protocol::time::{Tick, TickRate, Time};
use farshot_protocol::trigger::TriggerSample;
use farshot_protocol::variables::{Assignments, Settings};
use farshot_protocol::wire;
use farshot_world::timeline::Timeline;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::script;

const RATE: TickRate = TickRate(NonZeroU16::new(60).unwrap());

fn batch<T: Clone>(items: impl IntoIterator<Item = T>) -> Batch<T> {
    let mut outbox = Outbox::default();
    items.into_iter().for_each(|item| outbox.push(Time::ZERO, item));
    outbox.batch(Time::ZERO)
}

fn assignments() -> Assignments {
    Assignments::of([("fps", "30"), ("tcCs", &"delay 5ms ".repeat(49)), ("csGs", &"lte ".repeat(120))])
        .unwrap()
}

fn stamp() -> FrameStamp {
    let look = Look { radians_per_count: 0.001, inverted: false, pitch_limit: 1.5 };
    let (ticket, click_wait, cue) = Default::default();
    FrameStamp { ticket, look, late_warp: true, input: InputState::new(ClientId(1)), click_wait, cue }
}

fn world(tick: u64) -> Snapshot {
    let actor = |slot| ActorState { slot: Slot(slot), health: 100 - tick as u8, ..ActorState::default() };
    let level = LevelState {
        rooms: [(tick as u32, RoomState { open: 1, ..RoomState::default() })].into(),
        things: [(3, Thing { born: Tick(tick), ..Thing::default() })].into(),
        ..LevelState::default()
    };
    Snapshot { tick: Tick(tick), actors: vec![actor(0), actor(5)], level: Some(level), ..Snapshot::default() }
}

fn input_message(presses: u16) -> InputMessage {
    let mut state = InputState::new(ClientId(1));
    for code in 1..=presses {
        state.keys.set(code, true);
        state.keys.set(code / 2, false);
        state.set(Button::Fire, code % 2 == 1);
    }
    InputMessage { state, samples: batch([TriggerSample::default(); 2]) }
}

pub fn value_seeds() -> Vec<Vec<u8>> {
    let (zero, captured) = (Duration::ZERO, Time::ZERO);
    let layout = Layout { visible: Size::new(640, 360), margin: 16, focal: 320.0, sprites: Vec::new() };
    let (scenario, assignments) = (Scenario::Edited(b"[[rooms]]".into()), assignments());
    let (commands, relays) = (batch([Default::default()]), batch([]));
    vec![
        wire::encode(&Hello::from("Ada")),
        wire::encode(&Welcome {
            slot: Slot(1),
            key: [7; 32],
            rate: RATE,
            scenario,
            assignments,
            direct_link: None,
        }),
        wire::encode(&Request::Set { name: "fps".into(), value: "30".into() }),
        wire::encode(&FrameInfo {
            stamp: stamp(),
            layout,
            captured,
            sent_before: 1,
            render: zero,
            encode: zero,
        }),
        wire::encode(&input_message(3)),
        wire::encode(&Beacon { copies_ack: Ack(1), time: Tick(9).into(), rate: RATE }),
        wire::encode(&GameMessage {
            snapshot_ack: None,
            commands,
            relays,
            client_clock: captured,
            seated: true,
            cloud_rtt: zero,
        }),
    ]
}

/// Whatever the bytes read as is written as bytes that read the same.
pub fn value(input: &[u8]) -> bool {
    fn reads_as<T: Serialize + DeserializeOwned>(input: &[u8]) -> bool {
        let Ok(written) = wire::decode::<T>(input).map(|value| wire::encode(&value)) else { return false };
        assert_eq!(wire::encode(&wire::decode::<T>(&written).unwrap()), written);
        true
    }
    let kinds = [
        reads_as::<Hello>,
        reads_as::<Welcome>,
        reads_as::<Request>,
        reads_as::<Reply>,
        reads_as::<FrameInfo>,
        reads_as::<InputMessage>,
        reads_as::<HostMessage>,
        reads_as::<DirectMessage>,
        reads_as::<Beacon>,
        reads_as::<GameMessage>,
        reads_as::<ServerMessage>,
        |input: &[u8]| wire::decode::<Shots>(input).is_ok_and(|shots| shots.read().is_ok()),
    ];
    kinds.map(|reads| reads(input)).contains(&true)
}

pub fn channel_seeds() -> Vec<Vec<u8>> {
    fn sent<S: Sender>(note: &S::Note, message: &S::Message) -> Vec<u8> {
        let mut channel = Channel::<S, S>::default();
        channel.publish(note);
        let mut datagrams = channel.send(Time::ZERO, message);
        // Having heard something, it echoes a time.
        datagrams.iter().for_each(|datagram| _ = channel.receive(Time::ZERO, datagram));
        datagrams.extend(channel.send(Time::from_micros(5000), message));
        script::write(datagrams)
    }
    let note = HostNote { assignments: assignments(), fps: 60, direct_link: None };
    let delta = world(1).delta(&OwnState::default(), None);
    vec![
        sent::<HostMessage>(&note, &HostMessage { samples_ack: Ack(1), server_rtt: Some(Duration::ZERO) }),
        sent::<ServerMessage>(
            &ServerNote::default(),
            &ServerMessage { delta, shots: Shots::share(&[])(Slot(0)) },
        ),
    ]
}

/// No message is dated after its arrival, and no note leaves a variable with a value that it cannot have.
pub fn channel(input: &[u8]) -> bool {
    fn hears<S: Sender>(input: &[u8], assignments: fn(S::Note) -> Assignments) -> bool {
        let (mut channel, mut settings) = (Channel::<Beacon, S>::default(), Settings::default());
        for (now, datagram) in script::read(input) {
            let Some(received) = channel.receive(now, datagram) else { continue };
            assert!(received.sent_here <= now && channel.one_way() <= Duration::from_secs(5));
            received.note.into_iter().for_each(|note| settings.receive(assignments(note)));
            assert!((10..=240).contains(&settings.variables().fps));
            assert_eq!(
                channel.send(now, &Beacon { copies_ack: Ack(0), time: Tick(0).into(), rate: RATE }).len(),
                1
            );
        }
        channel.last_heard().is_some()
    }
    hears::<HostMessage>(input, |note| note.assignments)
        | hears::<ServerMessage>(input, |note| note.assignments)
}

pub fn snapshot_seeds() -> Vec<Vec<u8>> {
    let own = OwnState { commands_ack: Ack(7), ..OwnState::default() };
    let deltas = [world(1).delta(&own, None), world(3).delta(&own, Some((&world(1), &own)))];
    vec![script::write(deltas.iter().map(wire::encode))]
}

/// A snapshot that was read can be sent again unchanged, and gives finite poses.
pub fn snapshot(input: &[u8]) -> bool {
    let mut timeline = Timeline::new(8);
    for delta in script::read(input).flat_map(|(_, bytes)| wire::decode::<Delta>(bytes)) {
        let base = delta.base().and_then(|tick| timeline.get(tick)).map(|(snapshot, own)| (snapshot, own));
        let Ok((snapshot, own)) = delta.apply(base) else { continue };
        let again = snapshot.delta(&own, base);
        assert_eq!(again.apply(again.base().and(base)), Ok((snapshot.clone(), own)));
        timeline.insert(snapshot, own);
        let view = timeline.view(RATE.rewind(delta.tick.into(), Duration::from_millis(10))).unwrap();
        assert!(timeline.targets(view).all(|target| target.pose.feet.is_finite()));
    }
    timeline.newest().is_some()
}

pub fn input_seeds() -> Vec<Vec<u8>> {
    vec![script::write([1, 2, 9, 30].map(|presses| wire::encode(&input_message(presses))))]
}

/// No key is pressed twice or let go unpressed, none stays down, and an acknowledgement never goes back.
pub fn input(input: &[u8]) -> bool {
    let (mut keys, mut inbox, mut accepted) = (Keys::default(), Inbox::default(), false);
    for message in script::read(input).flat_map(|(_, bytes)| wire::decode::<InputMessage>(bytes)) {
        for (code, down) in message.state.keys.changes_since(&keys) {
            assert!(keys.set(code, down));
        }
        assert!(keys.held().all(|code| message.state.keys.is_held(code)));
        let before = inbox.ack().0;
        inbox.accept(message.samples);
        assert!(inbox.ack().0 >= before);
        accepted = true;
    }
    accepted
}

pub fn page_seeds() -> Vec<Vec<u8>> {
    let message = |first: i64, down: bool| {
        let moment = serde_json::json!([20_000 * first, 7, -3, [0, 900]]);
        let held = Vec::from_iter(down.then_some(BUTTON_LEFT));
        let edges = [(BUTTON_LEFT, down, &moment), (17, down, &moment)];
        serde_json::json!({ "now": moment, "echo": 20, "first": first, "edges": edges, "held": held, "wheel": 1 })
    };
    vec![script::write([message(0, true), message(2, true), message(4, false)].map(|json| json.to_string()))]
}

/// Trigger samples are numbered once each, and carry only a ticket that the page was sent.
pub fn page(input: &[u8]) -> bool {
    let (mut page, mut samples) = (page::Page::new(ClientId(1)), Vec::new());
    page.remember(Time::ZERO, stamp());
    for read in script::read(input).filter_map(|(now, bytes)| page.receive(now, bytes).ok()?) {
        samples.extend(read.samples);
    }
    assert!((1..).zip(&samples).all(|(id, sample)| sample.id.0 == id && sample.ticket == stamp().ticket));
    !samples.is_empty()
}
