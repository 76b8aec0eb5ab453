// A 3×3 block on unpooled input is MERGED. Of a pool cell's four bits at most one is set, so the block counts the bits
// that are set in both filter and input, and the taps in one cell share a popcount. That leaves four words of nine.

// import tile

override MERGED: bool;

// The taps of a tile's first pixel, cell by cell: the four in its own, two to the left, two above, and the corner.
// At an odd row or column, the lone tap is the last and not the first.
const BY_CELL = array(vec2(1, 1), vec2(2, 1), vec2(1, 2), vec2(2, 2), vec2(0, 1), vec2(0, 2), vec2(1, 0), vec2(2, 0), vec2(0, 0));
const CELL_OF = array(0, 0, 0, 0, 1, 1, 2, 2, 3);

// The set bits under each pixel's filter.
var<private> occupied: array<i32, PIXELS>;

// Adds those of the window.
fn count_occupied() {
    if MERGED {
        for (var p = 0; p < PIXELS; p++) { // unroll
            const pixel = vec2(p % COLUMNS, p / COLUMNS);
            var cells = vec4(0u);
            for (var n = 0; n < TAPS; n++) { // unroll
                const at = pixel + (BY_CELL[n] + pixel % 2 * 2) % 3;
                cells[CELL_OF[n]] |= window[at.y][at.x];
            }
            let counts = countOneBits(cells);
            occupied[p] += i32(counts.x + counts.y + counts.z + counts.w);
        }
    }
}
