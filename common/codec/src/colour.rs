//! Between BGRX and 4:2:0 video. Both directions use BT.709 in limited range, and the stream says so.

use std::borrow::Cow;

use anyhow::{Result, bail, ensure};
use farshot_protocol::picture::{Image, Nv12, Pixels};
use gstreamer::BufferRef;
use gstreamer_video::{VideoFormat, VideoFrameExt, VideoFrameRef};
use yuv::BufferStoreMut::Borrowed;
use yuv::{
    YuvBiPlanarImage, YuvBiPlanarImageMut, YuvConversionMode, YuvPlanarImage, YuvPlanarImageMut, YuvRange,
    YuvStandardMatrix,
};

/// GStreamer's name for the range and matrix below.
pub const COLORIMETRY: &str = "bt709";
const RANGE: YuvRange = YuvRange::Limited;
const MATRIX: YuvStandardMatrix = YuvStandardMatrix::Bt709;
const PRECISION: YuvConversionMode = YuvConversionMode::Balanced;

pub const FORMATS: [VideoFormat; 2] = [VideoFormat::I420, VideoFormat::Nv12];

fn strides(frame: &impl VideoFrameExt) -> [u32; 3] {
    std::array::from_fn(|plane| frame.plane_stride().get(plane).map_or(0, |stride| stride.unsigned_abs()))
}

pub fn to_video(image: Image, frame: &mut VideoFrameRef<&mut BufferRef>) -> Result<()> {
    match image {
        Image::Bgrx(pixels) => convert_bgrx(&pixels, frame),
        Image::Nv12(picture) => copy_nv12(picture, frame),
    }
}

fn planes<'a>(Nv12 { size, stride, data }: Nv12<'a>) -> Result<(&'a [u8], &'a [u8])> {
    let luma = stride * size.height as usize;
    ensure!(
        stride >= size.width as usize && data.len() >= luma * 3 / 2,
        "the frame has too few bytes for {size}"
    );
    Ok(data[..luma * 3 / 2].split_at(luma))
}

fn copy_nv12(picture: Nv12, frame: &mut VideoFrameRef<&mut BufferRef>) -> Result<()> {
    let (format, width) = (frame.format(), picture.size.width as usize);
    let [y_stride, u_stride, v_stride] = strides(frame).map(|stride| stride as usize);
    let [y, u, v, _] = frame.planes_data_mut();
    let (luma, chroma) = planes(picture)?;
    let copy = |from: &[u8], to: &mut [u8], stride| {
        for (from, to) in from.chunks(picture.stride).zip(to.chunks_mut(stride)) {
            to[..width].copy_from_slice(&from[..width]);
        }
    };
    copy(luma, y, y_stride);
    if format == VideoFormat::Nv12 {
        copy(chroma, u, u_stride);
        return Ok(());
    }
    for (pairs, (u, v)) in
        chroma.chunks(picture.stride).zip(u.chunks_mut(u_stride).zip(v.chunks_mut(v_stride)))
    {
        for (pair, (u, v)) in pairs[..width].as_chunks().0.iter().zip(u.iter_mut().zip(v)) {
            [*u, *v] = *pair;
        }
    }
    Ok(())
}

fn convert_bgrx(pixels: &Pixels, frame: &mut VideoFrameRef<&mut BufferRef>) -> Result<()> {
    let (format, width, height) = (frame.format(), frame.width(), frame.height());
    let [y_stride, u_stride, v_stride] = strides(frame);
    let [y, u, v, _] = frame.planes_data_mut();
    let (y_plane, u_plane, v_plane) = (Borrowed(y), Borrowed(u), Borrowed(v));
    let (bgrx, stride) = (whole_rows(pixels)?, u32::try_from(pixels.stride)?);
    match format {
        VideoFormat::I420 => {
            let mut image =
                YuvPlanarImageMut { y_plane, y_stride, u_plane, u_stride, v_plane, v_stride, width, height };
            yuv::bgra_to_yuv420(&mut image, &bgrx, stride, RANGE, MATRIX, PRECISION)?;
        }
        VideoFormat::Nv12 => {
            let mut image = YuvBiPlanarImageMut {
                y_plane,
                y_stride,
                uv_plane: u_plane,
                uv_stride: u_stride,
                width,
                height,
            };
            yuv::bgra_to_yuv_nv12(&mut image, &bgrx, stride, RANGE, MATRIX, PRECISION)?;
        }
        other => bail!("cannot convert to {other}"),
    }
    Ok(())
}

/// The `yuv` crate silently leaves out the last two rows unless the last has its padding too.
fn whole_rows<'a>(pixels: &Pixels<'a>) -> Result<Cow<'a, [u8]>> {
    let Pixels { size, stride, data } = *pixels;
    let (row, whole) = (size.width as usize * 4, stride.saturating_mul(size.height as usize));
    ensure!(stride >= row && data.len() >= whole - (stride - row), "the frame has too few bytes for {size}");
    Ok(match data.get(..whole) {
        Some(rows) => Cow::Borrowed(rows),
        None => Cow::Owned([data, &vec![0; whole - data.len()]].concat()),
    })
}

/// Blue, green, red and a spare byte for each pixel, in rows that have no padding.
pub fn nv12_to_bgrx(picture: Nv12) -> Result<Vec<u8>> {
    let ((y_plane, uv_plane), stride) = (planes(picture)?, u32::try_from(picture.stride)?);
    let (width, height) = (picture.size.width, picture.size.height);
    let image = YuvBiPlanarImage { y_plane, y_stride: stride, uv_plane, uv_stride: stride, width, height };
    let mut bgrx = vec![0; width as usize * height as usize * 4];
    yuv::yuv_nv12_to_bgra(&image, &mut bgrx, width * 4, RANGE, MATRIX, PRECISION)?;
    Ok(bgrx)
}

/// Fills `bgrx` with rows that have no padding.
pub fn from_video(frame: &VideoFrameRef<&BufferRef>, bgrx: &mut [u8]) -> Result<()> {
    let (width, height) = (frame.width(), frame.height());
    let [y_stride, u_stride, v_stride] = strides(frame);
    let [y_plane, u_plane, v_plane, _] = frame.planes_data();
    match frame.format() {
        VideoFormat::I420 => {
            let image =
                YuvPlanarImage { y_plane, y_stride, u_plane, u_stride, v_plane, v_stride, width, height };
            yuv::yuv420_to_bgra(&image, bgrx, width * 4, RANGE, MATRIX)?;
        }
        VideoFormat::Nv12 => {
            let image =
                YuvBiPlanarImage { y_plane, y_stride, uv_plane: u_plane, uv_stride: u_stride, width, height };
            yuv::yuv_nv12_to_bgra(&image, bgrx, width * 4, RANGE, MATRIX, PRECISION)?;
        }
        other => bail!("cannot convert from {other}"),
    }
    Ok(())
}
