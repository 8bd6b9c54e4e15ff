//! A picture on the device.

use farshot_protocol::picture::Size;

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
                texture_binding_view_dimension: None,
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
