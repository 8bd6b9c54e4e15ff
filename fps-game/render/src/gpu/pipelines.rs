//! The pipeline for each style of drawing.

use wgpu::vertex_attr_array;

use super::target::{COLOUR_FORMAT, DEPTH_FORMAT};
use crate::drawing::{FlatVertex, Placement, Style, SurfaceVertex};

const SURFACE: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    array_stride: size_of::<SurfaceVertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &vertex_attr_array![0 => Float32x3, 1 => Float32x2, 2 => Float32x2, 3 => Float32x3, 4 => Uint32],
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

pub struct Pipelines {
    surface: wgpu::RenderPipeline,
    sky: wgpu::RenderPipeline,
    solid: wgpu::RenderPipeline,
    effect: wgpu::RenderPipeline,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, textures: &wgpu::BindGroupLayout, samples: u32) -> Self {
        let module = device.create_shader_module(wgpu::include_wgsl!("shader.wgsl"));
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(textures)],
            ..Default::default()
        });
        let pipeline = |style, fragment| {
            let flat = matches!(style, Style::Solid | Style::Effect);
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(fragment),
                layout: Some(&layout),
                vertex: wgpu::VertexState {
                    module: &module,
                    entry_point: Some(if flat { "flat_vertex" } else { "surface_vertex" }),
                    compilation_options: Default::default(),
                    buffers: &[Some(if flat { FLAT } else { SURFACE }), Some(PLACEMENT)],
                },
                primitive: wgpu::PrimitiveState {
                    cull_mode: (!flat).then_some(wgpu::Face::Back),
                    ..Default::default()
                },
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH_FORMAT,
                    depth_write_enabled: Some(!matches!(style, Style::Sky | Style::Effect)),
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
        };
        Self {
            surface: pipeline(Style::Level, "surface_fragment"),
            sky: pipeline(Style::Sky, "sky_fragment"),
            solid: pipeline(Style::Solid, "solid_fragment"),
            effect: pipeline(Style::Effect, "effect_fragment"),
        }
    }

    pub fn of(&self, style: Style) -> &wgpu::RenderPipeline {
        match style {
            Style::Figure | Style::Level => &self.surface,
            Style::Sky => &self.sky,
            Style::Solid => &self.solid,
            Style::Effect => &self.effect,
        }
    }
}
