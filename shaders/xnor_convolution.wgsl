// XNOR convolution: popcount sums, STEP words of depth at a time. Unpooled input is spread in registers and never stored.
// In a DEEP tile STEP is the whole depth, and the input is loaded once for all filters. Another fragment
// brings the PARTS words that a pixel counts at each step, `note_input` and `sum`.

// The tile's input, with a margin of one pixel.
var<private> window: array<array<array<u32, COLUMNS + 2>, 4>, STEP>;
// One filter's words, by step and tap.
var<private> taps: array<array<u32, TAPS>, STEP>;

fn load_window(depth: i32) {
    for (var step = 0; step < STEP; step++) { // unroll unless DEEP
        for (var row = 0; row < 3; row++) { // unroll
            for (var column = 0; column < CELLS_ACROSS; column++) { // unroll
                var cell: vec4<u32>;
                if UNPOOLS {
                    cell = unpool(vec3(left / 2 + column - 1, top / 2 + row - 1, image), depth + step, DEPTH);
                }
                for (var k = 0; k < 4; k++) { // unroll
                    const x = 2 * column + k % 2 - 2;
                    const y = 2 * row + k / 2 - 2;
                    if min(x, y) >= -SIDE / 2 && max(x - COLUMNS, y - 2) < SIDE / 2 {
                        if !UNPOOLS {
                            cell[k] = plane_at(job.input, 1, vec3(left + x, top + y, image), depth + step, DEPTH, 0);
                        }
                        window[step][clamp(y + SIDE / 2, 0, 3)][clamp(x + SIDE / 2, 0, COLUMNS + 1)] = cell[k];
                    }
                }
            }
        }
        note_input(step);
    }
}

fn input(pixel: i32, step: i32, tap: vec2<i32>) -> u32 {
    return window[step][pixel / COLUMNS + tap.y][pixel % COLUMNS + tap.x];
}

// Logic is several times cheaper than a popcount on most devices, so words pass through carry-save adders.
// For each pixel, these are the bits that are worth 1, 2, 4 and 8 so far.
var<private> saved: array<array<u32, 4>, PIXELS>;

fn carries(pixel: i32, level: i32, a: u32, b: u32) -> u32 {
    let old = saved[pixel][level];
    saved[pixel][level] = old ^ a ^ b;
    return (a & b) | ((a | b) & old);
}

fn padded_word(pixel: i32, n: i32) -> u32 {
    return select(0, word(pixel, n / PARTS % STEP, n % PARTS), n < STEP * PARTS / 2 * 2);
}

// Adds four words, and returns the carries that are worth 4.
fn fours(pixel: i32, n: i32) -> u32 {
    let first = carries(pixel, 0, padded_word(pixel, n), padded_word(pixel, n + 1));
    return carries(pixel, 1, first, carries(pixel, 0, padded_word(pixel, n + 2), padded_word(pixel, n + 3)));
}

// For each pixel, the set bits of its words with `taps`. Pixels take turns, so few taps are needed at a time.
fn count() -> array<i32, PIXELS> {
    var totals: array<i32, PIXELS>;
    for (var p = 0; p < PIXELS; p++) { // unroll
        // An odd word out starts the count.
        saved[p] = array(word(p, STEP - 1, PARTS - 1) * (STEP * PARTS % 2), 0, 0, 0);
    }
    for (var round = 0; round < ROUNDS; round++) { // unroll
        var carried: array<array<u32, 4>, PIXELS>;
        for (var k = 0; k < 4; k++) { // unroll
            for (var p = 0; p < PIXELS; p++) { // unroll
                carried[p][k] = fours(p, 16 * round + 4 * k);
            }
        }
        for (var p = 0; p < PIXELS; p++) { // unroll
            let first = carries(p, 2, carried[p][0], carried[p][1]);
            totals[p] += 16 * i32(countOneBits(carries(p, 3, first, carries(p, 2, carried[p][2], carried[p][3]))));
        }
    }
    for (var p = 0; p < PIXELS; p++) { // unroll
        for (var level = 0; level < 4; level++) { // unroll
            totals[p] += i32(countOneBits(saved[p][level]) << level);
        }
    }
    return totals;
}

// The sum of three words: the bits that are worth 1, and those that are worth 2.
fn add3(a: u32, b: u32, c: u32) -> vec2<u32> {
    return vec2(a ^ b ^ c, (a & b) | ((a | b) & c));
}

fn add_parts(pixel: i32, first: i32) -> vec2<u32> {
    return add3(word(pixel, 0, first % PARTS), word(pixel, 0, (first + 1) % PARTS), word(pixel, 0, (first + 2) % PARTS));
}

// The same for one step of depth. A GPU has four logic units to each one that counts, and these trees keep
// both kinds about equally busy.
fn count_step(pixel: i32) -> i32 {
    if PARTS == 1 {
        return i32(countOneBits(word(pixel, 0, 0)));
    }
    let first = add_parts(pixel, 0);
    if PARTS == 4 {
        return i32(countOneBits(first.x) + countOneBits(word(pixel, 0, 3)) + 2 * countOneBits(first.y));
    }
    let second = add_parts(pixel, 3);
    let third = add_parts(pixel, 6);
    let ones = add3(first.x, second.x, third.x);
    let twos = add3(first.y, second.y, third.y);
    return i32(countOneBits(ones.x) + 2 * (countOneBits(ones.y) + countOneBits(twos.x)) + 4 * countOneBits(twos.y));
}

fn add_filter(depth: i32, q: i32, k: i32) {
    for (var step = 0; step < STEP; step++) { // unroll
        for (var t = 0; t < TAPS; t++) { // unroll
            taps[step][t] = weight_word(t / SIDE, depth, step, t % SIDE, q, k);
        }
    }
    var totals: array<i32, PIXELS>;
    if DEEP {
        totals = count();
    }
    for (var p = 0; p < PIXELS; p++) { // unroll
        if !DEEP {
            totals[p] = count_step(p);
        }
        sums[p][q] += select(vec4(0), vec4(totals[p]), vec4(0, 1, 2, 3) == vec4(k));
    }
}

fn prepare() {
    if DEEP {
        load_window(0);
    }
}

fn accumulate(depth: i32) {
    if !DEEP {
        load_window(depth);
    }
    for (var q = 0; q < QUADS; q++) { // unroll
        // A software adapter runs a loop twice as fast if it fits the processor's cache of instructions.
        for (var k = 0; k < 4; k++) { // unroll unless DEEP
            add_filter(depth, q, k);
        }
    }
}
