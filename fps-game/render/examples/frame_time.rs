//! Times the renderer while the player turns, in the arena and in a busy scene of rampage:
//! `cargo run --release -p farshot-render --example frame_time [WIDTHxHEIGHT [NAME]]`.
//! With NAME, only the rows whose names contain it are timed.

mod scenes;

use std::time::Instant;

use farshot_protocol::picture::Size;
use farshot_protocol::variables::{Perspective, TextureQuality};
use farshot_render::{Framing, Renderer};
use farshot_world::map::{Map, Rooms};
use farshot_world::scene::Scene;

const FRAMES: usize = 300;

fn main() -> anyhow::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let visible =
        arguments.next().map_or(Ok(Size::new(640, 360)), |text| text.parse()).map_err(anyhow::Error::msg)?;
    let wanted = arguments.next().unwrap_or_default();
    let plain = Framing { visible, warp_margin: None };
    let warped = Framing { warp_margin: Some(visible.width / 80 * 2), ..plain };
    let time = |renderer: &mut Renderer, name: &str, framing: Framing, scene: &dyn Fn(f32) -> Scene| {
        if !name.contains(&wanted) {
            return Ok(());
        }
        let scenes: Vec<_> =
            (0..FRAMES).map(|frame| scene(frame as f32 / FRAMES as f32 * std::f32::consts::TAU)).collect();
        let mut times = Vec::new();
        for scene in &scenes {
            let started = Instant::now();
            renderer.render(scene, framing)?;
            times.push(started.elapsed());
        }
        times.sort();
        let (median, worst, size) = (times[FRAMES / 2], times[FRAMES * 99 / 100], framing.picture_size()?);
        println!("  {name:<28} {size} picture: median {median:.2?}, 99th percentile {worst:.2?}");
        anyhow::Ok(())
    };

    let renderer = &mut ready(&Map::arena())?;
    let arena = |yaw| scenes::deathmatch(Perspective::FirstPerson, yaw);
    time(renderer, "arena, plain", plain, &arena)?;
    time(renderer, "arena, late warp", warped, &arena)?;

    let rooms = Rooms::standard();
    let renderer = &mut ready(&Map::backdrop(&rooms))?;
    for perspective in scenes::PERSPECTIVES {
        let scene = |yaw| scenes::rampage(&rooms, perspective, yaw);
        time(renderer, &format!("rampage, {perspective}"), plain, &scene)?;
    }
    let busy = |yaw| scenes::rampage(&rooms, Perspective::FirstPerson, yaw);
    time(renderer, "rampage, late warp", warped, &busy)?;
    time(renderer, "rampage, low textures", plain, &|yaw| Scene {
        textures: TextureQuality::Low,
        ..busy(yaw)
    })?;
    time(renderer, "rampage, pixel filter 4", plain, &|yaw| Scene { pixel_filter: 4, ..busy(yaw) })
}

fn ready(map: &Map) -> anyhow::Result<Renderer> {
    let started = Instant::now();
    let renderer = Renderer::new(map)?;
    println!("{}: ready in {:.0?}", renderer.adapter().name, started.elapsed());
    Ok(renderer)
}
