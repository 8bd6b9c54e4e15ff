// A picture as NV12 in BT.709 limited range. Each invocation converts four pixels of two rows, which makes
// one word of each row's luma and one of their chroma.

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var<storage, read_write> planes: array<u32>;

const WEIGHTS = vec3f(0.2126, 0.7152, 0.0722);

// A row whose width is not a multiple of four is padded with its last pixel.
fn four_pixels(x: u32, y: u32) -> mat4x3f {
    let at = min(vec4u(x) + vec4u(0, 1, 2, 3), vec4u(textureDimensions(picture).x - 1));
    return mat4x3f(
        textureLoad(picture, vec2u(at.x, y), 0).rgb,
        textureLoad(picture, vec2u(at.y, y), 0).rgb,
        textureLoad(picture, vec2u(at.z, y), 0).rgb,
        textureLoad(picture, vec2u(at.w, y), 0).rgb,
    );
}

fn luma(pixels: mat4x3f) -> u32 {
    return pack4x8unorm((16.0 + 219.0 * (WEIGHTS * pixels)) / 255.0);
}

fn chroma(sum_of_four: vec3f) -> vec2f {
    let colour = sum_of_four / 4.0;
    return (128.0 + 112.0 * (colour.br - dot(WEIGHTS, colour)) / (1.0 - WEIGHTS.br)) / 255.0;
}

@compute @workgroup_size(8, 8)
fn convert(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(picture);
    let words = (size.x + 3) / 4;
    if id.x >= words || 2 * id.y >= size.y {
        return;
    }
    let upper = four_pixels(4 * id.x, 2 * id.y);
    let lower = four_pixels(4 * id.x, 2 * id.y + 1);
    let both = upper + lower;
    planes[2 * id.y * words + id.x] = luma(upper);
    planes[(2 * id.y + 1) * words + id.x] = luma(lower);
    planes[(size.y + id.y) * words + id.x] = pack4x8unorm(vec4f(chroma(both[0] + both[1]), chroma(both[2] + both[3])));
}
