//! The pixel filter: the world is drawn small, and each of its pixels then fills a block of the picture.

use farshot_protocol::picture::Size;

use super::pipelines::Pipelines;
use super::target::Attachments;

pub struct Blocks {
    pub small: Attachments,
    group: wgpu::BindGroup,
}

impl Blocks {
    pub fn new(device: &wgpu::Device, pipelines: &Pipelines, size: Size, samples: u32) -> Self {
        let small = Attachments::new(device, size, samples, wgpu::TextureUsages::TEXTURE_BINDING);
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipelines.enlarge.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry {
                binding: 4,
                resource: wgpu::BindingResource::TextureView(&small.colour),
            }],
        });
        Self { small, group }
    }

    /// Fills the viewport with blocks of `side` pixels.
    pub fn enlarge(&self, pass: &mut wgpu::RenderPass, pipelines: &Pipelines, side: u32) {
        pass.set_pipeline(&pipelines.enlarge);
        pass.set_bind_group(0, &self.group, &[]);
        pass.draw(3 * side..3 * side + 3, 0..1);
    }
}
