// Writes a block's input as ±1 in f32, unpooled if need be, for the float kernel. An invocation has one word.

// import unpool

// Words of input at each pixel.
override WORDS: i32;
override UNPOOLS: bool;

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let pixel = i32(take_job(workgroup).workgroup * LANES + lane);
    let at = vec3(pixel % job.width, pixel / job.width % job.height, pixel / job.width / job.height);
    if at.z >= job.images {
        return;
    }
    let word = i32(workgroup.y);
    var bits: u32;
    if UNPOOLS {
        bits = unpool(vec3(at.xy / 2, at.z), vec2(0), word, WORDS)[at.y % 2 * 2 + at.x % 2];
    } else {
        bits = plane_at(job.input, vec2(job.width, job.height), at, vec2(0), word, WORDS, 0);
    }
    for (var bit = 0; bit < 32; bit++) {
        let value = select(-1.0f, 1.0f, ((bits >> u32(bit)) & 1) == 1);
        arena[job.scratch + ((pixel / job.width * WORDS + word) * 32 + bit) * job.width + at.x] = bitcast<u32>(value);
    }
}
