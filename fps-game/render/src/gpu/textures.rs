//! The textures that the shaders read.

use farshot_protocol::variables::TextureQuality;
use glam::UVec2;
use strum::VariantArray;
use wgpu::util::{DeviceExt, TextureDataOrder};

use crate::level::{Images, TILE_MIPS, TILE_SIDE, Tile};
use crate::overlay::{GLYPH_ATLAS_SIDE, NewGlyph};

/// Medium textures are the copies that have been halved this many times, shown without smoothing.
const MEDIUM_MIP: f32 = 4.0;

pub struct Textures {
    pub layout: wgpu::BindGroupLayout,
    sharp: wgpu::BindGroup,
    coarse: wgpu::BindGroup,
    glyphs: wgpu::Texture,
}

impl Textures {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, images: &Images, is_software: bool) -> Self {
        let filled = |descriptor, texels: &[[u8; 4]]| {
            device.create_texture_with_data(
                queue,
                &descriptor,
                TextureDataOrder::LayerMajor,
                texels.as_flattened(),
            )
        };
        let rgba = wgpu::TextureFormat::Rgba8Unorm;
        let tiles = filled(
            describe(rgba, UVec2::splat(TILE_SIDE), Tile::VARIANTS.len() as u32, TILE_MIPS),
            &images.tiles,
        );
        let light = filled(describe(rgba, images.light.size(), 1, 1), &images.light.texels);
        let glyphs = device.create_texture(&describe(
            wgpu::TextureFormat::R8Unorm,
            UVec2::splat(GLYPH_ATLAS_SIDE),
            1,
            1,
        ));

        let bilinear = wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::Repeat,
            address_mode_v: wgpu::AddressMode::Repeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        };
        let anisotropic = wgpu::SamplerDescriptor {
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            anisotropy_clamp: 8,
            ..bilinear.clone()
        };
        let coarse = wgpu::SamplerDescriptor {
            lod_min_clamp: MEDIUM_MIP,
            mag_filter: wgpu::FilterMode::Nearest,
            min_filter: wgpu::FilterMode::Nearest,
            ..bilinear.clone()
        };
        let sharp = if is_software { bilinear } else { anisotropic };

        let texture = |view_dimension| wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension,
            multisampled: false,
        };
        let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let views = [&tiles, &light, &glyphs].map(|texture| texture.create_view(&Default::default()));
        let (layers, flat) =
            (texture(wgpu::TextureViewDimension::D2Array), texture(wgpu::TextureViewDimension::D2));
        let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
        let slots = [(0, layers), (1, sampler), (2, flat), (3, flat)]
            .map(|(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None });
        let layout = device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &slots });
        let [sharp, coarse] = [sharp, coarse].map(|sampler| {
            let sampler = device.create_sampler(&sampler);
            let view = |index: usize| wgpu::BindingResource::TextureView(&views[index]);
            let entries =
                [(0, view(0)), (1, wgpu::BindingResource::Sampler(&sampler)), (2, view(1)), (3, view(2))]
                    .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
            device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &layout,
                entries: &entries,
            })
        });
        Self { layout, sharp, coarse, glyphs }
    }

    pub fn group(&self, quality: TextureQuality) -> &wgpu::BindGroup {
        if quality == TextureQuality::Medium { &self.coarse } else { &self.sharp }
    }

    pub fn add_glyph(&self, queue: &wgpu::Queue, glyph: &NewGlyph) {
        let origin = wgpu::Origin3d { x: glyph.corner.x, y: glyph.corner.y, z: 0 };
        queue.write_texture(
            wgpu::TexelCopyTextureInfo { origin, ..self.glyphs.as_image_copy() },
            &glyph.coverage,
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(glyph.size.x), ..Default::default() },
            wgpu::Extent3d { width: glyph.size.x, height: glyph.size.y, depth_or_array_layers: 1 },
        );
    }
}

fn describe(
    format: wgpu::TextureFormat,
    size: UVec2,
    layers: u32,
    mips: u32,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: layers },
        mip_level_count: mips,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}
