// A software rasteriser spends most of a frame gathering texels, so no pixel samples more than one texture.
// Colours stay in display space, since converting to and from sRGB costs nearly as much again. It also pays
// for every value that a vertex hands on, so each style hands on only its own.

@group(0) @binding(0) var tiles: texture_2d_array<f32>;
@group(0) @binding(1) var tile_sampler: sampler;
@group(0) @binding(2) var light_map: texture_2d<f32>;
@group(0) @binding(3) var glyphs: texture_2d<f32>;
@group(0) @binding(4) var small_world: texture_2d<f32>;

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

struct SurfaceVertex {
    @location(0) position: vec3f,
    @location(1) at: vec2f,
    @location(2) light: f32,
    @location(3) tint: vec3f,
    @location(4) tile: u32,
}

struct FlatVertex {
    @location(0) position: vec3f,
    @location(1) glyph_at: vec2f,
    @location(2) colour: vec4f,
}

fn place(placement: Placement, position: vec3f) -> vec4f {
    return mat4x4f(placement.x, placement.y, placement.z, placement.w) * vec4f(position, 1.0);
}

// Bright places are in the warm sun, and dim ones under the blue sky.
fn daylight(brightness: f32) -> vec3f {
    return brightness * (1.0 + (brightness - 0.92) * vec3f(0.18, 0.0, -0.38));
}

fn painted(texel: vec4f, tint: vec3f, light: f32) -> vec4f {
    return vec4f(texel.rgb * mix(vec3f(1.0), tint, texel.a) * daylight(light), 1.0);
}

// Each texel holds the values at its four corners, so that one read interpolates.
fn baked(at: vec2f) -> f32 {
    let corners = textureLoad(light_map, vec2i(at), 0);
    let within = fract(at);
    let rows = mix(corners.xz, corners.yw, within.x);
    return mix(rows.x, rows.y, within.y);
}

struct Tiled {
    @builtin(position) position: vec4f,
    // The place in the tile, then the light.
    @location(0) at: vec3f,
    // The tint, then the tile's number.
    @location(1) @interpolate(flat) paint: vec4f,
}

@vertex
fn tiled_vertex(vertex: SurfaceVertex, placement: Placement) -> Tiled {
    let paint = vec4f(vertex.tint, f32(vertex.tile));
    return Tiled(place(placement, vertex.position), vec3f(vertex.at, vertex.light), paint);
}

@fragment
fn tiled_fragment(@location(0) at: vec3f, @location(1) @interpolate(flat) paint: vec4f) -> @location(0) vec4f {
    return painted(textureSample(tiles, tile_sampler, at.xy, i32(paint.w)), paint.rgb, at.z);
}

struct Surface {
    @builtin(position) position: vec4f,
    @location(0) values: vec4f,
}

// A tile's smallest copy is its mean colour.
@vertex
fn untextured_vertex(vertex: SurfaceVertex, placement: Placement) -> Surface {
    let mean = textureLoad(tiles, vec2u(0), vertex.tile, textureNumLevels(tiles) - 1);
    return Surface(place(placement, vertex.position), painted(mean, vertex.tint, vertex.light));
}

@fragment
fn untextured_fragment(@location(0) colour: vec4f) -> @location(0) vec4f {
    return colour;
}

// Hands on the place in the light map, then the place in slabs.
@vertex
fn ground_vertex(vertex: SurfaceVertex, placement: Placement) -> Surface {
    return Surface(place(placement, vertex.position), vec4f(vertex.at, vertex.position.xz * SLABS_PER_METRE));
}

fn paving(at: vec2f, tone: f32) -> vec4f {
    return vec4f(PAVING * tone * daylight(baked(at) * BRIGHTEST), 1.0);
}

fn slab_tone(slab: vec2f) -> f32 {
    return 1.04 - 0.09 * fract(dot(floor(slab), vec2f(0.618, 0.29)));
}

@fragment
fn bare_ground_fragment(@location(0) at: vec4f) -> @location(0) vec4f {
    return paving(at.xy, 1.0);
}

@fragment
fn slab_ground_fragment(@location(0) at: vec4f) -> @location(0) vec4f {
    return paving(at.xy, slab_tone(at.zw));
}

@fragment
fn jointed_ground_fragment(@location(0) at: vec4f) -> @location(0) vec4f {
    let to_joint = 0.5 - abs(fract(at.zw) - 0.5);
    // A joint is spread over at least a pixel and fades as it is, so distant ones do not shimmer.
    let sharpness = 1.0 / max(fwidth(at.zw), vec2f(0.001));
    let joint = saturate((JOINT_WIDTH / 2.0 - to_joint) * sharpness + 0.7) * saturate(JOINT_WIDTH * sharpness);
    return paving(at.xy, slab_tone(at.zw) - 0.34 * max(joint.x, joint.y));
}

// Hands on the place in the light map, then how near the horizon it is.
@vertex
fn sky_vertex(vertex: SurfaceVertex, placement: Placement) -> Surface {
    return Surface(place(placement, vertex.position), vec4f(vertex.at, vertex.light, 0.0));
}

@fragment
fn sky_fragment(@location(0) at: vec4f) -> @location(0) vec4f {
    return vec4f(mix(mix(ZENITH, HORIZON, at.z * at.z * at.z), CLOUD, baked(at.xy)), 1.0);
}

// In perspective, the near end of a line would take all of its colour, so the two stages cancel the
// correction. `@interpolate(linear)` would too, but lavapipe loses it in a triangle that two edges clip.
@vertex
fn plain_vertex(vertex: FlatVertex, placement: Placement) -> Surface {
    let position = place(placement, vertex.position);
    return Surface(position, mix(vertex.colour, vertex.colour.aaaa, placement.matte) * position.w);
}

@fragment
fn plain_fragment(shape: Surface) -> @location(0) vec4f {
    return shape.values * shape.position.w;
}

struct Text {
    @builtin(position) position: vec4f,
    @location(0) glyph_at: vec2f,
    @location(1) @interpolate(flat) colour: vec4f,
}

@vertex
fn text_vertex(vertex: FlatVertex, placement: Placement) -> Text {
    return Text(place(placement, vertex.position), vertex.glyph_at, vertex.colour);
}

@fragment
fn text_fragment(text: Text) -> @location(0) vec4f {
    return text.colour * textureLoad(glyphs, vec2i(text.glyph_at), 0).r;
}

struct Enlarged {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) blocks_per_pixel: f32,
}

// The three vertices from 3n make a triangle that covers the viewport with blocks of n pixels.
@vertex
fn enlarge_vertex(@builtin(vertex_index) index: u32) -> Enlarged {
    let corner = select(vec2f(-1.0), vec2f(3.0), vec2u(index % 3) == vec2u(1, 2));
    return Enlarged(vec4f(corner, 0.0, 1.0), 1.0 / f32(index / 3));
}

@fragment
fn enlarge_fragment(pixel: Enlarged) -> @location(0) vec4f {
    return textureLoad(small_world, vec2i(pixel.position.xy * pixel.blocks_per_pixel), 0);
}
