use farshot_codec::{Decoder, DecoderChoice, Encoder, EncoderChoice, EncoderSettings, nv12_to_bgrx};
use farshot_protocol::picture::{Aim, Image, Pixels, Size};
use farshot_render::{Framing, Renderer};
use farshot_world::map::Map;
use farshot_world::scene::{Camera, Scene};

use crate::psnr::{Luma, decibels};

fn packed(size: Size, data: &[u8]) -> Pixels<'_> {
    Pixels { size, stride: size.width as usize * 4, data }
}

#[test]
fn an_error_of_one_level_is_48_decibels_whatever_the_padding() {
    let size = Size::new(2, 2);
    let padded = [[101; 8], [0; 8], [101; 8], [0; 8]].concat();
    let error = Luma::of(&packed(size, &[100; 16])).mean_squared_error(&Luma::of(&Pixels {
        size,
        stride: 16,
        data: &padded,
    }));
    assert!((decibels(&[error]) - 48.13).abs() < 0.01, "{error}");
    assert!((decibels(&[0.0, 2.0 * error]) - 48.13).abs() < 0.01);
}

fn mean_difference(one: &[u8], other: &[u8]) -> f64 {
    assert_eq!(one.len(), other.len());
    one.iter().zip(other).map(|(one, other)| f64::from(one.abs_diff(*other))).sum::<f64>() / one.len() as f64
}

/// The width is no multiple of four, nor is either side one of the shader's workgroup.
#[test]
fn nv12_from_the_device_streams_as_the_processors_conversion_does() {
    let framing = Framing { visible: Size::new(322, 182), warp_margin: None };
    let settings = EncoderSettings { size: framing.visible, fps: 1, bitrate: 20_000_000 };
    let scene = Scene::new(Camera::first_person([0.0, 1.6, 0.0].into(), Aim { yaw: 0.7, pitch: 0.1 }, 1.6));
    let mut renderer = Renderer::new(&Map::arena()).unwrap();
    let decoder = DecoderChoice::find("libav").unwrap();
    let encoder = EncoderChoice::find("x264", settings).unwrap();
    let stream = |image: Image| {
        let encoded = Encoder::open(&encoder, settings).unwrap().encode(image, true).unwrap();
        Decoder::open(&decoder).unwrap().decode(encoded.data).unwrap().pixels().data.to_vec()
    };
    let by_processor = stream(Image::Bgrx(renderer.render(&scene, framing).unwrap().pixels));
    let nv12 = renderer.render_nv12(&scene, framing).unwrap().pixels;
    for by_device in [stream(Image::Nv12(nv12)), nv12_to_bgrx(nv12).unwrap()] {
        let difference = mean_difference(&by_processor, &by_device);
        assert!(difference < 1.0, "{difference}");
    }
}
