// What a binary block counts: for each tap, the bits in which the filter and the input differ.

fn note_input(step: i32) {}

fn word(pixel: i32, step: i32, tap: i32) -> u32 {
    return taps[step][tap] ^ input(pixel, step, vec2(tap % SIDE, tap / SIDE));
}

// The number of matches.
fn sum(counted: vec4<i32>, pixel: i32, zeros: vec4<i32>) -> vec4<i32> {
    return 32 * DEPTH * TAPS - counted;
}
