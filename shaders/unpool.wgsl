// Unpooling by the indices of an earlier pool. The gaps are 0 bits.

// import bindings

// The four words, in row-major order, that a word of bits spreads into, at an offset from this cell.
fn unpool(cell: vec3<i32>, offset: vec2<i32>, word: i32, planes: i32) -> vec4<u32> {
    let size = vec2(job.width, job.height) >> vec2(1);
    let bits = plane_at(job.input, size, cell, offset, word, planes, 0);
    let right = plane_at(job.unpool, size, cell, offset, 2 * word, 2 * planes, 0);
    let down = plane_at(job.unpool, size, cell, offset, 2 * word + 1, 2 * planes, 0);
    return vec4(bits) & vec4(~right, right, ~right, right) & vec4(~down, ~down, down, down);
}
