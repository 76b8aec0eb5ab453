// The products of a reader's head: 8-bit weights on 16-bit activations, as 8-bit dot products.
//
// A quad of activations is stored split: a word of their low bytes less 128, then a word of their high bytes.
// The host adds 128 times the weights to each bias.

// import bindings

fn split(activations: vec4<i32>) -> vec2<u32> {
    return vec2(pack4xI8(activations) ^ 0x80808080u, pack4xI8(activations >> vec4(8u)));
}

fn load_quad(at: i32) -> vec2<u32> {
    return vec2(arena[at], arena[at + 1]);
}

fn store_quad(at: i32, quad: vec2<u32>) {
    arena[at] = quad.x;
    arena[at + 1] = quad.y;
}

fn dots(weights: vec4<u32>, bytes: u32) -> vec4<i32> {
    return vec4(
        dot4I8Packed(weights.x, bytes),
        dot4I8Packed(weights.y, bytes),
        dot4I8Packed(weights.z, bytes),
        dot4I8Packed(weights.w, bytes),
    );
}

// What a split quad adds to four outputs, each of which has a word of weights.
fn products(weights: vec4<u32>, quad: vec2<u32>) -> vec4<i32> {
    return dots(weights, quad.x) + 256 * dots(weights, quad.y);
}
