// The paper's baseline: sums of ±1 weights and inputs in f32, on the same tile as the binary kernel.
// Until they are complete, `sums` holds the floats' bits.

// import tile
// import weights

fn load_window(depth: i32) {
    let size = vec2(job.width, job.height);
    for (var y = 0; y < WINDOW_ROWS; y++) { // unroll
        for (var x = 0; x < WINDOW_COLUMNS; x++) { // unroll
            const offset = vec2(x, y) - SIDE / 2;
            window[y][x] = plane_at(job.scratch, size, origin, offset, depth, DEPTH, bitcast<u32>(-1.0f));
        }
    }
}

fn accumulate(depth: i32) {
    for (var q = 0; q < QUADS; q++) { // unroll
        for (var t = 0; t < TAPS; t++) { // unroll
            let weights = bitcast<vec4<f32>>(weight(t / SIDE, depth, t % SIDE, q));
            for (var p = 0; p < PIXELS; p++) { // unroll
                let input = vec4(bitcast<f32>(window[p / COLUMNS + t / SIDE][p % COLUMNS + t % SIDE]));
                sums[p][q] = bitcast<vec4<i32>>(fma(weights, input, bitcast<vec4<f32>>(sums[p][q])));
            }
        }
    }
}

// Matches less mismatches, on top of their total, is twice the matches.
fn complete_sums() {
    for (var q = 0; q < QUADS; q++) { // unroll
        for (var p = 0; p < PIXELS; p++) { // unroll
            sums[p][q] = (vec4<i32>(bitcast<vec4<f32>>(sums[p][q])) + DEPTH * TAPS) >> vec4(1);
        }
    }
}
