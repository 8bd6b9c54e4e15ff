use farshot_protocol::picture::{Aim, Size};
use glam::{Vec2, Vec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::*;

const STRIP: u32 = 24;

/// A picture in which each pixel holds its own coordinates, with rows padded to an odd stride.
struct Chart {
    size: Size,
    stride: usize,
    data: Vec<u8>,
    layout: Layout,
}

impl Chart {
    fn new(visible: Size, margin: u32) -> Self {
        let size = Size::new(visible.width + 2 * margin, visible.height + 2 * margin + STRIP);
        let stride = size.width as usize * 4 + 3;
        let layout = Layout { visible, margin, focal: visible.width as f32 * 0.55, sprites: Vec::new() };
        let mut chart = Self { size, stride, data: vec![0xff; stride * size.height as usize], layout };
        (0..size.height).for_each(|y| (0..size.width).for_each(|x| chart.set(x, y, y << 12 | x)));
        chart
    }

    fn set(&mut self, x: u32, y: u32, value: u32) {
        self.data[y as usize * self.stride + x as usize * 4..][..4].copy_from_slice(&value.to_ne_bytes());
    }

    fn show(&self, warp: Option<Warp>) -> Result<Vec<u32>> {
        let mut canvas = Canvas::default();
        compose(
            &Pixels { size: self.size, stride: self.stride, data: &self.data },
            &self.layout,
            warp,
            &mut canvas,
        )?;
        Ok(bytemuck::cast_slice(canvas.pixels().data).to_vec())
    }

    /// Where a camera that looks along `aim` draws `direction`.
    fn project(&self, aim: Aim, direction: Vec3) -> Vec2 {
        let ray = aim.rotation().inverse() * direction;
        let world = Vec2::new(self.size.width as f32, (self.size.height - STRIP) as f32);
        world / 2.0 + Vec2::new(ray.x, -ray.y) * self.layout.focal / -ray.z
    }
}

fn centre_of(pixel: u32) -> Vec2 {
    Vec2::new((pixel & 0xfff) as f32, (pixel >> 12) as f32) + 0.5
}

fn random_warp(random: &mut Pcg32, pitch: f32, turn: f32) -> Warp {
    let rendered = Aim { yaw: random.random_range(-3.2..3.2), pitch };
    let mut nudge = || random.random_range(-turn..turn);
    Warp { rendered, shown: Aim { yaw: rendered.yaw + nudge(), pitch: pitch + nudge() } }
}

fn rect(x: u16, y: u16, width: u16, height: u16) -> Rect {
    Rect { x, y, width, height }
}

#[test]
fn with_no_turn_the_visible_area_is_cut_out_exactly() {
    let chart = Chart::new(Size::new(50, 30), 4);
    let expected: Vec<_> = (4..34).flat_map(|y| (4..54).map(move |x| y << 12 | x)).collect();
    let aim = Aim { yaw: 1.0, pitch: 0.5 };
    for warp in [None, Some(Warp { rendered: aim, shown: Aim { yaw: 1.000_001, ..aim } })] {
        assert_eq!(chart.show(warp).unwrap(), expected);
    }
}

#[test]
fn the_pixel_under_the_crosshair_is_the_one_that_the_shown_aim_hits() {
    // Odd sides put the crosshair on the centre of one pixel.
    let chart = Chart::new(Size::new(301, 181), 16);
    let mut random = Pcg32::seed_from_u64(1);
    for pitch in [0.0, 0.7, -1.2, 1.5, -1.55] {
        for _ in 0..20 {
            let warp = random_warp(&mut random, pitch, 0.2);
            let shown = centre_of(chart.show(Some(warp)).unwrap()[90 * 301 + 150]);
            let hit = chart.project(warp.rendered, warp.shown.direction());
            assert!((shown - hit).abs().max_element() <= 0.6, "{warp:?} shows {shown}, not {hit}");
        }
    }
}

#[test]
fn every_pixel_follows_the_exact_homography() {
    let chart = Chart::new(Size::new(640, 360), 16);
    let mut random = Pcg32::seed_from_u64(2);
    for (pitch, turn) in [(0.0, 0.002), (0.3, 0.02), (0.0, 0.1), (1.5, 0.1)] {
        let warp = random_warp(&mut random, pitch, turn);
        for (index, pixel) in chart.show(Some(warp)).unwrap().into_iter().enumerate() {
            let (x, y) = ((index % 640) as f32 + 0.5, (index / 640) as f32 + 0.5);
            let ray = warp.shown.rotation() * Vec3::new(x - 320.0, 180.0 - y, -chart.layout.focal);
            let exact = chart.project(warp.rendered, ray).clamp(Vec2::splat(0.5), Vec2::new(671.5, 391.5));
            assert!((centre_of(pixel) - exact).abs().max_element() <= 0.55, "{warp:?} at {x}, {y}");
        }
    }
}

#[test]
fn turning_left_and_up_shows_what_lay_left_and_above() {
    let chart = Chart::new(Size::new(101, 61), 8);
    let warp = Warp { rendered: Aim::default(), shown: Aim { yaw: 0.09, pitch: 0.054 } };
    assert_eq!(centre_of(chart.show(Some(warp)).unwrap()[30 * 101 + 50]), Vec2::new(58.5 - 5.0, 38.5 - 3.0));
}

#[test]
fn no_turn_however_large_shows_the_strip_or_the_padding() {
    let chart = Chart::new(Size::new(100, 60), 4);
    let mut random = Pcg32::seed_from_u64(3);
    for _ in 0..200 {
        let shown = chart.show(Some(random_warp(&mut random, 0.0, 3.2))).unwrap();
        assert!(shown.into_iter().all(|pixel| centre_of(pixel).cmplt(Vec2::new(108.0, 68.0)).all()));
    }
}

#[test]
fn sprites_blend_by_their_matte_and_ignore_its_noise() {
    let mut chart = Chart::new(Size::new(8, 4), 0);
    for (x, matte) in (0..).zip([0x09_0909, 0x80_8080, 0xf5_f5f5]) {
        chart.set(x, 0, 0x80_8080);
        chart.set(x, 4, 0x40_0000);
        chart.set(x, 5, matte);
    }
    chart.layout.sprites =
        vec![Sprite { source: rect(0, 4, 3, 1), matte: Some((0, 5)), target: rect(0, 0, 3, 1) }];
    assert_eq!(chart.show(None).unwrap()[..3], [0x80_8080, 0x7f_3f3f, 0x40_0000]);
}

#[test]
fn sprites_are_scaled_and_clipped_and_stay_put_while_the_world_turns() {
    let mut chart = Chart::new(Size::new(8, 4), 0);
    chart.layout.sprites = vec![Sprite { source: rect(0, 4, 2, 1), matte: None, target: rect(5, 3, 4, 9) }];
    let warp = Warp { rendered: Aim::default(), shown: Aim { yaw: 0.4, pitch: 0.2 } };
    for warp in [None, Some(warp)] {
        assert_eq!(chart.show(warp).unwrap()[29..], [0x4000, 0x4000, 0x4001]);
    }
}

#[test]
fn any_layout_gives_an_error_or_a_picture_no_larger_than_the_one_sent() {
    fn number(random: &mut Pcg32) -> u32 {
        let extreme = [0, 1, 65_535, 1 << 31, u32::MAX][random.random_range(0..5)];
        if random.random_bool(0.1) { extreme } else { random.random_range(0..24) }
    }
    fn real(random: &mut Pcg32) -> f32 {
        let extreme =
            [0.0, -1.0, f32::NAN, f32::INFINITY, f32::MAX, f32::MIN_POSITIVE][random.random_range(0..6)];
        if random.random_bool(0.2) { extreme } else { random.random_range(0.0..30.0) }
    }
    let mut chart = Chart::new(Size::new(48, 24), 0);
    let random = &mut Pcg32::seed_from_u64(4);
    let mut drawn = 0;
    for _ in 0..20_000 {
        let [a, b, c, d, e, f, g, h, x, y] = std::array::from_fn(|_| number(random) as u16);
        let matte = random.random_bool(0.5).then_some((x, y));
        chart.layout = Layout {
            visible: Size::new(number(random), number(random)),
            margin: number(random),
            focal: real(random),
            sprites: vec![Sprite { source: rect(a, b, c, d), matte, target: rect(e, f, g, h) }],
        };
        let [rendered, shown] = [(); 2].map(|()| Aim { yaw: real(random), pitch: real(random) });
        if let Ok(shown) = chart.show(random.random_bool(0.7).then_some(Warp { rendered, shown })) {
            assert!(shown.len() <= 48 * 48);
            drawn += 1;
        }
    }
    assert!(drawn > 2000, "only {drawn} layouts were drawn");
}

#[test]
fn a_picture_with_too_few_bytes_is_an_error() {
    let mut chart = Chart::new(Size::new(8, 4), 0);
    chart.data.truncate(chart.data.len() - 4);
    assert!(chart.show(None).is_err());
}
