//! Brings a picture back from the device, as it is or as NV12, which has three eighths of the bytes.

use std::sync::mpsc;

use farshot_protocol::picture::{Nv12, Pixels, Size};

use super::target::Attachments;
use crate::Error;

/// The pixels that one workgroup of `nv12.wgsl` converts.
const WORKGROUP: Size = Size::new(32, 16);

pub fn nv12_pipeline(device: &wgpu::Device) -> wgpu::ComputePipeline {
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some("nv12"),
        layout: None,
        module: &device.create_shader_module(wgpu::include_wgsl!("nv12.wgsl")),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    })
}

pub struct ReadBack {
    device: wgpu::Device,
    queue: wgpu::Queue,
    picture: wgpu::Texture,
    size: Size,
    convert: wgpu::ComputePipeline,
    convert_group: wgpu::BindGroup,
    planes: wgpu::Buffer,
    buffer: wgpu::Buffer,
    /// The last picture, which stays mapped until the next is read.
    mapped: Option<wgpu::BufferView>,
}

fn bgrx_stride(size: Size) -> u32 {
    (4 * size.width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

fn nv12_stride(size: Size) -> u32 {
    size.width.next_multiple_of(4)
}

impl ReadBack {
    pub const USAGE: wgpu::TextureUsages =
        wgpu::TextureUsages::COPY_SRC.union(wgpu::TextureUsages::TEXTURE_BINDING);

    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        convert: &wgpu::ComputePipeline,
        picture: &Attachments,
    ) -> Self {
        use wgpu::BufferUsages as Usage;

        let size = picture.size;
        let buffer = |stride: u32, rows: u32, usage| {
            let size = u64::from(stride) * u64::from(rows);
            let label = Some("read-back");
            device.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false })
        };
        let planes = buffer(nv12_stride(size), size.height * 3 / 2, Usage::STORAGE | Usage::COPY_SRC);
        let convert_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &convert.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry {
                    binding: 0,
                    resource: wgpu::BindingResource::TextureView(&picture.colour),
                },
                wgpu::BindGroupEntry { binding: 1, resource: planes.as_entire_binding() },
            ],
        });
        Self {
            device: device.clone(),
            queue: queue.clone(),
            picture: picture.colour.texture().clone(),
            size,
            convert: convert.clone(),
            convert_group,
            planes,
            buffer: buffer(bgrx_stride(size), size.height, Usage::COPY_DST | Usage::MAP_READ),
            mapped: None,
        }
    }

    /// Submits `encoder` and waits for the picture that it draws.
    pub fn bgrx(&mut self, mut encoder: wgpu::CommandEncoder) -> Result<Pixels<'_>, Error> {
        let (size, stride) = (self.size, bgrx_stride(self.size));
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &self.buffer, layout };
        encoder.copy_texture_to_buffer(self.picture.as_image_copy(), destination, self.picture.size());
        Ok(Pixels { size, stride: stride as usize, data: self.read(encoder, self.buffer.size())? })
    }

    /// As [`Self::bgrx`], converting on the device.
    pub fn nv12(&mut self, mut encoder: wgpu::CommandEncoder) -> Result<Nv12<'_>, Error> {
        let size = self.size;
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.convert);
        pass.set_bind_group(0, &self.convert_group, &[]);
        pass.dispatch_workgroups(
            size.width.div_ceil(WORKGROUP.width),
            size.height.div_ceil(WORKGROUP.height),
            1,
        );
        drop(pass);
        encoder.copy_buffer_to_buffer(&self.planes, 0, &self.buffer, 0, self.planes.size());
        Ok(Nv12 { size, stride: nv12_stride(size) as usize, data: self.read(encoder, self.planes.size())? })
    }

    fn read(&mut self, encoder: wgpu::CommandEncoder, length: u64) -> Result<&[u8], Error> {
        if self.mapped.take().is_some() {
            self.buffer.unmap();
        }
        self.queue.submit([encoder.finish()]);
        let (sender, outcome) = mpsc::sync_channel(1);
        self.buffer.map_async(wgpu::MapMode::Read, ..length, move |result| _ = sender.send(result));
        self.device.poll(wgpu::PollType::wait_indefinitely()).map_err(Error::device)?;
        outcome.try_recv().map_err(Error::device)?.map_err(Error::device)?;
        Ok(self.mapped.insert(self.buffer.get_mapped_range(..length).map_err(Error::device)?))
    }
}
