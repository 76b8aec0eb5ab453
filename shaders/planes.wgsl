// Reading a block's input, which has `job.height` × `job.width` pixels once it is unpooled.

// One plane of a tensor that is `shrink` times smaller than that. It is `outside` beyond the picture.
fn plane_at(start: i32, shrink: i32, at: vec3<i32>, plane: i32, planes: i32, outside: u32) -> u32 {
    let size = vec2(job.width, job.height) / shrink;
    let inside = all(vec3<u32>(at) < vec3<u32>(vec3(size, job.images)));
    let index = start + ((at.z * size.y + at.y) * planes + plane) * size.x + at.x;
    return select(outside, arena[select(0, index, inside)], inside);
}

// The four words, in row-major order, that a pooled word of bits spreads into.
fn unpooled(cell: vec3<i32>, word: i32, planes: i32) -> vec4<u32> {
    let bits = plane_at(job.input, 2, cell, word, planes, 0);
    let right = plane_at(job.unpool, 2, cell, 2 * word, 2 * planes, 0);
    let down = plane_at(job.unpool, 2, cell, 2 * word + 1, 2 * planes, 0);
    return vec4(bits) & vec4(~right, right, ~right, right) & vec4(~down, ~down, down, down);
}
