//! Sound to Opus packets and back, each placed on the host's clock.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use farshot_protocol::frame::SAMPLE_RATE;
use farshot_protocol::sound::{CHANNELS, SoundPacket, SoundTime};
use gstreamer as gst;

use crate::catalogue::Element;
use crate::pipeline::{self, Direction, Pipeline};

/// Samples of one channel in an Opus frame: 10 ms. Sound waits for a frame to fill, and shorter ones code badly.
pub(crate) const OPUS_FRAME: usize = 480;
/// The decoder's output lags the encoder's input by this many samples in the low-delay mode: 2.5 ms.
const LOOKAHEAD: i64 = 120;
/// Sound that starts within 5 ms of where the last ended is taken to continue it.
const SEAM: i64 = 240;
/// In a packet's first byte: the bits that count its frames, and their value for two (RFC 6716, 3.1).
const FRAME_COUNT: u8 = 0b11;
const TWO_FRAMES: u8 = 2;
/// The longest frame whose length takes one byte (RFC 6716, 3.2.1).
const SHORT_FRAME: u8 = 251;

const fn element(name: &'static str, properties: &'static str) -> Element {
    Element { name, alias: "opus", device: None, package: Some("gstreamer1.0-plugins-base"), properties }
}

const ENCODER: Element =
    element("opusenc", "audio-type=restricted-lowdelay frame-size=10 bitrate=40000 complexity=5");
const DECODER: Element = element("opusdec", "plc=true");

pub(crate) fn raw_caps() -> gst::Caps {
    gst::Caps::builder("audio/x-raw")
        .field("format", "S16LE")
        .field("layout", "interleaved")
        .field("rate", SAMPLE_RATE as i32)
        .field("channels", CHANNELS as i32)
        .build()
}

pub(crate) fn raw_buffer(samples: &[i16]) -> gst::Buffer {
    gst::Buffer::from_slice(samples.iter().flat_map(|sample| sample.to_le_bytes()).collect::<Vec<u8>>())
}

fn opus_caps() -> gst::Caps {
    gst::Caps::builder("audio/x-opus")
        .field("channel-mapping-family", 0)
        .field("rate", SAMPLE_RATE as i32)
        .field("channels", CHANNELS as i32)
        .build()
}

fn open(known: &Element, direction: Direction) -> Result<Pipeline> {
    pipeline::init()?;
    let (input, output) = match direction {
        Direction::Encode => (&raw_caps(), &opus_caps()),
        Direction::Decode => (&opus_caps(), &raw_caps()),
    };
    let pipeline = Pipeline::new(known, direction, output).and_then(|pipeline| {
        pipeline.start(input)?;
        Ok(pipeline)
    });
    pipeline.map_err(|error| anyhow::anyhow!("Sound needs {}: {error:#}. Or pass --sound off", known.name))
}

fn clock_time(samples: usize) -> gst::ClockTime {
    gst::ClockTime::try_from(Duration::from_secs(samples as u64) / SAMPLE_RATE).unwrap_or_default()
}

fn bytes_of(sample: &gst::Sample) -> Result<Vec<u8>> {
    Ok(sample.buffer().context("it gave no sound")?.map_readable()?.to_vec())
}

pub struct SoundEncoder {
    pipeline: Pipeline,
    /// Samples that do not yet fill a frame, and when the first of them is due.
    pending: Vec<i16>,
    start: SoundTime,
    encoded: usize,
}

impl SoundEncoder {
    pub fn open() -> Result<Self> {
        let pipeline = open(&ENCODER, Direction::Encode)?;
        Ok(Self { pipeline, pending: Vec::new(), start: SoundTime::default(), encoded: 0 })
    }

    /// Takes interleaved samples that last until `end`, and returns every packet that they complete.
    pub fn encode(&mut self, samples: &[i16], end: SoundTime) -> Result<Vec<SoundPacket>> {
        let length = |samples: &[i16]| (samples.len() / CHANNELS) as i64;
        let start = end.shifted(-length(samples));
        if start.samples_after(self.start.shifted(length(&self.pending))).abs() > SEAM {
            self.pending.clear();
            self.start = start;
        }
        self.pending.extend(samples);

        let mut packets: Vec<SoundPacket> = Vec::new();
        while let Some(frame) = self.pending.get(..OPUS_FRAME * CHANNELS) {
            let mut input = raw_buffer(frame);
            input.make_mut().set_pts(clock_time(self.encoded));
            let data = bytes_of(&self.pipeline.process(input, Duration::ZERO).context("opusenc failed")?)?;
            if packets.last_mut().and_then(|last| append_frame(&mut last.data, &data)).is_none() {
                packets.push(SoundPacket { start: self.start.shifted(-LOOKAHEAD), data });
            }
            self.pending.drain(..OPUS_FRAME * CHANNELS);
            self.start = self.start.shifted(OPUS_FRAME as i64);
            self.encoded += OPUS_FRAME;
        }
        Ok(packets)
    }
}

