//! Everything that touches wgpu: it takes a [`Drawing`] and gives pixels.

mod blocks;
mod pipelines;
mod read_back;
mod target;
mod textures;

use std::ops::Range;
use std::sync::{Arc, mpsc};

use farshot_protocol::picture::Size;
use farshot_protocol::variables::TextureQuality;

use self::blocks::Blocks;
use self::pipelines::Pipelines;
pub use self::read_back::ReadBack;
use self::target::Attachments;
use self::textures::Textures;
use crate::Error;
use crate::drawing::Drawing;
use crate::framing::in_blocks;
use crate::level::Images;
use crate::overlay::NewGlyph;

/// The world takes the depths below this, and the overlay those above.
const DEPTH_SPLIT: f32 = 0.5;

pub const QUALITIES: [TextureQuality; 3] =
    [TextureQuality::Low, TextureQuality::Medium, TextureQuality::High];

/// One of [`ReadBack`]'s ways to fetch a picture.
pub type Read<'a, P> = fn(&'a mut ReadBack, wgpu::CommandEncoder) -> Result<P, Error>;

/// How a drawing becomes a picture.
#[derive(Clone, Copy)]
pub struct Finish {
    pub picture: Size,
    /// The top of the picture.
    pub world: Size,
    pub textures: TextureQuality,
    /// The side in pixels of the blocks that the world is drawn in.
    pub block: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AdapterInfo {
    pub name: String,
    /// Such as "Vulkan".
    pub backend: String,
    /// Whether the processor does the drawing.
    pub is_software: bool,
}

/// The device that a renderer would use.
pub fn probe() -> Result<AdapterInfo, Error> {
    Ok(find_adapter()?.1)
}

fn find_adapter() -> Result<(wgpu::Adapter, AdapterInfo), Error> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(|_| Error::NoAdapter)?;
    let wgpu::AdapterInfo { name, backend, device_type, .. } = adapter.get_info();
    let is_software = device_type == wgpu::DeviceType::Cpu;
    Ok((adapter, AdapterInfo { name, backend: format!("{backend:?}"), is_software }))
}

pub struct Gpu {
    pub adapter: AdapterInfo,
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// The first error that the device reported, such as running out of memory.
    failure: mpsc::Receiver<wgpu::Error>,
    samples: u32,
    pipelines: Pipelines,
    textures: Textures,
    /// A frame's placements, surfaces and flats, one after another.
    vertices: wgpu::Buffer,
    to_nv12: wgpu::ComputePipeline,
    target: Option<(Attachments, ReadBack)>,
    blocks: Option<Blocks>,
}

impl Gpu {
    /// `samples` gives the samples per pixel for the adapter that was found: 1 or 4.
    pub fn new(images: &Images, samples: fn(&AdapterInfo) -> u32) -> Result<Self, Error> {
        let (adapter, info) = find_adapter()?;
        let descriptor = wgpu::DeviceDescriptor {
            required_limits: wgpu::Limits::downlevel_defaults().using_resolution(adapter.limits()),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).map_err(Error::device)?;
        let (report, failure) = mpsc::sync_channel(1);
        device.on_uncaptured_error(Arc::new(move |error| _ = report.try_send(error)));
        let samples = samples(&info);
        let textures = Textures::new(&device, &queue, images, info.is_software);
        Ok(Self {
            adapter: info,
            failure,
            samples,
            pipelines: Pipelines::new(&device, &textures.layout, samples),
            textures,
            vertices: vertex_buffer(&device, 1 << 19),
            to_nv12: read_back::nv12_pipeline(&device),
            target: None,
            blocks: None,
            device,
            queue,
        })
    }

    pub fn add_glyph(&self, glyph: &NewGlyph) {
        self.textures.add_glyph(&self.queue, glyph);
    }

    /// Draws a picture, and has `read` wait for it.
    pub fn draw<'a, P>(
        &'a mut self,
        drawing: &Drawing,
        finish: Finish,
        read: Read<'a, P>,
    ) -> Result<P, Error> {
        let Finish { picture, world, textures, block } = finish;
        let [placements, surfaces, flats] = self.upload(drawing);
        self.target.take_if(|(target, _)| target.size != picture);
        let (target, read_back) = self.target.get_or_insert_with(|| {
            let target = Attachments::new(&self.device, picture, self.samples, ReadBack::USAGE);
            let read_back = ReadBack::new(&self.device, &self.queue, &self.to_nv12, &target);
            (target, read_back)
        });
        let issue = |pass: &mut wgpu::RenderPass, draws: Range<usize>| {
            pass.set_bind_group(0, self.textures.group(textures), &[]);
            pass.set_vertex_buffer(1, self.vertices.slice(placements..));
            let mut style = None;
            for (draw, placement) in drawing.draws[draws.clone()].iter().zip(draws.start as u32..) {
                if style.replace(draw.style) != Some(draw.style) {
                    pass.set_pipeline(self.pipelines.of(draw.style, textures));
                    let start = if draw.style.is_flat() { flats } else { surfaces };
                    pass.set_vertex_buffer(0, self.vertices.slice(start..));
                }
                if let Some(clip) = draw.clip {
                    pass.set_scissor_rect(
                        clip.x.into(),
                        clip.y.into(),
                        clip.width.into(),
                        clip.height.into(),
                    );
                }
                pass.draw(draw.vertices.clone(), placement..placement + 1);
            }
        };
        let overlay = drawing.draws.partition_point(|draw| draw.clip.is_none());

        let mut encoder = self.device.create_command_encoder(&Default::default());
        let small = in_blocks(world, block);
        self.blocks.take_if(|blocks| blocks.small.size != small);
        if block > 1 {
            let blocks = self
                .blocks
                .get_or_insert_with(|| Blocks::new(&self.device, &self.pipelines, small, self.samples));
            issue(&mut blocks.small.begin(&mut encoder, drawing.background), 0..overlay);
        }
        let mut pass = target.begin(&mut encoder, drawing.background);
        pass.set_viewport(0.0, 0.0, world.width as f32, world.height as f32, 0.0, DEPTH_SPLIT);
        pass.set_scissor_rect(0, 0, world.width, world.height);
        match &self.blocks {
            Some(blocks) => blocks.enlarge(&mut pass, &self.pipelines, block),
            None => issue(&mut pass, 0..overlay),
        }
        pass.set_viewport(0.0, 0.0, picture.width as f32, picture.height as f32, DEPTH_SPLIT, 1.0);
        issue(&mut pass, overlay..drawing.draws.len());
        drop(pass);
        let pixels = read(read_back, encoder);
        self.failure.try_recv().map_or(pixels, |error| Err(Error::device(error)))
    }

    /// Where the placements, the surfaces and the flats start in `vertices`.
    fn upload(&mut self, drawing: &Drawing) -> [u64; 3] {
        let parts: [&[u8]; 3] = [
            bytemuck::cast_slice(&drawing.placements),
            bytemuck::cast_slice(&drawing.surfaces),
            bytemuck::cast_slice(&drawing.flats),
        ];
        let bytes = parts.concat();
        if bytes.len() as u64 > self.vertices.size() {
            self.vertices = vertex_buffer(&self.device, 2 * bytes.len() as u64);
        }
        self.queue.write_buffer(&self.vertices, 0, &bytes);
        [0, parts[0].len(), parts[0].len() + parts[1].len()].map(|offset| offset as u64)
    }
}

fn vertex_buffer(device: &wgpu::Device, size: u64) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("frame"),
        size,
        usage: wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}
