// A linear block's sums: 8-bit weights on the previous block's values, two channels at a time.

fn prepare() {}

fn accumulate(depth: i32) {
    var inputs: array<vec2<i32>, PIXELS>;
    for (var p = 0; p < PIXELS; p++) { // unroll
        inputs[p] = halves(plane_at(job.input, 1, vec3(left + p % COLUMNS, top + p / COLUMNS, image), depth, DEPTH, 0));
    }
    for (var q = 0; q < QUADS; q++) { // unroll
        let pair = bitcast<vec4<i32>>(weight(0, depth, 0, 0, q));
        for (var p = 0; p < PIXELS; p++) { // unroll
            sums[p][q] += ((pair << vec4(16)) >> vec4(16)) * inputs[p].x + (pair >> vec4(16)) * inputs[p].y;
        }
    }
}

fn sum(total: vec4<i32>, pixel: i32, zeros: vec4<i32>) -> vec4<i32> {
    return total >> vec4(LINEAR_SHIFT);
}
