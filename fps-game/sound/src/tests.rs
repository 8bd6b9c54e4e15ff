use std::f32::consts::{FRAC_PI_2, TAU};
use std::time::Duration;

use farshot_protocol::picture::Aim;
use farshot_protocol::time::Time;
use farshot_world::pose::{Figure, Pose};
use farshot_world::scene::{Actor, Camera, HeldWeapon, Impact, Projectile, RampageHud, Scene, Shot, Wreck};
use glam::Vec3;

use crate::room::CEILING;
use crate::{Mixer, ear};

const PERIOD: Duration = Duration::from_millis(20);
/// Interleaved samples in that period.
const FRAME: usize = 2 * 960;

fn still() -> Scene {
    let mut scene = Scene::new(Camera::first_person(Vec3::ZERO, Aim::default(), FRAC_PI_2));
    scene.weapon = Some(HeldWeapon { since_fired: None, reloading: None, stride: 0.0, pace: 0.0 });
    scene
}

fn held(scene: &mut Scene) -> &mut HeldWeapon {
    scene.weapon.as_mut().unwrap()
}

fn shot(id: u32, origin: Vec3, age: Duration) -> Shot {
    Shot { id, own: false, origin, end: origin, impact: Impact::Nothing, age }
}

fn runner(stride: f32) -> Actor {
    Actor::new(Pose { figure: Figure::Player, feet: Vec3::X, aim: Aim::default(), stride, pace: 1.0 }, 1)
}

/// Mixes the numbered frames. `change` makes each scene from a still one.
fn mixed(frames: impl IntoIterator<Item = u32>, music: bool, change: impl Fn(&mut Scene, u32)) -> Vec<i16> {
    let mut mixer = Mixer::default();
    let mut samples = Vec::new();
    for frame in frames {
        let mut scene = still();
        change(&mut scene, frame);
        samples.extend(mixer.mix(scene, Time::ZERO + frame * PERIOD, PERIOD, music));
    }
    samples
}

/// Two seconds, in which `event` is given its age from the fifth frame on.
fn after(event: impl Fn(&mut Scene, Duration)) -> Vec<i16> {
    mixed(0..100, false, |scene, frame| {
        frame.checked_sub(5).into_iter().for_each(|age| event(scene, age * PERIOD))
    })
}

/// Of the left and the right, as fractions of full scale.
fn loudness(samples: &[i16]) -> [f32; 2] {
    [0, 1].map(|ear| {
        let squares = samples.iter().skip(ear).step_by(2).map(|&sample| f64::from(sample).powi(2));
        (squares.sum::<f64>() / (samples.len() / 2) as f64).sqrt() as f32 / 32_768.0
    })
}

#[test]
fn each_event_sounds_once_from_the_first_frame_that_shows_it() {
    let events: [fn(&mut Scene, Duration); 10] = [
        |scene, age| held(scene).since_fired = Some(age),
        |scene, age| scene.shots.push(shot(1, Vec3::Z, age)),
        |scene, age| scene.shots.push(Shot { own: true, impact: Impact::Body, ..shot(1, Vec3::Z, age) }),
        |scene, age| scene.hud.since_hit = Some(age),
        |scene, age| scene.hud.since_kill = Some(age),
        |scene, age| scene.hud.since_damaged = Some(age),
        |scene, age| scene.hud.rampage = Some(RampageHud { since_pickup: Some(age), ..Default::default() }),
        |scene, age| scene.projectiles.push(Projectile { id: 1, position: Vec3::X, velocity: Vec3::Z, age }),
        |scene, age| scene.wrecks.push(Wreck { actor: runner(0.0), age }),
        |scene, _| held(scene).reloading = Some(0.1),
    ];
    for (index, event) in events.into_iter().enumerate() {
        let samples = after(event);
        assert_eq!(
            samples.iter().position(|&sample| sample != 0).unwrap() / 2,
            5 * FRAME / 2,
            "event {index}"
        );
        assert_eq!(loudness(&samples[90 * FRAME..]), [0.0; 2], "event {index}");
        let [first, second] = [Duration::ZERO, PERIOD].map(|age| {
            let mut scene = still();
            event(&mut scene, age);
            scene
        });
        assert!(ear::cues(&first, &second, PERIOD).is_empty(), "event {index}");
    }
}

