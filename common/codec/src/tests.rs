//! Round trips through the real software elements.

use anyhow::bail;
use bytes::Bytes;
use farshot_protocol::picture::{Image, Nv12, Pixels, Size};
use gstreamer as gst;
use gstreamer_video::{VideoFrameRef, VideoInfo};

use crate::catalogue::{DECODERS, ENCODERS, Element, EncoderElement};
use crate::pipeline::{self, Direction, Pipeline, h264_caps};
use crate::*;

const SOFTWARE_ENCODERS: [&str; 2] = ["x264", "openh264"];
const SOFTWARE_DECODERS: [&str; 2] = ["libav", "openh264"];
const SMALL: Size = Size::new(320, 180);
/// Levels that rounding may cost. The wrong matrix or range costs 16 or more.
const TOLERANCE: u8 = 6;
/// Blue, green, red.
const COLOURS: [[u8; 3]; 8] = [
    [0, 0, 0],
    [255, 255, 255],
    [255, 0, 0],
    [0, 255, 0],
    [0, 0, 255],
    [128, 128, 128],
    [30, 120, 230],
    [16, 16, 16],
];

struct Frame {
    size: Size,
    stride: usize,
    data: Vec<u8>,
}

impl Frame {
    /// Rows are padded to an odd stride with bytes that would show, and the last row is not padded.
    fn paint(size: Size, colour: impl Fn(u32, u32) -> [u8; 3]) -> Self {
        let stride = size.width as usize * 4 + 13;
        let mut data = vec![0xc8; stride * size.height as usize - 13];
        for (y, row) in (0..).zip(data.chunks_mut(stride)) {
            for (x, pixel) in (0..size.width).zip(row.chunks_mut(4)) {
                pixel[..3].copy_from_slice(&colour(x, y));
            }
        }
        Self { size, stride, data }
    }

    fn flat(size: Size, colour: [u8; 3]) -> Self {
        Self::paint(size, |_, _| colour)
    }

    /// A texture that moves and changes, so that it takes all the bits on offer.
    fn busy(number: u32) -> Self {
        Self::paint(SMALL, |x, y| {
            let hash = |seed: u32| {
                (seed.wrapping_mul(0x9e37_79b9).rotate_left(13).wrapping_mul(0x85eb_ca6b) >> 24) as u8
            };
            [hash((x + number * 3) / 8 + y / 8 * 977) / 2 + hash(x / 2 + y / 2 * 331 + number * 70_001) / 8;
                3]
        })
    }

    fn pixels(&self) -> Pixels<'_> {
        Pixels { size: self.size, stride: self.stride, data: &self.data }
    }
}

fn settings(size: Size) -> EncoderSettings {
    EncoderSettings { size, fps: 60, bitrate: 3_000_000 }
}

fn encoder(name: &str, size: Size) -> Encoder {
    Encoder::open(&EncoderChoice::find(name, settings(size)).unwrap(), settings(size)).unwrap()
}

fn decoder(name: &str) -> Decoder {
    Decoder::open(&DecoderChoice::find(name).unwrap()).unwrap()
}

fn flat(encoder: &mut Encoder, colour: [u8; 3], key: bool) -> Bytes {
    encoder.encode(&Frame::flat(SMALL, colour).pixels(), key).unwrap().data
}

/// The largest error in any channel of any pixel.
fn worst_error(bgrx: &[u8], colour: [u8; 3]) -> u8 {
    bgrx.chunks(4)
        .flat_map(|pixel| pixel.iter().zip(colour).map(|(got, want)| got.abs_diff(want)))
        .max()
        .unwrap()
}

#[track_caller]
fn assert_flat(picture: &Picture, colour: [u8; 3]) {
    let error = worst_error(picture.pixels().data, colour);
    assert!(error <= TOLERANCE, "{colour:?} at {} came back {error} levels off", picture.size());
}

