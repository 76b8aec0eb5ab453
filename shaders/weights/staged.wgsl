// A workgroup copies its group's weights into its own memory, for SLICES steps of depth at a time.

// import tile

const SLICES = 8 / QUADS;
const ROW_WEIGHTS = SLICES * WIDE * 8;

// By row, depth, column and quad, as they are stored.
var<workgroup> staged: array<vec4<u32>, TALL * ROW_WEIGHTS>;

// Past the last depth, it copies weights that nothing uses.
fn fetch(depth: i32, lane: u32) {
    for (var at = i32(lane); at < ROW_WEIGHTS; at += LANES) {
        for (var row = 0; row < TALL; row++) { // unroll
            staged[row * ROW_WEIGHTS + at] = parameters[((group * TALL + row) * DEPTH + depth) * WIDE * 8 + at];
        }
    }
}

// `turn` is the depth among those in hand.
fn weight(row: i32, turn: i32, column: i32, q: i32) -> vec4<u32> {
    return staged[turn * WIDE * 8 + quad + (row * ROW_WEIGHTS + column * 8 + q)];
}
