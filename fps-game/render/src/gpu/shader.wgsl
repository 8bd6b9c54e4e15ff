// Colours stay in display space throughout: converting to and from sRGB nearly doubles a software frame.

@group(0) @binding(0) var tiles: texture_2d_array<f32>;
@group(0) @binding(1) var tile_sampler: sampler;
@group(0) @binding(2) var light: texture_2d<f32>;
@group(0) @binding(3) var light_sampler: sampler;
@group(0) @binding(4) var glyphs: texture_2d<f32>;

// What a white texel of the light map stands for. It equals `BRIGHTEST` in level/light.rs.
const BRIGHTEST = 1.5;

struct Placement {
    @location(5) x: vec4f,
    @location(6) y: vec4f,
    @location(7) z: vec4f,
    @location(8) w: vec4f,
    @location(9) matte: f32,
}

fn place(placement: Placement, position: vec3f) -> vec4f {
    return mat4x4f(placement.x, placement.y, placement.z, placement.w) * vec4f(position, 1.0);
}

struct Surface {
    @builtin(position) position: vec4f,
    // In the tile, then in the light map.
    @location(0) at: vec4f,
    // The tint, then the tile's number.
    @location(1) @interpolate(flat) paint: vec4f,
}

@vertex
fn surface_vertex(
    @location(0) position: vec3f,
    @location(1) tile_at: vec2f,
    @location(2) light_at: vec2f,
    @location(3) tint: vec3f,
    @location(4) tile: u32,
    placement: Placement,
) -> Surface {
    return Surface(place(placement, position), vec4f(tile_at, light_at), vec4f(tint, f32(tile)));
}

@fragment
fn surface_fragment(surface: Surface) -> @location(0) vec4f {
    let tile = textureSample(tiles, tile_sampler, surface.at.xy, i32(surface.paint.w));
    let lit = textureSample(light, light_sampler, surface.at.zw).rgb * BRIGHTEST;
    return vec4f(tile.rgb * mix(vec3f(1.0), surface.paint.rgb, tile.a) * lit, 1.0);
}

@fragment
fn sky_fragment(surface: Surface) -> @location(0) vec4f {
    return textureSample(light, light_sampler, surface.at.zw);
}

struct Flat {
    @builtin(position) position: vec4f,
    @location(0) glyph_at: vec2f,
    @location(1) colour: vec4f,
}

@vertex
fn flat_vertex(
    @location(0) position: vec3f,
    @location(1) glyph_at: vec2f,
    @location(2) colour: vec4f,
    placement: Placement,
) -> Flat {
    return Flat(place(placement, position), glyph_at, mix(colour, colour.aaaa, placement.matte));
}

@fragment
fn solid_fragment(shape: Flat) -> @location(0) vec4f {
    return shape.colour * textureLoad(glyphs, vec2i(shape.glyph_at), 0).r;
}

@fragment
fn effect_fragment(shape: Flat) -> @location(0) vec4f {
    return shape.colour;
}
