// The parameters of a reader's float layers are f16, eight to a load.

fn unpacked(words: vec4<u32>) -> mat2x4<f32> {
    return mat2x4(
        vec4(unpack2x16float(words.x), unpack2x16float(words.y)),
        vec4(unpack2x16float(words.z), unpack2x16float(words.w)),
    );
}
