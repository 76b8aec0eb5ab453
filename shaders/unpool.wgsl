// Unpooling by the indices of an earlier pool. The gaps are 0 bits.

// The four words, in row-major order, that a pooled word of bits spreads into.
fn unpool(cell: vec3<i32>, word: i32, planes: i32) -> vec4<u32> {
    let bits = plane_at(job.input, 2, cell, word, planes, 0);
    let right = plane_at(job.unpool, 2, cell, 2 * word, 2 * planes, 0);
    let down = plane_at(job.unpool, 2, cell, 2 * word + 1, 2 * planes, 0);
    return vec4(bits) & vec4(~right, right, ~right, right) & vec4(~down, ~down, down, down);
}
