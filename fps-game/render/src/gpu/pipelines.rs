//! The pipeline for each style of drawing.

use wgpu::vertex_attr_array;

use super::target::{COLOUR_FORMAT, DEPTH_FORMAT};
use crate::drawing::{FlatVertex, Placement, Style, SurfaceVertex};

const SURFACE: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    array_stride: size_of::<SurfaceVertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &vertex_attr_array![0 => Float32x3, 1 => Float32x2, 2 => Float32, 3 => Float32x3, 4 => Uint32],
};

const FLAT: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    array_stride: size_of::<FlatVertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &vertex_attr_array![0 => Float32x3, 1 => Float32x2, 2 => Float32x4],
};

const PLACEMENT: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    array_stride: size_of::<Placement>() as u64,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &vertex_attr_array![5 => Float32x4, 6 => Float32x4, 7 => Float32x4, 8 => Float32x4, 9 => Float32],
};

pub struct Pipelines([wgpu::RenderPipeline; Style::ALL.len()]);

impl Pipelines {
    pub fn new(device: &wgpu::Device, textures: &wgpu::BindGroupLayout, samples: u32) -> Self {
        let module = device.create_shader_module(wgpu::include_wgsl!("shader.wgsl"));
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(textures)],
            ..Default::default()
        });
        Self(Style::ALL.map(|style| {
            let flat = style.is_flat();
            let fragment = match style {
                Style::Tiled => "tiled_fragment",
                Style::Ground => "ground_fragment",
                Style::Sky => "sky_fragment",
                Style::Solid | Style::Effect => "plain_fragment",
                Style::Text => "text_fragment",
            };
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(fragment),
                layout: Some(&layout),
                vertex: wgpu::VertexState {
                    module: &module,
                    entry_point: Some(if flat { "flat_vertex" } else { "surface_vertex" }),
                    compilation_options: Default::default(),
                    buffers: &[Some(if flat { FLAT } else { SURFACE }), Some(PLACEMENT)],
                },
                primitive: Default::default(),
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH_FORMAT,
                    depth_write_enabled: Some(matches!(style, Style::Tiled | Style::Ground | Style::Solid)),
                    depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
                fragment: Some(wgpu::FragmentState {
                    module: &module,
                    entry_point: Some(fragment),
                    compilation_options: Default::default(),
                    targets: &[Some(wgpu::ColorTargetState {
                        format: COLOUR_FORMAT,
                        blend: flat.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                        write_mask: wgpu::ColorWrites::ALL,
                    })],
                }),
                multiview_mask: None,
                cache: None,
            })
        }))
    }

    pub fn of(&self, style: Style) -> &wgpu::RenderPipeline {
        &self.0[style as usize]
    }
}
