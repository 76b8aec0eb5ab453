// Reading a block's input, which has `job.height` × `job.width` pixels once it is unpooled.

// One plane of a tensor that is `shrink` times smaller than that. It is `outside` beyond the picture.
fn plane_at(start: i32, shrink: i32, at: vec3<i32>, plane: i32, planes: i32, outside: u32) -> u32 {
    let size = vec2(job.width, job.height) / shrink;
    let inside = all(vec3<u32>(at) < vec3<u32>(vec3(size, job.images)));
    let index = start + ((at.z * size.y + at.y) * planes + plane) * size.x + at.x;
    return select(outside, arena[select(0, index, inside)], inside);
}
