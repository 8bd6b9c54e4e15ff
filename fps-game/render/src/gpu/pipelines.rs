//! The pipeline for each style of drawing, at each level of texture.

use std::collections::HashMap;

use farshot_protocol::variables::TextureQuality;
use wgpu::vertex_attr_array;

use super::QUALITIES;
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

/// The names of a vertex and a fragment shader.
type Shaders = [&'static str; 2];

fn shaders(style: Style, quality: TextureQuality) -> Shaders {
    match (style, quality) {
        (Style::Tiled, TextureQuality::Low) => ["untextured_vertex", "untextured_fragment"],
        (Style::Tiled, _) => ["tiled_vertex", "tiled_fragment"],
        (Style::Ground, TextureQuality::Low) => ["ground_vertex", "bare_ground_fragment"],
        (Style::Ground, TextureQuality::Medium) => ["ground_vertex", "slab_ground_fragment"],
        (Style::Ground, TextureQuality::High) => ["ground_vertex", "jointed_ground_fragment"],
        (Style::Sky, _) => ["sky_vertex", "sky_fragment"],
        (Style::Opaque | Style::Solid | Style::Effect, _) => ["plain_vertex", "plain_fragment"],
        (Style::Text, _) => ["text_vertex", "text_fragment"],
    }
}

pub struct Pipelines {
    styles: HashMap<(Style, Shaders), wgpu::RenderPipeline>,
    /// For the pixel filter.
    pub enlarge: wgpu::RenderPipeline,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, textures: &wgpu::BindGroupLayout, samples: u32) -> Self {
        let module = device.create_shader_module(wgpu::include_wgsl!("shader.wgsl"));
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(textures)],
            ..Default::default()
        });
        let create = |[vertex, fragment]: Shaders, style: Option<Style>| {
            let buffers =
                style.map(|style| [Some(if style.is_flat() { FLAT } else { SURFACE }), Some(PLACEMENT)]);
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(fragment),
                layout: style.map(|_| &layout),
                vertex: wgpu::VertexState {
                    module: &module,
                    entry_point: Some(vertex),
                    compilation_options: Default::default(),
                    buffers: buffers.as_ref().map_or(&[], |buffers| buffers),
                },
                primitive: Default::default(),
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH_FORMAT,
                    depth_write_enabled: Some(style.is_some_and(Style::writes_depth)),
                    depth_compare: Some(
                        style.map_or(wgpu::CompareFunction::Always, |_| wgpu::CompareFunction::GreaterEqual),
                    ),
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
                        blend: style
                            .is_some_and(Style::blends)
                            .then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                        write_mask: wgpu::ColorWrites::ALL,
                    })],
                }),
                multiview_mask: None,
                cache: None,
            })
        };
        let mut styles = HashMap::new();
        for (style, quality) in
            Style::ALL.into_iter().flat_map(|style| QUALITIES.map(|quality| (style, quality)))
        {
            let shaders = shaders(style, quality);
            styles.entry((style, shaders)).or_insert_with(|| create(shaders, Some(style)));
        }
        Self { styles, enlarge: create(["enlarge_vertex", "enlarge_fragment"], None) }
    }

    pub fn of(&self, style: Style, quality: TextureQuality) -> &wgpu::RenderPipeline {
        &self.styles[&(style, shaders(style, quality))]
    }
}
