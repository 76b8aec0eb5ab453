// An adapter's sums: 8-bit weights, in pairs along a row, on a picture packed four pixels to a word.

fn picture_at(y: i32, x: i32) -> i32 {
    let size = vec2(job.width, job.height) * STRIDE;
    let inside = all(vec3<u32>(vec3(x, y, image)) < vec3<u32>(vec3(size, job.images)));
    let index = select(0u, u32((image * size.y + y) * size.x + x), inside);
    let word = arena[u32(job.input) + index / 4];
    return select(0, bitcast<i32>(word << (24 - 8 * (index % 4))) >> 24, inside);
}

fn prepare() {}

fn accumulate(depth: i32) {
    for (var row = 0; row < SIDE; row++) {
        var pixels: array<array<i32, SPAN>, 2>;
        for (var x = 0; x < SPAN; x++) { // unroll
            for (var y = 0; y < 2; y++) { // unroll
                pixels[y][x] = picture_at((top + y) * STRIDE + row - SIDE / 2, left * STRIDE + x - SIDE / 2);
            }
        }
        for (var q = 0; q < QUADS; q++) { // unroll
            for (var column = 0; column < WIDE; column++) { // unroll
                let pair = bitcast<vec4<i32>>(weight(row, 0, 0, column, q));
                for (var p = 0; p < PIXELS; p++) { // unroll
                    const x = p % COLUMNS * STRIDE + 2 * column;
                    sums[p][q] += ((pair << vec4(16)) >> vec4(16)) * pixels[p / COLUMNS][x];
                    if 2 * column + 1 < SIDE {
                        sums[p][q] += (pair >> vec4(16)) * pixels[p / COLUMNS][min(x + 1, SPAN - 1)];
                    }
                }
            }
        }
    }
}

fn sum(total: vec4<i32>, pixel: i32, zeros: vec4<i32>) -> vec4<i32> {
    return total;
}
