// XNOR convolution: popcount sums, for four filters at a time. It counts the bits in which filter and input differ,
// or if MERGED those that are set in both.

// import tile
// import weights
// import bit_window
// import popcount

fn accumulate(depth: i32) {
    for (var q = 0; q < QUADS; q++) { // unroll
        var taps: array<vec4<u32>, TAPS>;
        for (var t = 0; t < TAPS; t++) { // unroll
            taps[t] = weight(t / WIDE, depth, t % WIDE, q);
        }
        for (var p = 0; p < PIXELS; p++) { // unroll
            const pixel = vec2(p % COLUMNS, p / COLUMNS);
            var products: array<vec4<u32>, TAPS>;
            for (var n = 0; n < TAPS; n++) { // unroll
                if MERGED {
                    const tap = (BY_CELL[n] + pixel % 2 * 2) % 3;
                    products[n] = taps[tap.y * 3 + tap.x] & vec4(window[pixel.y + tap.y][pixel.x + tap.x]);
                } else {
                    products[n] = taps[n] ^ vec4(window[pixel.y + n / WIDE][pixel.x * STACK + n % WIDE]);
                }
            }
            sums[p][q] = vec4<i32>(add_set_bits(vec4<u32>(sums[p][q]), products));
        }
    }
}