#[test]
fn every_pair_returns_each_frame_at_once_in_its_own_colour_up_to_the_edges() {
    // OpenH264 fills a part macroblock with black, which rings a little into the picture. Row padding
    // that showed would be off by over a hundred levels.
    let cases = [
        ("x264", Size::new(16, 16), TOLERANCE),
        ("x264", Size::new(322, 182), TOLERANCE),
        ("x264", Size::new(70, 34), TOLERANCE),
        ("openh264", Size::new(320, 176), TOLERANCE),
        ("openh264", Size::new(322, 182), 24),
    ];
    for (name, size, tolerance) in cases {
        let (mut encoder, mut decoders) = (encoder(name, size), SOFTWARE_DECODERS.map(decoder));
        for colour in COLOURS {
            let encoded = encoder.encode(&Frame::flat(size, colour).pixels(), false).unwrap();
            for decoder in &mut decoders {
                let picture = decoder.decode(encoded.data.clone()).unwrap();
                assert_eq!(picture.size(), size);
                let error = worst_error(picture.pixels().data, colour);
                assert!(error <= tolerance, "{name} gave {colour:?} at {size} back {error} levels off");
            }
        }
    }
}

#[test]
fn nv12_reaches_both_video_formats_byte_for_byte() {
    pipeline::init().unwrap();
    let (size, stride) = (Size::new(6, 4), 10);
    let data: Vec<u8> = (0..60).collect();
    for format in colour::FORMATS {
        let info = VideoInfo::builder(format, size.width, size.height).build().unwrap();
        let mut buffer = gst::Buffer::with_size(info.size()).unwrap();
        let mut frame = VideoFrameRef::from_buffer_ref_writable(buffer.make_mut(), &info).unwrap();
        colour::to_video(Image::Nv12(Nv12 { size, stride, data: &data }), &mut frame).unwrap();
        drop(frame);
        let bytes = buffer.map_readable().unwrap();
        let at = |component: u8, x: i32, y: i32| {
            let step = x * info.comp_pstride(component) + y * info.comp_stride(component);
            bytes[info.comp_offset(component) + step as usize]
        };
        assert_eq!([at(0, 0, 0), at(0, 5, 3)], [0, 35], "{format}");
        assert_eq!([at(1, 0, 0), at(2, 0, 0), at(1, 2, 1), at(2, 2, 1)], [40, 41, 54, 55], "{format}");
    }
}

#[test]
fn both_video_formats_hold_the_values_that_bt709_gives_for_red() {
    pipeline::init().unwrap();
    for format in colour::FORMATS {
        let info = VideoInfo::builder(format, 70, 34).build().unwrap();
        let mut buffer = gst::Buffer::with_size(info.size()).unwrap();
        let mut frame = VideoFrameRef::from_buffer_ref_writable(buffer.make_mut(), &info).unwrap();
        colour::to_video((&Frame::flat(Size::new(70, 34), [0, 0, 255]).pixels()).into(), &mut frame).unwrap();
        drop(frame);
        let frame = VideoFrameRef::from_buffer_ref_readable(&buffer, &info).unwrap();
        for (component, expected) in (0..).zip([63, 102, 240]) {
            let offset =
                info.offset()[info.comp_plane(component) as usize] + info.comp_poffset(component) as usize;
            assert!(buffer.map_readable().unwrap()[offset].abs_diff(expected) <= 1, "{format} {component}");
        }
        let mut back = vec![0; 70 * 34 * 4];
        colour::from_video(&frame, &mut back).unwrap();
        assert!(worst_error(&back, [0, 0, 255]) <= 3);
    }
}

#[test]
fn the_stream_declares_constrained_baseline_and_bt709() {
    let key = flat(&mut encoder("x264", SMALL), COLOURS[0], true);
    let parser = Element { name: "h264parse", alias: "", device: None, package: None, properties: "" };
    let parser = Pipeline::new(&parser, Direction::Decode, &gst::Caps::new_any()).unwrap();
    let mut caps = h264_caps();
    caps.make_mut().structure_mut(0).unwrap().remove_field("profile");
    parser.start(&caps).unwrap();
    let sample = parser.process(gst::Buffer::from_slice(key), std::time::Duration::ZERO).unwrap();
    let found = sample.caps().unwrap().structure(0).unwrap();
    assert_eq!(found.get::<&str>("profile"), Ok("constrained-baseline"));
    assert_eq!(found.get::<&str>("colorimetry"), Ok("bt709"));
}

#[test]
fn key_frames_come_when_asked_and_never_otherwise() {
    let size = Size::new(64, 48);
    let scenes = COLOURS.map(|colour| Frame::flat(size, colour));
    for name in SOFTWARE_ENCODERS {
        let mut encoder = encoder(name, size);
        let keys: Vec<_> = (0..1500)
            .filter(|&n| encoder.encode(&scenes[n / 50 % 8].pixels(), [7, 8, 20].contains(&n)).unwrap().key)
            .collect();
        assert_eq!(keys, [0, 7, 8, 20], "{name}");
    }
}

