//! Saves a picture of each mode, perspective and texture level, or of each room or spawn in a map file:
//! `cargo run --release -p farshot-render --example gallery FOLDER [MAP_FILE]`.

mod scenes;

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use farshot_protocol::picture::{Aim, Size};
use farshot_protocol::variables::{Perspective, TextureQuality};
use farshot_render::{Framing, Renderer};
use farshot_world::map::{Map, MapFile, PlacedRoom, Rooms};
use farshot_world::pose::{Figure, Pose};
use farshot_world::scene::{Actor, Camera, Scene};
use glam::{Vec2, Vec3, vec3};

const PLAIN: Framing = Framing { visible: Size::new(640, 360), warp_margin: None };

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let folder = PathBuf::from(arguments.next().context("name a folder for the pictures")?);
    fs::create_dir_all(&folder)?;
    match arguments.next() {
        Some(file) => plans(&folder, MapFile::parse(&file, fs::read(&file).context(file.clone())?)?),
        None => modes(&folder),
    }
}

fn modes(folder: &Path) -> Result<()> {
    let rooms = Rooms::standard();
    let (mut arena, mut backdrop) = (Renderer::new(&Map::arena())?, Renderer::new(&Map::backdrop(&rooms))?);
    for perspective in scenes::PERSPECTIVES {
        save(
            &mut arena,
            &scenes::deathmatch(perspective, 0.3),
            folder,
            &format!("deathmatch-{perspective}"),
        )?;
        save(
            &mut backdrop,
            &scenes::rampage(&rooms, perspective, 0.0),
            folder,
            &format!("rampage-{perspective}"),
        )?;
    }
    let scene = scenes::rampage(&rooms, Perspective::FirstPerson, 0.0);
    for textures in [TextureQuality::Low, TextureQuality::Medium] {
        save(&mut backdrop, &Scene { textures, ..scene.clone() }, folder, &format!("textures-{textures}"))?;
    }
    save(&mut backdrop, &Scene { pixel_filter: 4, ..scene }, folder, "pixel-filter")
}

/// The map or each room from above, with a figure on every spawn.
fn plans(folder: &Path, file: MapFile) -> Result<()> {
    let standing = |figure, feet, yaw| {
        Actor::new(Pose { figure, feet, aim: Aim { yaw, pitch: 0.0 }, stride: 0.0, pace: 0.0 }, 0)
    };
    let from_above = |half_size: Vec2| {
        let eye = vec3(0.0, 2.1, 0.7) * half_size.y.max(half_size.x * 0.6) + Vec3::Y * 4.0;
        let aim = Aim::along(Vec3::Z * half_size.y * 0.15 - eye);
        Scene::new(Camera {
            eye,
            aim,
            field_of_view: 90_f32.to_radians(),
            perspective: Perspective::Overhead,
        })
    };
    match file {
        MapFile::Map(map) => {
            let actors =
                map.spawns.iter().map(|spawn| standing(Figure::Player, spawn.feet, spawn.yaw)).collect();
            save(&mut Renderer::new(&map)?, &Scene { actors, ..from_above(map.half_size) }, folder, "map")
        }
        MapFile::Rooms(rooms) => {
            let mut renderer = Renderer::new(&Map::backdrop(&rooms))?;
            rooms.templates.iter().zip(1..).try_for_each(|(template, id)| {
                let robots = template
                    .robots
                    .iter()
                    .map(|robot| standing(Figure::Robot(robot.kind), robot.feet, robot.yaw));
                let actors = robots
                    .chain([standing(Figure::Player, template.start.feet, template.start.yaw)])
                    .collect();
                let room = PlacedRoom {
                    id,
                    template: template.clone(),
                    origin: Vec3::ZERO,
                    quarter_turns: 0,
                    open: 1,
                };
                let scene = Scene { rooms: vec![room], actors, ..from_above(template.half_size) };
                save(&mut renderer, &scene, folder, &format!("room-{id}"))
            })
        }
    }
}

fn save(renderer: &mut Renderer, scene: &Scene, folder: &Path, name: &str) -> Result<()> {
    let pixels = renderer.render(scene, PLAIN)?.pixels;
    let rows = pixels
        .data
        .chunks(pixels.stride)
        .flat_map(|row| &row.as_chunks::<4>().0[..pixels.size.width as usize]);
    let colours: Vec<_> = rows.flat_map(|&[blue, green, red, _]| [red, green, blue]).collect();
    let path = folder.join(name).with_extension("png");
    let mut encoder = png::Encoder::new(File::create(&path)?, pixels.size.width, pixels.size.height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(&colours)?;
    println!("{}", path.display());
    Ok(())
}