/// Makes one packet of two that hold a frame each, if they are alike. A frame is smaller than its headers.
fn append_frame(packet: &mut Vec<u8>, next: &[u8]) -> Option<()> {
    let (&kind, frame) = next.split_first().filter(|(kind, _)| **kind & FRAME_COUNT == 0)?;
    let length = u8::try_from(packet.strip_prefix(&[kind])?.len()).ok().filter(|&n| n <= SHORT_FRAME)?;
    packet.splice(..1, [kind | TWO_FRAMES, length]);
    packet.extend(frame);
    Some(())
}

pub struct SoundDecoder {
    pipeline: Pipeline,
    decoded: usize,
}

impl SoundDecoder {
    pub fn open() -> Result<Self> {
        Ok(Self { pipeline: open(&DECODER, Direction::Decode)?, decoded: 0 })
    }

    /// The packet's interleaved samples. The decoder can go on after an error.
    pub fn decode(&mut self, packet: &[u8]) -> Result<Vec<i16>> {
        ensure!(!packet.is_empty(), "the packet is empty");
        let mut input = gst::Buffer::from_slice(packet.to_vec());
        input.make_mut().set_pts(clock_time(self.decoded));
        let sample = self.pipeline.process(input, Duration::ZERO).context("opusdec failed")?;
        self.samples_of(&sample)
    }

    /// Opus's guess at one frame in place of a lost one. Successive guesses fade out.
    pub fn conceal(&mut self) -> Result<Vec<i16>> {
        let gap = gst::event::Gap::builder(clock_time(self.decoded)).duration(clock_time(OPUS_FRAME));
        self.pipeline.send(gap.build());
        let sample = self.pipeline.pull(Duration::ZERO).context("opusdec failed")?;
        self.samples_of(&sample)
    }

    fn samples_of(&mut self, sample: &gst::Sample) -> Result<Vec<i16>> {
        let samples: Vec<i16> =
            bytes_of(sample)?.as_chunks().0.iter().copied().map(i16::from_le_bytes).collect();
        self.decoded += samples.len() / CHANNELS;
        Ok(samples)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One second at 60 fps, from `first` on. `wave` gives the left channel, and the right is silent.
    fn encoded(encoder: &mut SoundEncoder, first: SoundTime, wave: fn(usize) -> f32) -> Vec<SoundPacket> {
        let blocks = (0..60).flat_map(|frame| {
            let block = (800 * frame..800 * (frame + 1)).flat_map(|at| [(16_000.0 * wave(at)) as i16, 0]);
            encoder.encode(&block.collect::<Vec<_>>(), first.shifted(800 * (frame as i64 + 1))).unwrap()
        });
        blocks.collect()
    }

    fn tone(at: usize) -> f32 {
        (at as f32 * 0.06).sin()
    }

    fn peak(samples: &[i16], channel: usize) -> (usize, u16) {
        let levels = samples.iter().skip(channel).step_by(CHANNELS).map(|sample| sample.unsigned_abs());
        levels.enumerate().max_by_key(|(_, level)| *level).unwrap()
    }

    #[test]
    fn a_click_comes_out_at_its_own_sample_and_side_even_after_a_break() {
        let (mut encoder, mut decoder) = (SoundEncoder::open().unwrap(), SoundDecoder::open().unwrap());
        for first in [SoundTime(u32::MAX - 1000), SoundTime(777_777)] {
            let packets = encoded(&mut encoder, first, |at| f32::from(at == 20_000));
            let samples: Vec<_> = packets.iter().flat_map(|p| decoder.decode(&p.data).unwrap()).collect();
            let ((at, left), (_, right)) = (peak(&samples, 0), peak(&samples, 1));
            assert!(packets[0].start.shifted(at as i64).samples_after(first).abs_diff(20_000) <= 1);
            assert!(left > 4 * right && samples.len() == 48_000 * CHANNELS);
        }
    }

    #[test]
    fn each_video_frame_brings_one_small_packet_that_follows_the_last() {
        let packets = encoded(&mut SoundEncoder::open().unwrap(), SoundTime(0), tone);
        let bits: usize = packets.iter().map(|packet| 8 * packet.data.len()).sum();
        assert!(packets.len() == 60 && bits < 44_000, "{} packets, {bits} bits", packets.len());
        let mut decoder = SoundDecoder::open().unwrap();
        for pair in packets.windows(2) {
            let length = decoder.decode(&pair[0].data).unwrap().len() / CHANNELS;
            assert_eq!(pair[0].start.shifted(length as i64), pair[1].start);
        }
    }

    #[test]
    fn a_loss_is_filled_with_the_tone_and_rubbish_does_no_lasting_harm() {
        let packets = encoded(&mut SoundEncoder::open().unwrap(), SoundTime(0), tone);
        let mut decoder = SoundDecoder::open().unwrap();
        packets[..30].iter().for_each(|packet| drop(decoder.decode(&packet.data).unwrap()));
        let guess = decoder.conceal().unwrap();
        assert!(guess.len() == OPUS_FRAME * CHANNELS && peak(&guess, 0).1 > 8000);
        for rubbish in [&[][..], &[0xff], &[0xf6, 200, 1]] {
            assert!(decoder.decode(rubbish).is_err());
        }
        let after = packets[31..].iter().map(|packet| decoder.decode(&packet.data).unwrap()).last().unwrap();
        assert!(peak(&after, 0).1 > 12_000);
    }
}