#[test]
fn the_bitrate_follows_a_change_within_ten_frames_without_a_key_frame() {
    let frames: Vec<_> = (0..40).map(Frame::busy).collect();
    for name in SOFTWARE_ENCODERS {
        let mut encoder = encoder(name, SMALL);
        encoder.encode(&frames[0].pixels(), true).unwrap();
        if name == "openh264" {
            // It restarts at its first change, and not after that.
            encoder.set_bitrate(2_000_000);
            encoder.encode(&frames[0].pixels(), false).unwrap();
        }
        for bitrate in [3_000_000, 750_000, 4_000_000] {
            encoder.set_bitrate(bitrate);
            let encoded: Vec<_> =
                frames.iter().map(|frame| encoder.encode(&frame.pixels(), false).unwrap()).collect();
            assert!(encoded.iter().all(|frame| !frame.key));
            let bits: usize = encoded[10..].iter().map(|frame| frame.data.len() * 8).sum();
            let share = bits as f64 * 2.0 / f64::from(bitrate);
            assert!((0.7..1.05).contains(&share), "{name} was asked for {bitrate} and gave {share} of it");
        }
    }
}

#[test]
fn after_a_bad_frame_nothing_is_shown_until_the_next_key_frame() {
    let mut encoder = encoder("x264", SMALL);
    let bad_frames: [&[u8]; 4] =
        [b"", b"not video", &[0, 0, 0, 1, 0x41, 0, 0], &[0, 0, 0, 1, 0x67, 0xff, 0xff]];
    for name in SOFTWARE_DECODERS {
        let mut decoder = decoder(name);
        for bad in bad_frames {
            assert_flat(&decoder.decode(flat(&mut encoder, COLOURS[2], true)).unwrap(), COLOURS[2]);
            assert!(decoder.decode(Bytes::from_static(bad)).is_err(), "{name} {bad:?}");
            assert!(decoder.decode(flat(&mut encoder, COLOURS[3], false)).is_err());
        }
    }
}

#[test]
fn damage_anywhere_in_a_frame_leaves_the_next_key_frame_whole() {
    let mut encoder = encoder("x264", SMALL);
    encoder.encode(&Frame::busy(0).pixels(), true).unwrap();
    let victim = encoder.encode(&Frame::busy(1).pixels(), true).unwrap().data;
    let key = flat(&mut encoder, COLOURS[6], true);
    let mut decoder = decoder("libav");
    let expected = decoder.decode(key.clone()).unwrap();
    for at in (0..48).chain((48..victim.len()).step_by(29)) {
        let mut flipped = victim.to_vec();
        flipped[at] ^= 0x5a;
        for damaged in [flipped.into(), victim.slice(..at)] {
            drop(decoder.decode(damaged));
            assert!(
                decoder.decode(key.clone()).unwrap().pixels().data == expected.pixels().data,
                "byte {at}"
            );
        }
    }
}

#[test]
fn the_size_may_change_at_a_key_frame() {
    for name in SOFTWARE_DECODERS {
        let mut decoder = decoder(name);
        for size in [SMALL, Size::new(642, 362), Size::new(64, 48)] {
            let mut encoder = encoder("x264", size);
            for colour in [COLOURS[6], COLOURS[2]] {
                let encoded = encoder.encode(&Frame::flat(size, colour).pixels(), false).unwrap();
                let picture = decoder.decode(encoded.data).unwrap();
                assert_eq!(picture.size(), size);
                assert_flat(&picture, colour);
            }
        }
    }
}

#[test]
fn unknown_sei_is_ignored() {
    let sei = [&[0, 0, 0, 1, 6, 5, 20][..], &[0x77; 20], &[0x80]].concat();
    for name in SOFTWARE_DECODERS {
        let (mut encoder, mut decoder) = (encoder("x264", SMALL), decoder(name));
        for colour in COLOURS {
            let data = [&sei[..], &flat(&mut encoder, colour, false)].concat();
            assert_flat(&decoder.decode(data.into()).unwrap(), colour);
        }
    }
}

