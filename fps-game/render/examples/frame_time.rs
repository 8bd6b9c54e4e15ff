//! Times the renderer while the camera turns in the arena:
//! `cargo run --release -p farshot-render --example frame_time [WIDTHxHEIGHT]`.

use std::time::{Duration, Instant};

use farshot_protocol::picture::{Aim, Size};
use farshot_render::{Framing, Renderer};
use farshot_world::map::Map;
use farshot_world::pose::{EYE_HEIGHT, Figure, Pose};
use farshot_world::scene::{Actor, Camera, HeldWeapon, Hud, Scene};
use glam::vec3;

const FRAMES: usize = 300;

fn main() -> anyhow::Result<()> {
    let visible = std::env::args()
        .nth(1)
        .map_or(Ok(Size::new(640, 360)), |text| text.parse())
        .map_err(anyhow::Error::msg)?;
    let started = Instant::now();
    let mut renderer = Renderer::new(&Map::arena())?;
    println!("{}: ready in {:.0?}", renderer.adapter().name, started.elapsed());
    for warp_margin in [None, Some(visible.width / 80 * 2)] {
        let framing = Framing { visible, warp_margin };
        let mut times = Vec::new();
        for frame in 0..FRAMES {
            let scene = scene(frame as f32 / FRAMES as f32 * std::f32::consts::TAU);
            let started = Instant::now();
            renderer.render(&scene, framing)?;
            times.push(started.elapsed());
        }
        times.sort();
        let (median, worst) = (times[FRAMES / 2], times[FRAMES * 99 / 100]);
        println!("{} picture: median {median:.2?}, 99th percentile {worst:.2?}", framing.picture_size()?);
    }
    Ok(())
}

fn scene(yaw: f32) -> Scene {
    let aim = Aim { yaw, pitch: 0.0 };
    let pose = Pose { figure: Figure::Player, feet: vec3(-1.0, 0.0, -9.0), aim, stride: yaw, pace: 1.0 };
    Scene {
        actors: vec![Actor::new(pose, 1)],
        weapon: Some(HeldWeapon { since_fired: None, reloading: None, stride: yaw, pace: 1.0 }),
        hud: Hud {
            health: 100,
            ammunition: Some((25, 25)),
            time_left: Some(Duration::ZERO),
            ..Hud::default()
        },
        latency_patch: Some(false),
        ..Scene::new(Camera::first_person(vec3(0.0, EYE_HEIGHT, -3.0), aim, 90_f32.to_radians()))
    }
}
