//! Long play.

use std::collections::BTreeMap;

use farshot_protocol::time::Time;
use farshot_world::map::PlacedRoom;
use farshot_world::stage::is_within;
use glam::Vec3;

use super::{FAR, PERSPECTIVES, Solo, summary};
use crate::bots::Sight;

/// Panics if the player leaves the level, stands still, or stays in one room.
#[derive(Default)]
struct Watch {
    last_eye: Option<Vec3>,
    anchor: Option<(Vec3, Time)>,
    furthest: Option<(u32, Time)>,
}

impl Watch {
    fn see(&mut self, sight: &Sight, case: &str) {
        let (scene, now) = (sight.scene, sight.feel.now);
        let eye = scene.own.map_or(scene.camera.eye, |own| own.pose.feet + Vec3::Y * 1.65);
        let room = scene.rooms.iter().rfind(|room| is_within(room, eye, 0.0));
        let room = room.unwrap_or_else(|| panic!("{case}: {eye} is in no room"));
        assert!((1.6..2.0).contains(&eye.y), "{case}: off the floor at {eye}");
        assert!(
            self.last_eye.replace(eye).is_none_or(|last| last.distance(eye) < 2.0),
            "{case}: moved to {eye}"
        );
        let camera = scene.camera.eye;
        let mut blocks = scene.rooms.iter().flat_map(PlacedRoom::blocks);
        assert!(
            blocks.all(|block| camera.distance(camera.clamp(block.min, block.max)) > 0.15),
            "{case}: {camera}"
        );

        self.anchor.take_if(|(anchor, _)| anchor.distance(eye) > 1.0);
        assert!(now.since(self.anchor.get_or_insert((eye, now)).1).as_secs() < 8, "{case}: stuck at {eye}");
        self.furthest.take_if(|(furthest, _)| room.id > *furthest);
        assert!(
            now.since(self.furthest.get_or_insert((room.id, now)).1).as_secs() < 45,
            "{case}: lost at {eye}"
        );
    }
}

#[test]
fn thirty_minutes_leave_every_collection_as_small_as_it_was() {
    let mut solo = Solo::new(&format!("mode=rampage; roundTime=31min; {FAR}"), true);
    let mut watch = Watch::default();
    let mut peaks = [BTreeMap::new(), BTreeMap::new()];
    for second in 0..1800 {
        solo.play(1.0, |sight| watch.see(sight, "thirty minutes"));
        let seat = &mut solo.simulation.seats[0];
        seat.thin_client().unwrap().take_records();
        for (name, size) in seat.game.footprint().into_iter().chain(solo.simulation.server.footprint()) {
            let peak = peaks[usize::from(second >= 600)].entry(name).or_insert(0);
            *peak = size.max(*peak);
        }
    }
    let rooms = watch.furthest.unwrap().0;
    println!("{rooms} rooms; the most items in the first 10 and the last 20 minutes: {peaks:?}");
    println!("{:.1} kbit/s of snapshots", solo.simulation.seats[0].snapshot_bytes as f32 * 8e-3 / 1800.0);
    assert!(rooms > 100, "{rooms}");
    // One item left behind by each room would add a hundred.
    for (name, early) in &peaks[0] {
        assert!(peaks[1][name] <= early + 10, "{name}: {peaks:?}");
    }
    solo.simulation.server.finish();
    assert_eq!(summary(&solo.simulation.server.take_events()).players[0].refused, BTreeMap::new());
}

/// `FARSHOT_SEEDS=300` tries more.
#[test]
fn a_bot_never_gets_stuck_or_leaves_the_level() {
    for seed in 0..std::env::var("FARSHOT_SEEDS").map_or(6, |count| count.parse().unwrap()) {
        let case = format!("mode=rampage; seed={seed}; perspective={}; {FAR}", PERSPECTIVES[seed % 3]);
        let mut watch = Watch::default();
        Solo::new(&case, seed % 2 == 1).play(120.0, |sight| watch.see(sight, &case));
        assert!(watch.furthest.unwrap().0 >= 6, "{case}");
    }
}

#[test]
fn a_player_who_is_left_behind_rejoins_the_leader() {
    let Solo { mut simulation, mut bot } = Solo::new("mode=rampage", false);
    simulation.join("idler", false).unwrap();
    let mut room = 0;
    simulation.run(crate::tests::seconds(90.0), |seat, sight| {
        let scene = sight.scene;
        let within = scene.rooms.iter().find(|room| is_within(room, scene.camera.eye, 0.0));
        room = within.filter(|_| seat == 1).map_or(room, |room| room.id);
        assert!(scene.camera.eye.y > 1.6);
        if seat == 0 { bot.see(sight) } else { Vec::new() }
    });
    assert!(room > 3, "{room}");
}