#[test]
fn held_pictures_keep_their_pixels_and_dropped_ones_are_reused() {
    let (mut encoder, mut decoder) = (encoder("x264", SMALL), decoder("libav"));
    let mut next = |colour| decoder.decode(flat(&mut encoder, colour, false)).unwrap();
    let mut held: Vec<_> = (0..80).map(|n| next(COLOURS[n % 8])).collect();
    let address = held.pop().unwrap().pixels().data.as_ptr();
    assert_eq!(next(COLOURS[0]).pixels().data.as_ptr(), address);
    let check =
        move || held.iter().zip(COLOURS.iter().cycle()).for_each(|(held, colour)| assert_flat(held, *colour));
    std::thread::spawn(check).join().unwrap();
}

const fn as_hardware(name: &'static str, properties: &'static str) -> Element {
    Element { name, alias: "pretend", device: Some("nothing"), package: None, properties }
}

const fn x264_as_hardware(properties: &'static str) -> EncoderElement {
    let element = as_hardware("x264enc", properties);
    EncoderElement {
        element,
        input: colour::FORMATS[1],
        bitrate_unit: 1000,
        buffer_property: Some("cpb-size"),
    }
}

#[test]
fn the_hardware_path_adds_no_delay_and_skips_properties_that_an_element_lacks() {
    static ENCODER: EncoderElement = x264_as_hardware("tune=zerolatency preset=p4 pass=nonsense qp-max=999");
    static DECODER: Element = as_hardware("avdec_h264", "");
    pipeline::init().unwrap();
    trial::encoder(&ENCODER, settings(SMALL)).unwrap();
    trial::decoder(&DECODER).unwrap();
}

#[test]
fn elements_that_hold_frames_back_fail_their_trials() {
    static ENCODER: EncoderElement = x264_as_hardware("rc-lookahead=10");
    static DECODER: Element = as_hardware("avdec_h264", "thread-type=frame max-threads=4");
    pipeline::init().unwrap();
    for outcome in [trial::encoder(&ENCODER, settings(SMALL)), trial::decoder(&DECODER)] {
        assert!(format!("{:#}", outcome.unwrap_err()).contains("no frame came out"));
    }
}

#[test]
fn auto_falls_back_and_says_why_but_a_named_encoder_does_not() {
    let only_openh264 = |known: &EncoderElement| match known.element.alias {
        "openh264" => Ok(()),
        _ => bail!("broken"),
    };
    let choose = |name| choice::choose("encoder", name, &ENCODERS, |known| &known.element, only_openh264);
    let (known, reason) = choose("auto").unwrap();
    assert_eq!(known.element.name, "openh264enc");
    assert!(reason.contains("x264enc: broken"), "{reason}");
    assert!(choose("X264").err().unwrap().to_string().contains("x264enc: broken"));
    assert!(choose("x265").err().unwrap().to_string().contains("Use auto, nvenc, vaapi"));
}

#[test]
fn a_missing_element_names_its_package() {
    static MISSING: [Element; 1] = [Element {
        name: "absent",
        alias: "absent",
        device: None,
        package: Some("its-package"),
        properties: "",
    }];
    let error = choice::choose("decoder", "auto", &MISSING, |known| known, trial::decoder).err().unwrap();
    assert_eq!(error.to_string(), "No H.264 decoder works (absent: not installed; install its-package).");
}

#[test]
fn surveys_cover_every_element_and_find_the_software_ones_working() {
    let statuses =
        [EncoderChoice::survey(settings(SMALL)).unwrap(), DecoderChoice::survey().unwrap()].concat();
    assert_eq!(statuses.len(), ENCODERS.len() + DECODERS.len());
    assert!(statuses.iter().all(|status| status.hardware || status.problem.is_none()), "{statuses:?}");
}

#[test]
fn wrong_sizes_and_short_buffers_are_errors() {
    for size in [Size::new(321, 180), Size::new(0, 0), Size::new(100_000, 100_000)] {
        assert!(EncoderChoice::find("auto", settings(size)).is_err());
    }
    let (mut encoder, frame) = (encoder("x264", SMALL), Frame::busy(0));
    assert!(encoder.encode(&Frame::flat(Size::new(64, 48), COLOURS[0]).pixels(), false).is_err());
    assert!(encoder.encode(&Pixels { data: &frame.data[1..], ..frame.pixels() }, false).is_err());
    assert!(encoder.encode(&frame.pixels(), false).is_ok());
}
