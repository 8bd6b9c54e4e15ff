//! Writes every effect and then a minute of music to standard output, as 16-bit stereo at 48 kHz.

use std::io::Write;
use std::time::{Duration, Instant};

use farshot_protocol::picture::Aim;
use farshot_protocol::time::Time;
use farshot_sound::Mixer;
use farshot_world::pose::{Figure, Pose};
use farshot_world::scene::{Actor, Camera, HeldWeapon, Impact, Projectile, RampageHud, Scene, Shot, Wreck};
use glam::Vec3;

const FPS: u32 = 60;
const EFFECTS: u32 = 12;
const SECONDS_EACH: u32 = 2;
const NEARBY: Vec3 = Vec3::new(4.0, 0.0, -4.0);

fn scene(effect: u32, age: Duration) -> Scene {
    let mut scene = Scene::new(Camera::first_person(Vec3::ZERO, Aim::default(), 1.5));
    let mut held = HeldWeapon { since_fired: None, reloading: None, stride: 0.0, pace: 0.0 };
    let seconds = age.as_secs_f32();
    let pose =
        Pose { figure: Figure::Player, feet: NEARBY, aim: Aim::default(), stride: 12.0 * seconds, pace: 1.0 };
    let impact = Impact::Wall { normal: Vec3::X };
    match effect {
        1 => {
            held.since_fired =
                Some(Duration::from_secs_f32(if seconds < 1.0 { seconds % 0.071 } else { 1.0 }))
        }
        2 => held.reloading = Some(seconds / 1.5),
        3 => scene.shots.push(Shot { id: 1, own: false, origin: NEARBY, end: -NEARBY, impact, age }),
        4 => scene.hud.since_hit = Some(age),
        5 => scene.hud.since_kill = Some(age),
        6 => scene.hud.since_damaged = Some(age),
        7 => scene.actors.push(Actor::new(pose, 1)),
        8 => scene.wrecks.push(Wreck { actor: Actor::new(pose, 1), age }),
        9 => (held.since_fired, scene.hud.rampage) = (Some(age), Some(RampageHud::default())),
        10 => scene.projectiles.push(Projectile { id: 1, position: NEARBY, velocity: Vec3::X, age }),
        11 => scene.hud.rampage = Some(RampageHud { since_pickup: Some(age), ..RampageHud::default() }),
        _ => {}
    }
    Scene { weapon: Some(held), ..scene }
}

fn main() -> std::io::Result<()> {
    let (period, seconds) = (Duration::from_secs(1) / FPS, EFFECTS * SECONDS_EACH + 60);
    let (start, mut mixer, mut bytes) = (Instant::now(), Mixer::default(), Vec::new());
    for frame in 0..seconds * FPS {
        let (effect, age) = (frame / (SECONDS_EACH * FPS), frame % (SECONDS_EACH * FPS) * period);
        let samples = mixer.mix(scene(effect, age), Time::ZERO + frame * period, period, effect >= EFFECTS);
        bytes.extend(samples.iter().flat_map(|sample| sample.to_le_bytes()));
    }
    eprintln!("Mixing took {:.2}% of a core.", 100.0 * start.elapsed().as_secs_f64() / f64::from(seconds));
    std::io::stdout().write_all(&bytes)
}
