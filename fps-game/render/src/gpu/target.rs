//! The picture on the device, and the buffer through which it comes back.

use std::sync::mpsc;

use farshot_protocol::picture::{Pixels, Size};

use crate::Error;
use crate::drawing::Colour;

pub const COLOUR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Bgra8Unorm;
pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// What a pass draws on.
pub struct Attachments {
    pub size: Size,
    pub colour: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
    depth: wgpu::TextureView,
}

pub struct Target {
    pub picture: Attachments,
    stride: u32,
    buffer: wgpu::Buffer,
    /// The last picture, which stays mapped until the next is read.
    mapped: Option<wgpu::BufferView>,
}

impl Attachments {
    /// `usage` says how the colours will be read.
    pub fn new(device: &wgpu::Device, size: Size, samples: u32, usage: wgpu::TextureUsages) -> Self {
        let attachment = |format, sample_count, usage| {
            let descriptor = wgpu::TextureDescriptor {
                label: Some("picture"),
                size: wgpu::Extent3d { width: size.width, height: size.height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT | usage,
                view_formats: &[],
            };
            device.create_texture(&descriptor).create_view(&Default::default())
        };
        Self {
            size,
            colour: attachment(COLOUR_FORMAT, 1, usage),
            multisampled: (samples > 1)
                .then(|| attachment(COLOUR_FORMAT, samples, wgpu::TextureUsages::empty())),
            depth: attachment(DEPTH_FORMAT, samples, wgpu::TextureUsages::empty()),
        }
    }

    pub fn begin<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        background: Colour,
    ) -> wgpu::RenderPass<'a> {
        let [r, g, b, a] = background.as_dvec4().to_array();
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: self.multisampled.as_ref().unwrap_or(&self.colour),
                depth_slice: None,
                resolve_target: self.multisampled.is_some().then_some(&self.colour),
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }),
                    store: wgpu::StoreOp::Store,
                },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(0.0),
                    store: wgpu::StoreOp::Discard,
                }),
                stencil_ops: None,
            }),
            ..Default::default()
        })
    }
}

impl Target {
    pub fn new(device: &wgpu::Device, size: Size, samples: u32) -> Self {
        let stride = (4 * size.width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        Self {
            picture: Attachments::new(device, size, samples, wgpu::TextureUsages::COPY_SRC),
            stride,
            buffer: device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("read-back"),
                size: u64::from(stride) * u64::from(size.height),
                usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
                mapped_at_creation: false,
            }),
            mapped: None,
        }
    }

    /// Submits `encoder` and waits for the picture that it draws.
    pub fn read(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        mut encoder: wgpu::CommandEncoder,
    ) -> Result<Pixels<'_>, Error> {
        if self.mapped.take().is_some() {
            self.buffer.unmap();
        }
        let texture = self.picture.colour.texture();
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(self.stride), ..Default::default() };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &self.buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        queue.submit([encoder.finish()]);

        let (sender, outcome) = mpsc::sync_channel(1);
        self.buffer.map_async(wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
        device.poll(wgpu::PollType::wait_indefinitely()).map_err(Error::device)?;
        outcome.try_recv().map_err(Error::device)?.map_err(Error::device)?;
        let data = self.mapped.insert(self.buffer.get_mapped_range(..).map_err(Error::device)?);
        Ok(Pixels { size: self.picture.size, stride: self.stride as usize, data })
    }
}
