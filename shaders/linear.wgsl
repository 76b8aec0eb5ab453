// A linear block's sums: 8-bit weights on the previous block's values, two channels at a time.

// import tile
// import weights

override LINEAR_SHIFT: i32;

fn load_window(depth: i32) {
    for (var y = 0; y < WINDOW_ROWS; y++) { // unroll
        for (var x = 0; x < WINDOW_COLUMNS; x++) { // unroll
            window[y][x] = plane_at(job.input, vec2(job.width, job.height), origin, vec2(x, y), depth, DEPTH, 0);
        }
    }
}

fn accumulate(depth: i32) {
    for (var q = 0; q < QUADS; q++) { // unroll
        let pair = bitcast<vec4<i32>>(weight(0, depth, 0, q));
        for (var p = 0; p < PIXELS; p++) { // unroll
            let inputs = halves(window[p / COLUMNS][p % COLUMNS]);
            sums[p][q] += ((pair << vec4(16)) >> vec4(16)) * inputs.x + (pair >> vec4(16)) * inputs.y;
        }
    }
}

fn complete_sums() {
    for (var q = 0; q < QUADS; q++) { // unroll
        for (var p = 0; p < PIXELS; p++) { // unroll
            sums[p][q] >>= vec4(LINEAR_SHIFT);
        }
    }
}
