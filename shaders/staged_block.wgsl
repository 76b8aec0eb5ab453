// One fused block, like `block.wgsl`, with each tile shared among SLICES invocations. Each has its own quads of the
// group, and loads the window at one depth in SLICES for them all. So a window is loaded once, and a small block has
// invocations enough to fill a chip. It takes at most 13 KiB of workgroup memory.

// import tile
// import merged
// import weights
// import convolution
// import finish

const TILES = LANES / SLICES;
const WINDOW_WORDS = WINDOW_ROWS * WINDOW_COLUMNS;
const WINDOW_QUADS = (WINDOW_WORDS + 3) / 4;

// What a tile's invocations pass to each other: windows, then occupied bits, then finished words. Each writes
// at its own lane.
var<workgroup> passed: array<array<vec4<u32>, LANES>, max(WINDOW_QUADS, PIXELS)>;

fn give_window(lane: u32) {
    var quads: array<vec4<u32>, WINDOW_QUADS>;
    for (var n = 0; n < WINDOW_WORDS; n++) { // unroll
        quads[n / 4][n % 4] = window[n / WINDOW_COLUMNS][n % WINDOW_COLUMNS];
    }
    for (var n = 0; n < WINDOW_QUADS; n++) { // unroll
        passed[n][lane] = quads[n];
    }
}

fn take_window(lane: u32) {
    var quads: array<vec4<u32>, WINDOW_QUADS>;
    for (var n = 0; n < WINDOW_QUADS; n++) { // unroll
        quads[n] = passed[n][lane];
    }
    for (var n = 0; n < WINDOW_WORDS; n++) { // unroll
        window[n / WINDOW_COLUMNS][n % WINDOW_COLUMNS] = quads[n / 4][n % 4];
    }
}

// The sum of what a tile's invocations have put at this place.
fn total_passed(place: i32, tile: u32) -> vec4<u32> {
    var total = vec4(0u);
    for (var slice = 0; slice < SLICES; slice++) { // unroll
        total += passed[place][slice * TILES + tile];
    }
    return total;
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let tile = lane % TILES;
    let slice = i32(lane / TILES);
    let assignment = take_job(workgroup);
    locate(assignment.workgroup * TILES + tile);
    group = i32(workgroup.y);
    quad = slice * QUADS;
    // From 0, as in `block.wgsl`.
    for (var depth = jobs[assignment.job].first_step; depth < DEPTH; depth += SLICES) {
        fetch(depth, lane);
        if depth + slice < DEPTH {
            load_window(depth + slice);
            count_occupied();
            give_window(lane);
        }
        workgroupBarrier();
        for (var turn = 0; turn < min(SLICES, DEPTH - depth); turn++) {
            take_window(u32(turn) * TILES + tile);
            accumulate(turn);
        }
        workgroupBarrier();
    }
    if MERGED {
        for (var p = 0; p < PIXELS; p++) { // unroll
            passed[p / 4][lane][p % 4] = u32(occupied[p]);
        }
        workgroupBarrier();
        for (var p = 0; p < PIXELS; p++) { // unroll
            occupied[p] = i32(total_passed(p / 4, tile)[p % 4]);
        }
        workgroupBarrier();
    }
    complete_sums();
    finish_quads();
    // Each slice has its own bits of the words, so a sum joins them.
    for (var o = 0; o < OUTPUTS; o++) { // unroll
        passed[o][lane] = vec4(words[o], 0);
    }
    workgroupBarrier();
    for (var o = slice; o < OUTPUTS; o += SLICES) {
        store_words(o, total_passed(o, tile).xyz);
    }
}
