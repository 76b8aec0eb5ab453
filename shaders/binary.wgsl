// XNOR-popcount sums, one word of depth at a time. Unpooled input is spread in registers and never stored.

// The tile's input, with a margin of one pool cell. Words that no tap uses are optimised away.
var<private> window: array<array<u32, COLUMNS + 4>, 6>;
// For merged popcounts: the set bits under each pixel's filter.
var<private> occupied: array<i32, PIXELS>;

fn load_window(depth: i32) {
    for (var row = 0; row < 3; row++) { // unroll
        for (var column = 0; column < CELLS_ACROSS; column++) { // unroll
            let corner = vec3(left + 2 * column - 2, top + 2 * row - 2, image);
            var cell: vec4<u32>;
            if UNPOOLS {
                cell = unpooled(vec3(corner.xy >> vec2(1), image), depth, DEPTH);
            }
            for (var k = 0; k < 4; k++) { // unroll
                if !UNPOOLS {
                    cell[k] = plane_at(job.input, 1, corner + vec3(k % 2, k / 2, 0), depth, DEPTH, 0);
                }
                window[2 * row + k / 2][2 * column + k % 2] = cell[k];
            }
        }
    }
}

struct Added {
    ones: vec4<u32>,
    twos: vec4<u32>,
}

// A carry-save adder: three words in, two out. Logic is several times cheaper than a popcount on most devices.
fn add3(a: vec4<u32>, b: vec4<u32>, c: vec4<u32>) -> Added {
    return Added(a ^ b ^ c, (a & b) | ((a ^ b) & c));
}

fn count9(x: array<vec4<u32>, 9>) -> vec4<u32> {
    let a = add3(x[0], x[1], x[2]);
    let b = add3(x[3], x[4], x[5]);
    let c = add3(x[6], x[7], x[8]);
    let low = add3(a.ones, b.ones, c.ones);
    let high = add3(a.twos, b.twos, c.twos);
    let twos = countOneBits(low.twos) + countOneBits(high.ones) + 2 * countOneBits(high.twos);
    return countOneBits(low.ones) + 2 * twos;
}

// Of a pool cell's four bits at most one is set, so the taps in one cell are ORed before they are counted.
// Along each axis, one tap is alone in its cell: the first at an even pixel, and the last at an odd one.
fn count_merged(x: array<vec4<u32>, 9>, odd_row: bool, odd_column: bool) -> vec4<u32> {
    var lone: array<vec4<u32>, 3>;
    var pair: array<vec4<u32>, 3>;
    for (var row = 0; row < 3; row++) { // unroll
        lone[row] = select(x[3 * row], x[3 * row + 2], odd_column);
        pair[row] = select(x[3 * row + 2], x[3 * row], odd_column) | x[3 * row + 1];
    }
    let three = add3(
        select(lone[0], lone[2], odd_row),
        select(pair[0], pair[2], odd_row),
        select(lone[2], lone[0], odd_row) | lone[1],
    );
    let last = select(pair[2], pair[0], odd_row) | pair[1];
    return countOneBits(three.ones) + 2 * countOneBits(three.twos) + countOneBits(last);
}

fn accumulate(depth: i32) {
    load_window(depth);
    if MERGED && quad == 0 {
        for (var p = 0; p < PIXELS; p++) { // unroll
            var words: array<vec4<u32>, 9>;
            for (var t = 0; t < 9; t++) { // unroll
                words[t] = vec4(window[p / COLUMNS + t / 3 + 1][p % COLUMNS + t % 3 + 1]);
            }
            occupied[p] += i32(count_merged(words, p >= COLUMNS, p % 2 == 1).x);
        }
    }
    for (var q = 0; q < QUADS; q++) { // unroll
        var weights: array<vec4<u32>, 9>;
        for (var t = 0; t < TAPS; t++) { // unroll
            weights[t] = weight(t / SIDE, depth, t % SIDE, q);
        }
        for (var p = 0; p < PIXELS; p++) { // unroll
            var words: array<vec4<u32>, 9>;
            for (var t = 0; t < TAPS; t++) { // unroll
                let input = vec4(window[p / COLUMNS + t / SIDE + 2 - SIDE / 2][p % COLUMNS + t % SIDE + 2 - SIDE / 2]);
                words[t] = select(weights[t] ^ input, weights[t] & input, MERGED);
            }
            if MERGED {
                sums[p][q] += vec4<i32>(count_merged(words, p >= COLUMNS, p % 2 == 1));
            } else if SIDE == 3 {
                sums[p][q] += vec4<i32>(count9(words));
            } else {
                sums[p][q] += vec4<i32>(countOneBits(words[0]));
            }
        }
    }
}

// The number of matches.
fn sum(counted: vec4<i32>, pixel: i32, zeros: vec4<i32>) -> vec4<i32> {
    // A set input bit gains a match where the weight is 1, and loses one where it is 0.
    return select(32 * DEPTH * TAPS - counted, zeros + 2 * counted - occupied[pixel], MERGED);
}
