// The paper's baseline: sums of ±1 weights and inputs in f32, on the same tile as the binary kernel.
// `sums` holds the floats' bits.

fn prepare() {}

fn accumulate(depth: i32) {
    var window: array<array<f32, COLUMNS + 2>, 4>;
    for (var y = 0; y < 4; y++) { // unroll
        for (var x = 0; x < SPAN; x++) { // unroll
            let at = vec3(left + x - SIDE / 2, top + y - SIDE / 2, image);
            window[y][x] = bitcast<f32>(plane_at(job.scratch, 1, at, depth, DEPTH, bitcast<u32>(-1.0f)));
        }
    }
    for (var q = 0; q < QUADS; q++) { // unroll
        for (var t = 0; t < TAPS; t++) { // unroll
            let weights = bitcast<vec4<f32>>(weight(t / SIDE, depth, 0, t % SIDE, q));
            for (var p = 0; p < PIXELS; p++) { // unroll
                let input = vec4(window[p / COLUMNS + t / SIDE][p % COLUMNS + t % SIDE]);
                sums[p][q] = bitcast<vec4<i32>>(fma(weights, input, bitcast<vec4<f32>>(sums[p][q])));
            }
        }
    }
}

// Matches less mismatches, on top of their total, is twice the matches.
fn sum(total: vec4<i32>, pixel: i32, zeros: vec4<i32>) -> vec4<i32> {
    return (vec4<i32>(bitcast<vec4<f32>>(total)) + DEPTH * TAPS) / 2;
}
