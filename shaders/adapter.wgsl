// An adapter's sums: 8-bit weights, in pairs along a row, on a picture packed four pixels to a word.
// A step of depth is a row of the filter.

// import tile
// import weights

override STRIDE: i32;

fn picture_at(at: vec2<i32>) -> i32 {
    let size = vec2(job.width, job.height) * STRIDE;
    let index = u32((origin.z * size.y + at.y) * size.x + at.x);
    let word = arena[u32(job.input) + (index >> 2)];
    return select(0, bitcast<i32>(word << (24 - 8 * (index & 3))) >> 24, all(vec2<u32>(at) < vec2<u32>(size)));
}

fn load_window(depth: i32) {
    let first = origin.xy * STRIDE + vec2(0, depth) - SIDE / 2;
    for (var y = 0; y < WINDOW_ROWS; y++) { // unroll
        for (var x = 0; x < WINDOW_COLUMNS; x++) { // unroll
            window[y][x] = bitcast<u32>(picture_at(first + vec2(x, y * STRIDE)));
        }
    }
}

fn accumulate(depth: i32) {
    for (var q = 0; q < QUADS; q++) { // unroll
        for (var column = 0; column < SIDE; column++) { // unroll
            let pair = bitcast<vec4<i32>>(weight(0, depth, column / 2, q));
            let weights = (pair << vec4(16 - column % 2 * 16)) >> vec4(16);
            for (var p = 0; p < PIXELS; p++) { // unroll
                sums[p][q] += weights * bitcast<i32>(window[p / COLUMNS][p % COLUMNS * STRIDE + column]);
            }
        }
    }
}

fn complete_sums() {}
