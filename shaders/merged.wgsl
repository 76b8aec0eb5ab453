// What a 3×3 block counts on unpooled input: the bits that are set in both the filter and the input.
//
// Of a pool cell's four bits at most one is set, so the taps in one cell are ORed, which leaves four words.
// Along each axis, one tap is alone in its cell: the first at an even pixel, and the last at an odd one.

// The set bits under each pixel's filter.
var<private> occupied: array<i32, PIXELS>;

// One of the taps in a cell. Where the cell has fewer than four, they repeat.
fn tap_of(pixel: i32, cell: i32, k: i32) -> vec2<i32> {
    let odd = vec2(pixel % 2, pixel / COLUMNS);
    return select(vec2(k % 2, k / 2) + 1 - odd, 2 * odd, vec2(cell % 2, cell / 2) == vec2(0));
}

fn note_input(step: i32) {
    // The same input comes again for later filters.
    if quad > 0 {
        return;
    }
    for (var p = 0; p < PIXELS; p++) { // unroll
        for (var cell = 0; cell < 4; cell++) { // unroll
            var bits: u32;
            for (var k = 0; k < 4; k++) { // unroll
                bits |= input(p, step, tap_of(p, cell, k));
            }
            occupied[p] += i32(countOneBits(bits));
        }
    }
}

fn word(pixel: i32, step: i32, cell: i32) -> u32 {
    var overlap: u32;
    for (var k = 0; k < 4; k++) { // unroll
        let tap = tap_of(pixel, cell, k);
        overlap |= taps[step][tap.y * 3 + tap.x] & input(pixel, step, tap);
    }
    return overlap;
}

// The number of matches: a set input bit gains one where the weight is 1, and loses one where it is 0.
fn sum(counted: vec4<i32>, pixel: i32, zeros: vec4<i32>) -> vec4<i32> {
    return zeros + 2 * counted - occupied[pixel];
}
