// Binarising. The host folds each threshold into its bias, so a bit is set above 0.

// Four channels' bits.
fn nibble(bits: vec4<bool>) -> u32 {
    let placed = select(vec4(0u), vec4(1u, 2u, 4u, 8u), bits);
    return placed.x | placed.y | placed.z | placed.w;
}

fn threshold(normalised: vec4<i32>) -> u32 {
    return nibble(normalised > vec4(0));
}
