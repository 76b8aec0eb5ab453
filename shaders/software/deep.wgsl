// A binary block for software adapters, whose loads are slow. An invocation holds its input at the whole depth,
// for SWEEP groups of filters, which takes more registers than a GPU has. QUADS is 1.

// import tile
// import software/shuffled
// import bit_window
// import finish

override SWEEP: i32;
// The words that a pixel counts at each depth, and the rounds of 16 that they make in all.
override PARTS: i32;
override ROUNDS: i32;

var<private> windows: array<array<array<u32, WINDOW_COLUMNS>, WINDOW_ROWS>, DEPTH>;
// One filter's words, by depth and tap.
var<private> taps: array<array<u32, TAPS>, DEPTH>;
// Words pass through carry-save adders. For each pixel, these are the bits that are worth 1, 2, 4 and 8 so far.
var<private> saved: array<array<u32, 4>, PIXELS>;

// A pixel's word of this number.
fn word(pixel: u32, n: u32) -> u32 {
    let depth = n / PARTS % DEPTH;
    let part = n % PARTS;
    let at = vec2(pixel % COLUMNS, pixel / COLUMNS);
    var bits = 0u;
    if MERGED {
        for (var k = 0; k < 4; k++) { // unroll
            // Along each axis one tap is alone in its cell, and then repeats: the first at an even pixel, and the
            // last at an odd one.
            let tap = select(vec2(k % 2, k / 2) + 1 - at, 2 * at, vec2(part % 2, part / 2) == vec2(0));
            bits |= taps[depth][tap.y * 3 + tap.x] & windows[depth][at.y + tap.y][at.x + tap.x];
        }
    } else {
        bits = taps[depth][part] ^ windows[depth][at.y + part / SIDE][at.x + part % SIDE];
    }
    return bits;
}

fn carries(pixel: u32, level: i32, a: u32, b: u32) -> u32 {
    let old = saved[pixel][level];
    saved[pixel][level] = old ^ a ^ b;
    return (a & b) | ((a | b) & old);
}

fn paired_word(pixel: u32, n: u32) -> u32 {
    return select(0, word(pixel, n), n < DEPTH * PARTS / 2 * 2);
}

// Adds four words, and returns the carries that are worth 4.
fn fours(pixel: u32, n: u32) -> u32 {
    let first = carries(pixel, 0, paired_word(pixel, n), paired_word(pixel, n + 1));
    return carries(pixel, 1, first, carries(pixel, 0, paired_word(pixel, n + 2), paired_word(pixel, n + 3)));
}

// Pixels take turns, so that few taps are needed at a time.
fn add_filter(k: i32) {
    for (var depth = 0; depth < DEPTH; depth++) { // unroll
        for (var t = 0; t < TAPS; t++) { // unroll
            const at = depth * TAPS + t;
            taps[depth][t] = subgroupShuffle(held[at / SHARERS][k], u32(at % SHARERS));
        }
    }
    var totals = array<u32, PIXELS>();
    for (var p = 0; p < PIXELS; p++) { // unroll
        // An odd word out starts the count.
        saved[p] = array(word(p, DEPTH * PARTS - 1) * (DEPTH * PARTS % 2), 0, 0, 0);
    }
    for (var round = 0; round < ROUNDS; round++) { // unroll
        var carried: array<array<u32, 4>, PIXELS>;
        for (var quarter = 0; quarter < 4; quarter++) { // unroll
            for (var p = 0; p < PIXELS; p++) { // unroll
                carried[p][quarter] = fours(p, 16 * round + 4 * quarter);
            }
        }
        for (var p = 0; p < PIXELS; p++) { // unroll
            let first = carries(p, 2, carried[p][0], carried[p][1]);
            totals[p] += 16 * countOneBits(carries(p, 3, first, carries(p, 2, carried[p][2], carried[p][3])));
        }
    }
    for (var p = 0; p < PIXELS; p++) { // unroll
        for (var level = 0; level < 4; level++) { // unroll
            totals[p] += countOneBits(saved[p][level]) << level;
        }
        sums[p][0] = select(sums[p][0], vec4(i32(totals[p])), vec4(0, 1, 2, 3) == vec4(k));
    }
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    locate(take_job(workgroup).workgroup * LANES + lane);
    let fetcher = place_among_fetchers();
    for (var depth = 0; depth < DEPTH; depth++) {
        load_window(depth);
        count_occupied();
        for (var y = 0; y < WINDOW_ROWS; y++) { // unroll
            for (var x = 0; x < WINDOW_COLUMNS; x++) { // unroll
                windows[depth][y][x] = window[y][x];
            }
        }
    }
    for (var turn = 0; turn < SWEEP; turn++) {
        group = i32(workgroup.y) * SWEEP + turn;
        for (var own_quad = 0; own_quad < GROUP_QUADS; own_quad++) {
            quad = own_quad;
            fetch(0, fetcher);
            // A software adapter runs a loop twice as fast if it fits the processor's cache of instructions.
            for (var k = 0; k < 4; k++) {
                add_filter(k);
            }
            complete_sums();
            finish_quads();
        }
        for (var o = 0; o < OUTPUTS; o++) { // unroll
            store_words(o, words[o]);
            words[o] = vec3(0);
        }
    }
}
