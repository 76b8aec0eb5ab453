// A workgroup copies the weights in hand into its own memory, for CHUNK steps of depth at a time.

const SHARES = true;

var<workgroup> staged: array<vec4<u32>, SIDE * CHUNK * WIDE * QUADS>;

fn fetch(depth: i32, lane: i32) {
    if depth % CHUNK == 0 {
        workgroupBarrier();
        for (var at = lane; at < SIDE * min(CHUNK, DEPTH - depth) * WIDE * QUADS; at += LANES) {
            staged[at] = listed_weight(depth, at);
        }
        workgroupBarrier();
    }
}

fn weight(row: i32, depth: i32, step: i32, column: i32, q: i32) -> vec4<u32> {
    return staged[(((depth + step) % CHUNK * SIDE + row) * WIDE + column) * QUADS + q];
}

fn weight_word(row: i32, depth: i32, step: i32, column: i32, q: i32, k: i32) -> u32 {
    return weight(row, depth, step, column, q)[k];
}