#[test]
fn every_round_of_a_burst_is_heard_at_any_frame_rate() {
    for fps in [20, 60, 240] {
        let scene = |frame: u64| {
            let mut scene = still();
            held(&mut scene).since_fired = Some(Duration::from_micros(frame * 1_000_000 / fps % 71_428));
            scene
        };
        let period = Duration::from_secs(1) / fps as u32;
        let rounds: usize = (0..fps).map(|at| ear::cues(&scene(at), &scene(at + 1), period).len()).sum();
        assert_eq!(rounds, 14, "{fps} fps");
    }
}

#[test]
fn a_runner_takes_two_steps_a_cycle() {
    let scene = |frame: u8| Scene { actors: vec![runner(f32::from(frame % 20) / 20.0 * TAU)], ..still() };
    assert_eq!((0..60).map(|at| ear::cues(&scene(at), &scene(at + 1), PERIOD).len()).sum::<usize>(), 6);
}

#[test]
fn a_shot_is_heard_on_its_side_and_quieter_from_afar() {
    let heard = |origin: Vec3, yaw: f32| {
        loudness(&after(|scene, age| {
            scene.camera.aim.yaw = yaw;
            scene.shots.push(shot(1, origin, age));
        }))
    };
    let ([left, right], [far_left, _]) = (heard(-5.0 * Vec3::X, 0.0), heard(-30.0 * Vec3::X, 0.0));
    assert!(left > 2.0 * right && left > 2.0 * far_left);
    let [left, right] = heard(5.0 * Vec3::NEG_Z, FRAC_PI_2);
    assert!(right > 2.0 * left);
}

#[test]
fn what_happened_long_ago_is_not_heard() {
    let old = Duration::from_secs(1);
    let samples = after(|scene, age| {
        scene.shots.push(shot(1, Vec3::X, old + age));
        held(scene).since_fired = Some(old + age);
    });
    assert_eq!(loudness(&samples), [0.0; 2]);
}

#[test]
fn a_crowd_firing_at_once_does_not_clip() {
    let samples = mixed(0..100, true, |scene, frame| {
        scene.shots.extend((0..64).map(|id| shot(64 * frame + id, Vec3::X, Duration::ZERO)));
    });
    let peak = f32::from(samples.iter().map(|sample| sample.unsigned_abs()).max().unwrap()) / 32_768.0;
    assert!((0.99 * CEILING..=CEILING).contains(&peak));
}

#[test]
fn missed_frames_leave_no_gap_in_the_music() {
    let whole = mixed(0..100, true, |_, _| {});
    let patchy = mixed((0..100).filter(|frame| frame % 3 == 0), true, |_, _| {});
    assert_eq!(whole.len(), patchy.len());
    assert!(whole.iter().zip(&patchy).all(|(a, b)| a.abs_diff(*b) < 16));
}

#[test]
fn music_stays_well_under_a_shot_and_never_pauses() {
    let shot = loudness(&after(|scene, age| held(scene).since_fired = Some(age))[5 * FRAME..8 * FRAME])[0];
    for second in mixed(0..3000, true, |_, _| {}).chunks(50 * FRAME) {
        assert!((0.005..shot / 3.0).contains(&loudness(second)[0]), "{:?} against {shot}", loudness(second));
    }
}

#[test]
fn music_that_is_turned_off_stops_within_a_second() {
    let mut mixer = Mixer::default();
    let mut frame = |at: u32| loudness(mixer.mix(still(), Time::ZERO + at * PERIOD, PERIOD, at < 20))[0];
    let levels: Vec<f32> = (0..70).map(&mut frame).collect();
    assert!(levels[19] > 0.005 && levels[69] == 0.0);
}
