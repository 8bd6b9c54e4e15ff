// A software rasteriser spends most of a frame gathering texels, so no pixel samples more than one texture.
// Colours stay in display space, since converting to and from sRGB costs nearly as much again.

@group(0) @binding(0) var tiles: texture_2d_array<f32>;
@group(0) @binding(1) var tile_sampler: sampler;
@group(0) @binding(2) var light_map: texture_2d<f32>;
@group(0) @binding(3) var glyphs: texture_2d<f32>;

// The brightness that a full value in the ground's light map stands for, as in level/light.rs.
const BRIGHTEST = 1.25;
const SLABS_PER_METRE = 0.5;
// As a share of a slab.
const JOINT_WIDTH = 0.014;
const PAVING = vec3f(0.665, 0.66, 0.635);
const ZENITH = vec3f(0.2, 0.46, 0.8);
const HORIZON = vec3f(0.72, 0.86, 0.94);
const CLOUD = vec3f(1.0, 1.0, 0.98);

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
    @location(0) at: vec2f,
    @location(1) light: f32,
    @location(2) slab: vec2f,
    // The tint, then the tile's number.
    @location(3) @interpolate(flat) paint: vec4f,
}

@vertex
fn surface_vertex(
    @location(0) position: vec3f,
    @location(1) at: vec2f,
    @location(2) light: f32,
    @location(3) tint: vec3f,
    @location(4) tile: u32,
    placement: Placement,
) -> Surface {
    return Surface(place(placement, position), at, light, position.xz * SLABS_PER_METRE, vec4f(tint, f32(tile)));
}

// Bright places are in the warm sun, and dim ones under the blue sky.
fn daylight(brightness: f32) -> vec3f {
    return brightness * (1.0 + (brightness - 0.92) * vec3f(0.18, 0.0, -0.38));
}

// Each texel holds the values at its four corners, so that one read interpolates.
fn baked(at: vec2f) -> f32 {
    let corners = textureLoad(light_map, vec2i(at), 0);
    let within = fract(at);
    let rows = mix(corners.xz, corners.yw, within.x);
    return mix(rows.x, rows.y, within.y);
}

@fragment
fn tiled_fragment(surface: Surface) -> @location(0) vec4f {
    let tile = textureSample(tiles, tile_sampler, surface.at, i32(surface.paint.w));
    return vec4f(tile.rgb * mix(vec3f(1.0), surface.paint.rgb, tile.a) * daylight(surface.light), 1.0);
}

@fragment
fn ground_fragment(surface: Surface) -> @location(0) vec4f {
    let to_joint = 0.5 - abs(fract(surface.slab) - 0.5);
    // A joint is spread over at least a pixel and fades as it is, so distant ones do not shimmer.
    let sharpness = 1.0 / max(fwidth(surface.slab), vec2f(0.001));
    let joint = saturate((JOINT_WIDTH / 2.0 - to_joint) * sharpness + 0.7) * saturate(JOINT_WIDTH * sharpness);
    let tone = 1.04 - 0.09 * fract(dot(floor(surface.slab), vec2f(0.618, 0.29)));
    let paving = tone - 0.34 * max(joint.x, joint.y);
    return vec4f(PAVING * paving * daylight(baked(surface.at) * BRIGHTEST), 1.0);
}

@fragment
fn sky_fragment(surface: Surface) -> @location(0) vec4f {
    let low = surface.light;
    return vec4f(mix(mix(ZENITH, HORIZON, low * low * low), CLOUD, baked(surface.at)), 1.0);
}

struct Flat {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(linear) glyph_at: vec2f,
    // In perspective, the near end of a line would take all of its colour.
    @location(1) @interpolate(linear) colour: vec4f,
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
fn plain_fragment(shape: Flat) -> @location(0) vec4f {
    return shape.colour;
}

@fragment
fn text_fragment(shape: Flat) -> @location(0) vec4f {
    return shape.colour * textureLoad(glyphs, vec2i(shape.glyph_at), 0).r;
}
